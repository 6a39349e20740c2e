"""Python's replies to what a page asks. book/web/worker.js sends each request here, as JSON."""

import inspect
import json
import pkgutil
import signal
import sys
from collections.abc import Callable, Iterator

from lmcourse.web.long_graphs import free_graphs_in_a_loop

# Each is imported when it is first asked for. It may take `tell`, or yield, to give its reply a part at a time.
_TASKS = {
    "draw": "checks:draw",
    "check": "checks:check",
    "another": "checks:another",
    "stopped": "checks:stopped",
    "diagnose": "checks:diagnose",
    "has_own_lines": "checks:has_own_lines",
    "plan": "cells:plan",
    "run": "cells:run",
    "write": "writer:write",
    "bring_in": "bringing_in:bring_in",
    "chances": "writer:chances",
}


class Stopped(BaseException):
    """Not an Exception, nor a KeyboardInterrupt, which a check would take for an answer's own error."""


def start() -> Callable[[str, Callable[[str], None]], str]:
    def stop(*_: object) -> None:
        raise Stopped

    signal.signal(signal.SIGINT, stop)
    # Python drops a Stopped that lands in a finaliser. The signal comes again, so there is nothing to report.
    sys.unraisablehook = lambda dropped: dropped.exc_type is Stopped or sys.__unraisablehook__(dropped)
    free_graphs_in_a_loop()
    pkgutil.resolve_name("lmcourse.web.checks")
    return answer


def answer(request: str, tell: Callable[[str], None]) -> str:
    arguments = json.loads(request)
    task = pkgutil.resolve_name(f"lmcourse.web.{_TASKS[arguments.pop('do')]}")
    if "tell" in inspect.signature(task).parameters:
        arguments["tell"] = lambda part: tell(json.dumps(part))
    if isinstance(reply := task(**arguments), Iterator):
        for part in reply:
            tell(json.dumps(part))
        return "null"
    return json.dumps(reply)
