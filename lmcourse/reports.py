"""What the commands print. Every piece of a user's text goes out as text, never as markup."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from lmcourse.exercises.record import Sheet
from lmcourse.exercises.verdict import FAILED, FORM_ONLY, NOT_ATTEMPTED, PASSED
from lmcourse.grading.marking import Mark
from lmcourse.term.repeats import said_once

if TYPE_CHECKING:
    from lmcourse.term.standings import Standing
    from lmcourse.term.totals import Totals

Checked = Sequence[tuple[Path, Sheet, list[Mark]]]

_STYLES = {PASSED: "green", FAILED: "red", NOT_ATTEMPTED: "dim", FORM_ONLY: "blue"}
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


def _total(marks: Sequence[Mark], score: int, most: int) -> str:
    unchecked = sum(mark.record.points for mark in marks if mark.verdict.status == FORM_ONLY)
    rest = f" The answers for {unchecked} more have the right form, and are checked only once you hand them in."
    return f"{score} of {most} automatic points.{rest * bool(unchecked)}"


def as_json(checked: Checked) -> dict[str, object]:
    marks = [mark for _, _, some in checked for mark in some]
    score, max_score = _points(marks)
    exercises = [{"id": m.record.id, "status": m.verdict.status, "message": m.verdict.message} for m in marks]
    return {"score": score, "max_score": max_score, "exercises": exercises}


def print_checks(checked: Checked) -> None:
    for path, sheet, marks in checked:
        say(f"{sheet.title} ({path})", "bold")
        for mark in marks:
            number = sheet.number_of(mark.record)
            say(f"  {mark.verdict.status:<13} {number:>2}. {mark.record.title}", _STYLES[mark.verdict.status])
            if mark.verdict.status == FAILED:
                say(indent(mark.verdict.message, " " * 20))
            for note in mark.notes:
                say(indent(f"Note: {note}.", " " * 20), "dim")
    every = [mark for _, _, marks in checked for mark in marks]
    say(_total(every, *_points(every)), "bold")


def print_progress(checked: Checked, unreadable: Mapping[Path, str], sheets: Sequence[Sheet]) -> None:
    table = Table("Chapter", "Notebook", "Exercises", "Points", box=None, header_style="bold")
    signs = {PASSED: "+", FAILED: "x", NOT_ATTEMPTED: ".", FORM_ONLY: "?"}
    next_up, totals, every = None, [0, 0], []
    for sheet in sheets:
        copies = [
            (path, marks, found)
            for path, found, marks in checked
            if (found.chapter, found.name) == (sheet.chapter, sheet.name)
        ]
        path, marks, found_sheet = max(copies, key=lambda copy: _points(copy[1]), default=(None, [], sheet))
        score, most = _points(marks)[0], sum(record.points for record in found_sheet.automatic)
        totals = [totals[0] + score, totals[1] + most]
        every += marks
        row = Text.assemble(*((signs[mark.verdict.status], _STYLES[mark.verdict.status]) for mark in marks))
        damaged = any((file.parent.name, file.stem) == (sheet.chapter, sheet.name) for file in unreadable)
        absent = "cannot be read" if damaged else "not in this folder"
        table.add_row(sheet.chapter, _text(sheet.title), row if marks else absent, f"{score}/{most}")
        if not next_up and (left := [mark.record for mark in marks if not mark.verdict.is_done]):
            number = found_sheet.number_of(left[0])
            next_up = f"Next: exercise {number}, “{left[0].title}”, in {path}"
    Console().print(table)
    form_only = any(mark.verdict.status == FORM_ONLY for mark in every)
    say(f"+ passed   x failed   . not attempted{'   ? form only' * form_only}", "dim")
    for cause in dict.fromkeys(unreadable.values()):
        say(f"Not counted: {cause}.", "red")
    say(_total(every, *totals), "bold")
    if next_up:
        say(next_up)


def print_grades(standings: Sequence["Standing"]) -> None:
    """What holds for several students is said once, under the table. So is every doubt and every fall, whole."""
    remarks, own = [], {}
    for name in sorted({each.assignment.name for each in standings}):
        some = {each.student.id: each for each in standings if each.assignment.name == name}
        for students, said in said_once((student, _notes(each)) for student, each in some.items()):
            if len(students) == 1:
                own[students[0], name] = _cut("; ".join(said))
            else:
                remarks += [(f"In {name}, for {_several(students, len(some))}: {_cut(each)}.", "") for each in said]
        doubts = said_once((student, each.doubts) for student, each in some.items())
        falls = said_once((student, each.falls) for student, each in some.items())
        for heading, found in (("Needs review", doubts), ("Lower than before", falls)):
            remarks += [(f"{heading}: {', '.join(who)}, {name}: {'; '.join(said)}.", "red") for who, said in found]
    table = Table("Student", "Assignment", "Status", "Automatic", "Notes", box=None, header_style="bold")
    for each in standings:
        student, name, score = each.student.id, each.assignment.name, each.automatic_score
        shown = "" if score is None else f"{round(score, 2):g}/{each.assignment.automatic_points}"
        table.add_row(_text(student), _text(name), each.status, shown, _text(own.get((student, name), "")))
    Console().print(table)
    for remark, style in remarks:
        say(remark, style)


def print_totals(totals: "Totals") -> None:
    names = [assignment.name for assignment in totals.assignments]
    figures = [Column(_text(title), justify="right") for title in [*names, "Total"]]
    table = Table("Student", *figures, box=None, header_style="bold")
    for row in totals.rows:
        table.add_row(*map(_text, [row.student.id, *(cell.shown for cell in row.cells.values()), row.shown]))
    Console(width=10_000).print(table)  # A narrow terminal may fold a line, but no figure is cut short.
    say("Percentages.   (dropped)   * provisional", "dim")
    say(totals.rule.in_words(totals.assignments))
    for students, said in said_once((row.student.id, row.provisional) for row in totals.rows):
        say(f"Provisional for {_several(students, len(totals.rows))}: {'; '.join(said)}.", "red")
    for students, said in said_once((row.student.id, [row.aside]) for row in totals.rows if row.aside):
        say(f"{said[0].capitalize()}: {', '.join(students)}.")


def _notes(standing: "Standing") -> list[str]:
    apart = [*standing.doubts, *standing.falls]
    return [note for note in [*standing.warnings, *standing.notes] if note not in apart]


def _cut(notes: str) -> str:
    return notes if len(notes) <= 160 else f"{notes[:160]}… (the rest is in grades.csv)"


def _several(students: Sequence[str], out_of: int) -> str:
    if len(students) <= 10:
        return ", ".join(students)
    if len(students) == out_of:
        return f"all {out_of} students"
    return f"{', '.join(students[:5])} and {len(students) - 5} more"
