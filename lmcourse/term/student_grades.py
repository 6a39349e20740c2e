"""Each student's grade in an assignment: the verdicts, the teacher's marks and the calendar, put together."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from functools import cached_property

from lmcourse.errors import CourseError
from lmcourse.term.assignments import Assignment, FromSheet
from lmcourse.term.deadlines import LatePolicy, read_stamp
from lmcourse.term.folder import ClassFolder
from lmcourse.term.gradebook import Marks, marks_in, open_gradebook
from lmcourse.term.marks import Mark
from lmcourse.term.people import Student, could_be, lms_key
from lmcourse.term.repeats import said_once
from lmcourse.term.results import (
    EXCUSED,
    GRADED,
    MISSING,
    NEEDS_MARKING,
    NEEDS_REVIEW,
    PARTLY_UNREADABLE,
    UNREADABLE,
    Result,
)


def number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 2):g}"


@dataclass(frozen=True)
class StudentGrade:
    student: Student
    assignment: Assignment
    result: Result  # Their own, or their group's.
    marks: Mapping[str, Mark]  # Of the exercises that have outcomes.
    late: LatePolicy
    zone: tzinfo | None
    is_stranger: bool  # There is a roster, and they have never been on it.

    @cached_property
    def status(self) -> str:
        result, assignment = self.result, self.assignment
        if self.student.id in assignment.excused or self._from_sheet.excused:
            return EXCUSED
        if self.doubts:
            return NEEDS_REVIEW
        if not result.outcomes:
            return UNREADABLE if result.unread else MISSING
        if result.unread and self._absent:
            return PARTLY_UNREADABLE
        return NEEDS_MARKING if self.to_mark else GRADED

    @cached_property
    def scores(self) -> dict[str, float]:
        return {name: mark.score(bonus=not self.assignment.credit) for name, mark in self.marks.items()}

    @property
    def score(self) -> float | None:
        """With the teacher's marks, and before any penalty."""
        return sum(self.scores.values()) if self.result.outcomes else None

    @property
    def automatic_score(self) -> float | None:
        return sum(mark.automatic or 0 for mark in self.marks.values()) if self.result.outcomes else None

    @property
    def final_score(self) -> float | None:
        if (score := self.score) is None or self.status == EXCUSED:
            return None
        return self.late.applied(score, self.assignment.points, self.days_late or 0)

    @property
    def due(self) -> datetime | None:
        """An extension never makes it earlier, though the class's date has since been put back."""
        due = self.assignment.due
        times = [due, self.assignment.extensions.get(self.student.id), due and self._from_sheet.extension]
        return max(map(datetime.fromisoformat, filter(None, times)), default=None)

    @property
    def is_overdue(self) -> bool:
        """Work that came in now would be late. With no due date, it was due when the class was graded."""
        return not self.due or self.late.days_late(datetime.now(UTC), self.due) > 0

    @cached_property
    def handed_in(self) -> datetime | None:
        """When the last of the attempts that count came in."""
        corrected = self.assignment.handed_in
        if time := corrected.get(self.student.id, corrected.get(self.result.author)):
            return datetime.fromisoformat(time)
        stamps = [attempt.stamp for attempt in self.result.counting.values()] + [self._from_sheet.handed_in or ""]
        return max(filter(None, (read_stamp(stamp, self.zone) for stamp in stamps)), default=None)

    @property
    def days_late(self) -> int | None:
        return self.late.days_late(self.handed_in, self.due) if self.due and self.handed_in and self.marks else None

    @property
    def to_mark(self) -> list[str]:
        return [each.id for each in self.result.outcomes if not each.verdict and self.marks[each.id].flagged]

    @cached_property
    def in_doubt(self) -> dict[str, str]:
        """The exercises that the teacher is to review, each with the cause."""
        found = {each.id: self.marks[each.id].doubt(each) for each in self.result.outcomes}
        return {name: doubt for name, doubt in found.items() if doubt}

    @cached_property
    def doubts(self) -> list[str]:
        result, assignment = self.result, self.assignment
        alike = said_once((name, [doubt]) for name, doubt in self.in_doubt.items())
        found = [f"{', '.join(names)}: {doubt}" for names, [doubt] in alike]
        if result.outcomes and result.version != assignment.version:
            found.append(f"an amendment was cut short: run `lmcourse class amend {assignment.name}` again")
        if not result.outcomes and (maybe := [x for x, some in assignment.unplaced.items() if self.student.id in some]):
            advice = "`lmcourse class share` settles that, and so does exporting to Moodle's worksheet"
            found.append(f"they or a namesake handed in {' and '.join(map(repr, maybe))}: {advice}")
        if self._is_timed and assignment.handed_in.keys().isdisjoint((self.student.id, result.author)):
            unclear = [x.stamp for x in result.counting.values() if x.stamp and not read_stamp(x.stamp, self.zone)]
            advice = "use `lmcourse class timezone` or `lmcourse class received`"
            found += [f"it was handed in at {stamp!r}, which is no one time: {advice}" for stamp in unclear[:1]]
        return found

    @property
    def falls(self) -> list[str]:
        """Where a new attempt or an amendment has left less than there was."""
        pairs = {name: (mark.history.fell_from, self.scores[name]) for name, mark in self.marks.items()}
        pending = self.to_mark
        found = [
            f"{name} fell from {number(before)} to {number(now)}"
            for name, (before, now) in pairs.items()
            if now < before and name not in pending
        ]
        times = [time for attempt in self.result.attempts if (time := read_stamp(attempt.stamp, self.zone))]
        due, days = self.due, self.days_late
        if self._is_timed and due and days and self.handed_in in times and self.late.days_late(min(times), due) < days:
            found.append("a later attempt brought a larger late penalty")
        return found

    @property
    def group_label(self) -> str:
        """A name on their files from Canvas that is not theirs, and that no known group has."""
        label = self.result.sent_as
        is_known = self.result.author in self.assignment.groups.values() or self.student.id != self.result.author
        return "" if is_known or self._system != "canvas" or could_be(label, self.student.name) else label

    @property
    def warnings(self) -> list[str]:
        """What the teacher should look at before trusting the score."""
        if not self.result.outcomes:
            return self.doubts
        marks, flagged_late = self.marks, any(attempt.late for attempt in self.result.counting.values())
        changed = any(marks[x].given is not None or marks[x].history.last_given is not None for x in self.to_mark)
        untimed = self._is_timed and not self.handed_in and not flagged_late and self._system != "canvas"
        capped = any(mark.uncapped > self.scores[name] for name, mark in marks.items())
        checks = {
            "a written answer has changed since it was marked": changed,
            "a mark of yours is more than its exercise is worth, and counts as the maximum": capped,
            "something in the latest hand-in could not be read, so the earlier marks stand": self.result.unread
            and not self._absent,
            "not on the roster": self.is_stranger,
            group_warning(self.group_label): self.group_label,
            "late in Canvas, which gives no time, so no penalty is taken here": flagged_late and not self.handed_in,
            "no time of handing in is known, so no penalty is taken": untimed,
        }
        return [*self.doubts, *self.falls, *(warning for warning, applies in checks.items() if applies)]

    @property
    def notes(self) -> list[str]:
        """On their files. The student is shown these too."""
        result = self.result
        found = [*result.unread, *result.notes, *(f"{name} was not handed in" for name in self._absent if self.marks)]
        found += [f"{outcome.id}: {note}" for outcome in result.outcomes for note in outcome.notes]
        if result.author != self.student.id and self.marks:
            found.append(f"handed in by {result.sent_as or result.author}")
        if self.student.dropped:
            found.append("no longer on the roster")
        return list(dict.fromkeys(found))

    @property
    def _absent(self) -> list[str]:
        counting = self.result.counting
        return list(dict.fromkeys(item.notebook for item in self.assignment.items if item.notebook not in counting))

    @property
    def _system(self) -> str:
        """The LMS that their work came through. Where the result does not say, it is the one that knows them."""
        keys = self.student.keys
        known_to = "moodle" if lms_key("moodle", self.assignment.name) in keys else "canvas" if "canvas" in keys else ""
        return self.result.system or known_to

    @property
    def _is_timed(self) -> bool:
        return self.due is not None and self.late.costs_anything

    @property
    def _from_sheet(self) -> FromSheet:
        return self.assignment.from_sheet.get(self.student.id, FromSheet())


