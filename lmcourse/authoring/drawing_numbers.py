"""Drawing other numbers for a by-hand exercise, and passing over any that would make it unfair."""

import json
import math
import random
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice, permutations

import numpy as np

from lmcourse.errors import CourseError
from lmcourse.exercises.plain import Plain, as_list, close
from lmcourse.exercises.record import Record
from lmcourse.grading.slots import fill
from lmcourse.grading.variants import Numbers, Variation, run, values_of

FOR_PRACTICE = 3
POOL, FEWEST_ANSWERS = 200, 25
_MOST_ALIKE = 4  # Of the questions in a pool that have the same answer, so that no guess is a good one.
_MOST_DRAWS = 5000
_NO_ANSWER = (ArithmeticError, ValueError)


def for_practice(variation: Variation, record: Record) -> list[Numbers]:
    with _authors_code(record):
        return tried(variation, record, list(_Drawing(variation, record).practice.values()))


def pool_of(variation: Variation, record: Record) -> list[Numbers]:
    """For a release. None has the answer of the book or of a question for practice, which the package holds."""
    answers, pool = Counter[str](), list[Numbers]()
    with _authors_code(record):
        for answer, numbers in (drawing := _Drawing(variation, record)).fair:
            if answer not in drawing.practice and answers[answer] < _MOST_ALIKE:
                answers[answer] += 1
                pool.append(numbers)
            if len(pool) == POOL:
                break
    drawing.require(len(answers), FEWEST_ANSWERS)
    return pool


def tried(variation: Variation, record: Record, pool: list[Numbers]) -> list[Numbers]:
    """The pool, once every word and formula is known to work on it. So none fails in the middle of grading."""
    with _authors_code(record):
        for numbers in pool:
            variation.wording(numbers)
            variation.record_for(record, numbers)
    return pool


@contextmanager
def _authors_code(record: Record) -> Iterator[None]:
    try:
        yield
    except CourseError:
        raise
    except Exception as error:
        raise CourseError(f"with other numbers, {record.id} gives {type(error).__name__}: {error}") from error


class _Drawing:
    """The same declaration always gives the same numbers, in the same order."""

    def __init__(self, variation: Variation, record: Record) -> None:
        self._variation, self._record = variation, record
        self._book = [case.expected["value"] for case in record.visible]
        self._refusals: Counter[str] = Counter()
        self._varying: set[int] = set()  # A part of the answer may be the same for any numbers.
        for numbers in islice(self._draws(), 30):
            with suppress(*_NO_ANSWER):
                self._varying |= set(range(len(self._book))) - self._as_in_the_book(self._values(numbers))
        self.fair, self.practice = self._fair(), dict[str, Numbers]()
        for answer, numbers in self.fair:
            self.practice.setdefault(answer, numbers)
            if len(self.practice) == FOR_PRACTICE:
                break
        self.require(len(self.practice), FOR_PRACTICE)

    def require(self, found: int, wanted: int) -> None:
        if found < wanted:
            why = "".join(f" {count} were passed over as {cause}." for cause, count in self._refusals.most_common(4))
            lack = f"give only {found} different answers, and {wanted} are needed"
            raise CourseError(f"the numbers of {self._record.id} {lack}: give them more choices.{why}")

    def _draws(self) -> Iterator[Numbers]:
        chance, choices = random.Random(self._record.id), self._variation.choices
        every, seen = math.prod(map(len, choices.values())), set[tuple[int, ...]]()
        while len(seen) < min(every, _MOST_DRAWS):
            # Only `random()` is promised to stay the same from one Python to the next.
            if (places := tuple(int(chance.random() * len(some)) for some in choices.values())) not in seen:
                seen.add(places)
                yield spread({names: choices[names][place] for names, place in zip(choices, places, strict=True)})

    def _fair(self) -> Iterator[tuple[str, Numbers]]:
        for numbers in self._draws():
            try:
                fault = self._fault(numbers)
            except _NO_ANSWER as error:
                fault = f"they give {type(error).__name__}"
            if fault:
                self._refusals[fault] += 1
            else:
                yield json.dumps(self._variation.stored(self._values(numbers))), numbers

    def _fault(self, numbers: Numbers) -> str:
        variation, tolerance = self._variation, self._record.tolerance
        with np.errstate(all="raise", under="ignore"):
            if not eval(variation.where, run(variation.solution, numbers)):
                return "`where` is false"
            right = self._values(numbers)
            wrong = {message: self._values(numbers, code) for message, code in variation.mistakes.items()}
        if not self._varying or self._varying & self._as_in_the_book(right):
            return "a part of the answer is the book's"
        if not all(_rounds_safely(value, variation.decimals) for value in right):
            return "the answer is not exact, or a digit less in the working might round it the other way"
        for message, values in wrong.items():
            if close(variation.stored(right), values, 2 * tolerance):
                return f"the mistake {fill(message, variation.book)!r} gives the right answer, or nearly"
        for one, other in permutations(wrong, 2):
            if close(variation.stored(wrong[one]), wrong[other], tolerance):
                return f"the mistake {fill(one, variation.book)!r} cannot be told from {fill(other, variation.book)!r}"
        return ""

    def _values(self, numbers: Numbers, source: str = "") -> list[Plain]:
        return values_of(self._record, run(source or self._variation.solution, numbers))

    def _as_in_the_book(self, values: list[Plain]) -> set[int]:
        pairs = enumerate(zip(self._book, values, strict=True))
        return {place for place, (book, value) in pairs if close(book, value, self._record.tolerance)}


def spread(chosen: Numbers) -> Numbers:
    """From {"p, q": (1, 2)} to {"p": 1, "q": 2}."""
    numbers: Numbers = {}
    for names, value in chosen.items():
        numbers |= dict(zip(map(str.strip, names.split(",")), value if "," in names else [value], strict=True))
    return numbers


def _rounds_safely(value: Plain, decimals: int | None) -> bool:
    if isinstance(value := as_list(value), list):
        return all(_rounds_safely(each, decimals) for each in value)
    if not isinstance(value, float):
        return not isinstance(value, dict)
    if decimals is None:
        return math.isclose(value, round(value, 4), abs_tol=1e-9)
    return abs(value * 10**decimals % 1 - 0.5) > 0.12
