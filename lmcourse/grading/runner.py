"""Running jobs in a worker process, and carrying on when an answer hangs or kills it."""

import json
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import Self

from lmcourse.errors import CourseError
from lmcourse.exercises.probe import Outcome, crashed, starved, too_slow
from lmcourse.grading.sandbox import Unconfined
from lmcourse.grading.worker import GRACE, READY, Job, Reply, stopped
from lmcourse.timelimit import PATIENCE

NOTEBOOK_SECONDS = 300.0  # By the clock, for all the answers of one notebook.
_MAX_REPLY, _MAX_TEXT = 20_000_000, 2000
# SIGKILL and SIGXCPU, as Python reports them and as bubblewrap does.
_KILLED, _OUT_OF_PROCESSOR_TIME = (-9, 128 + 9), (-24, 128 + 24)


class Runner:
    """One notebook's worker: started at the first job, and again after it dies."""

    def __init__(self, sandbox: Unconfined, modules: Mapping[str, str] | None = None) -> None:
        self._sandbox, self._modules = sandbox, dict(modules or {})
        self._deadline = time.monotonic() + NOTEBOOK_SECONDS
        self._process: subprocess.Popen[bytes] | None = None
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._stop()

    def run(self, job: Job) -> Reply:
        if time.monotonic() > self._deadline:
            return stopped(job, _overdue(), None)
        if job.get("alone"):
            self._stop()
        reply = self._exchange(self._process or self.start(), job)
        errors = [*reply["problems"], *(outcome.get("error", "") for outcome in reply["outcomes"])]
        if job.get("alone") or any(error.startswith("MemoryError") for error in errors):  # It may all be taken.
            self._stop()
        return reply

    def start(self) -> subprocess.Popen[bytes]:
        folder = self._cleanup.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        process = self._process = self._sandbox.start(folder)
        assert process.stdout and process.stderr
        if process.stdout.readline().strip() != READY.encode():
            process.kill()
            cause = process.stderr.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise CourseError(self._sandbox.trouble(cause))
        return process

    def _exchange(self, process: subprocess.Popen[bytes], job: Job) -> Reply:
        assert process.stdin and process.stdout
        at, killed = None, threading.Event()
        try:
            with self._watching(process, job["seconds"], killed):
                process.stdin.write(json.dumps(job | {"modules": self._modules}).encode() + b"\n")
                process.stdin.flush()
                message = json.loads(process.stdout.readline(_MAX_REPLY))
            while isinstance(message, dict) and "at" in message and time.monotonic() < self._deadline:
                at = message["at"] if isinstance(message["at"], int) else None
                with self._watching(process, job["seconds"], killed):
                    message = json.loads(process.stdout.readline(_MAX_REPLY))
            return _checked(message, job)
        except (OSError, ValueError, RecursionError):
            with suppress(subprocess.TimeoutExpired):
                process.wait(GRACE)
            outcome = self._cause(process.returncode, killed.is_set(), job["seconds"])
            self._stop()
            return stopped(job, outcome, at)

    @contextmanager
    def _watching(self, process: subprocess.Popen[bytes], seconds: float, killed: threading.Event) -> Iterator[None]:
        def kill() -> None:
            killed.set()
            process.kill()

        timer = threading.Timer(min(PATIENCE * seconds + GRACE, self._deadline - time.monotonic()), kill)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()

    def _cause(self, exit_code: int | None, by_us: bool, seconds: float) -> Outcome:
        if exit_code in _OUT_OF_PROCESSOR_TIME:
            return too_slow(seconds)
        if time.monotonic() >= self._deadline:
            return _overdue()
        if by_us:
            return starved(seconds)
        if exit_code in _KILLED:
            return crashed() | {"doubt": "it was killed from outside, as when the machine is out of memory"}
        return crashed()

    def _stop(self) -> None:
        if self._process:
            with suppress(OSError), self._process:  # Closes the pipes and waits.
                self._process.kill()
            self._process = None
        self._cleanup.close()


def require_working(sandbox: Unconfined) -> None:
    with Runner(sandbox) as runner:
        runner.start()


def _overdue() -> Outcome:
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
