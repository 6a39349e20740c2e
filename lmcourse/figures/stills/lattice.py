"""Thousands of marks in few bytes."""

import numpy as np
from numpy.typing import ArrayLike


def strokes(places: ArrayLike, length: int) -> str:
    """A path with a stroke to the right from each of the places (n, 2), which are whole numbers.

    Each is reached from the one before, in reading order, which keeps the numbers short.
    """
    ordered = np.unique(np.asarray(places, dtype=int)[:, ::-1], axis=0)
    moves = np.diff(ordered, axis=0, prepend=[[0, -length]]) - [0, length]
    return "".join(f"m{across} {down}h{length}" for down, across in moves.tolist())
