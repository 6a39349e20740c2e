"""Marks in Moodle's grading worksheet, which also says who is in which group, and when each handed in."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from lmcourse.errors import CourseError
from lmcourse.term.assignments import FromSheet
from lmcourse.term.deadlines import read_time
from lmcourse.term.export import Export
from lmcourse.term.people import Student, could_be, group_key, lms_key
from lmcourse.term.spreadsheets import Table, as_csv, plain, read_table
from lmcourse.term.student_grades import number

_EXTENSION = re.compile(r"Extension granted until:? *(.+?\d:\d\d(?:\s*[AP]M)?|.+?(?= - |$))", re.IGNORECASE)


class NeedsZone(CourseError):
    """The worksheet's times are in its downloader's zone, and it does not say which that is."""


@dataclass
class _Row:
    cells: list[str]
    identifier: str  # Such as "Participant 12".
    participant: str
    name: str  # Empty when marking is blind.
    keys: dict[str, str]
    groups: set[str]  # Whatever in the row may be their group's name.
    student: Student | None = None


@dataclass
class Worksheet:
    table: Table
    rows: list[_Row]
    grade: int  # The place of that column,
    limit: int  # and of the most points.

    def as_csv(self, comments: int | None) -> str:
        """The teacher's comments come last. Moodle would show students a quotation mark that was put before one."""
        place = len(self.table.header) - 1 if comments is None else comments
        return as_csv([self.table.header, *(row.cells for row in self.rows)], as_they_are=place)


def read_worksheet(export: Export, path: Path) -> Worksheet:
    """Its headers are in the teacher's language. What it says of groups and times is kept in the assignment."""
    title = export.column or "Grade"
    wanted = f"a column {title!r}: if Moodle's worksheet calls it something else, name that with --column"
    table = read_table(path, lambda row: len(row) > 2 and plain(title) in map(plain, row), wanted)
    place = table.column(title) or 0
    limit = place + 1 if (found := table.column("Maximum grade")) is None else found
    rows, assignment = _rows(table, place, limit), export.assignment
    _match(export, rows)
    for row in rows:
        if row.student:
            assignment.from_sheet[row.student.id] = _dates(export, table, row)
    due, zone = assignment.due and datetime.fromisoformat(assignment.due), export.folder.zone
    if due and zone and due.utcoffset() != due.astimezone(zone).utcoffset():
        there = f"{due.astimezone(zone):%Y-%m-%d %H:%M} in {zone}"
        export.remarks.append(f"{assignment.name} was due {due}, which is {there}. `class release --due` changes that")
    return Worksheet(table, rows, place, limit)


def fill_worksheet(export: Export, path: Path) -> str:
    """The whole worksheet, with the marks."""
    sheet, assignment = read_worksheet(export, path), export.assignment
    table, rows, place, limit = sheet.table, sheet.rows, sheet.grade, sheet.limit
    for row in rows:
        grade, name = export.grade_for(row.student) if row.student else None, row.name or row.identifier
        if not (most := _amount(row.cells[limit])):
            raise CourseError(f"{path} gives {row.cells[limit]!r} as the most points, which is not a plain number")
        namesakes = assignment.unplaced.get(row.student.id, []) if row.student else []
        if set(namesakes) & {*assignment.extensions, *assignment.handed_in, *assignment.excused}:
            export.remarks.append(f"{name}: no mark is written until `lmcourse class share` says which of them this is")
        elif (mark := export.mark(grade, name, most, _amount(row.cells[place]))) is not None:
            row.cells[place] = number(min(mark, most)).replace(".", "," if "," in row.cells[limit] else ".")
    key, listed = lms_key("moodle", assignment.name), {row.participant for row in rows}
    has_groups = table.column("Group") is not None
    export.finish(has_left=lambda x: not has_groups and key in x.keys and x.keys[key] not in listed)
    return sheet.as_csv(table.column("Feedback comments"))


def _rows(table: Table, grade: int, limit: int) -> list[_Row]:
    """What a student has typed comes after the grade, so who they are is looked for only before it."""
    who, name, group = table.column("Identifier"), table.column("Full name"), table.column("Group")
    groups = [] if group is None else [group]
    if who is None:  # In another language. The name is next, unless that is a status, which many rows share.
        who = next(place for place, title in enumerate(table.header) if title)
        values = [row[who + 1] for row in table.rows.values()]
        name = who + 1 if name is None and 2 * len(set(values)) > len(values) else name
        groups = groups or list(range(who + 2, grade))
    places = {"email": table.column("Email address"), "login": table.column("Username")}
    places |= {"number": table.column("ID number")}
    rows = []
    for line, cells in table.rows.items():
        if not (participant := re.fullmatch(r"\D+?(\d+)", cells[who])) or limit >= len(cells):
            raise CourseError(f"{table.path}, line {line}, is not a row of a Moodle grading worksheet: {cells[who]!r}")
        emails = [cell for cell in cells[:grade] if re.fullmatch(r"\S+@\S+", cell)]
        keys = {"email": emails[0]} if emails else {}
        keys |= {kind: cells[place] for kind, place in places.items() if place is not None and cells[place]}
        labels = {group_key(cells[place]) for place in groups} - {""}
        rows.append(_Row(cells, cells[who], participant[1], "" if name is None else cells[name], keys, labels))
    return rows


