"""Small edits to some code. They mend a learner's slips, and they make the mutants that test an exercise's cases."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from lmcourse.diagnosis.edits import calls, expressions, lines
from lmcourse.diagnosis.edits.edit import Edit
from lmcourse.diagnosis.source import Source

Maker = Callable[[Source], Iterable[Edit]]

# The plainest account of a fault comes first.
SLIPS: Sequence[Maker] = (
    lines.deletions,  # Many edits would do to make an idle step harmless.
    calls.axes,
    calls.functions,
    calls.options,
    expressions.comparisons,
    expressions.ranges,
    expressions.removals,
    expressions.operators,
    lines.assignments,
    lines.moves,
    lines.jumps,
    expressions.brackets,
    expressions.numbers,
    expressions.slices,
    expressions.variables,
    expressions.orders,
)


def edits_of(code: Source, makers: Iterable[Maker]) -> Iterator[Edit]:
    """Each maker's edits one by one, and then those of one habit together."""
    for maker in makers:
        habits = defaultdict(list)
        for edit in maker(code):
            habits[edit.habit].append(edit)
            yield edit
        for habit, (first, *others) in habits.items():
            changes = sorted({change for edit in (first, *others) for change in edit.changes})
            if habit and others and all(one.end <= other.start for one, other in pairwise(changes)):
                yield replace(first, changes=tuple(changes), words=f"{first.words} The same slip comes again.")
