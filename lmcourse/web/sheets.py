"""One lesson's exercises. A page seldom needs the others', and they take a moment to read."""

from functools import cache

from lmcourse import material
from lmcourse.exercises.record import SUFFIX, Sheet


@cache
def sheet_of(lesson: str) -> Sheet:
    """`lesson` is as in 02-loss/loss."""
    return Sheet.loads((material.NOTEBOOKS / f"{lesson}{SUFFIX}").read_bytes())
