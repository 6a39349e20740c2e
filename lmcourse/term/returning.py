"""Giving work back: whose page is ready, which page a hand-in may be answered with, and who got nothing."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lmcourse.term.assignments import Assignment
from lmcourse.term.feedback import feedback_page
from lmcourse.term.folder import ClassFolder
from lmcourse.term.pages import publish
from lmcourse.term.people import Student
from lmcourse.term.results import EXCUSED
from lmcourse.term.standings import Standing

_SHARED = "This page is for whoever shares this hand-in, so it leaves out each one's own dates and any late penalty."


class Outbox:
    """`ready` are the students who may have their page. Each ends up in `reached`, or is named by `report`."""

    def __init__(self, folder: ClassFolder, assignment: Assignment, unfinished: bool) -> None:
        self.folder, self.assignment = folder, assignment
        self.standings = {x.student.id: x for x in publish(folder) if x.assignment.name == assignment.name}
        self._held = {name: why for name, x in self.standings.items() if (why := _reason_to_hold(x, unfinished))}
        self.ready = {name: each for name, each in self.standings.items() if name not in self._held}
        self.reached: set[str] = set()
        self.unreached: dict[str, str] = {}  # With the reason.
        self.remarks: list[str] = []

    def by_author(self) -> dict[str, list[Standing]]:
        """Everyone whose mark each hand-in gives, where any of them is ready."""
        found = defaultdict(list)
        for standing in self.standings.values():
            found[standing.result.author].append(standing)
        return {author: some for author, some in found.items() if any(x.student.id in self.ready for x in some)}

    def own_page(self, student: str) -> bytes:
        return self._path(student).read_bytes()

    def shared_page(self, standing: Standing) -> bytes:
        """On the hand-in alone, with nothing of any one student's. So it can go to whoever handed that in."""
        result = replace(standing.result, notes=[*standing.result.notes, _SHARED])
        undated = replace(self.assignment, due=None, extensions={}, handed_in={}, excused=[], from_sheet={})
        nobody = Student(result.author, result.sent_as or "Your work")
        shared = replace(standing, student=nobody, assignment=undated, result=result)
        return feedback_page(self.folder, shared).encode(errors="replace")

    def miss(self, standings: Sequence[Standing], reason: str) -> None:
        self.unreached |= {each.student.id: reason for each in standings}

    def report(self) -> list[str]:
        """A line for each reason, with everyone to whom it applies."""
        by_hand = f"Give them {self._path('STUDENT')} yourself"
        found = defaultdict(list)
        for name in (each for each in self.standings if each not in self.reached):
            found[self._held.get(name) or f"{self.unreached[name]}. {by_hand}"].append(name)
        return [*(f"Nothing for {', '.join(names)}: {why}." for why, names in found.items()), *self.remarks]

    def _path(self, student: str) -> Path:
        return self.folder.path / "feedback" / student / f"{self.assignment.name}.html"


def _reason_to_hold(standing: Standing, unfinished: bool) -> str:
    if standing.student.dropped:
        return "no longer on the roster"
    if not (standing.result.outcomes or standing.result.unread):
        return (
            "excused" if standing.status == EXCUSED else "; ".join(standing.doubts) or "no hand-in is filed under them"
        )
    if standing.doubts and not unfinished:
        return "needs review, so it is held back unless you add --unfinished"
    if standing.to_mark and not unfinished:
        return "needs marking, so it is held back unless you add --unfinished"
    return ""
