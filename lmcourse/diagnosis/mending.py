"""Which edits to try first, and what to tell a learner of one that works: its place and kind, never its code."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from lmcourse.diagnosis import habits
from lmcourse.diagnosis.edits import SLIPS, Maker, additions, arrays, loops, names
from lmcourse.diagnosis.edits.edit import Edit
from lmcourse.diagnosis.inquiry import MENDS, Inquiry
from lmcourse.diagnosis.search import Search, Spent
from lmcourse.diagnosis.source import Source, names_set_in, quoted
from lmcourse.exercises.finding import Finding
from lmcourse.exercises.plain import leaves
from lmcourse.exercises.record import Case

HEDGE = "A guess at why:"
_SECOND_TRIES = 3
# With so many to choose from, one of these may pass by luck. What is said of it is called a guess.
_COMMON: Sequence[Maker] = (additions.sizes, additions.common_steps)
_RARER: Sequence[Maker] = (additions.rarer_steps, additions.terms)


def mend(search: Search, inquiry: Inquiry) -> Finding | None:
    code, slips = search.code, _slips(search, inquiry)
    with suppress(Spent):
        if edit := search.first_mend([*slips, search.fitted_numbers]):
            return _about_one(code, edit, edit.words)
        if inquiry["has_guess"]:
            return None
        nearer = list(search.nearer)
        if edit := search.first_mend(_COMMON):
            return _about_one(code, edit, f"{HEDGE} {edit.words}")
        if found := _second(search, [pair for pair in nearer if pair[0] >= 1], slips):
            return found
        is_tested = search.wrong > 1 or _is_telling(search.bench.cases[inquiry["case"] - 1])
        if is_tested and (edit := search.first_mend(_RARER)):
            return _about_one(code, edit, f"{HEDGE} {edit.words}")
        return _second(search, [pair for pair in search.nearer if pair[0] < 1 or pair not in nearer], slips)
    return None


def _slips(search: Search, inquiry: Inquiry) -> list[Maker]:
    constants = [name for line in search.code.tree.body if isinstance(line, ast.Assign) for name in names_set_in(line)]
    seen = " ".join([*inquiry["program"], *(case.code for case in search.bench.cases)])
    return [
        partial(names.strangers, names=[*inquiry["variables"], *constants]),
        names.discarded,
        names.defaults,
        arrays.leading_axes,
        arrays.counts,
        arrays.orders,
        loops.repeating,
        loops.carrying_over,
        *SLIPS,
        loops.forgetting,
        loops.standing_still,
        loops.drifting,
        names.stale,
        partial(names.spellings, known=sorted(set(re.findall(r"\.(\w+)", seen)))),
    ]


def _about_one(code: Source, edit: Edit, words: str) -> Finding:
    if edit.kind == "notebook-variable":
        return habits.about_variables(*habits.notebook_variables(code, [code.between(*edit.changes[0][:2])])[0])
    return Finding(edit.kind, f"One small change to the line {code.line(edit.line)} {MENDS} {words}")


def _is_telling(case: Case) -> bool:
    """Whether its numbers would hardly be met with by luck."""
    values = {x for x in leaves(case.expected.get("value")) if isinstance(x, int | float)}
    return sum(3 if value % 0.25 else 1 for value in values - {0, 1}) >= 2


def _second(search: Search, nearer: Sequence[tuple[float, Edit]], slips: Sequence[Maker]) -> Finding | None:
    """Two edits can make up for each other, so only their lines are told."""
    code, bench = search.code, search.bench
    # Taking a step out is the easiest way to be rid of an error, and seldom a mend.
    ranked = [edit for near, edit in sorted(nearer, key=lambda x: -x[0]) if near >= 1 or edit.kind != "extra-step"]
    for first in ranked[:_SECOND_TRIES]:
        bench.define((halfway := Source(code.changed(*first.changes))).text)
        if second := Search(bench, halfway, bench.run_all(), (), search.deadline).first_mend([*slips, *_COMMON]):
            # To quote a line as the first edit left it would give that edit away.
            own = set(map(quoted, code.text.split("\n")))
            lines = [line for line in dict.fromkeys([code.line(first.line), halfway.line(second.line)]) if line in own]
            where = f"the line{'s' * (len(lines) > 1)} {' and '.join(lines)}"
            return Finding("two-slips", f"Two small changes to {where} make every case pass.")
    return None
