"""By-hand answers whose notebook has no id, or one that is not its author's."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lmcourse.errors import CourseError
from lmcourse.term.commands.shared import Class, Name, opened, refresh
from lmcourse.terminal import say

Students = Annotated[list[str] | None, Argument(metavar="[STUDENT]...", help="Ids, email addresses or names.")]
Everyone = Annotated[bool, Option("--all", help="Everyone whose id is still in doubt.")]


def accept(name: Name, class_folder: Class, students: Students = None, everyone: Everyone = False) -> None:
    """Let by-hand answers count, though their notebook has no id or one that is not the student's own."""
    _rule(name, class_folder, students or [], everyone, accepted=True)


def refuse(name: Name, class_folder: Class, students: Students = None, everyone: Everyone = False) -> None:
    """Settle such answers at 0. Either command undoes the other."""
    _rule(name, class_folder, students or [], everyone, accepted=False)


def _rule(name: str, class_folder: Path, students: list[str], everyone: bool, accepted: bool) -> None:
    from lmcourse.exercises.questions import plain_id
    from lmcourse.term.student_grades import number

    if bool(students) == everyone:
        raise CourseError("name the students, or give --all")
    with opened(class_folder) as folder:
        assignment, lines = folder.require(name), []
        results, points = folder.results(assignment.name), {item.id: item.points for item in assignment.items}
        for author in [assignment.author_for(folder.people.require(each).id) for each in students] or results:
            rulings = assignment.rulings.get(author, {})
            outcomes = [each for each in results[author].outcomes if each.question] if author in results else []
            ruled = [each for each in outcomes if plain_id(each.typed_id) in rulings]
            found = [each for each in outcomes if each.withheld and each not in ruled] + ([] if everyone else ruled)
            if found:
                assignment.rulings[author] = rulings | {plain_id(each.typed_id): accepted for each in found}
                earned = sum(each.verdict.earned(points[each.id]) for each in found if each.verdict and accepted)
                most = sum(points[each.id] for each in found)
                lines.append(
                    f"{author}: {'accepted' if accepted else 'refused'}, for {number(earned)} of {most} points."
                )
            elif not everyone:
                lines.append(f"{author}: no answer is held back.")
        refresh(folder)
    for line in lines or ["No answer is held back."]:
        say(line)
