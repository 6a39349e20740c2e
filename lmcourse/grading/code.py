"""A notebook's statements in order, and which of them each name depends on."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from lmcourse.exercises.statements import BROKEN, DEFINITION, IMPORT, OTHER, Statement

GIVEN = -1  # The "cell" of code that comes from the course and not from the notebook.


class Line(NamedTuple):
    cell: int
    statement: Statement
    theirs: bool  # The student wrote it, or changed it.


class Code:
    """A position is a place in `lines`."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        self._binders: dict[str, list[int]] = defaultdict(list)
        self._changers: dict[str, list[int]] = defaultdict(list)
        for position, (_, statement, theirs) in enumerate(lines):
            for name in statement.binds - (frozenset() if theirs else {"_"}):  # A lesson's `_` is only a throwaway.
                self._binders[name].append(position)
            for name in statement.binds | statement.stores_into | statement.may_change:
                self._changers[name].append(position)

    def __getitem__(self, position: int) -> Statement:
        return self.lines[position].statement

    def binders(self, name: str) -> list[int]:
        return self._binders.get(name, [])

    def end_of(self, cell: int) -> int:
        return bisect_right(self.lines, cell, key=lambda line: line.cell)

    def needed(
        self,
        wanted: Iterable[tuple[str, int]],
        called: int,
        chosen: Mapping[str, int],
        allowed: Callable[[int], bool] = lambda position: True,
    ) -> dict[int, bool]:
        """The statements behind each name as it is at a position, each with whether it stands below its use.

        Functions look their names up at the position `called`. There, `chosen` says which definition counts.
        """
        found: dict[int, bool] = {}
        waiting, seen = list(wanted), set()
        while waiting:
            if (pair := waiting.pop()) in seen:
                continue
            seen.add(pair)
            name, before = pair
            if name in chosen and self[chosen[name]].kind == BROKEN:
                found[chosen[name]] = False  # Running it reports the syntax error.
                continue
            if name in chosen and before == called:
                before = self.end_of(self.lines[chosen[name]].cell)
            for position in filter(allowed, set(self._makers(name, before)) - found.keys()):
                found[position] = position >= before
                waiting += self.reads(position, called)
        return found

    def reads(self, position: int, called: int) -> list[tuple[str, int]]:
        statement = self[position]
        return [(name, called if statement.reads_later else position) for name in sorted(statement.reads)]

    def _makers(self, name: str, before: int) -> list[int]:
        """The statements that give `name` the value it has at a position: its binding and later changes."""
        parsed = [position for position in self.binders(name) if self[position].kind != BROKEN]
        if not parsed:
            return self.binders(name)[-1:] or self.binders("*")
        above = [position for position in parsed if position < before]
        if not above:
            above, before = parsed, len(self.lines)
        settled = [position for position in above if self[position].kind != OTHER]
        start = settled[-1] if settled else above[0]
        kind = self[start].kind
        if kind == IMPORT:  # `import a.b` and `import a.c` both bind `a`, and both are needed.
            return [position for position in above if self[position].kind == IMPORT]

        def changes(statement: Statement) -> bool:
            in_place = name in statement.stores_into or (kind != DEFINITION and name in statement.may_change)
            return statement.kind != BROKEN and (name in statement.binds or in_place)

        return [start, *(later for later in self._changers[name] if start < later < before and changes(self[later]))]
