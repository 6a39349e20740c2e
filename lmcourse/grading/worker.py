"""The process that a student's code runs in. One that marks is told the cases, never the right values.

It reads one job a line on stdin and writes one reply a line on stdout, both JSON. Before the reply, a line
{"at": ...} marks the start of each part of the job that has a time limit of its own. A line {"inquiry": ...}
is answered with a line for each finding, and then `{}`.
"""

import __future__

import builtins
import importlib
import json
import linecache
import math
import os
import signal
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from lmcourse.diagnosis.inquiry import Inquiry
from lmcourse.exercises.finding import Finding
from lmcourse.exercises.probe import CaseOutcome, describe, lacking, out_of_time, probe, quietly
from lmcourse.grading.namespace import display, new_namespace
from lmcourse.timelimit import TooSlow, time_limit

READY = "ready"
MOST_MEMORY = 2 * 2**30
INQUIRY_SECONDS = 0.55  # Of the processor's time, for trying edits.
GRACE = 3  # Seconds for the worker to report a loop itself, before it is killed.
_LAZY_ANNOTATIONS = __future__.annotations.compiler_flag  # As they are from Python 3.14, which the book's pages run.


class Job(TypedDict):
    program: list[str]
    names: list[str]
    cases: list[str]
    replaces: list[str]
    seconds: float
    spare: NotRequired[list[int]]  # The statements whose errors do not matter.
    lent: NotRequired[list[tuple[list[str], list[str]]]]  # Programs, each with names of its that replace the student's.
    modules: NotRequired[dict[str, str]]  # Files to put in the working folder first.
    alone: NotRequired[bool]  # It needs a process that has run nothing else, and leaves it unfit for anything else.


class Reply(TypedDict):
    outcomes: list[CaseOutcome]
    problems: list[str]  # Errors raised by the program itself, before any case.
    stalled: NotRequired[int]  # A spare statement that never ended, so that no case was reached.


class Session:
    """Statements run one after another. As in a notebook, what follows an error can still run."""

    def __init__(self, lent: Mapping[str, Any] | None = None) -> None:
        self._lent = lent or {}
        self.namespace = new_namespace()
        self.namespace.update(self._lent)
        self.errors: dict[int, BaseException] = {}

    def run(self, numbered: Iterable[tuple[int, str]]) -> dict[str, Any]:
        for number, source in numbered:
            filename = f"<statement {number}>"
            linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
            try:
                exec(compile(source, filename, "exec", _LAZY_ANNOTATIONS, dont_inherit=True), self.namespace)
            except (Exception, SystemExit, KeyboardInterrupt) as error:
                self.errors[number] = error
            self.namespace.update(self._lent)
        return self.namespace


def define(program: Sequence[str]) -> dict[str, Any]:
    return Session().run(enumerate(program))


def session_with(lent: Iterable[tuple[list[str], list[str]]]) -> Session:
    return Session({name: define(program).get(name) for program, names in lent for name in names})


def inquire(inquiry: Inquiry, tell: Callable[[Finding | None], object], seconds: float = INQUIRY_SECONDS) -> None:
    from lmcourse.diagnosis.tutor import findings  # Most processes only mark.

    with quietly():
        for found in findings(
            inquiry, lambda: session_with(inquiry["lent"]).run(enumerate(inquiry["program"])), seconds
        ):
            tell(found)


def run(job: Job, begin: Callable[[int | None], None] = lambda statement: None) -> Reply:
    """`begin` is told when each timed part starts: a spare statement by its number, and anything else as None."""
    seconds, spare = job["seconds"], set(job.get("spare", ()))
    session = session_with(job.get("lent", ()))
    with quietly():
        for alone, part in groupby(enumerate(job["program"]), lambda pair: pair[0] if pair[0] in spare else None):
            begin(alone)
            try:
                with time_limit(seconds):
                    session.run(part)
            except TooSlow as error:
                return stopped(job, out_of_time(error, seconds), alone)
    errors = [error for number, error in session.errors.items() if number not in spare]
    problems = [f"{type(error).__name__}: {describe(error)}" for error in errors]
    answers = {name: session.namespace[name] for name in job["names"] if name in session.namespace}
    begin(None)
    outcomes = probe(answers, job["cases"], job["replaces"], seconds)
    if doubt := next(filter(None, map(lacking, errors)), ""):
        outcomes = [outcome | {"doubt": doubt} for outcome in outcomes]
    return {"outcomes": outcomes, "problems": problems}


def stopped(job: Job, outcome: CaseOutcome, statement: int | None) -> Reply:
    reply: Reply = {"outcomes": [outcome] * len(job["cases"]), "problems": []}
    if statement is not None and statement in job.get("spare", ()):
        reply["stalled"] = statement
    return reply


def limit_resources() -> None:
    if sys.platform == "linux":
        import resource

        for kind, most in ((resource.RLIMIT_AS, MOST_MEMORY), (resource.RLIMIT_NOFILE, 256), (resource.RLIMIT_CORE, 0)):
            if not 0 <= resource.getrlimit(kind)[1] < most:
                resource.setrlimit(kind, (most, most))


def _allow(seconds: float) -> None:
    """After this much more of the processor's time the system ends the process, even inside a long call into C."""
    if sys.platform != "win32":
        import resource

        most, hard = math.ceil(time.process_time() + seconds), resource.getrlimit(resource.RLIMIT_CPU)[1]
        resource.setrlimit(resource.RLIMIT_CPU, (hard if 0 <= hard < most else most, hard))


def _end_after(seconds: float) -> None:
    """As `_allow` does, but to a fraction of a second. 0 calls it off."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)  # Nothing handles its signal, so that ends the process.


def _put_down(modules: Mapping[str, str]) -> None:
    for name, text in modules.items():
        if not (path := Path(name)).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
            importlib.invalidate_caches()


def main() -> None:
    limit_resources()
    vars(builtins)["display"] = display  # For a student's own module.
    # Keep the two pipes to ourselves: whatever an answer reads or writes goes nowhere.
    jobs, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)

    def send(message: object) -> None:
        replies.write(json.dumps(message).encode() + b"\n")

    def begin(statement: int | None) -> None:
        _allow(job["seconds"] + GRACE)
        send({"at": statement})

    replies.write(f"{READY}\n".encode())
    for line in jobs:
        job = json.loads(line)
        _put_down(job.get("modules", {}))
        if "inquiry" in job:
            _end_after(INQUIRY_SECONDS + 0.2)
            inquire(job["inquiry"], lambda found: send({"found": found}))
            _end_after(0)
        send({} if "inquiry" in job else run(job, begin))


if __name__ == "__main__":
    main()
