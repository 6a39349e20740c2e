"""Looking for one small edit, or two, after which an answer passes every visible case."""

import ast
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from lmcourse.diagnosis.bench import MOST_LINES, Bench, Endless, Run
from lmcourse.diagnosis.edits import Maker, edits_of
from lmcourse.diagnosis.edits.edit import Edit, swap
from lmcourse.diagnosis.edits.expressions import number_in
from lmcourse.diagnosis.source import Source
from lmcourse.diagnosis.watching import kinds_in
from lmcourse.exercises.known_mistakes import agree
from lmcourse.exercises.plain import leaves
from lmcourse.exercises.probe import CaseOutcome
from lmcourse.exercises.record import Case

_FEWEST_LINES, _LINES_AFTER_AN_ERROR = 1500, 20_000


class Spent(Exception):
    """There is no more time."""


@dataclass
class Search:
    """From one version of an answer."""

    bench: Bench
    code: Source
    runs: Sequence[Run]
    mistakes: Sequence[Sequence[CaseOutcome]]
    deadline: float
    nearer: list[tuple[float, Edit]] = field(default_factory=list)  # Edits that mend a part, each with how much.

    def __post_init__(self) -> None:
        self._right = list(map(self.bench.is_right, self.bench.cases, self.runs))
        wrong = [(self.bench.cases[at], self.runs[at]) for at, is_right in enumerate(self._right) if not is_right]
        # Nearly every edit fails at once, so it is first tried on the wrong case that costs least.
        self._case, self._run = min(wrong, key=lambda pair: (bool(pair[1].error), pair[1].lines // 50))
        longest = 0 if self._run.error else 10 * self._run.lines + _FEWEST_LINES
        after = _FEWEST_LINES if isinstance(self._run.error, Endless) else _LINES_AFTER_AN_ERROR
        self._most = min(longest or after, MOST_LINES)
        self._share = _share_right(self._case, self._run, self.bench.tolerance)
        self._tried = {self.code.text}
        # An edit that leaves just a known mistake has probably mended one of two.
        known = [outcomes[self.bench.cases.index(self._case)] for outcomes in self.mistakes]
        self._known = [x for x in known if "value" in x and not agree(x, self._run.outcome, self.bench.tolerance)]
        self.code.kinds = kinds_in(self.code, self.bench, self._case)
        self.wrong = len(wrong)

    def first_mend(self, makers: Iterable[Maker]) -> Edit | None:
        return next(filter(self._mends, edits_of(self.code, makers)), None)

    def _mends(self, edit: Edit) -> bool:
        if (text := self.code.changed(*edit.changes)) in self._tried:
            return False
        self._tried.add(text)
        if not (run := self._screened(text)):
            return False
        if not self.bench.is_right(self._case, run):
            if any(agree(known, run.outcome, self.bench.tolerance) for known in self._known):
                self.nearer.append((1, edit))
            elif (share := _share_right(self._case, run, self.bench.tolerance)) > self._share:
                self.nearer.append((share, edit))
            return False
        right = list(map(self.bench.is_right, self.bench.cases, self.bench.run_all()))
        if not all(right) and all(now or not before for now, before in zip(right, self._right, strict=True)):
            self.nearer.append((1 + sum(right), edit))
        return all(right)

    def _screened(self, text: str) -> Run | None:
        if time.process_time() > self.deadline:
            raise Spent
        return None if self.bench.define(text) else self.bench.run(self._case, self._most)

    def fitted_numbers(self, code: Source) -> Iterator[Edit]:
        """A number that was mistyped can be any other, so its value is solved for, by the secant method."""
        wanted = _numbers(self._case.expected.get("value"))
        for node in code.values() if wanted.size else ():
            if typed := number_in(code, node):
                words = f"Look at the number {code.quoted(node)}."
                if (value := self._root(node, typed, wanted)) is not None:
                    for near in dict.fromkeys([value, float(f"{value:.6g}")]):
                        yield swap(code, node, repr(near), "number", words)

    def _root(self, node: ast.expr, typed: float, wanted: np.ndarray) -> float | None:
        def miss(value: float) -> np.ndarray | None:
            run = self._screened(self.code.changed(self.code.put(node, f"({value!r})")))
            got = _numbers(run.value if run else None)
            return got - wanted if got.shape == wanted.shape and np.isfinite(got - wanted).all() else None

        old, new = float(typed), typed * 0.9
        before = miss(old)
        for _ in range(8):
            if before is None or (after := miss(new)) is None or not np.any(slope := after - before):
                return None
            step = float(after @ slope / (slope @ slope)) * (new - old)
            if abs(step) < 1e-7 * abs(new):
                return new - step
            old, new, before = new, new - step, after
        return None


def _numbers(value: object) -> np.ndarray:
    return np.array([leaf for leaf in leaves(value) if isinstance(leaf, int | float)], dtype=float)


def _share_right(case: Case, run: Run, tolerance: float) -> float:
    """How near a run has come: first to any value, then to the right number of numbers, then to each of those."""
    if run.error:
        return 0
    wanted, got = _numbers(case.expected.get("value")), _numbers(run.value)
    if got.shape != wanted.shape or not got.size:
        return 0.01
    telling = (wanted != 0) & (wanted != 1)
    return 0.02 + 0.9 * float(np.sum(np.isclose(got, wanted, 1e-6, tolerance) & telling)) / got.size
