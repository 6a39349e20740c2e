"""A page's requests to run its cells, and the work folder that those cells find themselves in.

The page sends `cells`, each {"id", "source", "changes"}, and an answer's has "exercise" and "borrowed" too.
"""

import json
import os
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from lmcourse.exercises.record import Sheet, installed_sheets
from lmcourse.exercises.statements import statements
from lmcourse.figures.widgets import FOR_THE_BOOK
from lmcourse.material import CODE_ROOT
from lmcourse.web.kernel import Kernel
from lmcourse.web.needs import Cell
from lmcourse.web.outputs import Tell, stand_in_for_ipython
from lmcourse.web.sheets import sheet_of

WORK = Path("/work")
_READ_SAVED_NOTEBOOKS = {"Assembly", "yours_as_saved"}

Sent = Sequence[Mapping[str, Any]]
_saved: dict[str, dict[str, str]] = {}  # For each cell that reads other lessons' answers: those that it last read.


def plan(page: str, cells: Sent, stored: Mapping[str, str]) -> list[str]:
    """`stored` is all the text that the browser keeps, by id."""
    for cell in (read := _read(page, cells)):
        if cell.id in _saved and _saved[cell.id] != _of_other_pages(page, stored):
            _kernel(page).forget(cell)
    return _kernel(page).plan(read)


def run(tell: Tell, page: str, cells: Sent, stored: Mapping[str, str], files: Mapping[str, str]) -> dict[str, Any]:
    """`files` gives the place of each file that the learner has chosen, by the name that their code will use."""
    kernel, read = _kernel(page), _read(page, cells)
    for name, place in files.items():
        (link := Path(name)).parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(place)
    if any(each.reads & _READ_SAVED_NOTEBOOKS for each in statements(read[-1].source)):
        _saved[read[-1].id] = _of_other_pages(page, stored)
        save_notebooks(WORK, stored)
    return kernel.run(read, tell)


def save_notebooks(folder: Path, stored: Mapping[str, str]) -> None:
    """Each lesson's answers, where `lmcourse start` would have put its notebook."""
    for sheet in installed_sheets():
        cells = [{"cell_type": "code", **each} for each in _cells_of(sheet, stored)]
        (folder / sheet.chapter).mkdir(parents=True, exist_ok=True)
        (folder / sheet.chapter / f"{sheet.name}.ipynb").write_text(json.dumps({"cells": cells}), encoding="utf-8")


def _cells_of(sheet: Sheet, stored: Mapping[str, str]) -> Iterator[dict[str, Any]]:
    """An answer may lean on an import or a helper that the learner has added to one of the lesson's cells."""
    for name, source in stored.items():
        if name.startswith(f"cell.{sheet.chapter}.{sheet.name}.") and not name.endswith(".scratch"):
            yield {"source": source}
    for record in sheet.automatic:
        yield {"source": stored.get(record.id, record.starter), "metadata": {"nbgrader": {"grade_id": record.id}}}


def _of_other_pages(page: str, stored: Mapping[str, str]) -> dict[str, str]:
    own = _exercises(page)
    return {x: y for x, y in stored.items() if x not in own and not x.startswith(f"cell.{page.replace('/', '.')}.")}


def _read(page: str, cells: Sent) -> list[Cell]:
    records = _exercises(page)
    return [Cell(x["id"], x["source"], x["changes"], records.get(x["id"]), x.get("borrowed", False)) for x in cells]


def _exercises(page: str) -> dict[str, Any]:
    return {} if page.startswith("labs/") else {record.id: record for record in sheet_of(page).automatic}


@cache
def _kernel(page: str) -> Kernel:
    stand_in_for_ipython()
    os.environ[FOR_THE_BOOK] = "1"
    warnings.filterwarnings("ignore", "tqdm:disabling monitor")  # It would start a thread.
    sys.path.append(str(CODE_ROOT))
    (folder := WORK / page.split("/")[0]).mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    return Kernel(_exercises(page))
