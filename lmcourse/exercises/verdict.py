"""The half of a check that knows the right values: compare, and say what exactly is wrong."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import indent

from lmcourse.exercises.plain import as_list, close, form_of, show
from lmcourse.exercises.probe import CaseOutcome
from lmcourse.exercises.record import BY_HAND, Case, Record

PASSED = "passed"
FAILED = "failed"
NOT_ATTEMPTED = "not attempted"
FORM_ONLY = "form only"  # In a graded release, all that can be said of a by-hand answer.


@dataclass(frozen=True)
class Verdict:
    status: str
    summary: str
    evidence: str = ""  # The case, what it should give and what it gave. Set as code.
    spoiler: bool = False  # The evidence is the whole answer, so a page should fold it away.
    doubt: str = ""  # Why a failure may be this machine's. It is for the teacher, and never shown to the student.
    mistake: int = 0  # Which of the known mistakes it is, counting from 1.
    share: float = 0  # Of the parts of an answer that fails as a whole, those that are right.
    on_hidden: bool = False  # It passed the visible cases, and failed a hidden one.
    hidden_case: str = ""  # That case, with both values. It is for the teacher, and no part of `message`.
    numbers_of: str = ""  # The id on whose by-hand numbers it was marked. Empty for the book's.
    lent: bool = False  # It passed with the reference in the place of an earlier answer.

    @property
    def stands_alone(self) -> bool:
        return self.status == PASSED and not self.lent

    def earned(self, points: int) -> float:
        """With credit for the parts that are right."""
        return points if self.status == PASSED else points * self.share

    @property
    def is_done(self) -> bool:
        """Nothing is known to be wrong with it."""
        return self.status in (PASSED, FORM_ONLY)

    @property
    def message(self) -> str:
        return f"{self.summary}\n{self.evidence}".strip()


def not_attempted(record: Record) -> Verdict:
    task = {
        BY_HAND: "Put your answer in place of the three dots",
        "find the bug": "Mend the code",
    }.get(record.kind, "Write your code in place of `pass`")
    return Verdict(NOT_ATTEMPTED, f"{task}.")


def agree(expected: CaseOutcome, got: CaseOutcome, tolerance: float) -> bool:
    if "form" in expected:
        return "value" in got and form_of(got["value"]) == expected["form"]
    if "value" in expected:
        return "value" in got and close(expected["value"], got["value"], tolerance)
    return "error" in expected and got.get("error") == expected["error"]


def judge(record: Record, outcomes: Sequence[CaseOutcome], hidden: Sequence[Case] = ()) -> Verdict:
    """`outcomes` are those of the visible cases and then the hidden. The message never quotes a hidden case."""
    cases = [*record.visible, *hidden]
    right = [agree(case.expected, got, record.tolerance) for case, got in zip(cases, outcomes, strict=True)]
    if any("form" in case.expected for case in cases):
        return _judge_form(cases, right)
    if all(right):
        return Verdict(PASSED, "That is right." if record.kind == BY_HAND else f"Right on all {len(cases)} cases.")
    first = right.index(False)
    case, got = cases[first], outcomes[first]
    if first >= len(record.visible):
        how = "does not finish" if "stopped" in got else "raises an error on" if "error" in got else "is wrong on"
        return Verdict(
            FAILED,
            f"It passes the visible cases but {how} a hidden one. Read the statement again, rule by rule, "
            "and try inputs of your own: other sizes, other orders, ties and zeros.",
            on_hidden=True,
            hidden_case=_evidence(case, got),
        )
    if "stopped" in got:
        return Verdict(FAILED, got["stopped"], indent(case.code, ">>> ") if "detail" in got else "")
    mistake = _known_mistake(record, outcomes, first)
    summary = record.mistakes[mistake - 1].message if mistake else _unknown_mistake(record, case.expected, got)
    if mistake and record.kind == BY_HAND:
        return Verdict(FAILED, summary, mistake=mistake)  # The right number stays unsaid, so that they can try again.
    return Verdict(FAILED, summary, _evidence(case, got), spoiler=record.kind == BY_HAND, mistake=mistake)


def _judge_form(cases: Sequence[Case], right: Sequence[bool]) -> Verdict:
    if all(right):
        return Verdict(FORM_ONLY, "That has the right form. Whether it is right is only checked once you hand it in.")
    case = cases[right.index(False)]
    form = case.expected["form"]
    wanted = f"a list of {len(form)}" if isinstance(form, list) else form
    return Verdict(FAILED, f"`{case.code}` should be {wanted}, as the statement describes it.")


def _known_mistake(record: Record, outcomes: Sequence[CaseOutcome], first_wrong: int) -> int:
    """The mistake that behaves like the answer up to its first wrong case, and wherever the mistake shows.

    Later cases may differ, so a learner with two faults is still told about the first.
    """
    best, best_likeness = 0, 0
    for number, mistake in enumerate(record.mistakes, start=1):
        alike = [agree(theirs, got, record.tolerance) for theirs, got in zip(mistake.outcomes, outcomes, strict=False)]
        shows = [
            not agree(case.expected, theirs, record.tolerance)
            for case, theirs in zip(record.visible, mistake.outcomes, strict=True)
        ]
        fits = all(alike[index] for index in range(len(alike)) if index <= first_wrong or shows[index])
        if fits and sum(alike) > best_likeness:
            best, best_likeness = number, sum(alike)
    return best


def _unknown_mistake(record: Record, expected: CaseOutcome, got: CaseOutcome) -> str:
    if "error" in got:
        return "Your code raised an error."
    if "error" in expected:
        return f"This input should be refused with `raise {expected['error']}(...)`."
    value, wanted = as_list(got.get("value")), as_list(expected["value"])
    if record.kind == BY_HAND:
        if value == {"object": "ellipsis"}:
            return "One of the answers is still three dots."
        if isinstance(wanted, int | float) and isinstance(value, str | list):
            return "Give one bare number, such as `0.25` or `12000`: no quotes, brackets, commas or units."
        if close(wanted, value, 3 * record.tolerance):
            return "Very near. Keep more digits as you work, and round only at the end."
        return "That is not it. Work through it again, one step to a line."
    if value is None:
        return "Your code gave back `None`. Does every path through it end in `return`?"
    if isinstance(wanted, list) != isinstance(value, list):
        return "Your result is the wrong kind of thing."
    if isinstance(wanted, list) and isinstance(value, list) and len(wanted) != len(value):
        return f"Your result has length {len(value)}, and should have length {len(wanted)}."
    return "Your result differs from the right one on this case."


def _evidence(case: Case, got: CaseOutcome) -> str:
    digits = 4 if _said(case.expected, 4) != _said(got, 4) else 10
    lines = [indent(case.code, ">>> "), f"expected: {_said(case.expected, digits)}", f"yours:    {_said(got, digits)}"]
    if "printed" in got:
        lines.append(f"it printed:\n{got['printed'].rstrip()}")
    return "\n".join(lines)


def _said(outcome: CaseOutcome, digits: int) -> str:
    if "stopped" in outcome:
        return outcome["stopped"]
    if "error" in outcome:
        return ": ".join(filter(None, [outcome["error"], outcome.get("detail")]))
    return show(outcome.get("value"), digits)
