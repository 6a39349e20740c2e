"""Reasons to put a verdict before the teacher. None of them earns a mark."""

import json
import re
import subprocess
import sys
from collections.abc import Collection
from functools import lru_cache

from lmcourse.exercises.statements import BROKEN, statements
from lmcourse.exercises.verdict import FAILED, PASSED, Verdict
from lmcourse.grading.own_numbers import was_shown_other
from lmcourse.grading.submission import Notebook
from lmcourse.grading.trials import Question
from lmcourse.term.assignments import Assignment

_MOST_CELLS = 10  # That are asked about, for one answer.


def doubt_about(
    question: Question, verdict: Verdict, notebook: Notebook, assignment: Assignment, unsound: Collection[str]
) -> str:
    """`unsound` are the exercises whose own solutions no longer pass their frozen cases."""
    name, answer = question.record.id, question.answer
    if answer.misplaced:
        return f"the answer is in a {answer.misplaced} cell, and has been scored as if it were code"
    if verdict.status == PASSED:
        return ""
    if answer.program and name in unsound:
        return "with the course as it is now installed, the solution itself fails the frozen cases: amend them"
    if answer.program and assignment.unsure:
        return "it fails today's cases, which are not those that the rest of the class had: amend the assignment"
    sources: list[str] = []
    if "NameError" in verdict.evidence:
        sources.extend(cell.source for cell in notebook.cells if cell.kind == "code")
    if "SyntaxError" in verdict.evidence:
        sources.extend(notebook.modules.values())
    unparsed = [
        each.source for source in [*answer.program, *sources] for each in statements(source) if each.kind == BROKEN
    ]
    if syntax := next(filter(None, map(newer_syntax, unparsed[:_MOST_CELLS])), ""):
        return f"it is written for a newer Python: {syntax}"
    if not verdict.doubt and name in notebook.passed and not verdict.on_hidden and name not in assignment.amended:
        return "the notebook says that it passed its check on the student's machine, and here it does not"
    return verdict.doubt


def other_numbers(name: str, verdict: Verdict, wording: str, notebook: Notebook, assignment: Assignment) -> str:
    """Any sign that a wrong answer is to another question than the one that it was marked on. `wording` is that one."""
    if verdict.status != FAILED or not (wording or name in notebook.own_questions):
        return ""
    if not wording:
        return f"the notebook gave them numbers of their own, but {assignment.name} is marked on the book's"
    if notebook.assignment not in ("", assignment.name):
        return f"the notebook is from {notebook.assignment!r}, whose numbers are not those of {assignment.name}"
    if name not in assignment.amended and was_shown_other(notebook, name, wording):
        return "the notebook shows other numbers than its id's: the id was changed, or it is from an earlier bundle"
    return ""


@lru_cache(maxsize=256)
def newer_syntax(source: str) -> str:
    """If a later Python would accept this code, what this one lacks. Ruff's parser knows every version."""
    target = f"py{sys.version_info.major}{sys.version_info.minor}"
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--select=E9", "--output-format=json"]
    code = re.sub(r"(?m)^( *)[%!]%?[a-z].*", r"\1pass", source).encode()
    try:
        done = subprocess.run(
            [*command, f"--target-version={target}", "-"], input=code, capture_output=True, timeout=20
        )
        messages: list[str] = [each["message"] for each in json.loads(done.stdout)]
    except (subprocess.TimeoutExpired, ValueError):  # Code that is too much for its parser is no answer.
        return ""
    return messages[0] if messages and all("was added in Python" in each for each in messages) else ""
