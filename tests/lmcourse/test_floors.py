"""Imports keep to the floors in docs/architecture.md, and run in no circle."""

import ast
import re
from collections import defaultdict
from functools import cache
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import PurePosixPath

import pytest

from lmcourse.material import CODE_ROOT

ROWS = re.findall(r"^\| (\d+) \|(.*?)\|", (CODE_ROOT / "docs/architecture.md").read_text(encoding="utf-8"), re.M)
FLOORS = {PurePosixPath(part): int(floor) for floor, parts in ROWS for part in re.findall("`(.*?)`", parts)}
FILES = {
    PurePosixPath(path.relative_to(CODE_ROOT).as_posix())
    for package in ("lmcore", "lmcourse")
    for path in (CODE_ROOT / package).rglob("*.py")
}
MODULES = {".".join(file.with_suffix("").parts).removesuffix(".__init__"): file for file in FILES}


def imports_in(file, source):
    """A pair of files for each import of ours, wherever in the source it stands."""
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            home = resolve_name("." * node.level + (node.module or ""), ".".join(file.parent.parts))
            names += [name if (name := f"{home}.{alias.name}") in MODULES else home for alias in node.names]
    return {(file, MODULES[name]) for name in names if name in MODULES}


@cache
def every_import():
    return {pair for file in FILES for pair in imports_in(file, (CODE_ROOT / file).read_bytes())}


def part_of(file):
    return next((part for part in FLOORS if file.is_relative_to(part)), file)


def upward(imports):
    return [f"{file} imports {other}" for file, other in imports if FLOORS[part_of(file)] < FLOORS[part_of(other)]]


def circle_in(imports):
    """An import ties together the two files or folders at which its paths part."""
    needs = defaultdict(set)
    for file, other in imports:
        for depth in range(1, len(file.parts) + 1):
            if file.parts[:depth] != other.parts[:depth]:
                needs["/".join(file.parts[:depth])].add("/".join(other.parts[:depth]))
                break
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        return error.args[1]
    return []


def test_the_table_lists_every_part_and_no_other():
    assert set(map(part_of, FILES)) == FLOORS.keys()


def test_no_import_runs_upward():
    assert upward(every_import()) == []


def test_no_imports_run_in_a_circle():
    assert circle_in(every_import()) == []


@pytest.mark.parametrize(
    ("file", "source", "finder"),
    [
        ("lmcore/tensor.py", "import lmcourse.errors", upward),
        ("lmcourse/exercises/probe.py", "def run():\n    from lmcourse.grading import worker", upward),
        ("lmcourse/authoring/book.py", "if TYPE_CHECKING:\n    from ..term.folder import ClassFolder", upward),
        ("lmcourse/term/folder.py", "from lmcourse.term.migration import from_version_1", circle_in),
        ("lmcourse/figures/controls.py", "from lmcourse import plots", circle_in),
        ("lmcore/tensor.py", "from lmcore.pretrained import load_model", circle_in),
    ],
)
def test_a_wrong_import_is_found(file, source, finder):
    assert finder(every_import() | imports_in(PurePosixPath(file), source))
