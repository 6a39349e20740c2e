"""Running a learner's code and comparing what it gives, with anything that goes wrong put into one sentence."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lmcourse import timelimit
from lmcourse.exercises.probe import describe, out_of_time, quietly
from lmcourse.timelimit import TooSlow, time_limit


class Trouble(Exception):
    """The message says what the code did."""


def attempt(work: Callable[[], Any], patience: float = 1) -> Any:
    """The result of `work`, which has `patience` times as long as an exercise's check."""
    seconds = patience * timelimit.SECONDS
    try:
        with quietly(), time_limit(seconds):
            return work()
    except TooSlow as error:
        raise Trouble(out_of_time(error, seconds)["stopped"]) from None
    except (Exception, SystemExit) as error:
        raise Trouble(f"It raises {type(error).__name__}: {describe(error)}.") from None


def compare(result: Any, expected: Any, tolerance: float) -> None:
    """Raise Trouble unless they agree. `tolerance` is a share of the largest number expected, or of 1."""
    if result is None:
        raise Trouble("It returns None. Is a `return` missing?")
    if isinstance(expected, list):  # Symbols or ids.
        given = result.tolist() if isinstance(result, np.ndarray) else result
        if not isinstance(given, list | tuple) or not _same(list(given), expected):
            raise Trouble(f"It returns {given!r:.200}, where {expected!r:.200} is expected.")
        return
    try:
        numbers = np.asarray(result, float)
    except (TypeError, ValueError):
        raise Trouble(f"It returns a {type(result).__name__} that is not an array of numbers.") from None
    if numbers.shape != expected.shape:
        raise Trouble(f"It returns shape {numbers.shape}, where {expected.shape} is expected.")
    if not np.isfinite(numbers).all():
        raise Trouble("It returns NaN or infinity, where every number should be finite.")
    gaps = np.abs(numbers - expected)
    if gaps.max() > tolerance * max(np.abs(expected).max(), 1):
        worst = gaps.argmax()
        raise Trouble(
            f"It is out by as much as {gaps.max():.2g}: "
            f"it gives {numbers.flat[worst]:.6g} where the reference gives {expected.flat[worst]:.6g}."
        )


def require_unchanged(used: list[Any], fresh: list[Any]) -> None:
    for place, (one, other) in enumerate(zip(used, fresh, strict=True), start=1):
        if not _same(one, other):
            raise Trouble(f"It changes its argument number {place}, which belongs to the caller. Work on a copy.")


def _same(one: Any, other: Any) -> bool:
    if isinstance(other, np.ndarray):
        return np.array_equal(one, other)
    try:
        return bool(one == other)
    except ValueError:  # A list that holds arrays has no plain answer, and is not what was expected.
        return False
