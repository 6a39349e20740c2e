"""A reopened notebook shows yesterday's outputs, but its kernel is new. Here a NameError from that says what to run."""

import os
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display

from lmcourse.errors import CourseError
from lmcourse.exercises.checking import run_above
from lmcourse.grading.statements import statements
from lmcourse.grading.submission import read_cells
from lmcourse.markup import with_code


def explain_missing_names() -> None:
    shell: Any = get_ipython()
    shell.set_custom_exc((NameError,), _explain)


def _explain(shell: Any, kind: type[NameError], error: NameError, traceback: Any, tb_offset: int | None = None) -> None:
    running = shell.parent_header.get("metadata", {}).get("cellId")
    if error.name and _is_set_above(error.name, running, shell.user_ns.get("In", [])):
        line = run_above(error.name)
        display({"text/html": f'<p role="alert">{with_code(line)}</p>', "text/plain": line}, raw=True)
    else:
        shell.showtraceback((kind, error, traceback), tb_offset=tb_offset)


def _is_set_above(name: str, running: str | None, history: list[str]) -> bool:
    """Whether the saved notebook sets it in a cell that comes before the running one, and that has not been run."""
    try:
        cells = read_cells(Path(os.environ.get("JPY_SESSION_NAME", "")))
    except (CourseError, OSError):
        return False
    ran = {source.strip() for source in history}
    for cell in cells:
        if running and cell.id == running:
            break
        waiting = cell.kind == "code" and cell.source.strip() not in ran
        if waiting and any(name in statement.binds for statement in statements(cell.source)):
            return True
    return False
