"""Reading who is in the class, from a roster or from an LMS's own sheet."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from lmcourse.errors import CourseError
from lmcourse.term.people import People
from lmcourse.term.spreadsheets import Table, plain, read_table

TEST_STUDENT = "Student, Test"  # Canvas adds them to a course once its teacher has looked at it as a student.
END_OF_LINE = "End-of-Line Indicator"  # The last column of Brightspace's sheets.
_TITLES = {
    "login": ["SIS Login ID", "username", "login", "login id", "user id", "netid"],
    "number": ["SIS User ID", "OrgDefinedId", "student id", "id number", "student number", "id"],
    "email": ["email address", "email"],
    "name": ["full name", "student name", "student", "name"],
    "first": ["first name", "given name", "forename"],
    "last": ["last name", "surname", "family name"],
    "canvas": ["canvas user id"],
}
_KEYS = ("login", "number", "email", "canvas")


@dataclass(frozen=True)
class Entry:
    name: str
    keys: dict[str, str]


def import_roster(path: Path, people: People) -> tuple[int, int]:
    """Returns how many students the roster has, and how many of them are new. Nobody's marks are removed."""
    known = {plain(title) for titles in _TITLES.values() for title in titles}
    table = read_table(path, lambda row: any(plain(cell) in known for cell in row), "a name, id, username or email")
    entries = entries_in(table)
    if not entries:
        raise CourseError(f"{path} lists no students")
    before, listed = len(people.students), set[str]()
    groups, identifier = table.column("group name", "group", "groups", "team"), table.column("Identifier")
    names = Counter(entry.name for entry in entries.values())
    for line, entry in entries.items():
        label = next((entry.keys[kind] for kind in _KEYS if kind in entry.keys), entry.name)
        student = people.find(entry.keys, entry.name if names[entry.name] == 1 else "", listed)
        for value in entry.keys.values():  # Their folder may have been graded before there was a roster.
            student = student or people.find({"label": value}, "", listed)
        student = (
            people.learn(student, entry.name, entry.keys) if student else people.add(label, entry.name, entry.keys)
        )
        listed.add(student.id)
        if groups is not None:  # Moodle lists all of a student's groups in one cell.
            cell = table.rows[line][groups]
            student.groups = sorted({name.strip() for name in (cell, *cell.split(","))} - {""})
        if identifier is not None:  # Of Moodle's worksheet. It tells namesakes apart in that assignment's download.
            people.learn(student, "", {"participant": table.rows[line][identifier].rpartition(" ")[2]})
    for student in people.students.values():
        student.dropped = student.id not in listed and (student.on_roster or student.dropped)
        student.on_roster = student.id in listed
    return len(listed), len(people.students) - before


def entries_in(table: Table) -> dict[int, Entry]:
    """The students in a table, by line. A row that is there twice counts once."""
    places = {kind: table.column(*titles) for kind, titles in _TITLES.items()}
    if is_gradebook := is_canvas(table.header):
        places |= {"canvas": table.column("ID"), "number": table.column("SIS User ID")}
    prefix = "#" if is_brightspace(table.header) else ""  # It keeps a spreadsheet from taking an id for a number.
    entries: dict[int, Entry] = {}
    lines: dict[tuple[str, str], int] = {}
    end = table.column(END_OF_LINE)
    for line, row in table.rows.items():
        if end is not None and not row[end]:
            raise CourseError(f"{table.path}, line {line}, has no # under {END_OF_LINE}: add one, if it is a student")
        cells = {
            kind: " ".join(row[place].split()) for kind, place in places.items() if place is not None and row[place]
        }
        cells = {kind: text for kind, cell in cells.items() if (text := cell.removeprefix(prefix))}
        parts = " ".join(cells[part] for part in ("first", "last") if part in cells)
        name = parts if "first" in cells and "last" in cells else f"{cells.get('name', '')} {parts}".strip()
        entry = Entry(name, {kind: cells[kind] for kind in _KEYS if kind in cells})
        if is_gradebook and "canvas" not in cells:  # Its rows of points and of settings.
            continue
        if "canvas" in cells and name in (TEST_STUDENT, "Test Student") and "number" not in cells:
            continue
        for kind, value in entry.keys.items():
            if re.fullmatch(r"\d([.,]\d+)?E\+\d+", value, re.IGNORECASE):
                raise CourseError(
                    f"{table.path}, line {line}: a spreadsheet has rounded an id to {value}. Keep ids as text"
                )
            first = lines.setdefault((kind, value.casefold()), line)
            if first != line and entries[first] != entry:
                raise CourseError(f"{table.path}: lines {first} and {line} both have the {kind} {value}")
        if not entry.keys and name and (first := lines.setdefault(("name", name.casefold()), line)) != line:
            raise CourseError(f"{table.path}: lines {first} and {line} are both {name}. Add a column of ids or emails")
        if (name or entry.keys) and all(lines[kind, value.casefold()] == line for kind, value in entry.keys.items()):
            entries[line] = entry
    return entries


def is_brightspace(header: list[str]) -> bool:
    return not {plain(END_OF_LINE), "orgdefinedid"}.isdisjoint(map(plain, header))


def is_canvas(header: list[str]) -> bool:
    titles = set(map(plain, header))
    return {"id", "section"} <= titles and bool({"student", "lastname"} & titles)
