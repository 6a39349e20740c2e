"""The names that a notebook's code finds waiting for it: IPython's, without the cost of starting IPython."""

import types
from functools import cached_property
from typing import Any

from lmcourse.grading.replay import KEEP_OUTPUT

# The magics that can give an answer something. The rest install, time, draw or run other programs.
_MAGICS = ("time", "run", "writefile", "file", "env", "set_env", "pylab")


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
    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace

    def run_line_magic(self, name: str, line: str) -> object:
        return self._real.run_line_magic(name, line) if name in _MAGICS else None

    def run_cell_magic(self, name: str, line: str, cell: str) -> object:
        return self._real.run_cell_magic(name, line, cell) if name in _MAGICS else None

    def system(self, command: str) -> None:
        """`!command` is not run."""

    getoutput = system

    @cached_property
    def _real(self) -> Any:
        from IPython.core.interactiveshell import InteractiveShell

        before = dict(self._namespace)
        shell: Any = InteractiveShell
        shell.init_history = lambda self: setattr(self, "history_manager", None)  # It would open a database.
        real = shell(user_ns=self._namespace, ipython_dir=".")
        self._namespace.update(before)
        return real
