"""The names that a notebook's code finds waiting for it: IPython's, without the cost of starting IPython."""

import ast
import importlib
import shlex
import types
from pathlib import Path
from typing import Any

from lmcourse.grading.replay import KEEP_OUTPUT


def display(*things: object, **options: object) -> None:
    print(*map(repr, things), sep="\n")


def new_namespace() -> dict[str, Any]:
    namespace = vars(types.ModuleType("__main__"))
    shell, outputs = _Shell(namespace), dict[int, object]()

    def keep_output(value: object, count: int) -> None:
        if value is not None:
            outputs[count] = value
            namespace.update({"___": namespace["__"], "__": namespace["_"], "_": value, f"_{count}": value})

    namespace.update(display=display, get_ipython=lambda: shell, In=[""], Out=outputs, _="", __="", ___="")
    namespace[KEEP_OUTPUT] = keep_output
    return namespace


class _Shell:
    """Of the magics, only those that can give an answer something. The rest install, draw or run other programs."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace

    def run_line_magic(self, name: str, line: str) -> object:
        if name == "run":
            path = Path(_file_in(line)).with_suffix(".py")
            exec(compile(path.read_bytes(), path, "exec"), self._namespace)
        if name == "time":
            is_expression = isinstance(ast.parse(line.strip()).body[0], ast.Expr)
            return eval(compile(line.strip(), "<magic>", "eval" if is_expression else "exec"), self._namespace)
        return None

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        if name in ("writefile", "file"):
            with Path(_file_in(line)).open("a" if "-a" in line.split() else "w", encoding="utf-8") as file:
                file.write(cell)
            importlib.invalidate_caches()

    def system(self, command: str) -> None:
        """`!command` is not run."""

    getoutput = system


def _file_in(line: str) -> str:
    return next(word for word in shlex.split(line) if not word.startswith("-"))
