"""Giving marks, changing them, and sending them on."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from lmcourse.errors import CourseError
from lmcourse.reports import say
from lmcourse.term.commands.shared import (
    Class,
    Course,
    Name,
    NoSandbox,
    Scheduler,
    Skip,
    opened,
    progress_bar,
    refresh,
)


def amend(
    name: Name,
    class_folder: Class,
    skip: Skip = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only show what would change.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="At a terminal, do not ask first.")] = False,
    no_sandbox: NoSandbox = False,
    scheduler: Scheduler = None,
    course: Course = Path(),
) -> None:
    """Show whose marks would change if the course as it is now marked an assignment, and then make it so."""
    from lmcourse.term.amend import amend
    from lmcourse.term.batch import Machines

    def agree(lines: list[str]) -> bool:
        for line in lines:
            say(line)
        return not dry_run and (yes or not sys.stdin.isatty() or typer.confirm("Apply this?"))

    with opened(class_folder) as folder:
        assignment, machines = folder.require(name), Machines(not no_sandbox, scheduler)
        done = amend(folder, assignment, course, skip or (), machines, progress_bar, agree)
    say(f"{assignment.name} is amended." if done else "Nothing was changed.")


def mark(
    class_folder: Class,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print formgrader's address.")] = False,
    port: Annotated[int | None, Option(min=1, max=65535, help="The port for formgrader.")] = None,
) -> None:
    """Mark written answers, and review doubtful ones, in nbgrader's formgrader. Press Ctrl-C when you have finished."""
    from lmcourse.term.formgrader import prepare, serve

    with opened(class_folder) as folder:
        if not any(assignment.graded for assignment in folder.assignments.values()):
            raise CourseError(f"nothing has been graded in {class_folder} yet")
        prepare(folder)
    serve(folder, not no_browser, port)
    report(class_folder)


def report(class_folder: Class) -> None:
    """Bring the class report, the feedback pages and grades.csv up to date."""
    from lmcourse.term.pages import publish

    with opened(class_folder) as folder:
        publish(folder)
    say(f"report.html, grades.csv and feedback/ are up to date in {class_folder.resolve()}")


def export(
    name: Name,
    class_folder: Class,
    out: Annotated[Path, Option(metavar="FILE", help="The sheet to upload.")],
    canvas: Annotated[Path | None, Option(metavar="FILE", help="Canvas's gradebook, as downloaded.")] = None,
    moodle: Annotated[Path | None, Option(metavar="FILE", help="Moodle's grading worksheet, as downloaded.")] = None,
    column: Annotated[str | None, Option(help="The title of the column for the marks. Canvas's is kept.")] = None,
    timezone: Annotated[str | None, Option(metavar="ZONE", help="Of Moodle's times. It is kept.")] = None,
    zero_missing: Annotated[bool, Option("--zero-missing", help="Give 0 where nothing was handed in.")] = False,
    unfinished: Annotated[bool, Option("--unfinished", help="Also write marks that are not complete.")] = False,
) -> None:
    """Fill an assignment's marks into an LMS's sheet, with any late penalty."""
    from lmcourse.files import write_file
    from lmcourse.term.canvas import fill_gradebook
    from lmcourse.term.export import Export
    from lmcourse.term.moodle import NeedsZone, fill_worksheet

    if not (sheet := canvas or moodle) or (canvas and moodle):
        raise CourseError("give the sheet that you downloaded, with either --canvas or --moodle")
    if out.resolve() == sheet.resolve():
        raise CourseError("--out must be another file than the one that you downloaded")
    try:
        with opened(class_folder) as folder:
            if timezone:
                folder.set_zone(timezone)
                folder.save()
            marks = Export(folder, folder.require(name), column, zero_missing, unfinished)
            write_file(out, fill_gradebook(marks, sheet) if canvas else fill_worksheet(marks, sheet))
            refresh(folder)
    except NeedsZone:
        if not sys.stdin.isatty():
            raise
        zone = typer.prompt(
            "The worksheet's times have no zone. Which is in your Moodle profile, such as Europe/Berlin?"
        )
        return export(name, class_folder, out, canvas, moodle, column, zone, zero_missing, unfinished)
    for line in [*marks.remarks, f"{out} has {marks.filled} marks."]:
        say(line)
