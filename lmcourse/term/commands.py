"""The `lmcourse class` commands. Each imports its slow libraries only when it is run."""

import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer
from rich.console import Console
from rich.progress import track
from typer import Argument, Option

from lmcourse.errors import CourseError
from lmcourse.extras import require_extra
from lmcourse.reports import say

if TYPE_CHECKING:
    from lmcourse.term.folder import ClassFolder

app = typer.Typer(help="Run a term: roster, release, dates, marking, report and export.")

Class = Annotated[Path, Option("--class", metavar="DIR", help="The class's folder.")]
Course = Annotated[Path, Option("--course", metavar="DIR", help="A clone of the course.")]
Name = Annotated[str, Argument(metavar="NAME", help="An assignment, or its chapter if that has only the one.")]
Student = Annotated[str, Argument(metavar="STUDENT", help="An id, an email address or a name.")]
When = Annotated[str, Argument(metavar="WHEN", help="Such as 2027-01-31, or '2027-01-31 17:00'.")]
Notebooks = Annotated[list[str] | None, Option("--notebook", help="Only this notebook. May be repeated.")]
Skip = Annotated[list[str] | None, Option(metavar="EXERCISE", help="Leave out this id or number. May be repeated.")]
NoSandbox = Annotated[bool, Option("--no-sandbox", help="Run students' code with your own rights.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Use this Dask scheduler's workers.")]

_T = TypeVar("_T")


def progress_bar(papers: Iterable[_T], total: int) -> Iterable[_T]:
    console = Console(stderr=True)
    return track(papers, "Grading", total, console=console, disable=not console.is_terminal)


@app.callback()
def _needs_the_teachers_tools() -> None:
    require_extra("teacher")


@app.command()
def roster(file: Annotated[Path, Argument(help="A CSV: your own, Canvas's or Moodle's.")], class_folder: Class) -> None:
    """Say who is in the class, and in which groups. Import it again when that changes: nobody's marks are removed."""
    from lmcourse.term.roster import import_roster

    with _open(class_folder, create=True) as folder:
        before = [student for student in folder.people.students.values() if student.on_roster]
        listed, new = import_roster(file, folder.people)
        _publish(folder)
    say(f"The roster has {listed} students, of whom {new} are new.")
    if left := [student.id for student in before if student.dropped]:
        say(f"No longer on it: {', '.join(left)}. Their marks are kept.")


@app.command()
def drop(student: Student, class_folder: Class) -> None:
    """Say that a student has left. Their marks are kept, and a roster that lists them brings them back."""
    with _open(class_folder) as folder:
        who = folder.people.require(student)
        who.on_roster, who.dropped = False, not who.stands_in or who.dropped
        _publish(folder)
    say(f"{who.id} has left the class.")


@app.command()
def release(
    chapter: Annotated[str, Argument(metavar="CHAPTER", help="Its number or its name.")],
    class_folder: Class,
    name: Annotated[str | None, Option(help="The assignment's name. By default the chapter's.")] = None,
    notebook: Notebooks = None,
    skip: Skip = None,
    due: Annotated[str | None, Option(metavar="WHEN", help="Such as '2027-01-31 17:00'.")] = None,
    exchange: Annotated[Path | None, Option(metavar="DIR", help="Also put it in nbgrader's exchange.")] = None,
    book: Annotated[str | None, Option(metavar="URL", help="The book's address, for links in feedback.")] = None,
    course: Course = Path(),
) -> None:
    """Freeze an assignment, and make the bundle that students are given. An option left out stays as it was."""
    from lmcourse.term.exchange import hand_out
    from lmcourse.term.release import Choice, bundle_path, release

    if book and not book.startswith(("https://", "http://")):
        raise CourseError(f"--book needs an address that starts with https://, not {book!r}")
    with _open(class_folder, create=True) as folder:
        time = due and folder.time(due)
        choice = Choice(chapter, name, notebook or (), skip or (), changes_settings=bool(due or exchange or book))
        assignment, remarks = release(folder, course, choice)
        assignment.due, folder.book = time or assignment.due, book or folder.book
        _publish(folder)
    holds = f"{', '.join(assignment.notebooks)}, for {assignment.points} points"
    for line in [
        *remarks,
        f"{bundle_path(folder, assignment)} holds {holds}. It is due {assignment.due or 'at no set time'}.",
    ]:
        say(line)
    if exchange:
        hand_out(class_folder, assignment.name, exchange)
        say(f"It is in the exchange {exchange} too.")


