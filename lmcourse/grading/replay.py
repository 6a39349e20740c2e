"""What Run All would have run before an answer's check, less the lesson's code that the answer does not need.

Following names cannot find all that an answer depends on: a call may fill a table, set a global or raise a limit.
So here every statement of the student's own is run. The lesson's are run only for the sake of the answer, and a
scratch cell that prints a trained model gets a NameError, not a training run.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from lmcourse.exercises.statements import BROKEN, IMPORT, OTHER, Statement
from lmcourse.grading.code import Code
from lmcourse.grading.submission import Cell

KEEP_OUTPUT = "_keep_output"  # The worker has a function of this name.
COURSE_CALLS = ("check(", "check_another(", "show_question(")  # They show something, and give back nothing.


@dataclass(frozen=True)
class Program:
    statements: list[str]
    spare: list[int] = field(default_factory=list)  # Those that may be scratch work, so that a fault there is let go.


def replay_for(
    code: Code, cells: Sequence[Cell], names: Sequence[str], sliced: Collection[int], cut: int
) -> Program | None:
    """For the answer `names` as it stands at the position `cut`. None if that can only be what `sliced` gives."""
    theirs = [at for at in range(cut) if code.lines[at].theirs and code[at].kind != BROKEN]
    # Outside an answer's cell, a call or a loop is in the slice only because it might change something.
    unsure = {
        at for at in theirs if at in sliced and code[at].kind == OTHER and not _is_answer(cells[code.lines[at].cell])
    }
    if not unsure and not _may_differ(code, names, sliced, theirs, cut):
        return None
    needed = _needed(code, cells, names, theirs, cut)
    lent = code.needed(
        [read for at in theirs for read in code.reads(at, cut)],
        cut,
        {},
        lambda at: at < cut and code[at].plain and not code.lines[at].theirs,
    )
    order = sorted({*theirs, *needed, *lent})
    vital = {at for at in order if at in sliced or (at in needed and code[at].kind == IMPORT)} - unsure
    sources = [
        f"{KEEP_OUTPUT}(({code[at].source}), {_count(cells, code.lines[at].cell)})"
        if code[at].is_output and at not in vital
        else code[at].source
        for at in order
    ]
    return Program(sources, [place for place, at in enumerate(order) if at not in vital])


def _is_answer(cell: Cell) -> bool:
    return bool(cell.marker or cell.grade_id)


def _may_differ(code: Code, names: Sequence[str], sliced: Collection[int], theirs: Sequence[int], cut: int) -> bool:
    used = [code[at] for at in sliced]
    if any(each.outputs_read for each in used):
        return True
    if used and all(each.plain and not each.reads for each in used):  # Bare numbers owe nothing to what is above.
        theirs = [at for at in theirs if at > min(sliced)]
    touched = {*names, *(name for each in used for name in each.reads | each.binds)}
    imports = {each.source for each in used if each.kind == IMPORT}
    set_at = {name: at for at in sorted(sliced) if at < cut for name in code[at].binds}
    left_out = [at for at in theirs if at not in sliced and code[at].source not in imports]
    return any(not code[at].plain or any(set_at.get(x, -1) < at for x in code[at].binds & touched) for at in left_out)


def _needed(code: Code, cells: Sequence[Cell], names: Sequence[str], theirs: Sequence[int], cut: int) -> set[int]:
    """What the answer reads, what changes any of that, and so on."""
    effects = {at: _changed_by(code, code[at]) for at in theirs if not code[at].plain}
    roots: set[int] = set()
    while True:
        wanted = [*((name, cut) for name in names), *(read for at in roots for read in code.reads(at, cut))]
        found = roots | code.needed(wanted, cut, {}, lambda at: at < cut).keys()
        read = {*names, *(name for at in found for name in code[at].reads)}
        data = {name for name in read if all(code[at].kind != IMPORT for at in code.binders(name))}
        more = {at for at, changed in effects.items() if changed & data}
        more |= {source for at in found for source in _outputs_read(code, cells, at)}
        if more <= found:
            return found
        roots |= more


def _changed_by(code: Code, statement: Statement) -> set[str]:
    """Itself, or through the functions that it may call."""
    changed = set(statement.stores_into | statement.may_change)
    waiting, seen = list(statement.reads), set(statement.reads)
    while waiting:
        for function in (code[at] for at in code.binders(waiting.pop())):
            changed |= function.changes_later
            waiting += function.reads - seen
            seen |= function.reads
    return changed


def _outputs_read(code: Code, cells: Sequence[Cell], position: int) -> list[int]:
    """The expressions behind a statement's `_`, `__`, `_7` or `Out[7]`."""
    found: list[int] = []
    for name in code[position].outputs_read:
        above = [at for at in range(position) if code[at].is_output and not code[at].source.startswith(COURSE_CALLS)]
        if name.strip("_"):
            counts = set(map(int, re.findall(r"(?:\b_|Out\[)(\d{1,6})\b", code[position].source)))
            found += [at for at in above if _count(cells, code.lines[at].cell) in counts]
        else:
            found += above[-len(name) :]
    return found


def _count(cells: Sequence[Cell], index: int) -> int:
    """The number beside a cell: as it was saved, or else as Run All would give it."""
    return cells[index].count or sum(cell.kind == "code" and bool(cell.source.strip()) for cell in cells[: index + 1])
