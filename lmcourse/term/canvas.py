"""Marks in Canvas's gradebook."""

import re
from pathlib import Path

from lmcourse.errors import CourseError
from lmcourse.term.columns import Gradebook, amount, choose_column, grade_to_enter, matched
from lmcourse.term.export import Export
from lmcourse.term.people import Student, could_be
from lmcourse.term.roster import entries_in, is_canvas
from lmcourse.term.spreadsheets import Table, as_csv, plain, read_table
from lmcourse.term.student_grades import group_warning, number

_IDENTITY = ["Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID", "Integration ID", "Root Account"]
_CANVAS = Gradebook("Canvas", re.compile(r"(?P<name>.*?)\s*\((?P<id>\d+)\)"), "EX", ["N/A"])


def fill_gradebook(export: Export, path: Path) -> str:
    """Only who is who, and the one column, so that importing it can change no other mark."""
    table = read_table(path, is_canvas, "Student, ID and Section: is it Canvas's gradebook export?")
    assignment, entries = export.assignment, entries_in(table)
    kept = [place for name in [*_IDENTITY, "Section"] if (place := table.column(name)) is not None]
    place = choose_column(export, _CANVAS, table, [x for x in range(len(table.header)) if x not in kept], entries)
    most = float(assignment.points) if place is None else _points_possible(table, place) or assignment.points
    title = assignment.name if place is None else table.header[place]
    rows = [[*(table.header[x] for x in kept), title], ["Points Possible", *[""] * (len(kept) - 1), number(most)]]
    groups = []
    for line, entry, student in matched(export, entries):
        before = "" if place is None else table.rows[line][place]
        if student:
            _link(export, student, entry.keys["canvas"])
        grade, is_excused = grade_to_enter(export, _CANVAS, student, before)
        if grade:
            is_group = grade.result.author in assignment.groups.values()
            if not is_group and not could_be(label := grade.result.sent_as, entry.name):
                groups.append(f"{entry.name}: {group_warning(label)}")
        if is_excused:
            cell = _CANVAS.excused
            export.remarks.append(f"{entry.name}: excused")
        else:
            mark = export.mark(grade, entry.name, most, old := amount(before))
            cell = number(mark) if mark is not None else before if old is None else f"{old:.10g}"
        rows.append([*(table.rows[line][each] for each in kept), cell])
    export.remarks += [each for each in groups if each not in export.remarks]
    if groups and export.zeroed:
        raise CourseError(f"a group's other members might get a zero. {groups[0]}")
    listed = {entry.keys["canvas"] for entry in entries.values()}
    export.finish(has_left=lambda x: x.keys.get("canvas", "").isdigit() and x.keys["canvas"] not in listed)
    return as_csv(rows)


def _link(export: Export, student: Student, canvas_id: str) -> None:
    """If the roster lacked Canvas's ids, their work may have been filed under a stranger who has theirs."""
    stranger = export.folder.people.find({"canvas": canvas_id}, "")
    is_unlinked = student.id not in export.assignment.authors
    if stranger and not stranger.on_roster and stranger.id in export.results and is_unlinked:
        export.assignment.file_under(student.id, stranger.id)


def _points_possible(table: Table, place: int) -> float | None:
    """That row is nobody's. Its label may be translated, and the row of settings beside it has no number."""
    labelled = [row for row in table.rows.values() if "pointspossible" in map(plain, row)]
    nobodys = [row for row in table.rows.values() if not row[table.column("ID") or 0] and amount(row[place])]
    row = next(iter(labelled or nobodys), None)
    if not row or not row[place]:
        return None
    if not (most := amount(row[place])):
        raise CourseError(f"{table.path} gives {row[place]!r} as the most points, which is not a plain number above 0")
    return most
