"""The `lmcourse class` commands. Each imports its slow libraries only when it is run."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from lmcourse.errors import CourseError
from lmcourse.extras import require_extra
from lmcourse.reports import say

if TYPE_CHECKING:
    from lmcourse.term.folder import ClassFolder

app = typer.Typer(help="Run a term: roster, release, dates, marking, report and export.")

Class = Annotated[Path, Option("--class", metavar="DIR", help="The class's folder.")]
Course = Annotated[Path, Option("--course", metavar="DIR", help="A clone of the course.")]
Chapter = Annotated[str, Argument(metavar="CHAPTER", help="Its number or its name.")]
Student = Annotated[str, Argument(metavar="STUDENT", help="An id, an email address or a name.")]
When = Annotated[str, Argument(metavar="WHEN", help="Such as 2027-01-31, or '2027-01-31 17:00'.")]


@app.callback()
def _needs_the_teachers_tools() -> None:
    require_extra("teacher")


@app.command()
def roster(file: Annotated[Path, Argument(help="A CSV: your own, Canvas's or Moodle's.")], class_folder: Class) -> None:
    """Say who is in the class. Import it again when that changes: nobody's marks are removed."""
    from lmcourse.term.roster import import_roster

    with _open(class_folder) as folder:
        listed, new = import_roster(file, folder.people)
    say(f"The roster has {listed} students, of whom {new} are new.")


@app.command()
def release(
    chapter: Chapter,
    class_folder: Class,
    notebook: Annotated[list[str] | None, Option(help="Only this notebook. May be repeated.")] = None,
    due: Annotated[str | None, Option(metavar="WHEN", help="Such as '2027-01-31 17:00'.")] = None,
    exchange: Annotated[Path | None, Option(metavar="DIR", help="Also put it in nbgrader's exchange.")] = None,
    book: Annotated[str | None, Option(metavar="URL", help="The book's address, for links in feedback.")] = None,
    course: Course = Path(),
) -> None:
    """Make the bundle that students are given. An option that is left out stays as it was."""
    from lmcourse.term import chapters, deadlines, release
    from lmcourse.term.exchange import hand_out

    name, time = chapters.chapter_in(course, chapter), due and deadlines.read_time(due).isoformat()
    if book and not book.startswith(("https://", "http://")):
        raise CourseError(f"--book needs an address that starts with https://, not {book!r}")
    with _open(class_folder) as folder:
        settings = folder.chapter(name)
        chosen = chapters.notebooks_named(course, name, notebook or ()) or settings.released
        recordings = chapters.record_chapter(course, name, chosen)
        settings.released, settings.due = [each.sheet.name for each in recordings], time or settings.due
        folder.book = book or folder.book
        bundle = release.release(class_folder, recordings)
    say(f"{bundle} holds {', '.join(settings.released)}. It is due {settings.due or 'at no set time'}.")
    if exchange:
        hand_out(class_folder, name, exchange)
        say(f"It is in the exchange {exchange} too.")


@app.command()
def collect(
    chapter: Chapter,
    class_folder: Class,
    exchange: Annotated[Path, Option(metavar="DIR", help="nbgrader's exchange.")],
) -> None:
    """Copy each student's latest submission from the exchange, ready for `lmcourse grade`."""
    from lmcourse.term.exchange import collect

    with _open(class_folder, create=False) as folder:
        count, refused = collect(class_folder, _known(folder, chapter), exchange)
    for line in [*refused, f"{count} submissions are in {class_folder / 'submitted'}."]:
        say(line)


@app.command()
def extend(chapter: Chapter, student: Student, when: When, class_folder: Class) -> None:
    """Give one student a due date of their own."""
    from lmcourse.term.deadlines import read_time

    with _open(class_folder, create=False) as folder:
        name, who, time = _known(folder, chapter), folder.people.require(student), read_time(when).isoformat()
        folder.chapters[name].extensions[who.id] = time
    say(f"For {who.id}, {name} is due {time}.")


