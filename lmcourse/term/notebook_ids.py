"""Whether the id in a notebook is its author's. Rosters, groups and the teacher can change that with no regrading."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

from lmcourse.exercises.questions import plain_id
from lmcourse.grading.own_numbers import fault_in
from lmcourse.term import formgrader, gradebook
from lmcourse.term.assignments import Assignment
from lmcourse.term.folder import ClassFolder
from lmcourse.term.people import Student
from lmcourse.term.results import ExerciseOutcome, Result


def ids_of(student: Student) -> list[str]:
    """All that they might type for themselves."""
    keys = [student.keys.get(kind, "") for kind in ("login", "number", "email", "canvas")]
    found = [student.id, *keys, student.keys.get("email", "").partition("@")[0], student.name]
    return list(dict.fromkeys(filter(None, map(plain_id, found))))


class IdChecker:
    def __init__(self, folder: ClassFolder, assignment: Assignment) -> None:
        self._folder, self._assignment = folder, assignment

    def ids_for(self, author: str) -> list[str]:
        """Any member of a group will do."""
        members = [author, *self._assignment.sharing(author), *self._assignment.unplaced.get(author, ())]
        return [each for member in members for each in ids_of(self._folder.people.students[member])]

    def settled(self, result: Result) -> Result:
        theirs, rulings = self.ids_for(result.author), self._assignment.rulings.get(result.author, {})

        def settled(outcome: ExerciseOutcome) -> ExerciseOutcome:
            ruling = rulings.get(plain_id(outcome.typed_id))
            counts = not outcome.question or outcome.is_blank or ruling
            fault = "" if counts else fault_in(outcome.typed_id, theirs, self._everyone)
            return replace(outcome, withheld=fault, refused=bool(fault) and ruling is False)

        return replace(result, outcomes=list(map(settled, result.outcomes)))

    def settle(self, results: Collection[Result]) -> list[Result]:
        """Write down each that has changed. The result goes last, so that after a kill it is done again."""
        current = (each for each in results if each.version == self._assignment.version)
        if changed := [new for old in current if (new := self.settled(old)) != old]:
            folder, frozen = self._folder, self._folder.frozen(self._assignment)
            with gradebook.open_gradebook(folder.gradebook) as book:
                for result in changed:
                    gradebook.store(book, folder.people.students[result.author], self._assignment, result)
                    formgrader.write_notebooks(folder, frozen, result)
                    folder.keep(result)
        return changed

    @cached_property
    def _everyone(self) -> set[str]:
        return {each for student in self._folder.people.students.values() for each in ids_of(student)}


def settle_ids(folder: ClassFolder) -> None:
    for assignment in (each for each in folder.assignments.values() if each.own_numbers and each.graded):
        IdChecker(folder, assignment).settle(folder.results(assignment.name).values())
