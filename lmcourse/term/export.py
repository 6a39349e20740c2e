"""What filling in any LMS's sheet comes to: which mark each row gets, and what the teacher is told."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from lmcourse.errors import CourseError
from lmcourse.term.assignments import Assignment
from lmcourse.term.folder import ClassFolder
from lmcourse.term.gradebook import marks_in, open_gradebook
from lmcourse.term.notebook_ids import IdChecker
from lmcourse.term.people import Student
from lmcourse.term.results import EXCUSED, GRADED, MISSING, NEEDS_MARKING, PARTLY_UNREADABLE
from lmcourse.term.student_grades import StudentGrade, grade_of, number


@dataclass
class Export:
    """`filled` counts the marks written. `remarks` name everyone who got none, and anything in doubt."""

    folder: ClassFolder
    assignment: Assignment
    column: str | None = None
    zero_missing: bool = False
    unfinished: bool = False
    filled: int = 0
    remarks: list[str] = field(default_factory=list)
    zeroed: list[Student | None] = field(default_factory=list)  # None for a row that is nobody in the class.

    def __post_init__(self) -> None:
        if not self.assignment.graded:
            raise CourseError(f"{self.assignment.name} has not been graded in {self.folder.path}")
        self.results = self.folder.results(self.assignment.name)
        self._unused = {author for author, result in self.results.items() if result.outcomes or result.unread}
        self._id_checker = IdChecker(self.folder, self.assignment)
        self._read_marks()

    def _read_marks(self) -> None:
        with open_gradebook(self.folder.gradebook) as gradebook:
            self._marks = marks_in(gradebook)

    def student(self, keys: Mapping[str, str], taken: Collection[str]) -> Student | None:
        """By a key, or by a folder that was named after one."""
        people = self.folder.people
        labels = ({"label": value} for kind, value in keys.items() if kind in ("login", "number", "email"))
        return next(filter(None, (people.find(each, "", taken) for each in (keys, *labels))), None)

    def grade_for(self, student: Student) -> StudentGrade:
        self._unused -= {student.id, author := self.assignment.author_for(student.id)}
        own = self.results.get(student.id)
        if author in self.results and (changed := self._id_checker.settle([self.results[author]])):
            self.results[author] = changed[0]  # The sheet has shown whose id is in it.
            self._read_marks()
        if own and own.outcomes and author != student.id and not self.assignment.sharing(student.id):
            self.remarks.append(f"Other work is filed under {student.id} too, but their mark is that of {author}")
        return grade_of(self.folder, self.assignment, student, self.results.get(author), self._marks)

    def mark(self, grade: StudentGrade | None, name: str, most: float, before: float | None) -> float | None:
        """Out of `most`. `before` is what the sheet has already."""
        status = grade.status if grade else MISSING
        ready = status == GRADED or (self.unfinished and status in (NEEDS_MARKING, PARTLY_UNREADABLE))
        score = grade.final_score if grade and ready else None
        if status == MISSING and self.zero_missing and before is None:  # A mark given by other means is left alone.
            score = 0
            self.zeroed.append(grade.student if grade else None)
        if score is None:
            causes = f" ({'; '.join(grade.doubts)})" if grade and grade.doubts and status != EXCUSED else ""
            self.remarks.append(f"{name}: {status}{causes}, so no mark is written")
            return None
        self.remarks += [f"{name}: {warning}" for warning in (grade.warnings if grade else ())]
        self.filled += 1
        mark = round(score / self.assignment.points * most, 2)
        if before is not None and mark < before:
            self.remarks.append(f"{name}: the sheet's {number(before)} falls to {number(mark)}")
        return mark

    def finish(self, has_left: Callable[[Student], bool]) -> None:
        """Work that no row claims may be that of someone who is about to get a zero, unless its author has left."""
        if not (strays := [self.folder.people.students[author] for author in sorted(self._unused)]):
            return
        self.remarks.append(f"handed in, but not found in the sheet: {', '.join(each.id for each in strays)}")
        all_known = all(each and each.on_roster for each in self.zeroed)
        unsure = [each.id for each in strays if not (has_left(each) or each.dropped or (each.on_roster and all_known))]
        if self.zeroed and unsure:
            advice = "say whose it is with `lmcourse class share`, or that they have left with `lmcourse class drop`"
            raise CourseError(f"the work of {', '.join(unsure)} may be that of someone who would get a zero: {advice}")
