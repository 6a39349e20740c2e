"""A by-hand exercise for any numbers. It holds the formula, so it is the teacher's: students get only its wordings."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from types import CodeType
from typing import Any, Self

import numpy as np

from lmcourse.exercises.plain import Plain, rounded, to_plain
from lmcourse.exercises.probe import CaseOutcome
from lmcourse.exercises.record import Case, KnownMistake, Record
from lmcourse.grading.slots import SCOPE, fill

Numbers = dict[str, Any]

THE_BOOKS = "That is the answer for the book's numbers. This question has others."


@dataclass(frozen=True)
class Variation:
    """Its words have `<<slots>>`, and its code reads the numbers by their names."""

    statement: str
    solution: str
    mistakes: dict[str, str]  # Each message, with the code that makes that mistake.
    decimals: int | None
    book: Numbers
    choices: dict[str, list[Any]]  # For a name, or for several with commas between them.
    where: str
    general_hints: int
    pool: list[Numbers] = field(default_factory=list)  # Those that a release gives out.

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        choices = {names: list(storable(some)) for names, some in stored["choices"].items()}
        book, *pool = ({name: storable(x) for name, x in each.items()} for each in (stored["book"], *stored["pool"]))
        return replace(cls(**stored), book=book, choices=choices, pool=pool)

    def wording(self, numbers: Numbers) -> str:
        return fill(self.statement, numbers)

    def record_for(self, record: Record, numbers: Numbers) -> Record:
        """`record` is the book's."""

        def outcomes(source: str) -> list[CaseOutcome]:
            return [{"value": self.stored(value)} for value in values_of(record, run(source, numbers))]

        mistakes = [KnownMistake(fill(message, numbers), outcomes(code)) for message, code in self.mistakes.items()]
        mistakes.append(KnownMistake(THE_BOOKS, [case.expected for case in record.visible]))
        return replace(record, visible=list(map(Case, record.names, outcomes(self.solution))), mistakes=mistakes)

    def stored(self, value: Plain) -> Plain:
        return rounded(value, 10 if self.decimals is None else self.decimals)


def storable(value: Any) -> Any:
    """As it will come back from a class folder, so that a question reads the same there: any sequence is a tuple."""
    value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    if isinstance(value, list | tuple | range):
        return tuple(map(storable, value))
    if not isinstance(value, int | float | str):
        raise ValueError(f"`numbers` holds numbers, text and lists of those, not a {type(value).__name__}")
    return value


def run(source: str, numbers: Numbers) -> dict[str, Any]:
    exec(_compiled(source), scope := {**SCOPE, **numbers})
    return scope


def values_of(record: Record, scope: dict[str, Any]) -> list[Plain]:
    return [to_plain(scope[name]) for name in record.names]


@lru_cache(maxsize=64)
def _compiled(source: str) -> CodeType:
    return compile(source, "<by hand>", "exec")
