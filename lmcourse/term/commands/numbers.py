"""By-hand answers whose notebook has no id, or one that is not its author's."""

from typing import Annotated

from typer import Argument, Option

from lmcourse.errors import CourseError
from lmcourse.reports import say
from lmcourse.term.commands.shared import Class, Name, opened, refresh


def accept(
    name: Name,
    class_folder: Class,
    students: Annotated[list[str] | None, Argument(metavar="[STUDENT]...", help="Ids, emails or names.")] = None,
    everyone: Annotated[bool, Option("--all", help="Everyone whose id is in doubt.")] = False,
    undo: Annotated[bool, Option("--undo", help="Hold their answers back again.")] = False,
) -> None:
    """Let by-hand answers count, though their notebook has no id or one that is not the student's own."""
    from lmcourse.exercises.questions import plain_id
    from lmcourse.term.standings import number

    if bool(students) == everyone:
        raise CourseError("name the students, or give --all")
    with opened(class_folder) as folder:
        assignment, lines = folder.require(name), []
        results, points = folder.results(assignment.name), {item.id: item.points for item in assignment.items}
        for author in [assignment.author_for(folder.people.require(x).id) for x in students or ()] or results:
            withheld = [each for each in results[author].outcomes if each.withheld] if author in results else []
            if undo and author in assignment.accepted:
                del assignment.accepted[author]
                lines.append(f"{author}: held back again.")
            elif withheld and not undo:
                ids = {plain_id(each.typed_id) for each in withheld}
                assignment.accepted[author] = sorted(ids.union(assignment.accepted.get(author, ())))
                earned = sum(each.verdict.earned(points[each.id]) for each in withheld if each.verdict)
                most = sum(points[each.id] for each in withheld)
                lines.append(f"{author}: accepted, for {number(earned)} of {most} points.")
            elif not everyone:
                lines.append(f"{author}: nothing {'was accepted' if undo else 'is held back'}.")
        refresh(folder)
    for line in lines or ["There is nobody to whom that applies."]:
        say(line)
