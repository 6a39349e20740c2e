"""A class that is made in memory, for what needs no grading."""

from dataclasses import replace

from lmcourse.exercises.verdict import FAILED, PASSED, Verdict
from lmcourse.term.assignments import Assignment, Item
from lmcourse.term.class_report import write_reports
from lmcourse.term.folder import ClassFolder
from lmcourse.term.marks import History, Mark
from lmcourse.term.people import Student
from lmcourse.term.results import Attempt, ExerciseOutcome, Result
from lmcourse.term.student_grades import grade_of

from support import words_in

PAST, FUTURE = "2020-01-31T17:00:00+00:00", "2999-01-31T17:00:00+00:00"
ITEMS = [
    Item("sum", 1, "The sum", 8, False, "book", "Book", "Adding"),
    Item("why", 2, "Why", 2, True, "book", "Book", "Adding"),
]


class MadeClass:
    """Each assignment has 8 automatic points and 2 written."""

    def __init__(self, path, students, *assignments):
        self.folder, self._results, self._marks = ClassFolder(path, {}), {}, {}
        for student in students:
            self.folder.people.learn(Student(student, on_roster=True), "", {})
        for name in assignments:
            self.folder.assignments[name] = Assignment(name, "chapter", ["book"], items=ITEMS, graded=True, due=PAST)

    def __getitem__(self, name):
        return self.folder.assignments[name]

    def hand_in(self, student, name, score, at="", text="", given=None, verdict=None, outcome=(), **result):
        """`score` is for the sum. `text` is left unmarked."""
        if student not in self.folder.people.students:
            self.folder.people.add(student, "", {})
        verdict = verdict or Verdict(PASSED if score == 8 else FAILED, "So it is.")
        outcomes = [ExerciseOutcome("sum", "", verdict, **dict(outcome)), ExerciseOutcome("why", text)]
        made = Result(student, name, "", [Attempt("book", "", stamp=at)], outcomes)
        self._results[student, name] = replace(made, **result)
        self._marks[student, name] = {
            "sum": Mark(score, given, history=History(8)),
            "why": Mark(flagged=bool(text), history=History(2)),
        }

    def grades(self):
        return [
            grade_of(self.folder, assignment, student, result, self._marks)
            for student in self.folder.people.students.values()
            for name, assignment in self.folder.assignments.items()
            if assignment.graded
            and ((result := self._results.get((assignment.author_for(student.id), name))) or student.on_roster)
        ]

    def html(self, page="report.html"):
        write_reports(self.folder, self.grades())
        return (self.folder.path / page).read_text(encoding="utf-8")

    def words(self, page="report.html"):
        return words_in(self.html(page))
