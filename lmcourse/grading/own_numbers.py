"""Marking a notebook's by-hand answers on the numbers that its student was given."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from lmcourse.exercises.questions import digest, place_for, plain_id
from lmcourse.grading.submission import Notebook
from lmcourse.grading.trials import Question
from lmcourse.grading.variants import Numbers, Variation

BOOK = ""  # In place of an id: the book's numbers.


def numbers_for(variation: Variation, typed: str, assignment: str, exercise_id: str) -> Numbers:
    if typed == BOOK:
        return variation.book
    return variation.pool[place_for(typed, assignment, exercise_id, len(variation.pool))]


def with_numbers(
    questions: Sequence[Question], varied: Mapping[str, Variation], assignment: str, ids: Sequence[str]
) -> list[Question]:
    """Each answer is marked on the numbers of whichever of these ids it fits best."""

    def personal(question: Question, variation: Variation) -> Question:
        record = question.record
        drawn = {each: numbers_for(variation, each, assignment, record.id) for each in ids}
        versions = {each: variation.record_for(record, drawn[each]) if each else record for each in ids}
        return replace(question, record=versions[ids[0]], versions=versions)

    return [personal(each, varied[each.record.id]) if each.record.id in varied else each for each in questions]


def typed_id(notebook: Notebook) -> str:
    return notebook.student_id if plain_id(notebook.student_id) else ""


def fault_in(typed: str, theirs: Collection[str], others: Collection[str] = ()) -> str:
    """Why answers for this id cannot count as they stand. The ids that it is compared with are plain."""
    if not typed:
        return "there is no id at the top of the notebook"
    if plain_id(typed) in theirs:
        return ""
    whose = "another student's" if plain_id(typed) in others else "not known to be this student's"
    return f"the id at the top of the notebook, {typed!r}, is {whose}"


def was_shown_other(notebook: Notebook, exercise_id: str, wording: str) -> bool:
    """The question in its saved output is not this one."""
    return notebook.asked.get(exercise_id, digest(wording)) != digest(wording)
