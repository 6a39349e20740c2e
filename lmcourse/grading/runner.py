"""Running jobs in a worker process, and carrying on when an answer hangs or kills it."""

import json
import math
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from typing import Self

from lmcourse.diagnosis.inquiry import Inquiry
from lmcourse.errors import CourseError
from lmcourse.exercises.finding import Finding
from lmcourse.exercises.probe import CaseOutcome, crashed, starved, too_slow
from lmcourse.grading.sandbox import Confinement
from lmcourse.grading.worker import GRACE, READY, Job, Reply, stopped
from lmcourse.timelimit import PATIENCE

NOTEBOOK_SECONDS = 300.0  # By the clock, for all the answers of one notebook.
_INQUIRY_WAIT = 4.0  # By the clock. It is reached only on a busy machine, or if an edit is stuck in a call into C.
_MAX_REPLY, _MAX_TEXT = 20_000_000, 2000
# SIGKILL and SIGXCPU, as Python reports them and as bubblewrap does.
_KILLED, _OUT_OF_PROCESSOR_TIME = (-9, 128 + 9), (-24, 128 + 24)


class Runner:
    """One notebook's worker: started at the first job, and again after it dies."""

    def __init__(self, sandbox: Confinement, modules: Mapping[str, str] | None = None) -> None:
        self._sandbox, self._modules = sandbox, dict(modules or {})
        self._deadline = time.monotonic() + NOTEBOOK_SECONDS
        self._shared: _Process | None = None
        self._tutor: _Process | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._stop()
        if self._tutor:
            self._tutor.close()

    def inquire(self, inquiry: Inquiry) -> Finding | None:
        """In a process that marks nothing, and on time of its own, so that no mark can depend on it."""
        started = time.monotonic()
        self._tutor = self._tutor or _Process(self._sandbox, math.inf)
        found = self._tutor.inquire({"inquiry": inquiry, "modules": self._modules})
        if self._tutor.has_failed:
            self._tutor.close()
            self._tutor = None
        self._deadline += time.monotonic() - started
        if self._shared:
            self._shared.deadline = self._deadline
        return found

    def run(self, job: Job) -> Reply:
        if time.monotonic() > self._deadline:
            return stopped(job, _overdue(), None)
        job = job | {"modules": self._modules}
        if job.get("alone"):
            with closing(_Process(self._sandbox, self._deadline)) as process:
                return process.run(job)
        is_used = self._shared is not None
        self._shared = self._shared or _Process(self._sandbox, self._deadline)
        reply = self._shared.run(job)
        errors = [*reply["problems"], *(outcome.get("error", "") for outcome in reply["outcomes"])]
        lacks_memory = any(error.startswith("MemoryError") for error in errors)
        if self._shared.has_failed or lacks_memory:
            self._stop()
        return self.run(job) if lacks_memory and is_used else reply  # An earlier answer may have taken it all.

    def _stop(self) -> None:
        if self._shared:
            self._shared.close()
            self._shared = None


def require_working(sandbox: Confinement) -> None:
    _Process(sandbox, math.inf).close()


class _Process:
    """A worker in a folder of its own, and a thread that kills it if it is silent for too long."""

    def __init__(self, sandbox: Confinement, deadline: float) -> None:
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._process = process = sandbox.start(self._folder.name)
        self.deadline, self._reply_by, self._closed = deadline, math.inf, threading.Event()
        self._killed = self.has_failed = False
        assert process.stdout and process.stderr
        if process.stdout.readline().strip() != READY.encode():
            process.kill()
            cause = process.stderr.read().decode(errors="replace").strip().rpartition("\n")[2]
            self.close()
            raise CourseError(sandbox.trouble(cause))
        threading.Thread(target=self._watch, daemon=True).start()

    def run(self, job: Job) -> Reply:
        assert self._process.stdin
        at = None
        try:
            self._allow(job["seconds"])
            self._process.stdin.write(json.dumps(job).encode() + b"\n")
            self._process.stdin.flush()
            while isinstance(message := self._read(), dict) and "at" in message:
                at = message["at"] if isinstance(message["at"], int) else None
                self._allow(job["seconds"])
            return _checked(message, job)
        except (OSError, ValueError, RecursionError):
            self.has_failed = True
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(GRACE)
            return stopped(job, self._cause(job["seconds"]), at)
        finally:
            self._reply_by = math.inf

    def inquire(self, request: Mapping[str, object]) -> Finding | None:
        """The last finding that came before the process finished, or had to be killed."""
        assert self._process.stdin
        found, self._reply_by = None, time.monotonic() + _INQUIRY_WAIT
        try:
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()
            while message := self._read():
                match message:
                    case {"found": [str(kind), str(words)]} if re.fullmatch("[a-z-]{0,40}", kind):
                        found = Finding(kind, words[:_MAX_TEXT])
                    case _:
                        found = None
        except (OSError, ValueError, RecursionError):
            self.has_failed = True
        self._reply_by = math.inf
        return found

    def close(self) -> None:
        self._closed.set()
        with suppress(OSError), self._process:  # Closes the pipes and waits.
            self._process.kill()
        self._folder.cleanup()

    def _allow(self, seconds: float) -> None:
        self._reply_by = min(time.monotonic() + PATIENCE * seconds + GRACE, self.deadline)

    def _read(self) -> object:
        assert self._process.stdout
        return json.loads(self._process.stdout.readline(_MAX_REPLY))

    def _watch(self) -> None:
        while not self._closed.wait(0.25):
            if time.monotonic() > self._reply_by:
                self._killed = True
                self._process.kill()

    def _cause(self, seconds: float) -> CaseOutcome:
        if self._process.returncode in _OUT_OF_PROCESSOR_TIME:
            return too_slow(seconds)
        if self._killed:
            return _overdue() if time.monotonic() >= self.deadline else starved(seconds)
        if self._process.returncode in _KILLED:
            return crashed() | {"doubt": "it was killed from outside, as when the machine is out of memory"}
        return crashed()


def _overdue() -> CaseOutcome:
    cause = f"the notebook's answers had already taken {NOTEBOOK_SECONDS:g} seconds"
    return {"stopped": f"It was not run to its end, because {cause}.", "doubt": cause}


def _checked(reply: object, job: Job) -> Reply:
    """The reply came from a process that ran a student's code, so its form cannot be assumed."""
    match reply:
        case {"outcomes": list(outcomes), "problems": list(problems), **rest} if len(outcomes) == len(job["cases"]):
            if all(isinstance(outcome, dict) for outcome in outcomes):
                texts = [text for outcome in outcomes for key, text in outcome.items() if key != "value"]
                if all(isinstance(text, str) and len(text) <= _MAX_TEXT for text in [*texts, *problems]):
                    if isinstance(stalled := rest.get("stalled"), int):
                        return stopped(job, outcomes[0], stalled)
                    return {"outcomes": outcomes, "problems": problems}
    raise ValueError("not a reply")
