"""Reading an authored lesson into its parts: prose, lesson code and exercises."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import Path

import jupytext
import yaml

from lmcourse.authoring.declaration import Exercise, Mistake, Written, steps
from lmcourse.authoring.numbers import as_in_the_book, variation_of, written_in
from lmcourse.errors import CourseError
from lmcourse.grading.slots import fill
from lmcourse.grading.submission import Cell
from lmcourse.grading.variants import Variation

CODE_STUB = "pass  # your code here"

_DECLARATION_NAMES = {"Exercise": Exercise, "Mistake": Mistake, "Written": Written, "math": math, "steps": steps}
_HEADING = re.compile(r"### Exercise: (.+)\n")
_SECTION = re.compile(r"\n+(?=## |### Exercise: )")
_BUILDS_ON = re.compile(r"^# builds on: (.+)$", re.MULTILINE)
_REGION = re.compile(r"^( *)### BEGIN SOLUTION\n(.*?)\n *### END SOLUTION$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Task:
    """An exercise as authored: its statement, its answer cell and its declaration."""

    id: str
    number: int
    title: str
    statement: str
    source: str  # The answer cell, with its solution regions. Empty for a written answer.
    declared: Exercise | Written
    variation: Variation | None = None  # If it has one, all else here has the book's numbers.

    @property
    def builds_on(self) -> list[str]:
        return [earlier.strip() for line in _BUILDS_ON.findall(self.source) for earlier in line.split(",")]

    @property
    def starter(self) -> str:
        """A region inside a function becomes `pass`. One at the margin goes, leaving the dots or the bug."""
        return _REGION.sub(lambda region: region[1] + CODE_STUB if region[1] else "", self.source).strip()

    @property
    def solution(self) -> str:
        at_margin = [region[2] for region in _REGION.finditer(self.source) if not region[1]]
        return "\n".join(at_margin) or _REGION.sub(r"\2", self.source)


class Varying(Cell):
    """Lesson code whose output depends on the processor, so that only its asserts can be held to."""


@dataclass(frozen=True)
class Lesson:
    path: Path
    title: str
    parts: list[Cell | Task]
    chapter: str
    private: bool = False  # It is a teacher's own.

    @property
    def tasks(self) -> list[Task]:
        return [part for part in self.parts if isinstance(part, Task)]


def lesson_paths(course: Path) -> list[Path]:
    paths = sorted(course.glob("solutions/*/*.md"))
    if not paths:
        raise CourseError(f"{course.resolve()} has no lessons in solutions/: give a clone of the course with --course")
    return paths


def private_paths(course: Path) -> list[Path]:
    """The lessons that the book's contents do not list. They reach students only in a release that names them."""
    if not (contents := course / "_toc.yml").is_file():
        return []
    try:
        listed = list(_pages_in(yaml.safe_load(contents.read_bytes())))
    except yaml.YAMLError as error:
        raise CourseError(f"{contents} is not YAML: {' '.join(str(error).split())}") from error
    pages = {path: f"notebooks/{path.parent.name}/{path.stem}" for path in lesson_paths(course)}
    return [path for path, page in pages.items() if not any(fnmatch(page, x.removesuffix(".ipynb")) for x in listed)]


def _pages_in(entry: object) -> Iterator[str]:
    if isinstance(entry, dict):
        yield from (str(entry[key]) for key in ("root", "file", "glob") if key in entry)
    for inner in entry.values() if isinstance(entry, dict) else entry if isinstance(entry, list) else ():
        yield from _pages_in(inner)


def read_lesson(path: Path) -> Lesson:
    try:
        parts = list(_parts(_cells(path)))
    except Exception as error:  # A declaration is the author's own Python, and may raise anything.
        raise CourseError(f"{path}: {type(error).__name__}: {error}") from error
    title = re.match(r"# (.+)", parts[0].source) if parts else None
    if not title:
        raise CourseError(f"{path}: a lesson starts with a '# Title' line")
    return Lesson(path, title[1], parts, path.parent.name)


def _cells(path: Path) -> Iterator[Cell]:
    """Prose is cut at each section and exercise, so that no cell is a wall of text."""
    for cell in jupytext.reads(path.read_text(encoding="utf-8"), fmt="md:myst").cells:
        if cell.cell_type == "markdown":
            yield from (Cell("markdown", text) for text in _SECTION.split(cell.source.strip()))
        elif "varies" in (tags := cell.metadata.get("tags", [])):
            yield Varying("code", cell.source)
        else:
            yield Cell("declaration" if "declaration" in tags else "code", cell.source)


def _parts(cells: Iterator[Cell]) -> Iterator[Cell | Task]:
    number = 0
    for cell in cells:
        heading = _HEADING.match(cell.source) if cell.kind == "markdown" else None
        if not heading:
            if cell.kind == "declaration" or cell.marker or "BEGIN SOLUTION" in cell.source:
                raise ValueError(f"no '### Exercise: ' statement comes just before {cell.source.splitlines()[0]!r}")
            yield cell
            continue
        number += 1
        answer = following = next(cells, Cell("markdown", ""))
        if answer.kind == "code":
            following = next(cells, answer)
        if following.kind != "declaration":
            raise ValueError(f"the exercise {heading[1]!r} needs an answer cell and then a cell tagged 'declaration'")
        declared = eval(following.source, dict(_DECLARATION_NAMES))
        statement = cell.source[heading.end() :].strip()
        if isinstance(declared, Written):
            yield Task(declared.id, number, heading[1], statement, "", declared)
        elif answer.marker and _REGION.search(answer.source):
            yield _with_numbers(Task(answer.marker, number, heading[1], statement, answer.source, declared), declared)
        else:
            raise ValueError(f"the answer cell of {heading[1]!r} needs '# exercise: its-id' and a solution region")


def _with_numbers(task: Task, declared: Exercise) -> Task:
    if not declared.numbers:
        return task
    variation = variation_of(declared, task.statement, task.solution)
    source = _REGION.sub(
        lambda region: region[0].replace(region[2], written_in(region[2], variation.book)), task.source
    )
    statement, declared = fill(task.statement, variation.book), as_in_the_book(declared, variation)
    return replace(task, statement=statement, source=source, declared=declared, variation=variation)
