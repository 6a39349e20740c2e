"""What is asked about a failing answer, and how what is found goes into its verdict."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypedDict

from lmcourse.diagnosis.habits import carets
from lmcourse.diagnosis.source import Source
from lmcourse.exercises.finding import Finding
from lmcourse.exercises.probe import CaseOutcome
from lmcourse.exercises.verdict import FAILED, GUESS, KNOWN, TWO_KNOWN, Verdict

MENDS = "makes every case pass."


class Inquiry(TypedDict):
    """It holds nothing that a student could not read in their own folder."""

    program: list[str]
    lent: list[tuple[list[str], list[str]]]  # Borrowed programs, each with its names.
    own: list[str]  # The statements of the program that are this answer.
    typed: str  # The cell that they are in.
    variables: list[str]  # What those read from the rest of the notebook.
    names: list[str]  # What the answer defines.
    all_names: list[str]
    cases: list[dict[str, Any]]
    mistakes: list[list[CaseOutcome]]  # What each known mistake gives on them.
    has_guess: bool  # Its verdict has one of an author's, which is better than any that can be made here.
    case: int  # The one that its verdict is about, counting from 1.
    tolerance: float


def is_open(verdict: Verdict) -> bool:
    """Whether it is about a visible case, and does not already name the cause."""
    return verdict.status == FAILED and verdict.case > 0 and verdict.diagnosis != KNOWN


def by_reading(verdict: Verdict, own: Sequence[str]) -> Verdict:
    """Of a by-hand answer. It is only read: to try other numbers would be to search for the right one."""
    if is_open(verdict) and "^" in (text := "\n".join(own)):
        with suppress(SyntaxError, RecursionError):
            return refined(verdict, next(carets(Source(text)), None))
    return verdict


def refined(verdict: Verdict, found: Finding | None) -> Verdict:
    """Only its words change. A cause, which has an id, takes the place of a guess. A mere fact goes before one."""
    if not found:
        return verdict
    symptom, is_guess, guess = verdict.summary.partition(GUESS)
    if verdict.diagnosis == TWO_KNOWN:  # One slip can look just like two others together.
        is_whole = MENDS in found.words or found.id == "not-called"
        return replace(verdict, summary=found.words, diagnosis=found.id, mistake=0) if is_whole else verdict
    if found.id:
        is_said_again = verdict.spoiler or (verdict.diagnosis == "caret" and "`**`" in found.words)
        said = f"{symptom.strip() if verdict.is_specific and not is_said_again else ''} {found.words}"
        return replace(verdict, summary=said.strip(), diagnosis=found.id, mistake=0)
    return replace(verdict, summary=f"{symptom.strip()} {found.words} {is_guess}{guess}".strip())
