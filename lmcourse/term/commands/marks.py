"""Giving marks, and changing them."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from lmcourse.errors import CourseError
from lmcourse.term.commands.shared import (
    Class,
    Course,
    Name,
    NoSandbox,
    Scheduler,
    Skip,
    opened,
    progress_bar,
)
from lmcourse.terminal import say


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
    from lmcourse.term.feedback_and_reports import write_feedback_and_reports

    with opened(class_folder) as folder:
        write_feedback_and_reports(folder)
    say(f"report.html, grades.csv and feedback/ are up to date in {class_folder.resolve()}")
