"""One exercise's mark, and what becomes of the teacher's part in it when the answer or the exercise changes."""

from dataclasses import dataclass, field, replace
from typing import Any

from lmcourse.term.results import ExerciseOutcome


@dataclass(frozen=True)
class History:
    """What nbgrader has no column for."""

    points: int = 0
    answer: str = ""  # The answer that the teacher's score and comment belong to.
    aside: dict[str, list[Any]] = field(default_factory=dict)  # The same for each earlier one, should it come back.
    last_given: float | None = None  # To an earlier answer.
    marked_down: bool = False  # That was less than the cases gave.
    fell_from: float = 0  # The most that a new attempt or an amendment has ever taken it down from.


@dataclass(frozen=True)
class Mark:
    automatic: float | None = None  # None for writing, which only a person can score.
    given: float | None = None
    extra: float | None = None  # Formgrader's "extra credit".
    comment: str = ""
    flagged: bool = False  # Formgrader's "needs manual grade".
    history: History = field(default_factory=History)

    @property
    def uncapped(self) -> float:
        return ((self.automatic or 0) if self.given is None else self.given) + (self.extra or 0)

    def score(self, bonus: bool = False) -> float:
        """Extra credit goes past the maximum only with `bonus`, as it did in 0.1."""
        allowance = (self.extra or 0) if bonus else 0
        return min(max(self.uncapped, 0), self.history.points + allowance)

    def doubt(self, outcome: ExerciseOutcome) -> str:
        """Why the teacher is to review an automatic mark, until they give one of their own."""
        history = self.history
        if self.given is not None or outcome.verdict is None:
            return ""
        if history.last_given is None or outcome.is_blank or (outcome.passed and not history.marked_down):
            return outcome.to_review
        return (
            outcome.to_review or f"you gave it {history.last_given:g}, and the answer or its verdict has since changed"
        )


def answer_of(outcome: ExerciseOutcome) -> str:
    return f"{outcome.identity} {'passed' if outcome.passed else 'not passed'}"


def carried(mark: Mark, outcome: ExerciseOutcome, points: int, credit: bool) -> Mark:
    """The mark once it is for this outcome, out of these points."""
    history, before, answer = mark.history, mark.score(), answer_of(outcome)
    if history.answer not in ("", answer):
        aside = dict(history.aside)
        if mark.given is not None or mark.extra or mark.comment:
            aside[history.answer] = [mark.given, mark.extra, mark.comment]
        if mark.given is not None:
            history = replace(history, last_given=mark.given, marked_down=mark.given < (mark.automatic or 0))
        given, extra, comment = aside.pop(answer, (None, None, ""))
        mark, history = Mark(None, given, extra, comment), replace(history, aside=aside)
    to_read = outcome.verdict is None and not outcome.is_blank
    mark = replace(
        mark,
        automatic=None if to_read else outcome.earned(points, credit),
        given=None if mark.given is None else min(mark.given, points),
        history=(history := replace(history, points=points, answer=answer)),
    )
    flagged = (to_read and mark.given is None) or bool(mark.doubt(outcome))
    flagged |= mark.flagged and mark.given is not None and outcome.verdict is None  # As 0.1 left changed writing.
    fell_from = max(history.fell_from, before if mark.score() < before else 0)
    history = replace(history, fell_from=fell_from if mark.score() < fell_from else 0)
    return replace(mark, flagged=flagged, history=history)
