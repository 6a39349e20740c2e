"""What the teacher reads: the class report and grades.csv."""

from collections import Counter
from collections.abc import Sequence
from statistics import median
from typing import Any

from markupsafe import Markup

from lmcourse.exercises.verdict import FAILED
from lmcourse.figures.charts import Axis, bars
from lmcourse.files import write_file
from lmcourse.term.folder import ClassFolder
from lmcourse.term.rendering import render
from lmcourse.term.results import EXCUSED, GRADED, NEEDS_MARKING, NEEDS_REVIEW
from lmcourse.term.standings import Standing, number
from lmcourse.term.tables import as_csv

_COLUMNS = "student chapter status auto_score auto_max notes name score max_score days_late final_score assignment"


def write_reports(folder: ClassFolder, standings: Sequence[Standing]) -> None:
    write_file(folder.path / "grades.csv", as_csv([_COLUMNS.split(), *map(_row, standings)]))
    names = sorted({each.assignment.name for each in standings})
    overviews = {name: _overview([each for each in standings if each.assignment.name == name]) for name in names}
    to_review = [each for each in standings if each.status == NEEDS_REVIEW]
    write_file(folder.path / "report.html", render("report.html", overviews=overviews, to_review=to_review))


def _row(each: Standing) -> list[object]:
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


def _overview(standings: Sequence[Standing]) -> dict[str, Any]:
    assignment, scores = standings[0].assignment, [each.score for each in standings if each.score is not None]
    items = {item.id: item for item in assignment.items}
    outcomes = [x for each in standings for x in each.result.outcomes if x.verdict and x.id in items]
    tried, passed = Counter(x.id for x in outcomes), Counter(x.id for x in outcomes if x.passed)
    wrong = Counter(x.id for x in outcomes if x.verdict and x.verdict.status == FAILED)
    hardest = sorted(
        (name for name in tried if passed[name] < tried[name]), key=lambda name: passed[name] / tried[name]
    )
    mistakes = Counter((x.id, x.verdict.summary) for x in outcomes if x.verdict and x.named_mistake)
    return {
        "points": assignment.points,
        "statuses": Counter(each.status for each in standings).most_common(),
        "median": median(scores) if scores else None,
        "chart": _histogram(scores, assignment.points),
        "hardest": [(items[name], passed[name], wrong[name], tried[name]) for name in hardest[:5]],
        "mistakes": [(items[name], message, count) for (name, message), count in mistakes.most_common(5)],
        "to_mark": sum(bool(each.to_mark) and each.status != EXCUSED for each in standings),
        "attention": [(each, said) for each in standings if (said := _attention(each))],
    }


def _attention(each: Standing) -> list[str]:
    """Doubts have a list of their own."""
    warnings = [warning for warning in each.warnings if warning not in each.doubts]
    if each.status in (GRADED, NEEDS_MARKING, NEEDS_REVIEW):
        return warnings + each.result.unread
    return [] if each.status == EXCUSED or each.student.dropped else [each.status, *warnings, *each.notes]


def _histogram(scores: Sequence[float], most: int) -> Markup:
    counts = Counter(min(max(int(10 * score / most), 0), 9) for score in scores)
    bands, step = range(9, -1, -1), max(counts.values(), default=0) // 4 + 1
    labels = [f"{10 * band} to {10 * band + 9 + (band == 9)}%" for band in bands]
    return Markup(bars(labels, [counts[band] for band in bands], Axis("students", range(0, 5 * step, step)), digits=0))