@app.command()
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

    with _open(class_folder) as folder:
        assignment, machines = folder.require(name), Machines(not no_sandbox, scheduler)
        done = amend(folder, assignment, course, skip or (), machines, progress_bar, agree)
    say(f"{assignment.name} is amended." if done else "Nothing was changed.")


@app.command()
def collect(
    name: Name, class_folder: Class, exchange: Annotated[Path, Option(metavar="DIR", help="nbgrader's exchange.")]
) -> None:
    """Copy each student's latest submission from the exchange, ready for `lmcourse grade`."""
    from lmcourse.term.exchange import collect

    with _open(class_folder) as folder:
        count, refused = collect(class_folder, folder.require(name).name, exchange)
    for line in [*refused, f"{count} submissions are in {class_folder / 'submitted'}."]:
        say(line)


@app.command()
def extend(name: Name, student: Student, when: When, class_folder: Class) -> None:
    """Give one student a due date of their own."""
    with _open(class_folder) as folder:
        assignment, who = folder.require(name), folder.people.require(student)
        assignment.extensions[who.id] = time = folder.time(when)
        _publish(folder)
    say(f"For {who.id}, {assignment.name} is due {time}.")


@app.command()
def received(name: Name, student: Student, when: When, class_folder: Class) -> None:
    """Say when a student handed in, where their files do not, or are wrong."""
    with _open(class_folder) as folder:
        assignment, who = folder.require(name), folder.people.require(student)
        assignment.handed_in[who.id] = time = folder.time(when)
        _publish(folder)
    say(f"{who.id} handed {assignment.name} in at {time}.")


@app.command()
def excuse(
    name: Name,
    student: Student,
    class_folder: Class,
    undo: Annotated[bool, Option("--undo", help="Make it count for them again.")] = False,
) -> None:
    """Let one student off an assignment, so that they get neither a mark nor a zero."""
    with _open(class_folder) as folder:
        assignment, who = folder.require(name), folder.people.require(student)
        assignment.excused = sorted({*assignment.excused, who.id} - ({who.id} if undo else set()))
        _publish(folder)
    say(f"{who.id} is {'no longer ' * undo}excused from {assignment.name}.")


@app.command()
def share(
    name: Name,
    student: Student,
    other: Annotated[str, Argument(metavar="OTHER", help="Whose hand-in it is. STUDENT again undoes this.")],
    class_folder: Class,
) -> None:
    """Give a student the mark for work that came in under another name: a partner's, a group's or a misspelt one."""
    with _open(class_folder) as folder:
        assignment, who, whose = folder.require(name), folder.people.require(student), folder.people.require(other)
        author = who.id if who is whose else assignment.author_for(whose.id)
        assignment.file_under(who.id, author)
        _publish(folder)
    say(f"For {assignment.name}, {who.id} has the mark of {'their own work' if author == who.id else author}.")


@app.command()
def late(
    class_folder: Class,
    percent: Annotated[float, Option(min=0, max=100, help="Of full marks, for each day or part of one.")],
    grace: Annotated[int, Option(min=0, max=10**6, metavar="MINUTES", help="Lateness that is overlooked.")] = 0,
    most_days: Annotated[int | None, Option(min=0, help="Work that is later than this scores 0.")] = None,
) -> None:
    """Set what lateness costs. The gradebook keeps the marks as earned, so this can be changed at any time."""
    from lmcourse.term.deadlines import LatePolicy

    if not 0 <= percent <= 100:
        raise CourseError(f"--percent is from 0 to 100, not {percent}")
    with _open(class_folder, create=True) as folder:
        folder.late = LatePolicy(percent, grace, most_days)
        _publish(folder)
    cut_off = "" if most_days is None else f", and everything after {most_days} days"
    say(f"After {grace} minutes' grace, lateness costs {percent:g}% of full marks a day{cut_off}.")


