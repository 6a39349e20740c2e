"""From scores to probabilities, and from probabilities to a mark (chapter 15, Prediction).

>>> round(perplexity([0.5, 0.25, 0.5, 0.125]), 2)
3.36
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from lmcore.arrays import Floats, as_floats


class NothingToChoose(ValueError):
    """Every logit of a row is -inf."""


def softmax(logits: ArrayLike, axis: int = -1) -> Floats:
    """Probabilities in proportion to exp(logits), along one axis. A logit of -inf gets 0."""
    z = as_logits(logits)
    raised = np.exp(z - top_logit(z, axis))
    return raised / raised.sum(axis, keepdims=True)


def log_softmax(logits: ArrayLike, axis: int = -1) -> Floats:
    """log(softmax(logits)) by the log-sum-exp trick, still exact where the probability itself would round to 0."""
    z = as_logits(logits)
    shifted = z - top_logit(z, axis)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def top_logit(logits: Floats, axis: int = -1) -> Floats:
    """The largest along an axis. Only the gaps between logits matter, and with this taken away exp cannot overflow."""
    if logits.size == 0:
        raise ValueError("there are no logits")
    top = logits.max(axis, keepdims=True)
    if (top == -np.inf).any():
        raise NothingToChoose("every logit is -inf, so there is no token left to choose")
    return top


def as_logits(logits: ArrayLike) -> Floats:
    z = as_floats(logits)
    if not (z < np.inf).all():
        raise ValueError("a logit is NaN or +inf")
    return z


def surprises(probabilities: ArrayLike) -> Floats:
    """-ln p, in nats, for the probability given to each token that came. p = 0 gives inf."""
    given = as_floats(probabilities)
    possible = (given >= 0) & (given <= 1)
    if not possible.all():
        raise ValueError(f"a probability lies between 0 and 1, not at {given[~possible].flat[0]}")
    with np.errstate(divide="ignore"):
        return 0.0 - np.log(given)  # Plain negation would turn log(1) into -0.0.


def cross_entropy(probabilities: ArrayLike) -> float:
    """The mean surprise, in nats a token."""
    each = surprises(probabilities)
    if each.size == 0:
        raise ValueError("there are no tokens to score")
    return float(each.mean(dtype=np.float64))


def perplexity(probabilities: ArrayLike) -> float:
    """exp(mean surprise): the number of equally likely choices that would be as hard to guess."""
    with np.errstate(over="ignore"):
        return float(np.exp(cross_entropy(probabilities)))


def bits_per_byte(probabilities: ArrayLike, text: str) -> float:
    """All the surprise, in bits, shared among the UTF-8 bytes of the text that was scored."""
    if not text:
        raise ValueError("there is no text to score")
    return float(surprises(probabilities).sum(dtype=np.float64)) / math.log(2) / len(text.encode())
