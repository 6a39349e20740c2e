"""The folder where a class is kept.

class.json                     the format's version, the students, the rules, and each assignment's exercises and dates
assignments/NAME/              its frozen copies: the one that class.json names, and any from before an amendment
attempts/AUTHOR/NAME/          every notebook that was handed in
results/AUTHOR/NAME.json       the order of those, and the verdicts on the latest
gradebook.db                   nbgrader's gradebook: every mark, and the teacher's comments

All else in it is made from these.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Any

from lmcourse.errors import CourseError
from lmcourse.files import write_file
from lmcourse.grading.submission import Notebook
from lmcourse.term import attempts
from lmcourse.term.assignments import Assignment, find_assignment
from lmcourse.term.deadlines import LatePolicy, read_time, read_zone
from lmcourse.term.frozen import Frozen, fingerprint, items_of
from lmcourse.term.people import People, Student
from lmcourse.term.results import Attempt, Result
from lmcourse.term.weighting import Rule

VERSION = 2
RESTORE = "restore it from a backup"


class ClassFolder:
    def __init__(self, path: Path, stored: dict[str, Any]) -> None:
        self.path, self.gradebook = path, path / "gradebook.db"
        self.people = People(Student(**each) for each in stored.get("students", []))
        self.assignments = {each["name"]: Assignment.from_json(each) for each in stored.get("assignments", [])}
        self.late = LatePolicy(**stored.get("late", {}))
        self.rule = Rule(**stored["total"]) if stored.get("total") else None  # For the total, once it is asked for.
        self.book: str = stored.get("book", "")
        self.zone_name: str = stored.get("zone", "")
        self._assumed: list[str] = stored.get("assumed", [])  # The times that were typed with no offset.

    def save(self) -> None:
        stored = {
            "version": VERSION,
            "book": self.book,
            "zone": self.zone_name,
            "assumed": self._assumed,
            "late": asdict(self.late),
            "total": self.rule and asdict(self.rule),
            "students": [asdict(student) for _, student in sorted(self.people.students.items())],
            "assignments": [asdict(assignment) for _, assignment in sorted(self.assignments.items())],
        }
        write_file(self.path / "class.json", json.dumps(stored, ensure_ascii=False, indent=1) + "\n")

    def require(self, name: str) -> Assignment:
        if assignment := find_assignment(name, self.assignments):
            return assignment
        known = f"choose from {', '.join(sorted(self.assignments))}" if self.assignments else "release or grade one"
        raise CourseError(f"{self.path} has no assignment {name!r}: {known}")

    @property
    def zone(self) -> tzinfo | None:
        return read_zone(self.zone_name) if self.zone_name else None

    def time(self, typed: str) -> str:
        """In the class's zone or, until that is known, in this machine's."""
        time = read_time(typed, None)
        if time.tzinfo is None:
            time = time.replace(tzinfo=self.zone) if self.zone else time.astimezone()
            self._assumed.append(time.isoformat())
        return time.isoformat()

    def set_zone(self, name: str) -> None:
        """A teacher who typed 17:00 on a machine in another zone meant 17:00 in this one."""
        zone = read_zone(name)
        meant = {time: datetime.fromisoformat(time).replace(tzinfo=zone).isoformat() for time in self._assumed}
        self.zone_name, self._assumed = name, list(meant.values())
        for assignment in self.assignments.values():
            assignment.due = assignment.due and meant.get(assignment.due, assignment.due)
            for times in (assignment.extensions, assignment.handed_in):
                times.update({student: meant.get(time, time) for student, time in times.items()})

    def frozen(self, assignment: Assignment) -> list[Frozen]:
        with undamaged(path := self.path / "assignments" / assignment.name / f"{assignment.frozen}.json", RESTORE):
            return [Frozen.from_json(each) for each in json.loads(path.read_bytes())]

    def freeze(self, assignment: Assignment, frozen: Sequence[Frozen]) -> None:
        """It takes effect when the settings are saved, so a kill leaves the old copy or the new one whole."""
        text = json.dumps([each.to_json() for each in frozen], ensure_ascii=False)
        assignment.frozen = fingerprint(text)
        write_file(self.path / "assignments" / assignment.name / f"{assignment.frozen}.json", text)
        if not assignment.inherited:
            assignment.notebooks, assignment.items = [each.sheet.name for each in frozen], items_of(frozen)
            assignment.version = assignment.frozen
        self.assignments[assignment.name] = assignment

    def result(self, author: str, name: str) -> Result | None:
        with undamaged(
            path := self._result_path(author, name), f"{RESTORE}, or delete it and grade that student again"
        ):
            return Result.from_json(json.loads(path.read_bytes())) if path.exists() else None

    def results(self, name: str) -> dict[str, Result]:
        found = {author: self.result(author, name) for author in sorted(self.people.students)}
        return {author: result for author, result in found.items() if result}

    def keep(self, result: Result) -> None:
        write_file(self._result_path(result.author, result.assignment), json.dumps(asdict(result)))

    def notebook(self, result: Result, attempt: Attempt) -> Notebook:
        with undamaged(path := self._attempt_path(result, attempt), RESTORE):
            return attempts.from_file(path.read_bytes(), str(path))

    def keep_notebook(self, result: Result, attempt: Attempt, notebook: Notebook) -> None:
        write_file(self._attempt_path(result, attempt), attempts.as_file(notebook))

    def _result_path(self, author: str, name: str) -> Path:
        return self.path / "results" / author / f"{name}.json"

    def _attempt_path(self, result: Result, attempt: Attempt) -> Path:
        return self.path / "attempts" / result.author / result.assignment / f"{attempt.notebook}-{attempt.digest}.ipynb"


@contextmanager
def undamaged(path: Path, advice: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise CourseError(f"{path} is damaged ({error}): {advice}") from error
