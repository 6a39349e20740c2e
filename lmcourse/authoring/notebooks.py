"""A lesson as a notebook: the instructor's copy or the student's."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from nbformat import NotebookNode, v4
from nbgrader.utils import compute_checksum

from lmcourse.authoring.declaration import Exercise, Written, tidy
from lmcourse.authoring.lesson import Task, Varying
from lmcourse.authoring.offers import offer
from lmcourse.authoring.recording import Recording
from lmcourse.exercises.record import Case
from lmcourse.grading.editions import cell_ids
from lmcourse.grading.submission import WRITTEN_STUB, digest
from lmcourse.markup import folded

VERSION = 1
HINT_NAMES = ("Hint 1: a nudge", "Hint 2: the method", "Hint 3: nearly there")
RUBRIC_NAME = "How it is marked: open this once you have written"

_ALONE = """<details>
<summary>Opened on its own, or on a hosted service? If Python cannot find <code>lmcourse</code>, open this.</summary>

This notebook needs the course's package, and Python 3.11 or newer. Run `%pip install git+ADDRESS` in a new cell,
where `ADDRESS` is that of the repository that the course came from. On Colab, do so each time that you connect. If
your teacher gave you a wheel, upload it and run `%pip install` on its file name. Do not install by the name alone:
the course is on no package index.

</details>"""


def check_id(exercise_id: str) -> str:
    """The name of an exercise's test cell, in notebooks and in the gradebook."""
    return f"{exercise_id}-check"


def check_source(exercise_id: str, assignment: str = "") -> str:
    """It has its own import, so that it answers in a kernel that is new."""
    release = f', assignment="{assignment}"' if assignment else ""
    return f'from lmcourse import check\ncheck("{exercise_id}"{release})'


def build_notebook(recording: Recording, instructor: bool, offers: bool = False) -> NotebookNode:
    """With `offers`, each exercise says how to see its solution. That is not for a copy that a teacher releases."""
    cells: list[NotebookNode] = []
    for part in recording.lesson.parts:
        if isinstance(part, Varying) and instructor:
            cells.append(v4.new_code_cell(part.source, metadata={"tags": ["nbval-ignore-output"]}))
        elif not isinstance(part, Task):
            cells.append(v4.new_code_cell(part.source) if part.kind == "code" else v4.new_markdown_cell(part.source))
        elif isinstance(part.declared, Written):
            cells += _written(part, part.declared, instructor, offers)
        else:
            cells += _exercise(part, part.declared, recording.hidden[part.id], instructor, offers)
            if part.id in recording.practice:
                names = next(record.names for record in recording.sheet.exercises if record.id == part.id)
                cells.append(_practice(part.id, names, recording.practice[part.id]))
    cells.insert(1, v4.new_markdown_cell(_ALONE, metadata={"tags": ["remove-cell"]}))  # Not in the book.
    ids = cell_ids(cell.metadata.get("nbgrader", {}).get("grade_id") or digest(cell.source) for cell in cells)
    for cell, name in zip(cells, ids, strict=True):
        cell.id = name
        if "nbgrader" in cell.metadata and not instructor:
            cell.metadata.nbgrader.update(cell_type=cell.cell_type, checksum=compute_checksum(cell))
    metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python", "pygments_lexer": "ipython3", "file_extension": ".py"},
        "lmcourse": {"version": VERSION, "cells": " ".join(digest(cell.source) for cell in cells)},
    }
    notebook: NotebookNode = v4.new_notebook(cells=cells, metadata=metadata, nbformat_minor=5)
    return notebook


def _exercise(
    task: Task, declared: Exercise, hidden: Sequence[Case], instructor: bool, offers: bool
) -> Iterator[NotebookNode]:
    texts = [tidy(hint) for hint in declared.hints]
    texts[-1] += offer(task.id, written=False) if offers else ""
    hints = [folded(name, text) for name, text in zip(HINT_NAMES, texts, strict=True)]
    yield v4.new_markdown_cell("\n\n".join([_statement(task, declared.kind, declared.points), *hints]))
    yield v4.new_code_cell(task.source if instructor else task.starter, metadata=_nbgrader(task.id, solution=True))
    source = check_source(task.id)
    metadata = _nbgrader(check_id(task.id), solution=False, points=declared.points)
    if not instructor:
        metadata["tags"] = ["remove-output"]  # The book need not say "not attempted" under every exercise.
    elif hidden:
        # Quotes are escaped so that no case can end the raw string.
        cases = ",\n".join(json.dumps(asdict(case), ensure_ascii=False).replace("'", r"\u0027") for case in hidden)
        source += (
            "\n### BEGIN HIDDEN TESTS\nfrom lmcourse.exercises.checking import check_hidden\n"
            f"check_hidden(\"{task.id}\", r'''[\n{cases}\n]''')\n### END HIDDEN TESTS"
        )
    yield v4.new_code_cell(source, metadata=metadata)


def _practice(exercise_id: str, names: Sequence[str], statements: Sequence[str]) -> NotebookNode:
    """A live page puts an editor in place of each call."""
    parts = [
        '<span data-book="These earn no points.">These earn no points. Copy the lines under one into a new cell.</span>'
    ]
    for number, statement in enumerate(statements, start=1):
        call = f'check_another("{exercise_id}", {number}, {", ".join(f"{name}=..." for name in names)})'
        parts += ["---", f"({number}) {statement}", f"```python\nfrom lmcourse import check_another\n{call}\n```"]
    cell: NotebookNode = v4.new_markdown_cell(folded("Another one like this", "\n\n".join(parts)))
    return cell


def _written(task: Task, declared: Written, instructor: bool, offers: bool) -> Iterator[NotebookNode]:
    points = len(declared.rubric)
    lines = "\n".join(f"- 1 point: {line}" for line in declared.rubric)
    rubric = folded(RUBRIC_NAME, lines + (offer(task.id, written=True) if offers else ""))
    yield v4.new_markdown_cell(
        f"{_statement(task, 'written answer', points)}\n\n{rubric}\n\n<!-- exercise: {task.id} -->"
    )
    answer = f"### BEGIN SOLUTION\n{tidy(declared.answer)}\n### END SOLUTION" if instructor else WRITTEN_STUB
    yield v4.new_markdown_cell(answer, metadata=_nbgrader(task.id, solution=True, points=points))


def _statement(task: Task, kind: str, points: int) -> str:
    worth = "1 point" if points == 1 else f"{points} points"
    return f"### Exercise {task.number}: {task.title}\n\n*{kind.capitalize()}, {worth}.*\n\n{task.statement}"


def _nbgrader(grade_id: str, solution: bool, points: int | None = None) -> dict[str, Any]:
    role = {"grade_id": grade_id, "solution": solution, "grade": points is not None, "locked": not solution}
    worth = {} if points is None else {"points": points}
    return {
        "nbgrader": {**role, **worth, "schema_version": 3, "task": False},
        "deletable": False,
        **({} if solution else {"editable": False}),
    }
