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
from lmcourse.exercises.known_mistakes import agree
from lmcourse.exercises.plain import leaves

HEDGE = "A guess at why:"
_SECOND_TRIES = 3
_UNDOING = ("extra-step", "wrong-variable", "overwritten")
# With so many to choose from, one of these may pass by luck. What is said of it is called a guess.
_COMMON: Sequence[Maker] = (additions.sizes, additions.common_steps)
_RARER: Sequence[Maker] = (additions.rarer_steps, additions.terms)


def mend(search: Search, inquiry: Inquiry) -> Finding | None:
    code, slips, partly = search.code, _slips(search, inquiry), None
    with suppress(Spent):
        if edit := search.first_mend([*slips, search.fitted_numbers]):
            return _about_one(code, edit, edit.words)
        if inquiry["has_guess"]:
            return None
        partly, nearer = _leaving_a_known_one(search) or _partly(search, inquiry["case"] - 1), list(search.nearer)
        if edit := search.first_mend(_COMMON):
            return _about_one(code, edit, f"{HEDGE} {edit.words}")
        if partly and partly.id == "two-slips":
            return partly
        if found := _second(search, [pair for pair in nearer if pair[0] >= 1], slips):
            return found
        if search.wrong > 1 and (edit := search.first_mend(_RARER)):
            return _about_one(code, edit, f"{HEDGE} {edit.words}")
        return _second(search, [pair for pair in search.nearer if pair[0] < 1 or pair not in nearer], slips) or partly
    return partly


def _slips(search: Search, inquiry: Inquiry) -> list[Maker]:
    constants = [name for line in search.code.tree.body if isinstance(line, ast.Assign) for name in names_set_in(line)]
    seen = " ".join([*inquiry["program"], *(case.code for case in search.bench.cases)])
    return [
        partial(names.strangers, names=[*inquiry["variables"], *constants]),
        names.discarded,
        names.defaults,
        arrays.leading_axes,
        arrays.counts,
        loops.repeating,
        *SLIPS,
        loops.forgetting,
        loops.carrying_over,
        names.stale,
        partial(names.spellings, known=sorted(set(re.findall(r"\.(\w+)", seen)))),
    ]


def _about_one(code: Source, edit: Edit, words: str) -> Finding:
    if edit.kind == "notebook-variable":
        return habits.about_variables(*habits.notebook_variables(code, [code.between(*edit.changes[0][:2])])[0])
    return Finding(edit.kind, f"One small change to the line {code.line(edit.line)} {MENDS} {words}")


def _leaving_a_known_one(search: Search) -> Finding | None:
    """To take a wrong step out, or to go round it, would only turn it into a missing one."""
    mending = [edit for near, edit in search.nearer if near == 1 and edit.kind not in _UNDOING]
    code, bench = search.code, search.bench
    for edit in mending[:_SECOND_TRIES]:
        bench.define(code.changed(*edit.changes))
        outcomes = [run.outcome for run in bench.run_all()]
        for mistake in search.mistakes:
            if all(map(partial(agree, tolerance=bench.tolerance), mistake.outcomes, outcomes)):
                words = f"There seem to be two mistakes. (1) One is in the line {code.line(edit.line)}. {edit.words}"
                return Finding("two-slips", f"{words} (2) {mistake.message}")
    return None


def _partly(search: Search, number: int) -> Finding | None:
    """An edit that mends the case that is shown, and spoils none, if that case's numbers are not met with by luck."""
    values = {x for x in leaves(search.bench.cases[number].expected.get("value")) if isinstance(x, int | float)}
    edits = [edit for edit, right in search.mended.items() if right[number] and edit.words]
    if not edits or sum(3 if value % 0.25 else 1 for value in values - {0, 1}) < 3:
        return None
    edit = max(edits, key=lambda edit: sum(search.mended[edit]))
    words = f"One small change to the line {search.code.line(edit.line)} mends this case, though not every other."
    return Finding(edit.kind, f"{words} {HEDGE} {edit.words}")


def _second(search: Search, nearer: Sequence[tuple[float, Edit]], slips: Sequence[Maker]) -> Finding | None:
    """Taking a step out is the easiest way to be rid of an error, and seldom a mend."""
    code, bench = search.code, search.bench
    ranked = [edit for near, edit in sorted(nearer, key=lambda x: -x[0]) if near >= 1 or edit.kind != "extra-step"]
    for first in ranked[:_SECOND_TRIES]:
        bench.define((halfway := Source(code.changed(*first.changes))).text)
        if second := Search(bench, halfway, bench.run_all(), (), search.deadline).first_mend([*slips, *_COMMON]):
            # To quote a line as the first edit left it would give that edit away.
            if (line := halfway.line(second.line)) not in map(quoted, code.text.split("\n")) or line == code.line(
                first.line
            ):
                words = f"Two small changes to the line {code.line(first.line)} make every case pass."
                return Finding("two-slips", f"{words} {HEDGE} {first.words}")
            words = f"Two small changes make every case pass, to the lines {code.line(first.line)} and {line}."
            is_plain = all(quote in code.text for quote in re.findall(r"`(.+?)`", second.words))
            return Finding("two-slips", f"{words} {HEDGE} (1) {first.words} (2) {second.words}" if is_plain else words)
    return None
