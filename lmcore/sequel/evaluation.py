"""Marking a model, and saying how much of a score is luck (the sequel, Evaluation and data).

>>> pass_at_k(samples=5, right=2, k=2)
0.7
>>> standard_error([1, 1, 0, 0])
0.25
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from lmcore.arrays import Floats
from lmcore.layers import Layer
from lmcore.sequel.instructions import reply_log_probabilities
from lmcore.tensor import Tensor


def option_scores(model: Layer, prompt: Sequence[int], options: Sequence[Sequence[int]]) -> Floats:
    """The mean ln p of each option's tokens, when it follows the prompt. Dropout is off. -> (options,)"""
    examples = [(prompt, option) for option in options]
    totals = reply_log_probabilities(lambda ids: Tensor(model.predict(ids)), examples).value
    return totals / np.array([len(option) for option in options], totals.dtype)


def pass_at_k(samples: int, right: int, k: int) -> float:
    """Of all the ways to pick k of one problem's samples, the share that hold a right one."""
    if not (0 <= right <= samples and 1 <= k <= samples):
        raise ValueError(f"with {samples} samples, right is from 0 to that and k from 1 to that, not {right} and {k}")
    return 1 - math.comb(samples - right, k) / math.comb(samples, k)


def standard_error(marks: ArrayLike) -> float:
    """The standard deviation of the mean of independent marks. For a paired comparison, give it the differences.

    The variance divides by the number of marks, as in chapter 4, and not by one fewer.
    """
    values = _marks(marks)
    return math.sqrt(values.var() / len(values))


def bootstrap(marks: ArrayLike, repeats: int, rng: Generator) -> Floats:
    """The mean of each of many resamples: as many marks as there are, drawn with replacement. -> (repeats,)"""
    values = _marks(marks)
    return np.array([rng.choice(values, len(values)).mean() for _ in range(repeats)])


def _marks(marks: ArrayLike) -> Floats:
    values = np.asarray(marks, np.float64)
    if values.ndim != 1 or len(values) < 2:
        raise ValueError(f"a spread needs a list of at least two marks, not shape {values.shape}")
    return values