def _match(export: Export, rows: list[_Row]) -> None:
    """Find each row's student, and file them under the hand-in that is theirs."""
    assignment, people, key = export.assignment, export.folder.people, lms_key("moodle", export.assignment.name)
    authors = [each for each in people.students.values() if key in each.keys and each.id in export.results]
    labels = {each.id: export.results[each.id].sent_as or each.name for each in authors}
    by_number, by_label = {each.keys[key]: each for each in authors}, defaultdict(list)
    for author in (each for each in authors if not each.on_roster):
        by_label[group_key(labels[author.id])].append(author)
    taken, names = set[str](), Counter(row.name for row in rows)
    for row in rows:
        groups = [author for label in sorted(row.groups) for author in by_label[label]]
        if len(groups) > 1:
            raise CourseError(f"{row.name or row.identifier} could be in {' or '.join(each.id for each in groups)}")
        own = by_number.get(row.participant)
        if groups or not (own and _is_named(row, labels[own.id])):  # A group's number is no participant's.
            own = None
        keys, theirs = (
            row.keys | {lms_key("worksheet", assignment.name): row.participant},
            own or next(iter(groups), None),
        )
        student = export.student(keys, taken) or _by_name(export, row, own, taken, is_unique=names[row.name] == 1)
        if theirs:
            student = student or people.add(row.name or row.identifier, row.name, keys)
            if not (student is theirs and theirs.id in assignment.unplaced):
                assignment.file_under(student.id, theirs.id)
        elif (
            student
            and student.id not in assignment.authors
            and student.keys.get(key, row.participant) != row.participant
        ):
            # What was filed under them by name is a namesake's.
            assignment.file_under(student.id, people.add(f"{student.id} {row.participant}", "", {}, stands_in=True).id)
        row.student = student
        taken |= {student.id} if student else set()


def _is_named(row: _Row, label: str) -> bool:
    """Whether a hand-in with this name on it may be the row's. With blind marking it is the identifier's word."""
    return row.identifier.startswith(label) or (bool(row.name) and could_be(label, row.name, wholly=True))


def _by_name(export: Export, row: _Row, own: Student | None, taken: set[str], is_unique: bool) -> Student | None:
    """For a row whose keys are nobody's. `own` is whom its hand-in was filed under."""
    people = export.folder.people
    named = people.find(row.keys, row.name, taken) if is_unique else None
    if not own:
        return named
    if placed := export.assignment.sharing(own.id):
        return people.students[placed[0]]
    is_another = any(own.keys.get(kind, value.casefold()) != value.casefold() for kind, value in row.keys.items())
    if is_another:
        return named
    return named if named and named.on_roster and not own.on_roster else own


def _dates(export: Export, table: Table, row: _Row) -> FromSheet:
    folder, assignment = export.folder, export.assignment
    status, time = (
        row.cells[x] if x is not None else "" for x in map(table.column, ("Status", "Last modified (submission)"))
    )
    extension = _EXTENSION.search(status)
    texts = [time if re.search(r"\d", time) else "", extension[1] if extension else ""]
    known = assignment.from_sheet.get(row.student.id if row.student else "", FromSheet())
    if not any(texts) or not (assignment.due or assignment.extensions):
        return FromSheet(known.handed_in)
    times = [read_time(" ".join(text.split()), folder.zone) if text else None for text in texts]
    if any(each and not each.tzinfo for each in times):
        if not folder.late.costs_anything:
            return known
        advice = "give the one in your Moodle profile, once, as with --timezone Europe/Berlin"
        raise NeedsZone(f"the worksheet's times have no time zone, and late penalties depend on it: {advice}")
    handed_in, granted = (each.isoformat() if each else None for each in times)
    return FromSheet(handed_in or known.handed_in, granted)


def _amount(text: str) -> float | None:
    """Moodle never parts the thousands, so in 100.000 the mark is a decimal one."""
    return float(text.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", text) else None
