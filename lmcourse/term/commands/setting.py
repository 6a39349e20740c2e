"""Setting work, and taking it in."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lmcourse.errors import CourseError
from lmcourse.term.commands.shared import Class, Course, Name, Notebooks, Skip, opened, refresh
from lmcourse.terminal import say


def release(
    chapter: Annotated[str, Argument(metavar="CHAPTER", help="Its number or its name.")],
    class_folder: Class,
    name: Annotated[str | None, Option(help="The assignment's name. By default the chapter's.")] = None,
    notebook: Notebooks = None,
    skip: Skip = None,
    same_numbers: Annotated[
        bool | None,
        Option(
            "--same-numbers/--own-numbers", help="The book's by-hand numbers for all. By default each has their own."
        ),
    ] = None,
    exam: Annotated[bool | None, Option(help="Leave out the hints, the rubrics and the named mistakes.")] = None,
    due: Annotated[str | None, Option(metavar="WHEN", help="Such as '2027-01-31 17:00'.")] = None,
    exchange: Annotated[Path | None, Option(metavar="DIR", help="Also put it in nbgrader's exchange.")] = None,
    book: Annotated[str | None, Option(metavar="URL", help="The book's address, for links in feedback.")] = None,
    course: Course = Path(),
) -> None:
    """Freeze an assignment, and make the bundle that students are given. An option left out stays as it was."""
    from lmcourse.term.bundle import bundle_path
    from lmcourse.term.exchange import hand_out
    from lmcourse.term.release import Choice, release

    if book and not book.startswith(("https://", "http://")):
        raise CourseError(f"--book needs an address that starts with https://, not {book!r}")
    with opened(class_folder, create=True) as folder:
        time = due and folder.time(due)
        changes_settings = bool(due or exchange or book) or exam is not None
        choice = Choice(chapter, name, notebook or (), skip or (), same_numbers, exam, changes_settings)
        assignment, remarks = release(folder, course, choice)
        assignment.due, folder.book = time or assignment.due, book or folder.book
        refresh(folder)
    holds = f"{', '.join(assignment.notebooks)}, for {assignment.points} points"
    for line in [
        *remarks,
        f"{bundle_path(folder, assignment)} holds {holds}. It is due {assignment.due or 'at no set time'}.",
    ]:
        say(line)
    if exchange:
        hand_out(class_folder, assignment.name, exchange)
        say(f"It is in the exchange {exchange} too.")


def collect(
    name: Name, class_folder: Class, exchange: Annotated[Path, Option(metavar="DIR", help="nbgrader's exchange.")]
) -> None:
    """Copy each student's latest submission from the exchange, ready for `lmcourse grade`."""
    from lmcourse.term.exchange import collect

    with opened(class_folder) as folder:
        count, refused = collect(class_folder, folder.require(name).name, exchange)
    for line in [*refused, f"{count} submissions are in {class_folder / 'submitted'}."]:
        say(line)


def gradescope(
    name: Annotated[str, Argument(metavar="NAME", help="A chapter or, with --class, an assignment.")],
    out: Annotated[Path, Option(metavar="FILE", help="The zip to upload.")],
    class_folder: Annotated[Path | None, Option("--class", metavar="DIR", help="The class that it is set for.")] = None,
    notebook: Notebooks = None,
    course: Course = Path(),
) -> None:
    """Make an autograder for Gradescope. It holds the hidden cases and the solutions: keep it from students."""
    from lmcourse.term.autograder import write_autograder
    from lmcourse.term.frozen import drawn, freeze
    from lmcourse.term.sources import chapter_in, notebooks_named, record_chapter

    if class_folder:
        with opened(class_folder) as folder:
            assignment = folder.require(name)
            if notebook or not assignment.frozen:
                raise CourseError(f"release {assignment.name} with the notebooks that you want, and name none here")
            write_autograder(out, frozen := folder.frozen(assignment), assignment, folder.people.students.values())
    else:
        chapter = chapter_in(course, name)
        recordings = record_chapter(course, chapter, *notebooks_named(course, chapter, notebook or ()))
        write_autograder(out, frozen := freeze(recordings, chapter, (), drawn(recordings, (), ())), None, ())
        say("With no --class, it also takes the book's own notebooks, whose by-hand answers are public.")
    say(f"{out} is worth {sum(x.points for each in frozen for x in each.sheet.automatic)} automatic points.")
