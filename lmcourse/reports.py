"""What the commands print. Every piece of a user's text goes out as text, never as markup."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Table
from rich.text import Text

from lmcourse.exercises.record import Sheet
from lmcourse.exercises.verdict import FAILED, NOT_ATTEMPTED, PASSED
from lmcourse.grading.marking import Mark

if TYPE_CHECKING:
    from lmcourse.term.standings import Standing

Checked = Sequence[tuple[Path, Sheet, list[Mark]]]

_STYLES = {PASSED: "green", FAILED: "red", NOT_ATTEMPTED: "dim"}
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(message: str, style: str = "", error: bool = False) -> None:
    # In a notebook too, lines go to the stream. Otherwise each would become an output of its own.
    Console(stderr=error, force_jupyter=False).print(_text(message, style), soft_wrap=True)


def harmless(text: str) -> str:
    """Without the characters that a terminal would obey."""
    return _CONTROL_CHARACTERS.sub("?", text)


def _text(message: str, style: str = "") -> Text:
    return Text(harmless(message), style)


def _points(marks: Sequence[Mark]) -> tuple[int, int]:
    return sum(mark.points for mark in marks), sum(mark.record.points for mark in marks)


def as_json(checked: Checked) -> dict[str, object]:
    marks = [mark for _, _, some in checked for mark in some]
    score, max_score = _points(marks)
    exercises = [{"id": m.record.id, "status": m.verdict.status, "message": m.verdict.message} for m in marks]
    return {"score": score, "max_score": max_score, "exercises": exercises}


def print_checks(checked: Checked) -> None:
    for path, sheet, marks in checked:
        say(f"{sheet.title} ({path})", "bold")
        for mark in marks:
            number = sheet.exercises.index(mark.record) + 1
            say(f"  {mark.verdict.status:<13} {number:>2}. {mark.record.title}", _STYLES[mark.verdict.status])
            if mark.verdict.status == FAILED:
                say(indent(mark.verdict.message, " " * 20))
    say("{} of {} automatic points.".format(*_points([mark for _, _, marks in checked for mark in marks])), "bold")


def print_progress(checked: Checked, unreadable: Mapping[Path, str], sheets: Sequence[Sheet]) -> None:
    table = Table("Chapter", "Notebook", "Exercises", "Points", box=None, header_style="bold")
    signs = {PASSED: "+", FAILED: "x", NOT_ATTEMPTED: "."}
    next_up, totals = None, [0, 0]
    for sheet in sheets:
        copies = [
            (path, marks, found)
            for path, found, marks in checked
            if (found.chapter, found.name) == (sheet.chapter, sheet.name)
        ]
        path, marks, found_sheet = max(copies, key=lambda copy: _points(copy[1]), default=(None, [], sheet))
        score, most = _points(marks)[0], sum(record.points for record in found_sheet.automatic)
        totals = [totals[0] + score, totals[1] + most]
        row = Text.assemble(*((signs[mark.verdict.status], _STYLES[mark.verdict.status]) for mark in marks))
        damaged = any((file.parent.name, file.stem) == (sheet.chapter, sheet.name) for file in unreadable)
        absent = "cannot be read" if damaged else "not in this folder"
        table.add_row(sheet.chapter, _text(sheet.title), row if marks else absent, f"{score}/{most}")
        if not next_up and (left := [mark.record for mark in marks if not mark.points]):
            number = found_sheet.exercises.index(left[0]) + 1
            next_up = f"Next: exercise {number}, “{left[0].title}”, in {path}"
    Console().print(table)
    say("+ passed   x failed   . not attempted", "dim")
    for cause in dict.fromkeys(unreadable.values()):
        say(f"Not counted: {cause}.", "red")
    say("{} of {} automatic points.".format(*totals), "bold")
    if next_up:
        say(next_up)


def print_grades(standings: Sequence["Standing"]) -> None:
    table = Table("Student", "Chapter", "Status", "Automatic", "Notes", box=None, header_style="bold")
    for each in standings:
        result, notes = each.result, "; ".join([*each.warnings, *each.result.notes])
        score = "" if result.auto_score is None else f"{result.auto_score}/{result.auto_max}"
        notes = notes if len(notes) <= 160 else f"{notes[:160]}… (the rest is in grades.csv)"
        table.add_row(_text(result.student), result.chapter, each.status, score, _text(notes))
    Console().print(table)
