"""Gathering into one editor an answer that a notebook has spread over several cells, in the learner's own text."""

import ast
import re
import textwrap
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache

from lmcourse.exercises.record import BY_HAND, Record, Sheet
from lmcourse.exercises.statements import BROKEN, IMPORT
from lmcourse.grading.code import GIVEN
from lmcourse.grading.extract import Extractor
from lmcourse.grading.replay import COURSE_CALLS
from lmcourse.grading.submission import Cell

HEADER = re.compile(r"(?:[ \t]*#[ \t]*(?:exercise|builds on):.*\n?)*", re.IGNORECASE)
_COMMAND = re.compile(r"^(?:[%!].*|[\w.]+\?+)$", re.MULTILINE)  # IPython's.
_SETTING = re.compile(r"[\w.]+\.(set\w*|seed)\(")  # As sys.setrecursionlimit, on which no name shows a dependence.

Chosen = Mapping[str, int]  # For each answer's name, the position of the statement that counts.


class Gatherer(Extractor):
    """`on_page` has the places of the lesson's cells that the page will have too, and `blank` those of starters."""

    def __init__(self, cells: Sequence[Cell], sheet: Sheet, on_page: Collection[int], blank: Collection[int]):
        super().__init__(cells, sheet)
        self._blank, self._settled = blank, set[int]()
        self._gathered: dict[str, set[int]] = {}
        self._on_page = {GIVEN, *on_page}
        self._given = {line.statement.source for line in self._code.lines if line.cell == GIVEN}
        self._bodies: set[int] = set()

    def versions(self, passed: Collection[str]) -> dict[str, list[str]]:
        """Of each exercise that was worked on: its answer, and then any other that the grader would try.

        `passed` has the exercises whose saved check is a pass.
        """
        choices = {record.id: self._choices(record, record.id in passed) for record in self._sheet.automatic}
        firsts = [self._body(record, choices[record.id][0]) for record in self._sheet.automatic]
        self._bodies = {body for body in firsts if body is not None}
        found = {}
        for record in self._sheet.automatic:
            first, *others = choices[record.id]
            self._gathered[record.id] = gathered = self._needed(record, first)
            self._settled |= {at for at in gathered if _SETTING.match(self._code[at].source)}
            texts = [self._text(record, first, gathered)]
            texts += [self._text(record, other, self._needed(record, other)) for other in others]
            if texts[0]:
                found[record.id] = texts
        return found

    def taken(self) -> set[int]:
        """The cells of which `versions` has put every statement in an answer."""
        gathered = set().union(*self._gathered.values())
        left = {line.cell for at, line in enumerate(self._code.lines) if at not in gathered}
        return self._bodies | ({self._code.lines[at].cell for at in gathered} - left)

    def _choices(self, record: Record, passed: bool) -> list[Chosen]:
        """An editor holds one. Nothing may be run, so that is the grader's first, unless the saved run shows better."""
        code, ran_at = self._code, -1
        if passed and self._checked[record.id] < len(self._cells):
            ran_at = self._cells[self._checked[record.id]].count or -1

        def merit(position: int) -> tuple[int, bool]:
            count = self._cells[code.lines[position].cell].count or 0
            return (count if count < ran_at else 0), code[position].kind != BROKEN

        rivals = {name: self._rivals(name) for name in record.names if record.kind != BY_HAND}
        best = self._own | {name: max([self._own[name], *some], key=merit) for name, some in rivals.items() if some}
        others = [(name, at) for name, some in rivals.items() for at in (self._own[name], *some) if at != best[name]]
        return [best, *(best | {name: at} for name, at in others[:5])]

    def _rivals(self, name: str) -> list[int]:
        """The other cells' definitions of it, the last first."""
        code, own = self._code, self._code.lines[self._own[name]].cell
        last = {code.lines[at].cell: at for at in code.binders(name) if code[at].reads_later}
        return [at for cell, at in reversed(last.items()) if cell not in (GIVEN, own)]

    def _body(self, record: Record, chosen: Chosen) -> int | None:
        """The answer's own cell, unless that is untouched or the answer is in another."""
        found = {self._code.lines[chosen[name]].cell for name in record.names} - {GIVEN}
        homes = [home for home in self._homes[record.id] if home not in self._blank]
        return max((home for home in homes if home in found or not found), default=None)

    def _needed(self, record: Record, chosen: Chosen) -> set[int]:
        """The statements that it runs on, and that are nowhere else on the page."""
        code, body = self._code, self._body(record, chosen)
        own = {chosen[name] for name in record.names}
        if body is None and all(code.lines[at].cell == GIVEN for at in own):
            return set()
        cut = code.end_of(max(self._checked[record.id], *(code.lines[at].cell for at in own)))
        needed = set(self._slice(record, chosen))
        unnamed = [*self._effects(record, needed, cut), *(at for at, _ in self._outputs(needed))]
        needed |= {*unnamed, *code.needed([read for at in unnamed for read in code.reads(at, cut)], cut, chosen)}
        elsewhere = {at for earlier in record.builds_on for at in self._gathered[earlier]}
        others = self._owners.keys() - set(record.names)
        return {
            at
            for at in needed - elsewhere
            if code.lines[at].cell not in {*self._on_page, *self._bodies, body} and code[at].source not in self._given
            if at in own or (code[at].kind != BROKEN and others.isdisjoint(code[at].binds))
        }

    def _effects(self, record: Record, sliced: Collection[int], cut: int) -> Iterator[int]:
        """What the grader would find only by a replay: a call that fills a table, sets a global or raises a limit."""
        code = self._code
        read = {name for at in sliced for name in code[at].reads}
        data = {name for name in read if all(code[at].kind != IMPORT for at in code.binders(name))}
        for at, (_, statement, theirs) in enumerate(code.lines[:cut]):
            if not theirs or statement.plain or statement.reads & self._owners.keys():
                continue
            is_setting = _SETTING.match(statement.source) and record.kind != BY_HAND and at not in self._settled
            behind = code.needed(code.reads(at, cut), cut, {}) if data else {}
            if is_setting or any(code[each].changes_later & data for each in behind):
                yield at

    def _outputs(self, positions: Collection[int]) -> Iterator[tuple[int, str]]:
        """The expressions that these read as IPython's `_` or `_7`, each with that name."""
        code = self._code
        for position, name in ((at, name) for at in sorted(positions) for name in code[at].outputs_read):
            above = [
                at for at in range(position) if code[at].is_output and not code[at].source.startswith(COURSE_CALLS)
            ]
            numbered = [at for at in above if name == f"_{self._cells[code.lines[at].cell].count}"]
            yield from ((at, name) for at in (numbered if name.strip("_") else above[-len(name) :])[:1])

    def _text(self, record: Record, chosen: Chosen, gathered: Collection[int]) -> str:
        code, body = self._code, self._body(record, chosen)
        own = self._cells[body].source if body is not None else ""
        if not gathered:
            return own
        names = dict(self._outputs(self._slice(record, chosen)))
        above, below = list[str](), list[str]()
        for at in sorted(gathered, key=lambda at: (code[at].kind != IMPORT, at)):
            cell, statement, _ = code.lines[at]
            text = _as_typed(self._cells[cell].source).get(statement.source, statement.source)
            is_above = body is None or cell < body or statement.kind == IMPORT
            (above if is_above else below).append(f"{names[at]} = {statement.source}" if at in names else text)
        header, own = _split(own)
        parts = [*above, textwrap.dedent(own).strip("\n"), *below]
        return (header or _split(record.starter)[0]).rstrip("\n") + "\n" + "\n\n".join(filter(None, parts))


def _split(source: str) -> tuple[str, str]:
    """The lines that name an exercise, and the rest."""
    rest = HEADER.sub("", source, count=1)
    return source.removesuffix(rest), rest


@cache
def _as_typed(source: str) -> dict[str, str]:
    """The lines of each statement that has lines to itself, with the comments above it, by its rewritten source."""
    source = _COMMAND.sub("", textwrap.dedent(_split(source)[1]))
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = ast.parse(source).body
    except (SyntaxError, ValueError):
        return {}
    lines, ends = source.split("\n"), [0, *(node.end_lineno or 0 for node in nodes[:-1]), source.count("\n") + 1]
    starts = [*(node.lineno for node in nodes), len(lines) + 1]
    return {
        ast.unparse(node): "\n".join(lines[ends[at] : ends[at + 1]]).strip("\n")
        for at, node in enumerate(nodes)
        if ends[at] < starts[at] and ends[at + 1] < starts[at + 1]
    }
