"""How one author did in one assignment, as it is kept in the class folder."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from lmcourse.exercises.verdict import NOT_ATTEMPTED, PASSED, Verdict

GRADED = "graded"
NEEDS_MARKING = "needs marking"
NEEDS_REVIEW = "needs review"
PARTLY_UNREADABLE = "partly unreadable"
UNREADABLE = "unreadable"
MISSING = "missing"
EXCUSED = "excused"


@dataclass(frozen=True)
class Attempt:
    """One notebook, as it was handed in once."""

    notebook: str
    digest: str  # Of its content. It is also the name of the file that holds that.
    seen: list[str] = field(default_factory=list)  # The files that it came in, by their names and dates.
    stamp: str = ""  # What its timestamp.txt said.
    serial: int = 0  # Canvas numbers files in the order of their coming.
    late: bool = False  # By Canvas, which does not say how late.
    rebuilt: bool = False  # From the answers that 0.1 kept, without the cells round them.


@dataclass(frozen=True)
class ExerciseOutcome:
    """A written exercise has no verdict."""

    id: str
    answer: str = ""
    verdict: Verdict | None = None
    waits_for: str = ""  # The title of an exercise that it builds on, and that did not pass.
    named_mistake: bool = False
    fingerprint: str = ""  # Of all the student's code that the verdict depends on.
    identity: str = ""  # It stays the same for as long as the answer does, comments and spacing aside.
    doubt: str = ""  # Why the teacher should look at it.
    notes: list[str] = field(default_factory=list)
    question: str = ""  # In Markdown: the statement with the student's own numbers, if it had any.
    typed_id: str = ""  # At the top of the notebook, where there is such a question.
    withheld: str = ""  # Why it earns nothing until the teacher accepts it. The student is told this, and no verdict.
    refused: bool = False  # The teacher has said that they will not.

    @property
    def passed(self) -> bool:
        return self.verdict is not None and self.verdict.status == PASSED

    @property
    def is_blank(self) -> bool:
        return self.verdict.status == NOT_ATTEMPTED if self.verdict else not self.answer

    def earned(self, points: int, credit: bool) -> float:
        if self.withheld:
            return 0
        if self.verdict and credit:
            return self.verdict.earned(points)
        return points if self.passed else 0

    @property
    def to_review(self) -> str:
        """What the teacher is told, if they are to look at it."""
        if self.refused or not (self.withheld and self.verdict):
            return self.doubt
        fit = "right" if self.passed else "partly right" if self.verdict.share else "wrong"
        numbers = f"the numbers of {self.verdict.numbers_of!r}" if self.verdict.numbers_of else "the book's numbers"
        return f"{self.withheld}, and the answer is {fit} for {numbers}: use `lmcourse class accept` or `refuse`"


@dataclass(frozen=True)
class Result:
    author: str
    assignment: str
    version: str  # Of the assignment, when this was worked out.
    attempts: list[Attempt] = field(default_factory=list)  # In order. The last of each notebook counts.
    outcomes: list[ExerciseOutcome] = field(default_factory=list)  # Of the attempts that count.
    unread: list[str] = field(default_factory=list)  # What could not be read in the latest hand-in, and why.
    notes: list[str] = field(default_factory=list)  # What else was unusual about that.
    sent_as: str = ""  # The name on it in the LMS's download.
    system: str = ""  # That LMS.
    entries: list[str] = field(default_factory=list)  # Their files or folders in that download, as the LMS named them.

    @property
    def counting(self) -> dict[str, Attempt]:
        return {attempt.notebook: attempt for attempt in self.attempts}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        outcomes = [
            ExerciseOutcome(**each | {"verdict": each["verdict"] and Verdict(**each["verdict"])})
            for each in stored["outcomes"]
        ]
        return replace(cls(**stored), outcomes=outcomes, attempts=[Attempt(**each) for each in stored["attempts"]])
