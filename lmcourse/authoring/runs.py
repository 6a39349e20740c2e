"""Running the lessons for the book. A run is kept until the lesson's code, or any code that it loaded, changes."""

import hashlib
import json
import os
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from lmcourse.authoring import outputs
from lmcourse.environment import usable_cores
from lmcourse.exercises.record import SUFFIX
from lmcourse.figures.widgets import FOR_THE_BOOK
from lmcourse.files import write_file
from lmcourse.material import CODE_ROOT

_MOST_AT_ONCE = 4  # Each may need 500 MB.
_WATCH = "_watch = __import__('lmcourse.authoring.changes', fromlist=['Watch']).Watch(get_ipython())"
_LIST_CHANGES = "print(__import__('json').dumps(_watch.changes[1:]))"
_LIST_MODULES = """print(*(
    module.__file__ for name, module in list(__import__("sys").modules.items())
    if name.split(".")[0] in ("lmcore", "lmcourse")
), sep="\\n")"""


class Runs:
    """The runs of one course's lessons, in _build/runs/. A lesson is named as in notebooks/01-neurons/neurons."""

    def __init__(self, course: Path) -> None:
        self._course = course
        # Read before anything runs, so that a file which is edited meanwhile counts as changed next time.
        files = [
            path for package in ("lmcore", "lmcourse") for path in (CODE_ROOT / package).rglob("*") if path.is_file()
        ]
        self._code = {_name(path): _digest(path.read_bytes()) for path in files if "__pycache__" not in path.parts}
        self._checks = {path: _digest(path.read_bytes()) for path in sorted(course.glob(f"notebooks/*/*{SUFFIX}"))}
        self._common = [
            sys.version,
            sorted(f"{each.name} {each.version}" for each in distributions()),
            sorted(item for item in self._code.items() if item[0].startswith("lmcore/") and item[0][-3:] != ".py"),
            [self._code[_name(Path(source))] for source in (__file__, outputs.__file__)],
            bool(os.environ.get(FOR_THE_BOOK)),
        ]
        self._notebooks: dict[str, NotebookNode] = {}

    def bring_up_to_date(self, lessons: Sequence[str], say: Callable[[str], None]) -> None:
        self._notebooks = {name: nbformat.read(self._course / f"{name}.ipynb", as_version=4) for name in lessons}
        stale = [name for name in lessons if not self._is_current(name)]
        say(f"Lessons to run: {len(stale)}. Unchanged since they last ran: {len(lessons) - len(stale)}.")
        cores = usable_cores()
        at_once = max(min(cores, len(stale), _MOST_AT_ONCE), 1)

        def run(name: str) -> None:
            say(f"[{stale.index(name) + 1}/{len(stale)}] Running {name}")
            self._run(name, threads=cores // at_once)

        with ThreadPoolExecutor(at_once) as pool:
            list(pool.map(run, stale))  # An error cancels those that have not begun.

    def with_outputs(self, name: str) -> NotebookNode:
        """The lesson as it is now, prose and all, with what its code gave."""
        notebook, stored = self._notebooks[name], json.loads(self._path(name).read_bytes())
        for number, (cell, shown) in enumerate(zip(_code_cells(notebook), stored["outputs"], strict=True), start=1):
            cell.execution_count, cell.outputs = number, nbformat.from_dict(shown)
        return notebook

    def changes_in(self, name: str) -> list[list[str]]:
        """For each of the lesson's code cells, the variables that it changed in place."""
        return list(json.loads(self._path(name).read_bytes())["changes"])

    def _is_current(self, name: str) -> bool:
        try:
            stored = json.loads(self._path(name).read_bytes())
            return stored["key"] == self._key(name, stored["modules"])
        except (OSError, ValueError, KeyError, TypeError):
            return False

    def _run(self, name: str, threads: int) -> None:
        notebook = nbformat.from_dict(self._notebooks[name])
        first, *last = map(nbformat.v4.new_code_cell, (_WATCH, _LIST_CHANGES, _LIST_MODULES))
        notebook.cells = [first, *notebook.cells, *last]
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:  # Without the user's start-up files.
            settings = {"IPYTHONDIR": profile, "PYTHONSTARTUP": "", "PYTHONPATH": str(CODE_ROOT)}
            settings |= {"TQDM_DISABLE": "1"}  # A page would keep every frame of a progress bar.
            settings |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], str(threads))
            _, *cells, changes, listing = _code_cells(outputs.run(notebook, Path(f"{name}.ipynb"), settings))
        modules = sorted(_name(Path(line)) for line in _printed(listing).splitlines() if line)
        stored = {"key": self._key(name, modules), "modules": modules, "outputs": [cell.outputs for cell in cells]}
        write_file(self._path(name), json.dumps(stored | {"changes": json.loads(_printed(changes))}))

    def _key(self, name: str, modules: Sequence[str]) -> str:
        # A check looks through every lesson's file for its own. Only the capstone shows anything from the others.
        reads_all = any(module.startswith("lmcourse/capstone/") for module in modules)
        own = self._course / f"{name}{SUFFIX}"
        parts: list[Any] = [
            self._common,
            [(cell.source, cell.metadata.get("tags")) for cell in _code_cells(self._notebooks[name])],
            [self._code.get(module) for module in modules],
            [digest for path, digest in self._checks.items() if reads_all or path == own],
        ]
        return _digest(json.dumps(parts).encode())

    def _path(self, name: str) -> Path:
        return self._course / "_build" / "runs" / f"{name}.json"


def _printed(cell: NotebookNode) -> str:
    return "".join(each.text for each in cell.outputs)


def _code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def _name(path: Path) -> str:
    return path.resolve().relative_to(CODE_ROOT).as_posix()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
