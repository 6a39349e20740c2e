"""From logits to the one token that gets written (chapter 15, Decoding).

>>> next_token_distribution([2, 1, 0, -1], top_p=0.9).round(3).tolist()
[0.665, 0.245, 0.09, 0.0]
"""

import math
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from lmcore.arrays import Floats, as_floats
from lmcore.probability import as_logits, softmax, top_logit


def next_token_distribution(
    logits: ArrayLike, temperature: float = 1.0, top_k: int | None = None, top_p: float | None = None
) -> Floats:
    """Temperature, then top-k, then top-p on what is left. (vocabulary,) -> (vocabulary,)"""
    probabilities = apply_temperature(logits, temperature)
    if top_k is not None:
        probabilities = keep_top_k(probabilities, top_k)
    if top_p is not None:
        probabilities = keep_top_p(probabilities, top_p)
    return probabilities


def apply_temperature(logits: ArrayLike, temperature: float) -> Floats:
    """softmax(logits / temperature). At 0 it is greedy: the largest logit takes all, and the lower id wins a tie."""
    if not 0 <= temperature < math.inf:
        raise ValueError(f"temperature must be a finite number, 0 or more, not {temperature}")
    z = as_logits(_one_row(logits))
    top = top_logit(z)
    if temperature == 0:
        return (np.arange(len(z)) == z.argmax()).astype(z.dtype)
    with np.errstate(over="ignore"):  # In float64, a tiny temperature sends the losers to -inf, and never to NaN.
        return softmax((z.astype(np.float64) - top) / temperature).astype(z.dtype)


def keep_top_k(probabilities: ArrayLike, k: int) -> Floats:
    """Only the k likeliest tokens, renormalised. The lower id wins a tie."""
    if not isinstance(k, Integral) or k < 1:
        raise ValueError(f"top_k must be a whole number, 1 or more, not {k}")
    kept = _one_row(probabilities).copy()
    losers = np.argsort(-kept, kind="stable")[k:]
    kept[losers] = 0
    return kept / kept.sum()


def keep_top_p(probabilities: ArrayLike, p: float) -> Floats:
    """Nucleus sampling: only the fewest likeliest tokens whose probabilities reach p together, renormalised."""
    if not 0 < p <= 1:
        raise ValueError(f"top_p must be above 0 and at most 1, not {p}")
    nucleus = _one_row(probabilities).copy()
    if p < 1:
        likeliest_first = np.argsort(-nucleus, kind="stable")
        held = np.cumsum(nucleus[likeliest_first], dtype=np.float64)
        # 0.7 + 0.1 is 0.7999999999999999 in floating point, and must still count as reaching 0.8.
        rounding = max(1e-9, 4 * float(np.finfo(nucleus.dtype).eps))
        size = np.count_nonzero(held < p - rounding) + 1
        nucleus[likeliest_first[size:]] = 0
    return nucleus / nucleus.sum()


def sample(probabilities: ArrayLike, rng: np.random.Generator) -> int:
    """Lay the probabilities end to end, drop a point on the line, and see whose stretch it hits."""
    shares = _one_row(probabilities)
    if not len(possible := np.flatnonzero(shares > 0)):
        raise ValueError("no token has a probability above 0")
    ends = np.cumsum(shares[possible], dtype=np.float64)
    point = rng.random() * ends[-1]
    return int(possible[np.searchsorted(ends, point, side="right")])  # The first stretch that ends beyond the point.


def _one_row(values: ArrayLike) -> Floats:
    row = as_floats(values)
    if row.ndim != 1:
        raise ValueError(f"expected one number for each token, shape (vocabulary,), not shape {row.shape}")
    return row
