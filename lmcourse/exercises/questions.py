"""Which of a bundle's wordings of a by-hand question is whose. The notebook and the grader choose in the same way."""

import hashlib
import sys
import unicodedata

from lmcourse.errors import CourseError
from lmcourse.exercises.checking import not_checked
from lmcourse.exercises.record import find_record

ID_NAME = "student_id"
_NO_ID = f"at the top of the notebook, type your id in `{ID_NAME}` and run that cell. Then run this one again"


def show_question(exercise_id: str, assignment: str) -> None:
    """Show a by-hand question with your own numbers."""
    from IPython.display import display

    try:
        wordings = find_record(exercise_id, assignment).wordings
        if not wordings:
            raise CourseError(f"this notebook and its checks are from different releases of {assignment}")
    except CourseError as error:
        return not_checked("No question.", str(error))
    typed = sys._getframe(1).f_globals.get(ID_NAME)
    if not isinstance(typed, str | int) or not plain_id(str(typed)):
        return not_checked("No numbers yet.", _NO_ID)
    wording = wordings[place_for(str(typed), assignment, exercise_id, len(wordings))]
    text = f"{wording}\n\n*These numbers are for the id* `{str(typed).replace('`', '').strip()}`."
    asked = {"lmcourse": {exercise_id: digest(wording)}}  # So that an id which is changed afterwards is noticed.
    display({"text/markdown": text, "text/plain": text}, metadata=asked, raw=True)


def plain_id(typed: str) -> str:
    """Letter case, spaces and punctuation make no difference, so there is no hunting for a friend's numbers."""
    return "".join(letter for letter in unicodedata.normalize("NFKC", typed).casefold() if letter.isalnum())


def place_for(typed: str, assignment: str, exercise_id: str, among: int) -> int:
    return int(digest(f"{assignment}/{exercise_id}/{plain_id(typed)}"), 16) % among


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
