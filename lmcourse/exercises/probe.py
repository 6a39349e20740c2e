"""The half of a check that runs beside the learner's code: run each case, and say what came back.

A case is a few lines of Python whose last line is an expression. It sees `np`, `math` and the
learner's answer. Nothing here knows what the right value is.
"""

import ast
import builtins
import inspect
import io
import math
import pkgutil
import random
import sys
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from types import CodeType, FrameType
from typing import Any, NoReturn, TypedDict

import numpy as np

from lmcourse.exercises.plain import Plain, to_plain
from lmcourse.timelimit import PATIENCE, Starved, TooSlow, time_limit

BORROWED = "lmcourse.borrowed"  # The `__name__` under which borrowed code runs.
_MAX_PRINTED = 600
LISTENERS: list[Callable[[str], None]] = []  # Each is given what `quietly` keeps, as soon as it is printed.


class CaseOutcome(TypedDict, total=False):
    """One of `value`, `error` and `stopped`, with what else is worth telling the learner."""

    value: Plain
    form: Plain  # In place of an expected value that is kept from students.
    error: str  # The exception's class.
    gist: str  # Of a known mistake's error: its kind, and the sizes that it names.
    stopped: str  # Why the answer was not allowed to finish. No further case is run.
    detail: str  # An error's message. Beside `stopped`, it marks that time ran out in this very case.
    printed: str
    doubt: str  # Why this machine, and not the answer, may be to blame.


def crashed() -> CaseOutcome:
    return {"stopped": "It made Python stop: it called exit, crashed or ran out of memory."}


def too_slow(seconds: float) -> CaseOutcome:
    advice = "Look for a loop that never ends, or for work that is done over and over."
    return {"stopped": f"It was still running after {seconds:g} seconds. {advice}"}


def starved(seconds: float) -> CaseOutcome:
    waited = f"still running after {PATIENCE * seconds:g} seconds, most of them spent waiting"
    return {"stopped": f"It was {waited}. It is asleep, or the machine is busy.", "doubt": f"it was {waited}"}


def out_of_time(error: TooSlow, seconds: float) -> CaseOutcome:
    return starved(seconds) if isinstance(error, Starved) else too_slow(seconds)


def probe(
    answers: Mapping[str, Any], cases: Sequence[str], replaces: Sequence[str], seconds: float, loan: Iterable[Any] = ()
) -> list[CaseOutcome]:
    """The outcome of each case. `replaces` names the `lmcore` code that the answer must not call.

    Nor may it call `loan`, which was borrowed in its own place.
    """
    outcomes: list[CaseOutcome] = []
    forbidden = {code: name for name in replaces for code in _code_of(pkgutil.resolve_name(name))}
    forbidden |= {code: f"{BORROWED}.{each.__name__}" for each in loan for code in _code_of(each)}
    try:
        with time_limit(seconds):
            for case in cases:
                outcomes.append(_run(case, answers, forbidden))
                if "stopped" in outcomes[-1]:
                    break
    except TooSlow as error:
        outcomes.append(out_of_time(error, seconds) | {"detail": "on this case"})
    return (outcomes + outcomes[-1:] * len(cases))[: len(cases)]


def _run(case: str, answers: Mapping[str, Any], forbidden: Mapping[CodeType, str]) -> CaseOutcome:
    *steps, last = ast.parse(case).body
    assert isinstance(last, ast.Expr), "a case ends with an expression"
    scope = {"np": np, "math": math, **answers}
    outcome: CaseOutcome
    with quietly() as printed, _watching(forbidden) as called:
        try:
            exec(compile(ast.Module(steps, []), "<case>", "exec"), scope)
            outcome = {"value": to_plain(eval(compile(ast.Expression(last.value), "<case>", "eval"), scope))}
        except (Exception, SystemExit) as error:
            kind = MemoryError if isinstance(error, MemoryError) else type(error)  # NumPy has a private one.
            outcome = {"error": kind.__name__, "detail": describe(error)}
            outcome |= {"doubt": doubt} if (doubt := lacking(error)) else {}
    if called:
        return {"stopped": f"It calls `{called[0]}`, which is what this exercise asks you to write yourself."}
    if printed.getvalue():
        outcome["printed"] = printed.getvalue()
    return outcome


