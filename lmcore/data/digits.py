"""1,797 handwritten digits of 8 × 8 pixels, as scikit-learn ships them.

They are the test set of E. Alpaydin and C. Kaynak's handwritten digits (1998), from the UCI repository.
"""

import gzip
from functools import cache
from importlib import resources
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from lmcore.arrays import Floats, Ints

PACKAGE, FILE = "sklearn", "datasets/data/digits.csv.gz"


class Examples(NamedTuple):
    """Images of 64 pixels, one to a row, and the digit that each one shows."""

    inputs: Floats  # (n, 64), row by row, from 0 for paper to 1 for ink.
    labels: Ints  # (n,)


def load() -> Examples:
    """All 1,797 handwritten digits, always in the same order."""
    inputs, labels = _read()
    return Examples(inputs.copy(), labels.copy())


def split(*sizes: int, rng: Generator) -> list[Examples]:
    """Random sets of these sizes that share no image. Each holds the ten digits about equally often."""
    inputs, labels = _read()
    if min(sizes, default=0) < 1 or sum(sizes) > len(labels):
        raise ValueError(f"each size is at least 1 and together they are at most {len(labels):,}, not {sizes}")
    shuffled = rng.permutation(len(labels))
    turn = np.zeros(len(labels), dtype=int)  # Deal one of each digit, then a second of each, and so on.
    for digit in range(10):
        places = labels[shuffled] == digit
        turn[places] = np.arange(places.sum())
    dealt = shuffled[np.argsort(turn, kind="stable")]
    return [Examples(inputs[rows], labels[rows]) for rows in np.split(dealt, np.cumsum(sizes))[:-1]]


def file_content() -> bytes:
    """scikit-learn's own file. Its `load_digits` would need SciPy too, which a browser's Python does not have."""
    return (resources.files(PACKAGE) / FILE).read_bytes()


@cache
def _read() -> Examples:
    """Each line has 64 pixels from 0 to 16, and then the digit."""
    rows = np.loadtxt(gzip.decompress(file_content()).decode().splitlines(), dtype=int, delimiter=",")
    return Examples(rows[:, :-1] / 16, rows[:, -1])
