"""The tables that `lmcourse grade` and `lmcourse class total` print."""

from collections.abc import Sequence

from rich.console import Console
from rich.table import Column, Table

from lmcourse.term.repeats import said_once
from lmcourse.term.student_grades import StudentGrade
from lmcourse.term.totals import Totals
from lmcourse.terminal import as_text, say


def print_grades(grades: Sequence[StudentGrade]) -> None:
    """What holds for several students is said once, under the table. So is every doubt and every fall, whole."""
    remarks, own = [], {}
    for name in sorted({each.assignment.name for each in grades}):
        some = {each.student.id: each for each in grades if each.assignment.name == name}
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
    for each in grades:
        student, name, score = each.student.id, each.assignment.name, each.automatic_score
        shown = "" if score is None else f"{round(score, 2):g}/{each.assignment.automatic_points}"
        table.add_row(as_text(student), as_text(name), each.status, shown, as_text(own.get((student, name), "")))
    Console().print(table)
    for remark, style in remarks:
        say(remark, style)


def print_totals(totals: Totals) -> None:
    names = [assignment.name for assignment in totals.assignments]
    figures = [Column(as_text(title), justify="right") for title in [*names, "Total"]]
    table = Table("Student", *figures, box=None, header_style="bold")
    for row in totals.rows:
        table.add_row(*map(as_text, [row.student.id, *(cell.shown for cell in row.cells.values()), row.shown]))
    Console(width=10_000).print(table)  # A narrow terminal may fold a line, but no figure is cut short.
    say("Percentages.   (dropped)   * provisional", "dim")
    say(totals.rule.in_words(totals.assignments))
    for students, said in said_once((row.student.id, row.provisional) for row in totals.rows):
        say(f"Provisional for {_several(students, len(totals.rows))}: {'; '.join(said)}.", "red")
    for students, said in said_once((row.student.id, [row.aside]) for row in totals.rows if row.aside):
        say(f"{said[0].capitalize()}: {', '.join(students)}.")


def _notes(grade: StudentGrade) -> list[str]:
    apart = [*grade.doubts, *grade.falls]
    return [note for note in [*grade.warnings, *grade.notes] if note not in apart]


def _cut(notes: str) -> str:
    return notes if len(notes) <= 160 else f"{notes[:160]}… (the rest is in grades.csv)"


def _several(students: Sequence[str], out_of: int) -> str:
    if len(students) <= 10:
        return ", ".join(students)
    if len(students) == out_of:
        return f"all {out_of} students"
    return f"{', '.join(students[:5])} and {len(students) - 5} more"
