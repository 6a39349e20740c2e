"""What the teacher reads: the class report, the two pages that it links to, grades.csv and totals.csv."""

from collections.abc import Iterator, Sequence

from lmcourse.files import write_file
from lmcourse.term.assignments import Item
from lmcourse.term.folder import ClassFolder
from lmcourse.term.likeness import alike_in
from lmcourse.term.overview import STRUGGLING, overview_of, struggling
from lmcourse.term.rendering import render
from lmcourse.term.repeats import said_once
from lmcourse.term.results import ExerciseOutcome
from lmcourse.term.spreadsheets import as_csv
from lmcourse.term.student_grades import StudentGrade, number
from lmcourse.term.totals import totals_of

_COLUMNS = "student chapter status auto_score auto_max notes name score max_score days_late final_score assignment"


def write_reports(folder: ClassFolder, grades: Sequence[StudentGrade]) -> None:
    write_file(folder.path / "grades.csv", as_csv([_COLUMNS.split(), *map(_row, grades)]))
    totals = totals_of(folder, grades)
    if folder.rule:
        write_file(folder.path / "totals.csv", totals.as_csv())
    overviews, alike, hidden = {}, {}, {}
    for assignment in totals.assignments:
        if some := [each for each in grades if each.assignment.name == assignment.name]:
            overviews[assignment.name] = overview_of(some)
            alike[assignment.name] = list(alike_in(some, folder.frozen(assignment) if assignment.frozen else []))
            hidden[assignment.name] = list(_hidden_cases(some))
    pages: dict[str, dict[str, object]] = {
        "report.html": {
            "overviews": overviews,
            "totals": totals,
            "has_rule": bool(folder.rule),
            "struggling": struggling(totals.rows),
            "bar": STRUGGLING,
            "alike": alike,
        },
        "same-answers.html": {"alike": alike},
        "hidden-cases.html": {"hidden": hidden, "assignments": folder.assignments},
    }
    for name, values in pages.items():
        write_file(folder.path / name, render(name, **values))


def _row(each: StudentGrade) -> list[object]:
    assignment, notes = each.assignment, "; ".join([*each.warnings, *each.notes])
    scores = map(number, (each.score, assignment.points, each.days_late, each.final_score))
    return [
        each.student.id,
        assignment.chapter,
        each.status,
        number(each.automatic_score),
        assignment.automatic_points,
        notes,
        each.student.name,
        *scores,
        assignment.name,
    ]


def _hidden_cases(grades: Sequence[StudentGrade]) -> Iterator[tuple[Item, list[tuple[list[StudentGrade], list[str]]]]]:
    """For each exercise, who failed which case with what value."""
    for item in grades[0].assignment.items:
        outcomes = ((each, x) for each in grades for x in each.result.outcomes if x.id == item.id)
        if found := said_once((each, _hidden_case(outcome)) for each, outcome in outcomes):
            yield item, found


def _hidden_case(outcome: ExerciseOutcome) -> list[str]:
    """An older result shows only that there was one, which comes out as an empty text."""
    verdict = outcome.verdict
    if verdict and (verdict.hidden_case or verdict.on_hidden or verdict.summary.startswith("It passes the visible")):
        return [verdict.hidden_case]
    return []
