"""An answer as the teacher sees it, and whether it is the same answer as before."""

from lmcourse.exercises.statements import statements
from lmcourse.grading.submission import Notebook
from lmcourse.grading.trials import Question
from lmcourse.term.frozen import fingerprint

LONGEST_ANSWER = 20_000  # In characters, as kept and shown.


def identity_of(answer: str, is_code: bool) -> str:
    return fingerprint([each.source for each in statements(answer)] if is_code else answer.split())


def shown(question: Question, notebook: Notebook) -> str:
    """Its own cell, after whatever else of the student's it uses, other answers aside."""
    answer = question.answer
    code = " ".join(answer.program)
    modules = [f"# {name}\n{text}" for name, text in notebook.modules.items() if name.split("/")[0][:-3] in code]
    return "\n\n".join([*modules, *answer.helpers, *_own_cells(question, notebook)])[:LONGEST_ANSWER]


def was_stored_as(stored: str, question: Question, notebook: Notebook) -> bool:
    """Version 0.1 kept an answer's own cell or, if that was not where it stood, the program that it ran."""
    forms = [_own_cells(question, notebook), question.answer.program, *question.answer.others]
    return identity_of(stored, True) in {identity_of("\n\n".join(form)[:LONGEST_ANSWER], True) for form in forms}


def _own_cells(question: Question, notebook: Notebook) -> list[str]:
    kinds = ("code", question.answer.misplaced)
    return [cell.source for cell in notebook.cells if cell.kind in kinds and cell.is_for(question.record.id)]
