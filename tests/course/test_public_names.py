"""Lessons and labs use only names that are promised to stay, and those that a release used have stayed."""

import ast
import inspect
import json
import pkgutil
import re

from support import RELEASED, ROOT


def names_in(path):
    """The full name of all that a notebook imports from the course, or takes from a module that it imported."""
    cells = ["".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == "code"]
    nodes = [node for cell in cells for node in ast.walk(ast.parse(cell))]
    plain = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    assert not any(name.startswith(("lmcore", "lmcourse")) for name in plain), "write `from ... import ...`"
    imported = {
        alias.asname or alias.name: f"{node.module}.{alias.name}"
        for node in nodes
        if isinstance(node, ast.ImportFrom) and node.module.startswith(("lmcore", "lmcourse"))
        for alias in node.names
    }
    modules = {short: name for short, name in imported.items() if inspect.ismodule(pkgutil.resolve_name(name))}
    taken = {
        f"{modules[ast.unparse(node.value)]}.{node.attr}"
        for node in nodes
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) in modules
    }
    return (set(imported.values()) - set(modules.values())) | taken


def public_names():
    """The rows of lmcore's reference, and what the manual lists of lmcourse."""
    rows = re.findall(r"\| `([\w.]+)` \| (.+) \|$", (ROOT / "book" / "lmcore.md").read_text("utf-8"), re.MULTILINE)
    manual = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    listed = re.findall(r"`([\w.]+)`", manual.partition("## The public interface")[2].partition("\n## ")[0])
    core = {f"lmcore.{module}.{name}" for module, names in rows for name in re.findall(r"`(\w+)`", names)}
    return core | {f"lmcourse.{name.removeprefix('lmcourse.')}" for name in listed}


def exists(name):
    try:
        pkgutil.resolve_name(name)
    except (ImportError, AttributeError):
        return False
    return True


def test_lessons_and_labs_use_only_public_names():
    paths = [*ROOT.glob("solutions/*/*.ipynb"), *ROOT.glob("book/labs/*.ipynb")]
    used = {name for path in paths for name in names_in(path)}
    # The manual promises these as a whole: the plots, and the figures and hidden checks that notebooks hold.
    promised = ("lmcourse.plots.", "lmcourse.figures.", "lmcourse.exercises.checking.check_hidden")
    assert {"lmcore.data.digits.split", "lmcourse.capstone.Assembly"} <= used
    assert sorted(name for name in used - public_names() if not name.startswith(promised)) == []


def test_every_name_that_a_released_lesson_or_lab_uses_is_still_there():
    names = (RELEASED / "names.txt").read_text(encoding="utf-8").split()
    assert "lmcourse.models.plan.split_text" in names
    assert [name for name in names if not exists(name)] == []
