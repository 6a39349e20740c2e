"""Which variables each cell of a lesson changes in place, as training changes a model. No reading of code can tell.

A page needs to know, to run only the cells that another depends on. This runs in the kernel that builds the book.
"""

import pickle
import zlib
from types import FunctionType, ModuleType
from typing import Any

_Contents = dict[str, tuple[int, int | None]]  # Of each variable: which object it is, and a checksum if it has one.


class Watch:
    """`changes` gains a list of names after each cell. Python calls `after_cell` through the shell's events."""

    def __init__(self, shell: Any) -> None:
        self.changes: list[list[str]] = []
        self._shell, self._before = shell, _Contents()
        shell.events.register("post_run_cell", self.after_cell)

    def after_cell(self, result: Any) -> None:
        source, before = result.info.raw_cell, self._before
        if source.startswith(("# exercise:", "from lmcourse import check\n", "live(")):  # These change nothing.
            return self.changes.append([])
        hidden = self._shell.user_ns_hidden
        variables = {name: x for name, x in self._shell.user_ns.items() if name[0] != "_" and name not in hidden}
        self._before = now = {name: (id(value), _checksum(value)) for name, value in variables.items()}
        kept = [name for name in now if name in before and now[name][0] == before[name][0]]
        self.changes.append([x for x in kept if now[x] != before[x] or (now[x][1] is None and x in source)])


def _checksum(value: object) -> int | None:
    """None for what cannot be looked into, such as a generator."""
    try:
        _Pickler(total := _Sum(), protocol=5).dump(value)
    except (TypeError, ValueError, RecursionError, pickle.PicklingError):
        return None
    return total.crc


class _Sum:
    crc = 0

    def write(self, data: Any) -> None:
        self.crc = zlib.crc32(data.raw() if isinstance(data, pickle.PickleBuffer) else data, self.crc)


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        """Not all code can be pickled, and none is ever read back. An inner function counts by what it captured."""
        if isinstance(value, FunctionType) and "<" in value.__qualname__:
            return list, (), None, iter([cell.cell_contents for cell in value.__closure__ or ()])
        return (list, ()) if isinstance(value, ModuleType) else NotImplemented
