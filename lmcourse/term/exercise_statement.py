"""The parts of the cell that sets an exercise."""

from typing import NamedTuple

from lmcourse.term.frozen import Frozen


class ExerciseStatement(NamedTuple):
    """Each is Markdown."""

    heading: str  # With the kind of exercise and its points.
    question: str
    folded: str  # The hints, or the rubric.


def statement_of(frozen: Frozen, exercise_id: str) -> ExerciseStatement:
    source = frozen.cells_of(exercise_id)[0]["source"].removesuffix(f"<!-- exercise: {exercise_id} -->")
    title, _, rest = source.partition("\n\n")
    worth, _, rest = rest.partition("\n\n")
    question, fold, folded = rest.partition("<details>")
    return ExerciseStatement(f"{title}\n\n{worth}", question.strip(), fold + folded)
