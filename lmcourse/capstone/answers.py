"""Taking the parts out of the saved notebooks in a learner's work folder."""

import linecache
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from lmcore import probability
from lmcore.arrays import as_floats
from lmcourse import material
from lmcourse.capstone.attempts import Trouble, attempt
from lmcourse.capstone.parts import PARTS, Run
from lmcourse.errors import CourseError
from lmcourse.exercises.record import Record, Sheet, installed_sheets
from lmcourse.grading import worker
from lmcourse.grading.extract import Extractor
from lmcourse.grading.namespace import new_namespace
from lmcourse.grading.submission import read_cells
from lmcourse.grading.trials import Question, Trials

ABOVE = ".."


@dataclass(frozen=True)
class Answer:
    function: Callable[..., Any]
    namespace: dict[str, Any] = field(default_factory=dict)  # Where the function looks up its names.
    leans_on: Sequence[str] = ()  # The names there that stand for other parts.
    problem: str = ""  # The first error in the code that it came with.

    def connected(self, run: Run) -> Callable[..., Any]:
        """The function, with its calls to other parts going through `run`."""
        for name in self.leans_on:
            self.namespace[name] = partial(_softmax, run) if name == "softmax" else partial(run, name)
        return self.function


def _softmax(run: Run, logits: Any, axis: int = -1) -> Any:
    """Chapter 10 lends `lmcore`'s softmax, which has an `axis`. Chapter 2's has none."""
    return run("softmax", as_floats(logits).swapaxes(axis, -1)).swapaxes(axis, -1)


@dataclass
class Found:
    answers: dict[str, Answer] = field(default_factory=dict)
    broken: dict[str, str] = field(default_factory=dict)  # Attempted, and could not be loaded: why.
    notes: list[str] = field(default_factory=list)  # What could not be read.


@cache
def home(name: str) -> tuple[Sheet, Record]:
    """The notebook and the exercise that a part comes from."""
    exercise = PARTS[name].exercise
    return next((sheet, each) for sheet in installed_sheets() for each in sheet.automatic if each.id == exercise)


def notebook_of(name: str) -> str:
    sheet, _ = home(name)
    return f"{sheet.chapter}/{sheet.name}.ipynb"


def find_answers(folder: str | Path) -> Found:
    """Opens only the notebooks that hold parts, under the names that `lmcourse start` gave them."""
    found = Found()
    notebooks = {notebook_of(name): home(name)[0] for name in PARTS}
    # What lies above any other folder, such as a temporary one, is not the learner's, and its code must not be run.
    astray = folder == ABOVE and Path.cwd().name not in {material.LABS.name, *(s.chapter for s in installed_sheets())}
    root = Path(folder).expanduser()
    if not root.is_dir():
        found.notes.append(f"There is no folder {folder}. Give the one that `lmcourse start` made.")
    elif astray or not any((root / sheet.chapter).is_dir() for sheet in notebooks.values()):
        where = "This is not running in" if folder == ABOVE else f"{folder} is not"
        found.notes.append(f"{where} a folder that `lmcourse start` made, so no notebook was read.")
    else:
        for path, sheet in notebooks.items():
            try:
                extractor = Extractor(read_cells(root / path), sheet)
            except (CourseError, OSError) as error:
                found.notes.append(f"{error}.")
                continue
            names = [name for name in PARTS if notebook_of(name) == path]
            for name in names:
                _load(name, [other for other in names if other != name], extractor, found)
    return found


def _load(name: str, neighbours: list[str], extractor: Extractor, found: Found) -> None:
    extracted = extractor.answer(record := home(name)[1])
    if extracted.renamed:
        found.broken[name] = f"Its cell no longer defines `{name}`. Keep the name that it came with."
    if not extracted.program:
        return
    program, namespace, problems = extracted.program, new_namespace(), []
    if extracted.others:  # Of several definitions, one that passes. No scratch work is run in the learner's kernel.
        (trials := Trials(worker.run)).visible(Question(record, replace(extracted, replay=None), ()))
        program = trials.passing[record.id].statements if trials.passing else program
    for number, source in enumerate(program):
        try:
            attempt(partial(_execute, source, f"<{name}, statement {number}>", namespace))
        except Trouble as trouble:  # As in a notebook, what follows can still run.
            problems.append(f"Its cell, or code that it needs, does not run. {trouble}")
    function = namespace.get(name)
    if not callable(function):
        found.broken[name] = problems[0] if problems else f"`{name}` is not a function."
    elif not str(getattr(function, "__module__", "")).startswith("lmcore."):  # An import is not an answer.
        lent = ["softmax"] if namespace.get("softmax") is probability.softmax else []
        found.answers[name] = Answer(function, namespace, [*neighbours, *lent], problems[0] if problems else "")


def _execute(source: str, filename: str, namespace: dict[str, Any]) -> None:
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)  # To quote a line.
    exec(compile(source, filename, "exec", dont_inherit=True), namespace)
