"""The term as one table: each student's percentage for each assignment, and their total."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from lmcourse.term.assignments import Assignment
from lmcourse.term.folder import ClassFolder
from lmcourse.term.people import Student
from lmcourse.term.results import EXCUSED, GRADED, MISSING
from lmcourse.term.spreadsheets import as_csv
from lmcourse.term.student_grades import StudentGrade, grade_of, number
from lmcourse.term.weighting import Rule, best_mean


@dataclass
class TableCell:
    grade: StudentGrade
    has_page: bool
    percent: float | None = None  # None if it does not count for them.
    word: str = ""  # What a table shows where there is no score.
    unsettled: str = ""  # Why it may yet change.
    dropped: bool = False

    @property
    def shown(self) -> str:
        text = self.word or number(self.percent)
        star = "*" if self.unsettled and self.percent is not None else ""
        return f"({text}){star}" if self.dropped else f"{text}{star}"


@dataclass
class Row:
    student: Student
    cells: dict[str, TableCell]
    aside: str  # That they have left, or were never on the roster.
    total: float | None = None
    provisional: list[str] = field(default_factory=list)  # Why the total is.
    notes: list[str] = field(default_factory=list)

    @property
    def shown(self) -> str:
        return "" if self.total is None else number(self.total) + ("*" if self.provisional else "")


@dataclass(frozen=True)
class Totals:
    rule: Rule
    assignments: list[Assignment]
    rows: list[Row]

    def as_csv(self) -> str:
        taken = ("student", "name", "total", "notes")
        titles = [f"{each.name} (%)" if each.name.casefold() in taken else each.name for each in self.assignments]
        lines = [["student", "name", *titles, "total", "notes"]]
        for row in self.rows:
            notes = [*(f"provisional: {why}" for why in row.provisional), *row.notes, row.aside]
            figures = map(number, [*(cell.percent for cell in row.cells.values()), row.total])
            lines.append([row.student.id, row.student.name, *figures, "; ".join(filter(None, notes))])
        return as_csv(lines)


def totals_of(folder: ClassFolder, grades: Sequence[StudentGrade]) -> Totals:
    rule, people = folder.rule or Rule(), folder.people
    assignments = sorted((x for x in folder.assignments.values() if x.graded or x.name in rule.weights), key=_in_order)
    known = {(each.student.id, each.assignment.name): each for each in grades}
    with_strays = {each.assignment.name for each in grades if each.is_stranger}
    listed = {each.student.id for each in grades} | {each.id for each in people.students.values() if each.on_roster}
    rows = []
    for student in (people.students[each] for each in sorted(listed, key=_with_numbers)):
        cells = {}
        for assignment in assignments:
            found = known.get((student.id, assignment.name))
            grade = found or grade_of(folder, assignment, student, None, {})
            cells[assignment.name] = _cell(grade, bool(found), student.on_roster and assignment.name in with_strays)
        aside = "no longer on the roster" if student.dropped else "not on the roster" if people.has_roster else ""
        rows.append(row := Row(student, cells, "" if student.on_roster else aside))
        _add_up(row, rule)
    return Totals(rule, assignments, rows)


def _cell(grade: StudentGrade, has_page: bool, may_be_astray: bool) -> TableCell:
    status, score = grade.status, grade.final_score
    if status == EXCUSED:
        return TableCell(grade, has_page, word=status)
    if not grade.assignment.graded:
        return TableCell(grade, has_page, unsettled="not graded yet")
    if status == MISSING and not grade.is_overdue:
        return TableCell(grade, has_page, word="not due", unsettled="not handed in, and not due yet")
    if status == MISSING:
        astray = "missing, unless it is the work of someone not on the roster"
        return TableCell(grade, has_page, 0, status, astray if may_be_astray else "")
    if score is None:
        return TableCell(grade, has_page, 0, status, f"{status}, and counts 0 so far")
    unsettled = "" if status == GRADED else status
    return TableCell(grade, has_page, 100 * score / grade.assignment.points, unsettled=unsettled)


def _add_up(row: Row, rule: Rule) -> None:
    marks = {}
    for name, cell in row.cells.items():
        grade = cell.grade
        if (weight := rule.weight_of(grade.assignment)) == 0:
            continue
        if weight is None and grade.status != EXCUSED:
            row.provisional.append(f"{name} has no weight, so it is left out")
        elif cell.unsettled:
            row.provisional.append(f"{name} {'' if cell.unsettled.startswith('needs') else 'is '}{cell.unsettled}")
        elif cell.word:
            row.notes.append(f"{name} is {cell.word}")
        if weight and cell.percent is not None:
            marks[name] = cell.percent, weight
            if grade.final_score != grade.score:
                row.notes.append(f"{name} has a late penalty")
    if marks:
        may_drop = [name for name in marks if not rule.keeps(row.cells[name].grade.assignment)]
        row.total, dropped = best_mean(marks, may_drop, rule.drop_lowest)
        for name in dropped:
            row.cells[name].dropped = True
            row.notes.append(f"{name} is dropped")
    else:
        row.notes.append("nothing counts yet")


def _in_order(assignment: Assignment) -> tuple[float, str]:
    due = datetime.fromisoformat(assignment.due).timestamp() if assignment.due else float("inf")
    return due, _with_numbers(assignment.name)


def _with_numbers(name: str) -> str:
    """So that week-2 comes before week-10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())