def group_warning(label: str) -> str:
    advice = "if that is a group, import the list of groups with `lmcourse class roster`"
    return f"handed in as {label!r}, which is not their name: {advice}"


def grades_in(folder: ClassFolder, unplaced_too: bool = False) -> list[StudentGrade]:
    """Of everyone with a result or on the roster, in every assignment that has been graded."""
    with open_gradebook(folder.gradebook) as gradebook:
        marks = marks_in(gradebook)
    found = []
    for assignment in (each for each in folder.assignments.values() if each.graded):
        results, for_others = folder.results(assignment.name), set(assignment.authors.values())
        for student in folder.people.students.values():
            is_real = not student.stands_in and (student.on_roster or student.dropped or student.id not in for_others)
            result = results.get(assignment.author_for(student.id))
            if (is_real or (unplaced_too and student.id in assignment.unplaced)) and (result or student.on_roster):
                found.append(grade_of(folder, assignment, student, result, marks))
    return sorted(found, key=lambda each: (each.student.id, each.assignment.name))


def grade_of(
    folder: ClassFolder, assignment: Assignment, student: Student, result: Result | None, marks: Marks
) -> StudentGrade:
    result = result or Result(student.id, assignment.name, assignment.version)
    theirs = marks.get((result.author, assignment.name), {})
    if any(outcome.id not in theirs for outcome in result.outcomes):
        raise CourseError(f"{folder.gradebook} has lost {student.id}'s marks for {assignment.name}: grade it again")
    counted = {outcome.id: theirs[outcome.id] for outcome in result.outcomes}
    is_stranger = folder.people.has_roster and not (student.on_roster or student.dropped)
    return StudentGrade(student, assignment, result, counted, folder.late, folder.zone, is_stranger)
