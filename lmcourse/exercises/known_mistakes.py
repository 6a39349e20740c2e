"""Whether an answer has made one of its exercise's known mistakes, or two of them, and how sure that is."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from lmcourse.exercises.plain import Plain, as_list, close, form_of, leaves, rounded
from lmcourse.exercises.probe import CaseOutcome
from lmcourse.exercises.record import BY_HAND, Record
from lmcourse.exercises.usual_errors import gist_of

_ENOUGH = 3  # Of evidence. A wrong fraction is worth that alone, and a wrong whole number, word or shape 1.


@dataclass(frozen=True)
class Match:
    numbers: list[int]  # Which of the known mistakes, counting from 1.
    is_sure: bool = True


def agree(expected: CaseOutcome, got: CaseOutcome, tolerance: float) -> bool:
    if "form" in expected:
        return "value" in got and form_of(got["value"]) == expected["form"]
    if "value" in expected:
        return "value" in got and close(expected["value"], got["value"], tolerance)
    return "error" in expected and got.get("error") == expected["error"]


def recognise(record: Record, outcomes: Sequence[CaseOutcome], first_wrong: int) -> Match | None:
    """The mistake that behaves like the answer up to its first wrong case, and wherever the mistake shows.

    If its values are ones that other slips would hardly give, later cases may differ, so that a learner with two
    faults is still told about the first. It is a guess if one of those is an ordinary case on which the mistake shows.
    If its values are not telling, every case must match, and even then it is a guess.
    """
    outcomes, fitting = outcomes[: len(record.visible)], []
    for number, mistake in enumerate(record.mistakes, start=1):
        pairs = list(zip(record.visible, mistake.outcomes, outcomes, strict=True))
        shows = [not agree(case.expected, theirs, record.tolerance) for case, theirs, _ in pairs]
        alike = [
            agree(theirs, got, record.tolerance) and (not shown or "error" not in got or _same_error(theirs, got))
            for shown, (_, theirs, got) in zip(shows, pairs, strict=True)
        ]
        shared: list[CaseOutcome] = [got if is_alike else {} for is_alike, got in zip(alike, outcomes, strict=True)]
        apart = [
            case for (case, *_), shown, is_alike in zip(pairs, shows, alike, strict=True) if shown and not is_alike
        ]
        if record.kind == BY_HAND:
            fits = is_sure = all(alike[: first_wrong + 1]) and not apart
        else:
            is_sure = is_telling(record, shared)
            fits = all(alike[: first_wrong + 1]) and (is_sure or all(alike))
            is_sure = is_sure and all(case.when for case in apart)
        if fits:
            fitting.append((is_sure or all(alike), sum(alike), is_sure, -number))
    _, likeness, is_sure, number = max(fitting, default=(False, 0, False, 0))
    if likeness < len(outcomes) and (pair := record.pairs.get(signature(outcomes))):
        return Match(pair)
    return Match([-number], is_sure) if number else None


def _same_error(theirs: CaseOutcome, got: CaseOutcome) -> bool:
    """One that has no gist is not Python's or NumPy's, but raised by the lesson's code or by the answer."""
    return theirs.get("gist", "") == gist_of(f"{got['error']}: {got.get('detail', '')}")


def is_telling(record: Record, outcomes: Sequence[CaseOutcome]) -> bool:
    """Whether these outcomes point to one cause. Errors, truths, zeros, NaN and a lone count have many."""
    evidence: dict[object, float] = {}
    for place, (case, got) in enumerate(zip(record.visible, outcomes, strict=True)):
        if "value" not in got or agree(case.expected, got, record.tolerance):
            continue
        right, wrong = list(leaves(case.expected.get("value"))), list(leaves(got["value"]))
        if len(right) == len(wrong) and form_of(case.expected.get("value")) == form_of(got["value"]):
            wrong = [leaf for other, leaf in zip(right, wrong, strict=True) if not close(other, leaf, record.tolerance)]
        for leaf in wrong:
            if leaf not in (0, 1, None, "", "nan", "inf", "-inf"):
                is_fraction = isinstance(leaf, float) and leaf != round(leaf)
                evidence[place, leaf] = _ENOUGH if is_fraction and record.tolerance < 1e-3 else 1
    return sum(evidence.values()) >= _ENOUGH


def signature(outcomes: Sequence[CaseOutcome]) -> str:
    """The same for values that agree to five figures, however they are held."""

    def coarse(value: Plain) -> Plain:
        if isinstance(value := as_list(value), list):
            return list(map(coarse, value))
        if isinstance(value, dict):
            return {key: coarse(item) for key, item in value.items()}
        return round(float(f"{rounded(value):.5g}"), 7) + 0.0 if isinstance(value, int | float) else value

    said = [outcome.get("error") or coarse(outcome.get("value")) for outcome in outcomes]
    return hashlib.sha256(ascii(said).encode()).hexdigest()[:12]
