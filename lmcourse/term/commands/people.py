"""Who is in the class, and whose work is whose."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lmcourse.term.commands.shared import Class, Name, Student, opened, refresh
from lmcourse.terminal import say


def roster(
    file: Annotated[Path, Argument(help="A CSV of yours, or an LMS's grade sheet.")], class_folder: Class
) -> None:
    """Say who is in the class, and in which groups. Import it again when that changes: nobody's marks are removed."""
    from lmcourse.term.owners import place_groups
    from lmcourse.term.roster import import_roster

    with opened(class_folder, create=True) as folder:
        before = [student for student in folder.people.students.values() if student.on_roster]
        listed, new = import_roster(file, folder.people)
        for name, assignment in folder.assignments.items():
            labels = {author: result.sent_as for author, result in folder.results(name).items()}
            place_groups(labels, folder.people, assignment)
        refresh(folder)
    say(f"The roster has {listed} students, of whom {new} are new.")
    if not any(student.name for student in folder.people.students.values() if student.on_roster):
        say("It has no names. Moodle's and Brightspace's downloads are matched to it by name.")
    if left := [student.id for student in before if student.dropped]:
        say(f"No longer on it: {', '.join(left)}. Their marks are kept.")


def drop(student: Student, class_folder: Class) -> None:
    """Say that a student has left. Their marks are kept, and a roster that lists them brings them back."""
    with opened(class_folder) as folder:
        who = folder.people.require(student)
        who.on_roster, who.dropped = False, True
        refresh(folder)
    say(f"{who.id} has left the class.")


def excuse(
    name: Name,
    student: Student,
    class_folder: Class,
    undo: Annotated[bool, Option("--undo", help="Make it count for them again.")] = False,
) -> None:
    """Let one student off an assignment, so that they get neither a mark nor a zero."""
    with opened(class_folder) as folder:
        assignment, who = folder.require(name), folder.people.require(student)
        assignment.excused = sorted({*assignment.excused, who.id} - ({who.id} if undo else set()))
        refresh(folder)
    say(f"{who.id} is {'no longer ' if undo else ''}excused from {assignment.name}.")


def share(
    name: Name,
    student: Student,
    other: Annotated[str, Argument(metavar="OTHER", help="Whose hand-in it is. STUDENT again undoes this.")],
    class_folder: Class,
) -> None:
    """Give a student the mark for work that came in under another name: a partner's, a group's or a misspelt one."""
    from lmcourse.term.people import group_key

    with opened(class_folder) as folder:
        assignment, who, whose = folder.require(name), folder.people.require(student), folder.people.require(other)
        author = who.id if who is whose else assignment.author_for(whose.id)
        assignment.placed = [each for each in assignment.placed if each != who.id]
        assignment.file_under(who.id, author)
        assignment.placed.append(who.id)
        if (result := folder.result(author, assignment.name)) and result.sent_as:  # No roster now changes who is in it.
            assignment.groups.setdefault(group_key(result.sent_as), author)
        refresh(folder)
    say(f"For {assignment.name}, {who.id} has the mark of {'their own work' if author == who.id else author}.")
