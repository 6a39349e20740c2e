"""Giving work back: whose page is ready, which page a hand-in may be answered with, and who got nothing."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lmcourse.term.assignments import Assignment
from lmcourse.term.feedback import feedback_page
from lmcourse.term.feedback_and_reports import write_feedback_and_reports
from lmcourse.term.folder import ClassFolder
from lmcourse.term.people import Student
from lmcourse.term.results import EXCUSED
from lmcourse.term.student_grades import StudentGrade

_SHARED = "This page is for whoever shares this hand-in, so it leaves out each one's own dates and any late penalty."


class Outbox:
    """`ready` are the students who may have their page. Each ends up in `reached`, or is named by `report`."""

    def __init__(self, folder: ClassFolder, assignment: Assignment, unfinished: bool) -> None:
        self.folder, self.assignment = folder, assignment
        self.grades = {
            x.student.id: x for x in write_feedback_and_reports(folder) if x.assignment.name == assignment.name
        }
        self._held = {name: why for name, x in self.grades.items() if (why := _reason_to_hold(x, unfinished))}
        self.ready = {name: each for name, each in self.grades.items() if name not in self._held}
        self.reached: set[str] = set()
        self.unreached: dict[str, str] = {}  # With the reason.
        self.remarks: list[str] = []

    def by_author(self) -> dict[str, list[StudentGrade]]:
        """Everyone whose mark each hand-in gives, where any of them is ready."""
        found = defaultdict(list)
        for grade in self.grades.values():
            found[grade.result.author].append(grade)
        return {author: some for author, some in found.items() if any(x.student.id in self.ready for x in some)}

    def own_page(self, student: str) -> bytes:
        return self._path(student).read_bytes()

    def shared_page(self, grade: StudentGrade) -> bytes:
        """On the hand-in alone, with nothing of any one student's. So it can go to whoever handed that in."""
        result = replace(grade.result, notes=[*grade.result.notes, _SHARED])
        undated = replace(self.assignment, due=None, extensions={}, handed_in={}, excused=[], from_sheet={})
        nobody = Student(result.author, result.sent_as or "Your work")
        shared = replace(grade, student=nobody, assignment=undated, result=result)
        return feedback_page(self.folder, shared).encode(errors="replace")

    def miss(self, grades: Sequence[StudentGrade], reason: str) -> None:
        self.unreached |= {each.student.id: reason for each in grades}

    def report(self) -> list[str]:
        """A line for each reason, with everyone to whom it applies."""
        by_hand = f"Give them {self._path('STUDENT')} yourself"
        found = defaultdict(list)
        for name in (each for each in self.grades if each not in self.reached):
            found[self._held.get(name) or f"{self.unreached[name]}. {by_hand}"].append(name)
        return [*(f"Nothing for {', '.join(names)}: {why}." for why, names in found.items()), *self.remarks]

    def _path(self, student: str) -> Path:
        return self.folder.path / "feedback" / student / f"{self.assignment.name}.html"


def _reason_to_hold(grade: StudentGrade, unfinished: bool) -> str:
    if grade.student.dropped:
        return "no longer on the roster"
    if not (grade.result.outcomes or grade.result.unread):
        return "excused" if grade.status == EXCUSED else "; ".join(grade.doubts) or "no hand-in is filed under them"
    if grade.doubts and not unfinished:
        return "needs review, so it is held back unless you add --unfinished"
    if grade.to_mark and not unfinished:
        return "needs marking, so it is held back unless you add --unfinished"
    return ""
