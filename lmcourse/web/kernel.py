"""Running a page's cells in one namespace. Each sees the variables as the cells above it left them."""

import ast
import linecache
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from lmcourse.exercises.loans import LOANS
from lmcourse.exercises.record import Record
from lmcourse.web.errors import explained, lacking
from lmcourse.web.needs import Cell, needs
from lmcourse.web.outputs import Tell, display, shown_by


@dataclass(frozen=True)
class _Run:
    given: object  # All that it was run on: its code, and the numbers of the runs that it needed.
    number: int
    values: dict[str, Any]  # Of the names that it set.


class Kernel:
    """`cells` is always the page as it stands, from its first cell to the one that is meant."""

    def __init__(self, exercises: Mapping[str, Record]) -> None:
        self.namespace: dict[str, Any] = {}
        self._exercises, self._runs, self._numbers = exercises, dict[str, _Run](), count()
        self._files: dict[str, Cell] = {}

    def plan(self, cells: Sequence[Cell]) -> list[str]:
        """The cells to run: the last, after those that it needs and that have not been run as they now are."""
        needed, stale = self._needed(cells), set[int]()
        for place, direct in needed.items():
            run = self._runs.get(cells[place].id)
            if stale & set(direct) or not run or run.given != self._given(cells, place, direct):
                stale.add(place)
        return [cells[place].id for place in sorted(stale | {len(cells) - 1})]

    def run(self, cells: Sequence[Cell], tell: Tell) -> dict[str, Any]:
        """Of an error, the reply says what and where it was. `done` is whether the cells below can go on."""
        needed, cell = self._needed(cells), cells[-1]
        given, last = self._given(cells, len(cells) - 1, needed.pop(len(cells) - 1)), self._runs.pop(cell.id, None)
        self.namespace |= {"__name__": "__main__", "display": display, "input": _no_input}
        if cell.answers:  # Or a function that has been renamed would still be found.
            self.namespace.get(LOANS, {}).pop(cell.answers.id, None)
            for name in cell.sets:
                self.namespace.pop(name, None)
        for place in needed:
            self.namespace |= self._runs[cells[place].id].values
        before = dict(self.namespace)
        with shown_by(tell):
            reply = self._execute(cell)
        if cell.answers and cell.borrowed:
            with shown_by(lambda part: None):
                exec(f"__import__('lmcourse').borrow({cell.answers.id!r})", self.namespace)
        if reply["done"]:
            values = {x: y for x, y in self.namespace.items() if x in cell.sets or before.get(x) is not y}
            is_same = last and last.given == given and (cell.answers or _are_same(last.values, values))
            number = last.number if last and is_same and not cell.alters else next(self._numbers)
            self._runs[cell.id] = _Run(given, number, values)
        return reply

    def forget(self, cell: Cell) -> None:
        """Something that it read, other than a variable, has changed."""
        self._runs.pop(cell.id, None)

    def _needed(self, cells: Sequence[Cell]) -> dict[int, list[int]]:
        """The last cell and all that it depends on, in order, each with those that it needs directly."""
        found, waiting = {}, [len(cells) - 1]
        while waiting:
            if (place := waiting.pop()) not in found:
                found[place] = needs(cells[: place + 1], self._exercises)
                waiting += found[place]
        return dict(sorted(found.items()))

    def _given(self, cells: Sequence[Cell], place: int, direct: Sequence[int]) -> object:
        return cells[place].source, cells[place].borrowed, [self._runs[cells[each].id].number for each in direct]

    def _execute(self, cell: Cell) -> dict[str, Any]:
        file = f"<cell {len(self._files) + 1}>"  # A new name each time: an old function still quotes its own lines.
        self._files[file] = cell
        linecache.cache[file] = (len(cell.source), None, cell.source.splitlines(keepends=True), file)
        node = None
        try:
            compile(cell.source, file, "exec", dont_inherit=True)  # So that a `return` out of place stops it all.
            for node in (body := ast.parse(cell.source, file).body):
                if node is body[-1] and isinstance(node, ast.Expr) and not cell.source.rstrip().endswith(";"):
                    value = eval(compile(ast.Expression(node.value), file, "eval", dont_inherit=True), self.namespace)
                    display(*([] if value is None else [value]))
                else:
                    exec(compile(ast.Module([node], []), file, "exec", dont_inherit=True), self.namespace)
        except (Exception, SystemExit) as error:
            places = {name: _place_of(each, cell) for name, each in self._files.items()}
            # No cell waits for an answer, nor for an experiment to come out as the lesson says.
            done = bool(cell.answers) or (isinstance(node, ast.Assert) and isinstance(error, AssertionError))
            missing = {"lacking": lacking(error), "wantsFile": _wants_file(error)}
            return {"done": done, **missing, **explained(error, places)}
        return {"done": True}


def _are_same(old: Mapping[str, Any], new: Mapping[str, Any]) -> bool:
    return all(name in old and old[name] is value for name, value in new.items())


def _place_of(cell: Cell, running: Cell) -> str:
    if cell.id == running.id:
        return "this cell"
    return f"your answer to “{cell.answers.title}”" if cell.answers else "an earlier cell"


def _wants_file(error: BaseException | None) -> bool:
    return error is not None and (isinstance(error, FileNotFoundError) or _wants_file(error.__cause__))


def _no_input(prompt: object = "") -> str:
    raise RuntimeError("a page cannot answer input(): put the value in the code")
