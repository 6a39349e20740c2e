"""A reopened notebook shows yesterday's outputs, but its kernel is new. Here a NameError from that says what to run."""

import os
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display

from lmcourse.errors import CourseError
from lmcourse.exercises.checking import run_above
from lmcourse.exercises.statements import statements
from lmcourse.grading.submission import read_cells
from lmcourse.markup import with_code


def explain_missing_names() -> None:
    shell: Any = get_ipython()
    ran: list[str | None] = []  # The ids of cells. The last is the one that is running.

    def explain(_: Any, kind: type[NameError], error: NameError, traceback: Any, tb_offset: int | None = None) -> None:
        if kind is NameError and error.name and ran and _is_set_above(error.name, ran):
            line = run_above(error.name)
            display({"text/html": f'<p role="alert">{with_code(line)}</p>', "text/plain": line}, raw=True)
        else:
            shell.showtraceback((kind, error, traceback), tb_offset=tb_offset)

    shell.events.register("pre_run_cell", lambda cell: ran.append(cell.cell_id))
    shell.set_custom_exc((NameError,), explain)


def _is_set_above(name: str, ran: list[str | None]) -> bool:
    """Whether the saved notebook sets it in a cell that comes before the running one, and that has not been run."""
    try:
        cells = read_cells(Path(os.environ.get("JPY_SESSION_NAME", "")))
    except (CourseError, OSError):
        return False
    for cell in cells:
        if cell.id == ran[-1]:
            break
        waiting = cell.kind == "code" and cell.id not in ran
        if waiting and any(name in statement.binds for statement in statements(cell.source)):
            return True
    return False
