"""Functions of a Tensor, each with its derivative beside it (chapters 1, 2 and 11)."""

import math

import numpy as np

from lmcore.arrays import Floats
from lmcore.probability import top_logit
from lmcore.tensor import Operand, Tensor, value_of


def relu(x: Operand) -> Tensor:
    """max(x, 0). At exactly 0 the slope counts as 0."""
    y = np.maximum(value_of(x), 0)
    return Tensor(y, [(x, lambda gradient: gradient * (y > 0))])


def tanh(x: Operand) -> Tensor:
    """Squashes each entry to between -1 and 1. Its slope is 1 - tanh(x)²."""
    y = np.tanh(value_of(x))
    return Tensor(y, [(x, lambda gradient: gradient * (1 - y * y))])


def sigmoid(x: Operand) -> Tensor:
    """1 / (1 + exp(-x))."""
    value = value_of(x)
    small = np.exp(-np.abs(value))  # exp of a large positive number would overflow.
    y = np.maximum(small, value >= 0) / (1 + small)  # The top is 1 for x >= 0, and exp(x) below that.
    return Tensor(y, [(x, lambda gradient: gradient * y * (1 - y))])


def gelu(x: Operand) -> Tensor:
    """GELU, a smooth ReLU, in the tanh form that GPT-2 uses."""
    z = value_of(x)
    inside = math.sqrt(2 / math.pi) * (z + 0.044715 * z * z * z)
    share = 0.5 * (1 + np.tanh(inside))  # How much of z gets through.

    def rule(gradient: Floats) -> Floats:
        inside_slope = math.sqrt(2 / math.pi) * (1 + 3 * 0.044715 * z * z)
        return gradient * (share + z * 2 * share * (1 - share) * inside_slope)

    return Tensor(z * share, [(x, rule)])


def exact_gelu(x: Operand) -> Tensor:
    """What `gelu` approximates: x times the share of the bell curve that lies below x."""
    from scipy.special import ndtr

    value = value_of(x)
    share = ndtr(value)

    def rule(gradient: Floats) -> Floats:
        return gradient * (share + value * np.exp(value * value / -2) / math.sqrt(2 * math.pi))

    return Tensor(value * share, [(x, rule)])


def elu(x: Operand) -> Tensor:
    """x above 0, and exp(x) - 1 below: a ReLU that levels off at -1."""
    value = value_of(x)
    slope = np.exp(np.minimum(value, 0))
    return Tensor(np.maximum(value, slope - 1), [(x, lambda gradient: gradient * slope)])


def silu(x: Operand) -> Tensor:
    """x sigmoid(x), the bend in SwiGLU."""
    return sigmoid(x) * x


def exp(x: Operand) -> Tensor:
    """e to the power of each entry. It is its own slope."""
    y = np.exp(value_of(x))
    return Tensor(y, [(x, lambda gradient: gradient * y)])


def log(x: Operand) -> Tensor:
    """The natural logarithm of each entry. Its slope is 1 / x."""
    value = value_of(x)
    return Tensor(np.log(value), [(x, lambda gradient: gradient / value)])


def softmax(logits: Operand, axis: int = -1) -> Tensor:
    """Probabilities along one axis. For a loss, use `cross_entropy` on the logits themselves."""
    z = value_of(logits)
    raised = np.exp(z - top_logit(z, axis))
    p = raised / raised.sum(axis, keepdims=True)
    return Tensor(p, [(logits, lambda gradient: p * (gradient - (gradient * p).sum(axis, keepdims=True)))])
