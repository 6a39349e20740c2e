"""Bringing a work folder up to the installed edition, and bringing other copies of its notebooks into it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import count
from pathlib import Path

from lmcourse.errors import CourseError
from lmcourse.exercises.record import SUFFIX, Sheet, installed_sheets
from lmcourse.files import write_file
from lmcourse.grading.editions import Stored, course_cells, is_current, name_of
from lmcourse.grading.marking import mark_notebook
from lmcourse.grading.modules import with_modules_beside
from lmcourse.grading.submission import EARLIER, Notebook, read_notebook, sheets_in
from lmcourse.learner.carrying import Carried, carry
from lmcourse.learner.workfolder import course_files


@dataclass(frozen=True)
class Updated:
    path: Path
    carried: Carried
    kept_as: Path | None  # None if there was nothing to change.
    stayed: tuple[str, ...] = ()  # Of the clashes, those in which the work folder's answer was the better.


def out_of_date(folder: Path) -> Iterator[tuple[Path, Path]]:
    """Each notebook that has a newer edition, with that edition. One that cannot be read is passed over."""
    for source, path in course_files(folder):
        try:
            if not _is_assigned(path, read_notebook(path)) and not is_current(_stored(path), _stored(source)):
                yield path, source
        except CourseError:
            continue


def update(folder: Path, path: Path, source: Path) -> Updated:
    old, newest = _stored(path), _stored(source)
    carried = carry(old["cells"], newest["cells"], course_cells(old, newest, name_of(source)), _sheet_of(source))
    own = old["metadata"] if isinstance(old.get("metadata"), dict) else {}
    metadata = newest["metadata"] | own | {"lmcourse": newest["metadata"]["lmcourse"]}
    return Updated(path, carried, _replace(folder, path, newest | {"metadata": metadata, "cells": carried.cells}))


def home_of(folder: Path, copy: Path) -> tuple[Path, Path]:
    """The notebook in the work folder that this is a copy of, and the course's own."""
    notebook = read_notebook(copy)
    if _is_assigned(copy, notebook):
        raise CourseError(f"{copy} is part of a teacher's assignment, which has its own checks: leave it in its folder")
    sheets = sheets_in(Path(), notebook.cells, installed_sheets())
    if len(sheets) != 1:
        holds = "the exercises of several lessons" if sheets else "no exercises of this course"
        raise CourseError(f"{copy} holds {holds}: give a notebook of one lesson")
    name = f"{sheets[0].chapter}/{sheets[0].name}"
    return next((path, source) for source, path in course_files(folder) if name_of(source) == name)


def bring_in(folder: Path, copy: Path) -> Updated:
    """Where both have an answer, the copy's is taken, unless only the work folder's passes."""
    path, source = home_of(folder, copy)
    if _is_assigned(path, read_notebook(path)):
        raise CourseError(f"{path} is part of a teacher's assignment, so {copy} was not brought into it")
    old, work, sheet = _stored(copy), _stored(path), _sheet_of(source)
    ours = course_cells(old, _stored(source), name_of(source))
    carried, stayed = carry(old["cells"], work["cells"], ours, sheet), set[str]()
    if carried.clashes:
        stayed = (_passed(path, sheet) - _passed(copy, sheet)) & set(carried.clashes)
        carried = carry(old["cells"], work["cells"], ours, sheet, keep=stayed)
    if not (carried.answers or carried.others or carried.set_aside):
        return Updated(path, carried, None)
    changed = work | {"cells": carried.cells, "nbformat_minor": 5}
    return Updated(path, carried, _replace(folder, path, changed), tuple(sorted(stayed)))


def _passed(path: Path, sheet: Sheet) -> set[str]:
    marks = mark_notebook(with_modules_beside(read_notebook(path), path), sheet)
    return {mark.record.id for mark in marks if mark.verdict.is_done}


def _is_assigned(path: Path, notebook: Notebook) -> bool:
    """A teacher's release is marked as it was released. Version 0.1's is known only by the checks beside it."""
    return bool(notebook.assignment) or path.with_suffix(SUFFIX).exists()


def _stored(path: Path) -> Stored:
    return dict(json.loads(path.read_bytes()))


def _sheet_of(source: Path) -> Sheet:
    """A lab has no exercises."""
    sheets = {f"{sheet.chapter}/{sheet.name}": sheet for sheet in installed_sheets()}
    return sheets.get(name_of(source)) or Sheet(source.parent.name, source.stem, "", [], [])


def _replace(folder: Path, path: Path, notebook: Stored) -> Path:
    """The old file is safe before the new is written."""
    old, stem = path.read_bytes(), f"{path.stem}-{date.today()}"
    names = (folder / EARLIER / path.parent.name / f"{stem}{f'-{n}' * (n > 1)}.ipynb" for n in count(1))
    kept = next(name for name in names if not name.exists() or name.read_bytes() == old)
    write_file(kept, old)
    write_file(path.resolve(), json.dumps(notebook, ensure_ascii=False, indent=1) + "\n")
    return kept
