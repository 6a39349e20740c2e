"""Running one version of an answer after another on the visible cases, each for a counted number of lines."""

import ast
import math
import random
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from types import CodeType, FrameType
from typing import Any

import numpy as np

from lmcourse.exercises.plain import Plain, close, to_plain
from lmcourse.exercises.probe import CaseOutcome
from lmcourse.exercises.record import Case

FILENAME = "<answer>"
MOST_LINES = 300_000  # Of the answer's own, in one case. No solution needs half as many.
_SECONDS, _SECONDS_A_LINE = 0.05, 2e-5  # Far more than lines take, unless each makes a number or a list twice as long.


class Endless(BaseException):
    """Not an Exception, so that `except Exception` in an answer does not swallow it."""


@dataclass(frozen=True)
class Run:
    value: Plain = None
    error: BaseException | None = None
    lines: int = 0

    @property
    def outcome(self) -> CaseOutcome:
        return {"error": type(self.error).__name__} if self.error else {"value": self.value}


@dataclass
class Bench:
    namespace: dict[str, Any]  # All that the answer needs, already run. Each version is defined in it.
    names: Sequence[str]
    cases: Sequence[Case]
    tolerance: float
    _seconds: dict[str, float] = field(default_factory=dict)  # What each case took the first time: it may run a model.

    def define(self, source: str | ast.Module) -> BaseException | None:
        """The error, if it does not run."""
        return _counted(lambda: exec(compile(source, FILENAME, "exec", dont_inherit=True), self.namespace)).error

    def run(self, case: Case, most_lines: int = MOST_LINES, instead: Mapping[str, Any] | None = None) -> Run:
        steps, last = _compiled(case.code)
        scope = {"np": np, "math": math} | {name: self.namespace[name] for name in self.names if name in self.namespace}
        scope |= instead or {}
        random.seed(0)
        np.random.seed(0)  # noqa: NPY002

        def task() -> Plain:
            exec(steps, scope)
            return to_plain(eval(last, scope))

        started = time.process_time()
        run = _counted(task, most_lines, 5 * self._seconds.get(case.code, 0))
        self._seconds.setdefault(case.code, 0 if run.error else time.process_time() - started)
        return run

    def is_right(self, case: Case, run: Run) -> bool:
        if run.error:
            return case.expected.get("error") == type(run.error).__name__
        return "value" in case.expected and close(case.expected["value"], run.value, self.tolerance)

    def run_all(self) -> list[Run]:
        """After a case that does not end, the rest are taken not to."""
        runs: list[Run] = []
        for case in self.cases:
            runs.append(runs[-1] if runs and isinstance(runs[-1].error, Endless) else self.run(case))
        return runs


@cache
def _compiled(case: str) -> tuple[CodeType, CodeType]:
    *steps, last = ast.parse(case).body
    assert isinstance(last, ast.Expr), "a case ends with an expression"
    return compile(ast.Module(steps, []), "<case>", "exec"), compile(ast.Expression(last.value), "<case>", "eval")


def _counted(task: Callable[[], Plain], most_lines: int = MOST_LINES, more_seconds: float = 0) -> Run:
    """A count, unlike a clock, ends a loop at the same point on every machine. It cannot end one long call into C."""
    lines, seconds = 0, _SECONDS + most_lines * _SECONDS_A_LINE + more_seconds
    soonest, deadline = time.perf_counter() + seconds, time.process_time() + seconds  # The first is quicker to read.

    def count(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal lines
        if (lines := lines + 1) > most_lines or (time.perf_counter() > soonest and time.process_time() > deadline):
            raise Endless
        return count

    before = sys.gettrace()
    sys.settrace(lambda frame, *_: count if frame.f_code.co_filename == FILENAME else None)
    try:
        return Run(task(), None, lines)
    except (Exception, SystemExit, Endless) as error:
        return Run(None, error, lines)
    finally:
        sys.settrace(before)
