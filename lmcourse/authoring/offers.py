"""The line that tells a stuck learner how to see a solution. Only the course's own student notebooks have it."""


def offer(exercise_id: str, written: bool) -> str:
    """A paragraph for the end of the third hint, or of a written question's rubric."""
    aim = "To compare yours with a model answer" if written else "Still stuck? To see the solution"
    in_a_notebook = f'run `from lmcourse import solution; solution("{exercise_id}")` in a new code cell'
    in_the_book = f"install the course and run `lmcourse solution {exercise_id}`"
    return f'\n\n{aim}, <span data-book="{in_the_book}">{in_a_notebook}</span>.'
