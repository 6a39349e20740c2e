"""Marks in Blackboard's and Brightspace's grade sheets, whose titles say what each column is out of.

Only who is who and the one column are written, and only the rows that get a mark. Neither system says what
importing an empty cell does, nor has a word that excuses a student.
"""

import re
from collections.abc import Collection
from pathlib import Path

from lmcourse.errors import CourseError
from lmcourse.term.columns import Gradebook, amount, choose_column, grade_to_enter, matched
from lmcourse.term.export import Export
from lmcourse.term.results import MISSING
from lmcourse.term.roster import END_OF_LINE, entries_in, is_brightspace
from lmcourse.term.spreadsheets import Table, as_csv, plain, read_table
from lmcourse.term.student_grades import number

_DRAFT = "In Progress"
# A column that Blackboard works out for itself is out of "up to" so many.
_BLACKBOARD_TITLE = r"(?P<name>.*?) *\[Total Pts: (?P<most>\d[\d.,]*) ?(?P<shown>[^\]]*)\] *\|(?P<id>\d+)"
_BRIGHTSPACE_TITLE = r"(?P<name>.+?) Points Grade *<Numeric MaxPoints:(?P<most>[^ >]+).*>"
_BLACKBOARD = Gradebook("Blackboard", re.compile(_BLACKBOARD_TITLE, re.I), "Exempt", ["Needs Grading", _DRAFT, "-"])
_BRIGHTSPACE = Gradebook("Brightspace", re.compile(_BRIGHTSPACE_TITLE, re.I), "Exempt")


def fill_blackboard(export: Export, path: Path) -> str:
    wanted = "Last Name and Username: is it Blackboard's Grade Center download, in English?"
    table = read_table(path, lambda row: {"lastname", "username"} <= set(map(plain, row)), wanted)
    if is_brightspace(table.header):
        raise CourseError(f"{path} is Brightspace's: give it with --brightspace")
    title, rows = _marks(export, _BLACKBOARD, table, ["Last Name", "First Name", "Username", "Student ID"])
    if not title:
        advice = f"after the upload, edit it to show a Score out of {export.assignment.points}"
        export.remarks.append(f"Blackboard makes a new column one of text, which counts for nothing: {advice}")
    return as_csv([[*rows[0], title or export.assignment.name], *rows[1:]], quote_all=True)


def fill_brightspace(export: Export, path: Path) -> str:
    table = read_table(path, is_brightspace, f"{END_OF_LINE}: is it Brightspace's export of grades, in English?")
    if table.column("OrgDefinedId", "Username") is None:
        raise CourseError(f"{path} has no OrgDefinedId or Username: export it again, with Both as the Key Field")
    titles = " ".join(table.header).casefold()
    if "points grade" not in titles and re.search("weighted grade|scheme symbol", titles):
        raise CourseError(f"{path} has no points: export it again, with Points grade ticked under Grade Values")
    title, rows = _marks(export, _BRIGHTSPACE, table, ["OrgDefinedId", "Username"])
    name, points = export.assignment.name, export.assignment.points
    if not title:
        export.remarks.append(f"when you import it, let Brightspace create a numeric item {name}, out of {points}")
    title = title or f"{name} Points Grade <Numeric MaxPoints:{points}>"
    return as_csv([[*rows[0], title, END_OF_LINE], *([*row, "#"] for row in rows[1:])])


def _marks(export: Export, book: Gradebook, table: Table, identity: Collection[str]) -> tuple[str, list[list[str]]]:
    """The column's title, unless it is new. Then the titles of who is who, and those cells of each with their mark."""
    entries = entries_in(table)
    kept = [place for name in identity if (place := table.column(name)) is not None]
    columns = {place: found for place, title in enumerate(table.header) if (found := book.title.fullmatch(title))}
    place = choose_column(export, book, table, columns, entries)
    most = export.assignment.points if place is None else _most(columns[place], book)
    rows = [[table.header[each] for each in kept]]
    for line, entry, student in matched(export, entries):
        before, name = "" if place is None else table.rows[line][place], entry.name or " ".join(entry.keys.values())
        grade, is_excused = grade_to_enter(export, book, student, before)
        if is_excused:
            advice = f". No sheet can say so: exempt them in {book.system} yourself"
            export.remarks.append(f"{name}: excused{'' if book.excuses(before) else advice}")
        elif (not grade or grade.status == MISSING) and before.casefold() not in ("", "-", _DRAFT.casefold()):
            export.remarks.append(f"{name}: missing here, but {book.system} has {before!r}, so no mark is written")
        elif (mark := export.mark(grade, name, most, _number(before))) is not None:
            rows.append([*(table.rows[line][each] for each in kept), number(mark)])
    export.finish(has_left=lambda student: False)  # A name that the sheet lacks may be a group's.
    return "" if place is None else table.header[place], rows


def _most(title: re.Match[str], book: Gradebook) -> float:
    advice = f"change that in {book.system}, and download the sheet again"
    if (shown := title.groupdict().get("shown", "")).casefold() not in ("", "score"):
        raise CourseError(f"the column {title['name']!r} is shown as {shown}, not as a Score: {advice}")
    if not (most := _number(title["most"])):
        raise CourseError(
            f"the column {title['name']!r} is out of {title['most']}, not a plain number above 0: {advice}"
        )
    return most


def _number(text: str) -> float | None:
    """Blackboard writes "Needs Grading(7.00)" where a mark has been followed by another attempt."""
    text = text.rpartition("(")[2].rstrip(")")
    return float(text) if re.fullmatch(r"\d+\.\d+", text) else amount(text)
