"""What the commands have in common: their options, and the class folder."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

from rich.console import Console
from rich.progress import track
from typer import Argument, Option

if TYPE_CHECKING:
    from lmcourse.term.folder import ClassFolder

Class = Annotated[Path, Option("--class", metavar="DIR", help="The class's folder.")]
Course = Annotated[Path, Option("--course", metavar="DIR", help="A clone of the course.")]
Name = Annotated[str, Argument(metavar="NAME", help="An assignment, or its chapter if that has only the one.")]
Student = Annotated[str, Argument(metavar="STUDENT", help="An id, an email address or a name.")]
When = Annotated[str, Argument(metavar="WHEN", help="Such as 2027-01-31, or '2027-01-31 17:00'.")]
Notebooks = Annotated[
    list[str] | None,
    Option("--notebook", help="Only this notebook, or this .md lesson of your own outside the clone. May be repeated."),
]
Skip = Annotated[list[str] | None, Option(metavar="EXERCISE", help="Leave out this id or number. May be repeated.")]
NoSandbox = Annotated[bool, Option("--no-sandbox", help="Run students' code with your own rights.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Use this Dask scheduler's workers.")]

_T = TypeVar("_T")


def progress_bar(marked: Iterable[_T], total: int) -> Iterable[_T]:
    console = Console(stderr=True)
    return track(marked, "Grading", total, console=console, disable=not console.is_terminal)


def opened(path: Path, create: bool = False) -> AbstractContextManager["ClassFolder"]:
    from lmcourse.term.opening import open_class

    return open_class(path, create)


def refresh(folder: "ClassFolder") -> None:
    """So that no page or sheet in the folder is behind its settings."""
    if any(assignment.graded for assignment in folder.assignments.values()):
        from lmcourse.term.feedback_and_reports import write_feedback_and_reports

        write_feedback_and_reports(folder)
