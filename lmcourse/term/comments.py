"""A few words for each student, in the comments column of Moodle's worksheet."""

import html
import json
from pathlib import Path

from lmcourse.errors import CourseError
from lmcourse.files import write_file
from lmcourse.term.folder import undamaged
from lmcourse.term.moodle import Worksheet
from lmcourse.term.results import EXCUSED
from lmcourse.term.returning import Outbox
from lmcourse.term.student_grades import StudentGrade, number


def comments_column(sheet: Worksheet, title: str) -> int:
    if (place := sheet.table.column(title)) is None:
        advice = "turn on Feedback comments in the assignment's settings, or give the column's title with --comments"
        raise CourseError(f"{sheet.table.path} has no column {title!r}: {advice}")
    return place


def write_comments(outbox: Outbox, sheet: Worksheet, place: int, out: Path) -> int:
    """Returns how many. A cell is filled if it is empty, or holds word for word what an earlier return put there."""
    record = outbox.folder.path / "returned" / f"{outbox.assignment.name}-comments.json"
    with undamaged(record, "delete it"):
        ours: dict[str, list[str]] = dict(json.loads(record.read_bytes())) if record.exists() else {}
    written, kept = [], []
    for row in sheet.rows:
        if not row.student or not (grade := outbox.ready.get(row.student.id)):
            continue
        earlier, text = ours.get(row.participant, []), _comment(grade)
        if row.cells[place] and html.unescape(row.cells[place]) not in earlier:
            kept.append(row.student.id)
            continue
        row.cells[place], ours[row.participant] = html.escape(text, quote=False), sorted({*earlier, text})
        written.append(row.student.id)
    if kept:
        outbox.remarks.append(f"Your own comments are left as they are for {', '.join(kept)}.")
    if absent := [name for name in outbox.ready if name not in (*written, *kept)]:
        outbox.remarks.append(f"No comment for {', '.join(absent)}: not found in the worksheet.")
    write_file(record, json.dumps(ours))
    write_file(out, sheet.as_csv(place))
    return len(written)


def _comment(grade: StudentGrade) -> str:
    """It starts with a word of ours, so no spreadsheet runs it, and quotes nothing that a student wrote."""
    assignment, scores = grade.assignment, grade.scores
    if grade.score is None:
        return "There is no score, because no notebook of this assignment could be read."
    pending = {*grade.to_mark, *grade.in_doubt}
    so_far = " so far" if pending or grade.doubts else ""
    parts = [f"You scored {number(grade.score)} of {assignment.points}{so_far}."]
    if grade.status == EXCUSED:
        parts.append("You are excused, so it does not count.")
    elif (days := grade.days_late) and grade.final_score != grade.score:
        parts.append(f"It was {days} day{'s' if days > 1 else ''} late, so it counts as {number(grade.final_score)}.")
    lost = [x.title for x in assignment.items if scores.get(x.id, 0) < x.points and x.id not in pending]
    if lost:
        more = f"; and {len(lost) - 3} more" if len(lost) > 3 else ""
        parts.append(f"Look again at: {'; '.join(lost[:3])}{more}.")
    return " ".join(parts)