@app.command()
def received(chapter: Chapter, student: Student, when: When, class_folder: Class) -> None:
    """Say when a student handed in, where their files do not, or are wrong."""
    from lmcourse.term.deadlines import read_time

    with _open(class_folder, create=False) as folder:
        name, who, time = _known(folder, chapter), folder.people.require(student), read_time(when).isoformat()
        folder.chapters[name].handed_in[who.id] = time
    say(f"{who.id} handed {name} in at {time}.")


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
    with _open(class_folder) as folder:
        folder.late = LatePolicy(percent, grace, most_days)
    cut_off = "" if most_days is None else f", and everything after {most_days} days"
    say(f"After {grace} minutes' grace, lateness costs {percent:g}% of full marks a day{cut_off}.")


@app.command()
def mark(
    class_folder: Class,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print formgrader's address.")] = False,
    port: Annotated[int | None, Option(min=1, max=65535, help="The port for formgrader.")] = None,
) -> None:
    """Mark written answers in nbgrader's formgrader. Press Ctrl-C when you have finished."""
    from lmcourse.term.formgrader import serve

    with _open(class_folder, create=False) as folder:
        if not folder.gradebook.exists():
            raise CourseError(f"nothing has been graded in {class_folder} yet")
    serve(folder, not no_browser, port)
    report(class_folder)


@app.command()
def report(class_folder: Class) -> None:
    """Bring the class report, the feedback pages and grades.csv up to date."""
    from lmcourse.term.pages import publish

    with _open(class_folder, create=False) as folder:
        publish(folder)
    say(f"report.html, grades.csv and feedback/ are up to date in {class_folder.resolve()}")


@app.command()
def export(
    chapter: Chapter,
    class_folder: Class,
    out: Annotated[Path, Option(metavar="FILE", help="The sheet to upload.")],
    canvas: Annotated[Path | None, Option(metavar="FILE", help="Canvas's gradebook, as downloaded.")] = None,
    moodle: Annotated[Path | None, Option(metavar="FILE", help="Moodle's grading worksheet, as downloaded.")] = None,
    column: Annotated[str | None, Option(help="The title of the column for the marks.")] = None,
    zero_missing: Annotated[bool, Option("--zero-missing", help="Give 0 where nothing was handed in.")] = False,
    unfinished: Annotated[bool, Option("--unfinished", help="Also write marks that are not complete.")] = False,
) -> None:
    """Fill a chapter's marks into an LMS's sheet, with any late penalty."""
    from lmcourse.files import write_file
    from lmcourse.term.export import Export
    from lmcourse.term.pages import publish
    from lmcourse.term.tables import as_csv

    if not (sheet := canvas or moodle) or (canvas and moodle):
        raise CourseError("give the sheet that you downloaded, with either --canvas or --moodle")
    if out.resolve() == sheet.resolve():
        raise CourseError("--out must be another file than the one that you downloaded")
    with _open(class_folder, create=False) as folder:
        marks = Export(folder, _known(folder, chapter), column, zero_missing, unfinished)
        write_file(out, as_csv(marks.canvas(sheet) if canvas else marks.moodle(sheet)))
        publish(folder)
    for line in [*marks.remarks, f"{out} has {marks.filled} marks."]:
        say(line)


@app.command()
def gradescope(
    chapter: Chapter,
    out: Annotated[Path, Option(metavar="FILE", help="The zip to upload.")],
    notebook: Annotated[list[str] | None, Option(help="Only this notebook. May be repeated.")] = None,
    course: Course = Path(),
) -> None:
    """Make a chapter's autograder for Gradescope. It holds the hidden cases: keep it from students."""
    from lmcourse.term import chapters, release

    name = chapters.chapter_in(course, chapter)
    recordings = chapters.record_chapter(course, name, chapters.notebooks_named(course, name, notebook or ()))
    release.autograder(out, recordings)
    say(f"{out} is worth {sum(x.points for each in recordings for x in each.sheet.automatic)} automatic points.")


def _open(path: Path, create: bool = True) -> AbstractContextManager["ClassFolder"]:
    from lmcourse.term.folder import open_class

    return open_class(path, create)


def _known(folder: "ClassFolder", chapter: str) -> str:
    from lmcourse.material import chapter_named

    if not folder.chapters:
        raise CourseError(f"no chapter has been released or graded in {folder.path}")
    return chapter_named(chapter, folder.chapters)
