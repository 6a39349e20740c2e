"""Marks in Canvas's gradebook."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lmcourse.errors import CourseError
from lmcourse.term.assignments import FromSheet
from lmcourse.term.export import Export
from lmcourse.term.people import Student, could_be
from lmcourse.term.results import EXCUSED
from lmcourse.term.roster import entries_in, is_canvas
from lmcourse.term.standings import group_warning, number
from lmcourse.term.tables import Table, as_csv, plain, read_table

_IDENTITY = ["Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID", "Integration ID", "Root Account"]
_ID = re.compile(r"\s*\(\d+\)$")  # An assignment's title ends in it.


def fill_gradebook(export: Export, path: Path) -> str:
    """Only who is who, and the one column, so that importing it can change no other mark."""
    table = read_table(path, is_canvas, "Student, ID and Section: is it Canvas's gradebook export?")
    assignment, people, entries = export.assignment, export.folder.people, entries_in(table)
    kept = [place for name in [*_IDENTITY, "Section"] if (place := table.column(name)) is not None]
    place = _column(export, table, kept, [table.rows[line] for line in entries])
    most = float(assignment.points) if place is None else _points_possible(table, place) or assignment.points
    title = assignment.name if place is None else table.header[place]
    rows = [[*(table.header[x] for x in kept), title], ["Points Possible", *[""] * (len(kept) - 1), number(most)]]
    taken, groups = set[str](), []
    names = Counter(entry.name for entry in entries.values())
    for line, entry in entries.items():
        before = "" if place is None else table.rows[line][place]
        student = export.student(entry.keys, taken)
        student = student or (people.find(entry.keys, entry.name, taken) if names[entry.name] == 1 else None)
        standing = None
        if student:
            taken.add(student.id)
            _link(export, student, entry.keys["canvas"])
            known = assignment.from_sheet.get(student.id, FromSheet())
            assignment.from_sheet[student.id] = replace(known, excused=before.upper() == "EX")
            standing = export.standing(student)
            is_group = standing.result.author in assignment.groups.values()
            if not is_group and not could_be(label := standing.result.sent_as, entry.name):
                groups.append(f"{entry.name}: {group_warning(label)}")
        if before.upper() == "EX" or (standing and standing.status == EXCUSED):
            cell = "EX"
            export.remarks.append(f"{entry.name}: excused")
        else:
            mark = export.mark(standing, entry.name, most, old := _amount(before))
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


def _column(export: Export, table: Table, kept: Sequence[int], students: Sequence[list[str]]) -> int | None:
    """The one that the teacher names, now or before; else an empty one with the assignment's name; else a new one."""
    assignment = export.assignment
    titles = {place: title for place, title in enumerate(table.header) if place not in kept}
    others = {each.column: each.name for each in export.folder.assignments.values() if each is not assignment}
    if asked := export.column or assignment.column:
        found = [x for x, title in titles.items() if plain(asked) in (plain(title), plain(_ID.sub("", title)))]
        # A column that has been given another title still has its id.
        found = found or [x for x, title in titles.items() if (end := _ID.search(asked)) and title.endswith(end[0])]
        if not found:
            raise CourseError(f"{table.path} has no column {asked!r}: name one with --column")
    else:
        name = assignment.name.partition("-")[2] if assignment.name == assignment.chapter else assignment.name
        found = [x for x, title in titles.items() if _ID.search(title) and _words(name) in _words(_ID.sub("", title))]
    if len(found) > 1:
        raise CourseError(f"choose with --column between {' and '.join(repr(titles[x]) for x in found)}")
    if found and asked:
        assignment.column = titles[found[0]]
        if assignment.column in others:
            export.remarks.append(f"{others[assignment.column]} was exported to this column too")
    elif found and (titles[found[0]] in others or any(x[found[0]].upper() not in ("", "EX", "N/A") for x in students)):
        advice = "if it is this assignment's, name it with --column. If not, add an assignment in Canvas and name that"
        raise CourseError(f"the column {titles[found[0]]!r} already holds marks: {advice}")
    export.remarks.append(f"the marks are in {repr(titles[found[0]]) if found else 'a new column'}")
    return found[0] if found else None


def _words(title: str) -> str:
    return f" {' '.join(re.findall(r'[^_0-9 -/:-@]+|[0-9]+', title.casefold()))} "


def _points_possible(table: Table, place: int) -> float | None:
    """That row is nobody's. Its label may be translated, and the row of settings beside it has no number."""
    labelled = [row for row in table.rows.values() if "pointspossible" in map(plain, row)]
    nobodys = [row for row in table.rows.values() if not row[table.column("ID") or 0] and _amount(row[place])]
    row = next(iter(labelled or nobodys), None)
    if not row or not row[place]:
        return None
    if not (most := _amount(row[place])):
        raise CourseError(f"{table.path} gives {row[place]!r} as the most points, which is not a plain number above 0")
    return most


def _amount(text: str) -> float | None:
    """Canvas writes two decimals, and parts the thousands, in the teacher's language."""
    found = re.fullmatch(r"(\d+)(?:[.,](\d\d?))?|(\d{1,3}(?:[., ]\d{3})+)[.,](\d\d)", text)
    return float(f"{re.sub('[., ]', '', found[1] or found[3])}.{found[2] or found[4] or 0}") if found else None
