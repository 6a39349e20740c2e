"""Which of the cells above it a cell needs: those that last set, or changed, the variables that it uses."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from lmcourse.exercises.record import Record
from lmcourse.exercises.statements import Statement, statements, steps

_QUOTED = re.compile(r"'([\w-]+)'")


@dataclass(frozen=True)
class Cell:
    id: str
    source: str
    changes: Collection[str] = ()  # What it changed in place when the book was built.
    answers: Record | None = None  # The exercise whose answer it is.
    borrowed: bool = False

    @cached_property
    def sets(self) -> set[str]:
        asked = self.answers.names if self.answers else ()
        return {*asked, *(name for step in steps(self.source) for name in step.binds)}

    @cached_property
    def alters(self) -> set[str]:
        """What was seen, and what is plain to read, since the cell may have been edited."""
        return {*self.changes, *(name for step in steps(self.source) for name in step.stores_into)}

    def function_reads(self, name: str) -> set[str]:
        """What a function that it keeps under this name will look up when it is called."""
        functions = [x for x in statements(self.source) if x.reads_later and name in x.binds | x.stores_into]
        return {read for each in functions for read in each.reads}


def needs(cells: Sequence[Cell], exercises: Mapping[str, Record]) -> list[int]:
    """The places of the cells that the last one takes something from directly, in order."""
    *above, cell = cells
    last = {name: place for place, each in enumerate(above) for name in each.sets | each.alters}
    setter = {name: each for each in above for name in each.sets}
    wanted, own = {"*", *cell.changes} - (cell.sets - {"*"}), set[str]()

    def use(name: str, seen: set[str]) -> None:
        if name in seen:
            return
        seen.add(name)
        if name not in own:
            wanted.add(name)
        source = cell if name in own else setter.get(name)
        for read in source.function_reads(name) if source else ():
            use(read, seen)

    for step in steps(cell.source):
        for name in _reads(step, cell, exercises):
            use(name, set())
        own |= step.binds
    return sorted({last[name] for name in wanted if name in last})


def _reads(step: Statement, cell: Cell, exercises: Mapping[str, Record]) -> set[str]:
    """An exercise's id, as `yours` is given it, stands for that exercise's names."""
    if step.reads_later and step.plain:  # Only a definition, so what the cell sets below will be there in time.
        return set(step.reads - cell.sets)
    named = [exercises[word] for word in _QUOTED.findall(step.source) if word in exercises]
    return {*step.reads, *(name for record in named for name in record.all_names)}
