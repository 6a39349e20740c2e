"""What must hold of every by-hand exercise's numbers. A new one is picked up with no change here."""

import json
import re
from collections import Counter
from dataclasses import asdict, replace

import pytest

from lmcourse.authoring.drawing_numbers import pool_of
from lmcourse.authoring.numbers import written_in
from lmcourse.exercises.checking import verdict_in, verdict_on_another
from lmcourse.exercises.record import BY_HAND, find_record
from lmcourse.exercises.verdict import judge
from lmcourse.grading.own_numbers import numbers_for
from lmcourse.grading.variants import Variation, run, values_of

from support import TASKS

BY_HAND_TASKS = [task for task in TASKS.values() if getattr(task.declared, "kind", "") == BY_HAND]
CLASS = [f"s{number}" for number in range(200)]
CLUMSY = r"<<|>>|\d\.\d{7}|\de-\d|[+−-] [−-]\d|\b1 (?:layers|blocks|heads|steps|tokens|seconds|times|places)\b"


def answers(record):
    return repr([case.expected["value"] for case in record.visible])


def test_every_one_has_numbers_to_vary():
    assert len(BY_HAND_TASKS) >= 55 and [task.id for task in BY_HAND_TASKS if not task.variation] == []


@pytest.mark.parametrize("task", [task for task in BY_HAND_TASKS if task.variation], ids=lambda task: task.id)
def test_a_class_of_200_is_told_apart_and_each_student_is_told_their_own_mistake(task):
    book = find_record(task.id)
    variation = replace(task.variation, pool=pool_of(task.variation, book))
    assert Variation.from_json(json.loads(json.dumps(asdict(variation)))) == variation  # As a class folder keeps it.
    given = [numbers_for(variation, student, "week-1", task.id) for student in CLASS]
    records = [variation.record_for(book, numbers) for numbers in given]
    counts = Counter(map(answers, records))
    assert len(counts) >= 20 and max(counts.values()) <= 20
    assert counts.keys().isdisjoint(map(answers, [book, *book.others]))  # The package holds those.
    for numbers, record in zip(given, records, strict=True):
        texts = [variation.wording(numbers), *(mistake.message for mistake in record.mistakes)]
        assert not [found for text in texts for found in re.findall(CLUMSY, text)], texts
        assert judge(record, [case.expected for case in book.visible]).status == "failed"

    for place, (numbers, record) in enumerate(zip(given[:60], records, strict=False)):
        for number, source in enumerate([variation.solution, *variation.mistakes.values()]):
            if place < 5:  # As a student would type it, through the notebook's own check.
                verdict = verdict_in(run(written_in(source, numbers), {}), record)
            else:
                verdict = judge(record, [{"value": value} for value in values_of(record, run(source, numbers))])
            assert (verdict.status, verdict.mistake) == ("failed" if number else "passed", number)

    assert len(book.others) == len({answers(other) for other in book.others} - {answers(book)}) == 3
    for other in book.others:
        own, books = ({case.code: case.expected["value"] for case in each.visible} for each in (other, book))
        assert [verdict_on_another(other, each).status for each in (own, books)] == ["passed", "failed"]
