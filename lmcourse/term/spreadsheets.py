"""Rosters and grade sheets, as Excel or an LMS saves them."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from lmcore.data.texts import read_text
from lmcourse.errors import CourseError


@dataclass(frozen=True)
class Table:
    path: Path
    header: list[str]
    rows: dict[int, list[str]]  # By line. Each is as long as the header, and none is empty.

    def column(self, *names: str) -> int | None:
        """The place of the first of these names that the header has."""
        places = [[place for place, title in enumerate(self.header) if plain(title) == plain(name)] for name in names]
        found = next(filter(None, places), [])
        if len(found) > 1:
            raise CourseError(f"{self.path} has {len(found)} columns called {self.header[found[0]]!r}: keep one")
        return found[0] if found else None


def plain(title: str) -> str:
    return re.sub(r"[\W_]+", "", title.casefold())


def read_table(path: Path, is_header: Callable[[list[str]], bool], wanted: str) -> Table:
    """The header is the row that `is_header` accepts. Anything above it is a title."""
    text = _text(path)
    tables = []
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            numbered = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        except csv.Error as error:
            raise CourseError(f"{path}, line {reader.line_num}, is not CSV: {error}") from error
        rows = {line: row for line, row in numbered if any(map(plain, row))}  # A ruled line counts as empty.
        # Of two rows that could be the header, such as "Student" above "Name,Email", it is the fuller.
        headers = [line for line in list(rows)[:30] if is_header(rows[line])]
        if first := max(headers, key=lambda line: sum(map(bool, rows[line])), default=None):
            tables.append((rows[first], {line: row for line, row in rows.items() if line > first}))
    if not tables:
        raise CourseError(f"{path} has no header row with {wanted}")
    header, rows = max(tables, key=lambda table: len(table[0]))
    for line, row in rows.items():
        if any(row[len(header) :]):
            raise CourseError(f"{path}, line {line}, has more cells than the header: put quotes round a name's comma")
    padded = {line: (row + [""] * len(header))[: len(header)] for line, row in rows.items() if row != header}
    return Table(path, header, padded)


def _text(path: Path) -> str:
    workbook = f"{path} is a workbook: save it as CSV UTF-8, and give that file"
    if path.suffix.lower() in (".xlsx", ".ods", ".numbers"):
        raise CourseError(workbook)
    if path.suffix.lower() == ".xls":  # Blackboard gives this name to text.
        try:
            return path.read_text(encoding="utf-16")
        except UnicodeError as error:
            raise CourseError(f"{workbook}. Blackboard's own .xls is read, until Excel has saved it") from error
    try:
        return read_text(path)
    except ValueError as error:
        in_excel = f'{path} is not UTF-8: in Excel, choose Save As and the format "CSV UTF-8"'
        raise CourseError(in_excel if "not UTF-8" in str(error) else str(error)) from error


def as_csv(rows: Iterable[Sequence[object]], as_they_are: int | None = None, quote_all: bool = False) -> str:
    """No cell is left for a spreadsheet to run as a formula, but in the column `as_they_are`."""
    text = io.StringIO()
    safe = ([x if place == as_they_are else _not_a_formula(x) for place, x in enumerate(row)] for row in rows)
    csv.writer(text, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL).writerows(safe)
    return text.getvalue()


def _not_a_formula(value: object) -> object:
    is_formula = isinstance(value, str) and re.match(r"\s*[=+@-]", value) and not re.fullmatch(r"-[\d.,]*", value)
    return f"'{value}" if is_formula else value
