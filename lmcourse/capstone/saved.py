"""Running answers from the saved notebooks in a learner's work folder."""

import linecache
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from lmcourse import material
from lmcourse.capstone.attempts import Trouble, attempt
from lmcourse.errors import CourseError
from lmcourse.exercises.checking import tell
from lmcourse.exercises.projects import chosen_in
from lmcourse.exercises.record import Record, Sheet, find_sheet, installed_sheets
from lmcourse.grading import worker
from lmcourse.grading.extract import Answer, Extractor
from lmcourse.grading.namespace import new_namespace
from lmcourse.grading.submission import read_cells
from lmcourse.grading.trials import Question, Trials

ABOVE = ".."


def yours_as_saved(*exercise_ids: str, folder: str | Path = ABOVE) -> SimpleNamespace:
    """Like `yours`, for a lab. The answers come from one saved notebook in `folder`, which `lmcourse start` made."""
    sheet, namespace = find_sheet(exercise_ids[0]), new_namespace()
    notes: list[str] = []
    for _, extractor in saved_notebooks(folder, {f"{sheet.chapter}/{sheet.name}.ipynb": sheet}, notes):
        for record in (each for each in sheet.automatic if each.id in exercise_ids):
            notes += define(record, extractor.answer(record), namespace, record.id)[:1]
    for note in notes:
        tell("Not read.", note)
    return chosen_in(namespace, *exercise_ids)


def saved_notebooks(
    folder: str | Path, sheets: Mapping[str, Sheet], notes: list[str]
) -> Iterator[tuple[str, Extractor]]:
    """Opens only these, under the names that `lmcourse start` gave them. What cannot be read is added to `notes`."""
    # What lies above any other folder, such as a temporary one, is not the learner's, and its code must not be run.
    chapters = {sheet.chapter for sheet in installed_sheets()}
    astray = folder == ABOVE and Path.cwd().name not in {material.LABS.name, *chapters}
    root = Path(folder).expanduser()
    if not root.is_dir():
        notes.append(f"There is no folder {folder}. Give the one that `lmcourse start` made.")
    elif astray or not any((root / sheet.chapter).is_dir() for sheet in sheets.values()):
        where = "This is not running in" if folder == ABOVE else f"{folder} is not"
        notes.append(f"{where} a folder that `lmcourse start` made, so no notebook was read.")
        if astray:  # The outputs that the book shows at first were made in this way.
            notes[-1] += " A cell that you run in the book reads the answers in your browser instead."
    else:
        for path, sheet in sheets.items():
            try:
                yield path, Extractor(read_cells(root / path), sheet)
            except (CourseError, OSError) as error:
                notes.append(f"{error}.")


def define(record: Record, extracted: Answer, namespace: dict[str, Any], label: str) -> list[str]:
    """Run an answer and the code that it needs. Returns what went wrong."""
    program, problems = extracted.program, []
    if extracted.others:  # Of several definitions, one that passes. No scratch work is run in the learner's kernel.
        (trials := Trials(worker.run)).visible(Question(record, replace(extracted, replay=None), ()))
        program = trials.passing[record.id].statements if trials.passing else program
    for number, source in enumerate(program):
        try:
            attempt(partial(_execute, source, f"<{label}, statement {number}>", namespace))
        except Trouble as trouble:  # As in a notebook, what follows can still run.
            problems.append(f"Its cell, or code that it needs, does not run. {trouble}")
    return problems


def _execute(source: str, filename: str, namespace: dict[str, Any]) -> None:
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)  # To quote a line.
    exec(compile(source, filename, "exec", dont_inherit=True), namespace)