def describe(error: BaseException) -> str:
    """An error's message, and the line of the learner's own code that led to it."""
    if isinstance(error, SyntaxError):
        return f"{error.msg}, at the line `{(error.text or '').strip()[:200]}`"
    frames = zip(traceback.walk_tb(error.__traceback__), traceback.extract_tb(error.__traceback__), strict=True)
    lines = [summary.line for (frame, _), summary in frames if frame.f_globals.get("__name__") == "__main__"]
    where = f", at the line `{lines[-1][:200]}`" if lines and lines[-1] else ""
    return f"{str(error)[:300] or 'no message'}{where}"


def lacking(error: BaseException) -> str:
    """If the error is that a package is not here, or does not load here, which one."""
    if isinstance(error, ModuleNotFoundError):
        return f"it imports {str(error.name)[:100]}, which is neither installed here nor handed in"
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_name == "<module>" and "-packages" in frame.f_code.co_filename:
            return f"it imports {frame.f_globals.get('__name__')}, which does not load here ({type(error).__name__})"
    return ""


class _Start(io.StringIO):
    """Keeps the start of what is printed, so that a print inside a loop costs nothing."""

    def write(self, text: str) -> int:
        if kept := text[: max(_MAX_PRINTED - self.tell(), 0)]:
            super().write(kept)
            for listener in LISTENERS:
                listener(kept)
        return len(text)


def _no_input(prompt: object = "") -> NoReturn:
    raise RuntimeError("nobody is there to answer input() during a check: take the value as an argument")


def is_unattended() -> bool:
    """Whether the learner's code is being run for them, by a check or a grader."""
    return builtins.input is _no_input


@contextmanager
def quietly() -> Iterator[io.StringIO]:
    """Catch prints and warnings, refuse input(), and make unseeded randomness repeatable."""
    printed = _Start()
    before = builtins.input, random.getstate(), np.random.get_state()  # noqa: NPY002
    builtins.input = _no_input
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    try:
        with redirect_stdout(printed), redirect_stderr(printed), warnings.catch_warnings(action="ignore"):
            yield printed
    finally:
        builtins.input = before[0]
        random.setstate(before[1])
        np.random.set_state(before[2])  # noqa: NPY002


@contextmanager
def _watching(forbidden: Mapping[CodeType, str]) -> Iterator[list[str]]:
    """List the calls to forbidden code, under whatever name and through whichever helper."""
    called: list[str] = []
    names = {id(code): name for code, name in forbidden.items()}  # Hashing a code object is slow.

    def watch(frame: FrameType, event: str, argument: object) -> None:
        if event == "call" and id(frame.f_code) in names and not _is_for_borrowed_code(frame):
            called.append(names[id(frame.f_code)])

    before = found if callable(found := sys.getprofile()) else None  # cProfile's cannot be put back from Python.
    sys.setprofile(watch if forbidden else before)
    try:
        yield called
    finally:
        sys.setprofile(before)


def _is_for_borrowed_code(frame: FrameType) -> bool:
    """Whether the nearest caller outside `lmcore` is borrowed, and so not the learner's."""
    callers = (str(each.f_globals.get("__name__")) for each, _ in traceback.walk_stack(frame.f_back))
    return next((name for name in callers if not name.startswith("lmcore.")), "") == BORROWED


def _code_of(thing: Any) -> list[CodeType]:
    """The code of a function, or of all the methods of a class."""
    members = [getattr(thing, name) for name in vars(thing)] if isinstance(thing, type) else [thing]
    return [inspect.unwrap(member).__code__ for member in members if hasattr(member, "__code__")]
