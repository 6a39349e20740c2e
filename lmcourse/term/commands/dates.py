"""When work is due, when it came, and what lateness costs."""

from typing import Annotated

from typer import Argument, Option

from lmcourse.errors import CourseError
from lmcourse.term.commands.shared import Class, Name, Student, When, opened, refresh
from lmcourse.terminal import say


def extend(name: Name, student: Student, when: When, class_folder: Class) -> None:
    """Give one student a due date of their own."""
    with opened(class_folder) as folder:
        assignment, who = folder.require(name), folder.people.require(student)
        assignment.extensions[who.id] = time = folder.time(when)
        refresh(folder)
    say(f"For {who.id}, {assignment.name} is due {time}.")


def received(name: Name, student: Student, when: When, class_folder: Class) -> None:
    """Say when a student handed in, where their files do not, or are wrong."""
    with opened(class_folder) as folder:
        assignment, who = folder.require(name), folder.people.require(student)
        assignment.handed_in[who.id] = time = folder.time(when)
        refresh(folder)
    say(f"{who.id} handed {assignment.name} in at {time}.")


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
    with opened(class_folder, create=True) as folder:
        folder.late = LatePolicy(percent, grace, most_days)
        refresh(folder)
    cut_off = "" if most_days is None else f", and everything after {most_days} days"
    say(f"After {grace} minutes' grace, lateness costs {percent:g}% of full marks a day{cut_off}.")


def timezone(zone: Annotated[str, Argument(help="Such as Europe/Berlin.")], class_folder: Class) -> None:
    """Say where the class is. Times with no offset, yours and Moodle's, are read as they are there."""
    with opened(class_folder, create=True) as folder:
        folder.set_zone(zone)
        refresh(folder)
    say(f"Times with no offset are in {folder.zone}.")