@app.command()
def timezone(zone: Annotated[str, Argument(help="Such as Europe/Berlin.")], class_folder: Class) -> None:
    """Say where the class is. Times with no offset, yours and Moodle's, are read as they are there."""
    with _open(class_folder, create=True) as folder:
        folder.set_zone(zone)
        _publish(folder)
    say(f"Times with no offset are in {folder.zone}.")


@app.command()
def mark(
    class_folder: Class,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print formgrader's address.")] = False,
    port: Annotated[int | None, Option(min=1, max=65535, help="The port for formgrader.")] = None,
) -> None:
    """Mark written answers, and review doubtful ones, in nbgrader's formgrader. Press Ctrl-C when you have finished."""
    from lmcourse.term.formgrader import prepare, serve

    with _open(class_folder) as folder:
        if not any(assignment.graded for assignment in folder.assignments.values()):
            raise CourseError(f"nothing has been graded in {class_folder} yet")
        prepare(folder)
    serve(folder, not no_browser, port)
    report(class_folder)


@app.command()
def report(class_folder: Class) -> None:
    """Bring the class report, the feedback pages and grades.csv up to date."""
    from lmcourse.term.pages import publish

    with _open(class_folder) as folder:
        publish(folder)
    say(f"report.html, grades.csv and feedback/ are up to date in {class_folder.resolve()}")


@app.command()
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
        with _open(class_folder) as folder:
            if timezone:
                folder.set_zone(timezone)
                folder.save()
            marks = Export(folder, folder.require(name), column, zero_missing, unfinished)
            write_file(out, fill_gradebook(marks, sheet) if canvas else fill_worksheet(marks, sheet))
            _publish(folder)
    except NeedsZone:
        if not sys.stdin.isatty():
            raise
        zone = typer.prompt(
            "The worksheet's times have no zone. Which is in your Moodle profile, such as Europe/Berlin?"
        )
        return export(name, class_folder, out, canvas, moodle, column, zone, zero_missing, unfinished)
    for line in [*marks.remarks, f"{out} has {marks.filled} marks."]:
        say(line)


@app.command()
def gradescope(
    name: Annotated[str, Argument(metavar="NAME", help="A chapter or, with --class, an assignment.")],
    out: Annotated[Path, Option(metavar="FILE", help="The zip to upload.")],
    class_folder: Annotated[Path | None, Option("--class", metavar="DIR", help="The class that it is set for.")] = None,
    notebook: Notebooks = None,
    course: Course = Path(),
) -> None:
    """Make an autograder for Gradescope. It holds the hidden cases and the solutions: keep it from students."""
    from lmcourse.term.autograder import write_autograder
    from lmcourse.term.frozen import chapter_in, freeze, notebooks_named, record_chapter

    if class_folder:
        with _open(class_folder) as folder:
            assignment = folder.require(name)
            if notebook or not assignment.frozen:
                raise CourseError(f"release {assignment.name} with the notebooks that you want, and name none here")
            frozen, credit = folder.frozen(assignment), assignment.credit
    else:
        chapter = chapter_in(course, name)
        recordings = record_chapter(course, chapter, notebooks_named(course, chapter, notebook or ()))
        frozen, credit = freeze(recordings, chapter, ()), True
    write_autograder(out, frozen, credit)
    say(f"{out} is worth {sum(x.points for each in frozen for x in each.sheet.automatic)} automatic points.")


def _open(path: Path, create: bool = False) -> AbstractContextManager["ClassFolder"]:
    from lmcourse.term.folder import open_class

    return open_class(path, create)


def _publish(folder: "ClassFolder") -> None:
    """So that no page or sheet in the folder is behind its settings."""
    if any(assignment.graded for assignment in folder.assignments.values()):
        from lmcourse.term.pages import publish

        publish(folder)
