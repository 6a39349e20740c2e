"""Telling the course's own cells from a learner's, in any edition of a notebook."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from lmcourse.grading.submission import digest

Stored = dict[str, Any]  # A notebook or a cell, as JSON.


def text_of(cell: Stored) -> str:
    return "".join(cell.get("source") or "").replace("\r\n", "\n")


def edition_of(notebook: Stored) -> list[str]:
    """The digest of each cell that it came with. Version 0.1 lists none, and some editors lose the list."""
    match notebook:
        case {"metadata": {"lmcourse": {"cells": str(digests)}}}:
            return digests.split()
    return []


def course_cells(notebook: Stored, newest: Stored, name: str) -> set[str]:
    """The digests of all that is known to be the course's, in the notebook whose place is `name`."""
    return {*edition_of(notebook), *edition_of(newest), *released_cells(name)}


def is_current(notebook: Stored, newest: Stored) -> bool:
    if edition := edition_of(notebook):
        return edition == edition_of(newest)
    has = {digest(text_of(cell)) for cell in notebook["cells"]}
    return all(digest(text_of(cell)) in has for cell in newest["cells"] if "nbgrader" not in cell["metadata"])


def name_of(path: Path) -> str:
    return f"{path.parent.name}/{path.stem}"


def cell_ids(names: Iterable[str]) -> Iterator[str]:
    """A cell's id is its exercise's id or its digest, numbered if an earlier cell has the same."""
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name}-{seen[name]}"


@cache
def released_cells(name: str) -> frozenset[str]:
    """The digests of that notebook's cells in version 0.1."""
    released = json.loads(files(__package__).joinpath("released_cells.json").read_bytes())
    return frozenset(released.get(name, "").split())
