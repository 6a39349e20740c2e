"""`lmcourse class release`: freezing an assignment, and making the bundle that students are given."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from lmcourse.errors import CourseError
from lmcourse.exercises.record import BY_HAND
from lmcourse.term import migration
from lmcourse.term.assignments import Assignment, new_name
from lmcourse.term.bundle import write_bundle
from lmcourse.term.folder import ClassFolder
from lmcourse.term.frozen import Frozen, differences, drawn, freeze, kept
from lmcourse.term.sources import chapter_in, exercises_named, notebooks_named, record_chapter


@dataclass(frozen=True)
class Choice:
    """What is left out stays as it was."""

    chapter: str
    name: str | None
    notebooks: Sequence[str]
    skip: Sequence[str]
    same_numbers: bool | None
    exam: bool | None
    changes_settings: bool  # The command has something else to do, such as setting the date.


def release(folder: ClassFolder, course: Path, choice: Choice) -> tuple[Assignment, list[str]]:
    """Also returns what there is to remark on."""
    chapter = chapter_in(course, choice.chapter)
    name = new_name(choice.name or chapter, folder.assignments)
    assignment = folder.assignments.get(name) or Assignment(name, chapter, own_numbers=True)
    another = "give the new one another name with --name"
    if assignment.chapter != chapter:
        raise CourseError(f"{name} is already an assignment from {assignment.chapter}: {another}")
    if name != chapter and name in {path.name for path in (course / "solutions").iterdir()}:
        raise CourseError(f"{name} is the name of another chapter: choose another with --name")
    notebooks, private = assignment.notebooks, assignment.private
    if choice.notebooks:
        notebooks, private = notebooks_named(course, chapter, choice.notebooks)
    recordings = record_chapter(course, chapter, notebooks, private)
    skipped = exercises_named([each.sheet for each in recordings], choice.skip) or assignment.skipped
    own_numbers = assignment.own_numbers if choice.same_numbers is None else not choice.same_numbers
    before, remarks = folder.frozen(assignment) if assignment.frozen else [], []
    if not any(result.outcomes for result in folder.results(name).values()):
        frozen = freeze(recordings, name, skipped, drawn(recordings, skipped, before) if own_numbers else {})
        if dropped := [each for each in assignment.notebooks if each not in notebooks]:
            remarks.append(f"{name} no longer holds {', '.join(dropped)}. To set both, give each its own --name.")
        remarks += _other_numbers(before, frozen)
        assignment.skipped, assignment.inherited, assignment.unsure, assignment.credit = skipped, False, False, True
        folder.freeze(assignment, frozen)
    else:
        refusal = f"{name} has been graded, and this release would replace it"
        if ({*notebooks}, skipped, own_numbers) != (
            {*assignment.notebooks},
            assignment.skipped,
            assignment.own_numbers,
        ):
            raise CourseError(f"{refusal}: {another}")
        if not assignment.frozen:
            folder.freeze(assignment, before := migration.cases_for(assignment, recordings))
        if differences(before, freeze(recordings, name, skipped, kept(recordings, before))) or assignment.unsure:
            advice = f"`lmcourse class amend {name}` takes in the course's changes"
            if not choice.changes_settings and private == assignment.private:
                raise CourseError(f"{refusal} with the course as it is now: {advice}, or {another}")
            remarks.append(f"The course and {name} now differ, and its exercises stay as they were: {advice}.")
    assignment.own_numbers, assignment.private = own_numbers, private
    assignment.exam = assignment.exam if choice.exam is None else choice.exam
    write_bundle(folder, assignment, frozen := folder.frozen(assignment))
    return assignment, [*remarks, *_on_numbers(folder, frozen)]


def _other_numbers(before: Sequence[Frozen], frozen: Sequence[Frozen]) -> list[str]:
    def pools(some: Sequence[Frozen]) -> dict[str, object]:
        return {x.id: x.id in each.varied and each.varied[x.id].pool for each in some for x in each.sheet.automatic}

    old, new = pools(before), pools(frozen)
    changed = [name for name in new if old.get(name, new[name]) != new[name]]
    if not changed:
        return []
    return [f"The numbers of {', '.join(changed)} have changed: nobody should use the earlier bundle."]


def _on_numbers(folder: ClassFolder, frozen: Sequence[Frozen]) -> Iterator[str]:
    if any(each.varied for each in frozen):
        roster = "" if folder.people.has_roster else " Import a roster, so that it is known whose id is whose."
        yield f"Each student has their own by-hand numbers, from the id that they type at the top.{roster}"
    if same := [x.id for each in frozen for x in each.sheet.automatic if x.kind == BY_HAND and x.id not in each.varied]:
        yield f"Everyone has the same numbers in {', '.join(same)}."
