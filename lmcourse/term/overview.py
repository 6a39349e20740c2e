"""How a class did in one assignment, and who is struggling in the term."""

from collections import Counter
from collections.abc import Sequence
from statistics import mean, median
from typing import Any

from markupsafe import Markup

from lmcourse.exercises.verdict import TWO_KNOWN
from lmcourse.figures.charts import Axis, bars
from lmcourse.term.assignments import Item
from lmcourse.term.repeats import said_once
from lmcourse.term.results import EXCUSED, GRADED, MISSING, NEEDS_MARKING, NEEDS_REVIEW, ExerciseOutcome
from lmcourse.term.student_grades import StudentGrade
from lmcourse.term.totals import Row, TableCell

STRUGGLING = 50  # Per cent.
_RIGHT, _WRONG, _BLANK, _WITHHELD = "right", "wrong", "blank", "withheld"


def overview_of(grades: Sequence[StudentGrade]) -> dict[str, Any]:
    assignment, scores = grades[0].assignment, [each.score for each in grades if each.score is not None]
    items = {item.id: item for item in assignment.items if not item.written}
    answers = [(x, _came_to(each, x, items[x.id])) for each in grades for x in each.result.outcomes if x.id in items]
    counts = {name: Counter(how for outcome, how in answers if outcome.id == name) for name in items}
    passing = {name: x[_RIGHT] / (x.total() - x[_WITHHELD]) for name, x in counts.items() if x[_WRONG] or x[_BLANK]}
    mistakes = _mistakes([outcome for outcome, how in answers if how == _WRONG])
    return {
        "points": assignment.points,
        "statuses": Counter(each.status for each in grades).most_common(),
        "median": median(scores) if scores else None,
        "chart": _histogram(scores, assignment.points),
        "hardest": [(items[name], counts[name]) for name in sorted(passing, key=passing.__getitem__)[:5]],
        "withheld": any(how == _WITHHELD for _, how in answers),
        "mistakes": [(items[name], message, count) for (name, message), count in mistakes.most_common(5)],
        "to_mark": sum(bool(each.to_mark) and each.status != EXCUSED for each in grades),
        "to_review": said_once((each, each.doubts) for each in grades if each.status == NEEDS_REVIEW),
        "attention": said_once((each, _attention(each)) for each in grades),
        "on_zero": [each for each in grades if each.final_score == 0 and not each.student.dropped],
    }


def struggling(rows: Sequence[Row]) -> list[tuple[Row, float, int]]:
    """The lowest first, each with their average and how many assignments are missing."""
    found = []
    for row in (each for each in rows if not each.student.dropped):
        cells = [cell for cell in row.cells.values() if cell.has_page or not row.aside]
        percents = [percent for cell in cells if (percent := _settled_percent(cell)) is not None]
        if percents and mean(percents) < STRUGGLING:
            found.append((row, mean(percents), sum(cell.word == MISSING for cell in cells)))
    return sorted(found, key=lambda each: each[1])


def _settled_percent(cell: TableCell) -> float | None:
    """Before any penalty. What waits for the teacher, or could not be read, says nothing about the student."""
    grade = cell.grade
    if cell.percent is None:
        return None
    waiting = {*grade.to_mark, *grade.in_doubt}
    if grade.result.unread or (grade.doubts and not grade.marks):
        waiting |= {item.id for item in grade.assignment.items if item.id not in grade.marks}
    items = [item for item in grade.assignment.items if item.id not in waiting]
    most = sum(item.points for item in items)
    return 100 * sum(grade.scores.get(item.id, 0) for item in items) / most if most else None


def _came_to(grade: StudentGrade, outcome: ExerciseOutcome, item: Item) -> str:
    """By its final mark, which may be the teacher's."""
    score = grade.scores[item.id]
    if outcome.withheld and not outcome.refused and grade.marks[item.id].given is None:
        return _WITHHELD
    if score >= item.points:
        return _RIGHT
    return _BLANK if outcome.is_blank and not score else _WRONG


def _mistakes(wrong: Sequence[ExerciseOutcome]) -> Counter[tuple[str, str]]:
    """Each in the first student's wording, which has their own numbers. An older result has only its wording."""
    named = [(x.id, x.verdict) for x in wrong if x.verdict and (x.verdict.mistake or x.named_mistake)]
    named.sort(key=lambda pair: pair[1].diagnosis == TWO_KNOWN)  # Those words are about another mistake too.
    numbers = {(name, verdict.summary): verdict.mistake for name, verdict in named if verdict.mistake}
    wordings: dict[tuple[str, int | str], str] = {}
    counts = Counter[tuple[str, str]]()
    for name, verdict in named:
        which = verdict.mistake or numbers.get((name, verdict.summary)) or verdict.summary
        counts[name, wordings.setdefault((name, which), verdict.summary)] += 1
    return counts


def _attention(each: StudentGrade) -> list[str]:
    """Doubts have a list of their own."""
    warnings = [warning for warning in each.warnings if warning not in each.doubts]
    if each.status in (GRADED, NEEDS_MARKING, NEEDS_REVIEW):
        return warnings + each.result.unread
    status = "not handed in, and not due yet" if each.status == MISSING and not each.is_overdue else each.status
    return [] if each.status == EXCUSED or each.student.dropped else [status, *warnings, *each.notes]


def _histogram(scores: Sequence[float], most: int) -> Markup:
    counts = Counter(min(max(int(10 * score / most), 0), 9) for score in scores)
    bands, step = range(9, -1, -1), max(counts.values(), default=0) // 4 + 1
    labels = [f"{10 * band} to {10 * band + 9 + (band == 9)}%" for band in bands]
    return Markup(bars(labels, [counts[band] for band in bands], Axis("students", range(0, 5 * step, step)), digits=0))
