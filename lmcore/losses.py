"""One number for how wrong a batch of predictions is (chapter 2).

>>> logits = Tensor([[2.0, 1.0, 0.1]])
>>> cross_entropy(logits, [0]).backward()
>>> logits.gradient.round(3)
array([[-0.341,  0.242,  0.099]])
"""

import numpy as np
from numpy.typing import ArrayLike

from lmcore.arrays import Floats, Ints
from lmcore.functions import sigmoid
from lmcore.probability import top_logit
from lmcore.shapes import Shape, require_same
from lmcore.tensor import Operand, Tensor, value_of


def mean_squared_error(predictions: Tensor, targets: Operand) -> Tensor:
    """The mean of (predictions - targets)², over every entry."""
    require_same(predictions.shape, value_of(targets).shape, ("predictions", "targets"))
    error = predictions - targets
    return (error * error).mean()


def cross_entropy(logits: Operand, labels: ArrayLike, smoothing: float = 0.0) -> Tensor:
    """The mean of -ln softmax(logits)[label], in nats. logits (..., classes), labels (...) -> ()

    `smoothing` takes that share of the target and spreads it over all classes, the right one included (chapter 4).
    """
    if not 0 <= smoothing <= 1:
        raise ValueError(f"smoothing lies between 0 and 1, not at {smoothing}")
    z, smoothing = value_of(logits), float(smoothing)
    right = _checked(labels, z.shape)
    at_label = (*np.indices(right.shape), right)
    shifted = z - top_logit(z)
    raised = np.exp(shifted)
    total = raised.sum(axis=-1)
    surprise = np.log(total) - shifted[at_label]  # -ln p, with no log of a p that has rounded to 0.
    if smoothing:
        surprise = (1 - smoothing) * surprise + smoothing * (np.log(total) - shifted.mean(axis=-1))

    def p_minus_y(gradient: Floats) -> Floats:
        gap = raised / total[..., None]
        gap[at_label] -= 1 - smoothing
        if smoothing:
            gap -= smoothing / raised.shape[-1]
        gap *= gradient / right.size
        return gap

    return Tensor(surprise.mean(), [(logits, p_minus_y)])


def binary_cross_entropy(logits: Tensor, targets: ArrayLike) -> Tensor:
    """Cross-entropy for a yes or a no: one logit each, whose sigmoid is the probability that the target is 1."""
    z, y = logits.value, value_of(targets, like=logits)
    require_same(z.shape, y.shape, ("logits", "targets"))
    if not ((y >= 0) & (y <= 1)).all():
        raise ValueError("targets lie between 0 and 1: write a no as 0, not as -1")
    loss = (np.logaddexp(0, z) - y * z).mean()
    return Tensor(loss, [(logits, lambda gradient: gradient * (sigmoid(z).value - y) / z.size)])


def accuracy(logits: Operand, labels: ArrayLike) -> float:
    """The share of rows whose largest logit is at the label. A row with a NaN is wrong."""
    value = value_of(logits)
    right = _checked(labels, value.shape)
    return float(np.mean((value.argmax(axis=-1) == right) & ~np.isnan(value).any(axis=-1)))


def _checked(labels: ArrayLike, logits: Shape) -> Ints:
    right = np.asarray(labels)
    if not logits or right.shape != logits[:-1]:
        raise ValueError(f"logits of shape {logits} need labels of shape {logits[:-1]}, one a row, not {right.shape}")
    if right.size == 0:
        raise ValueError("there are no examples")
    if right.dtype.kind not in "iu":
        raise ValueError(f"labels are class numbers, so they must be integers, not {right.dtype}")
    if (outside := right[(right < 0) | (right >= logits[-1])]).size:
        raise ValueError(f"with {logits[-1]} classes a label runs from 0 to {logits[-1] - 1}, but one is {outside[0]}")
    return right
