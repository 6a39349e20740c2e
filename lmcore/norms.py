"""Putting a signal back to a standard size (chapter 5). The three differ in the axis, and in whether they centre.

>>> LayerNorm(2)([[1.0, 3.0]]).value.round(3)
array([[-1.,  1.]])
"""

import numpy as np

from lmcore.arrays import Floats
from lmcore.layers import Layer, Statistic
from lmcore.shapes import Axes
from lmcore.tensor import Operand, Tensor, as_tensor, value_of


def normalise(x: Operand, axis: Axes, epsilon: float = 1e-5, centre: bool = True) -> Tensor:
    """(x - mean) / sqrt(variance + epsilon) along `axis`. Without `centre`, the mean counts as 0."""
    value = value_of(x)
    centred = value - value.mean(axis, keepdims=True) if centre else value
    variance = (centred * centred).mean(axis, keepdims=True)
    spread = np.sqrt(variance + float(epsilon))
    x_hat = centred / spread

    def rule(gradient: Floats) -> Floats:
        # Stretching x, or shifting it, leaves x_hat as it was. So those two parts of the gradient are taken out.
        result = gradient - x_hat * (gradient * x_hat).mean(axis, keepdims=True)
        if centre:
            result -= gradient.mean(axis, keepdims=True)
        return result / spread

    return Tensor(x_hat, [(x, rule)])


class _Norm(Layer):
    def __init__(self, width: int, epsilon: float) -> None:
        self.gain, self.epsilon = Tensor(np.ones(width)), epsilon

    def _checked(self, x: Operand) -> Tensor:
        x = as_tensor(x, like=self.gain)
        if x.shape[-1:] != self.gain.shape:
            raise ValueError(f"a norm whose gain has shape {self.gain.shape} cannot take an input of shape {x.shape}")
        return x


class RMSNorm(_Norm):
    """Divide each row by its root mean square. (..., width) -> (..., width)"""

    def __init__(self, width: int, epsilon: float = 1e-5) -> None:
        super().__init__(width, epsilon)

    def __call__(self, x: Operand) -> Tensor:
        x_hat = normalise(self._checked(x), -1, self.epsilon, centre=False)  # x / sqrt(mean(x * x) + epsilon)
        return self.gain * x_hat


class LayerNorm(_Norm):
    """Give each row mean 0 and variance 1. (..., width) -> (..., width)"""

    def __init__(self, width: int, epsilon: float = 1e-5) -> None:
        super().__init__(width, epsilon)
        self.bias = Tensor(np.zeros(width))

    def __call__(self, x: Operand) -> Tensor:
        x_hat = normalise(self._checked(x), -1, self.epsilon)  # (x - mean) / sqrt(variance + epsilon)
        return self.gain * x_hat + self.bias


class BatchNorm(_Norm):
    """Give each column mean 0 and variance 1 over the batch. (..., width) -> (..., width)

    Each batch moves the running statistics a share `rate` of the way to its own. `predict` uses those.
    """

    def __init__(self, width: int, epsilon: float = 1e-5, rate: float = 0.1) -> None:
        super().__init__(width, epsilon)
        self.bias, self.rate = Tensor(np.zeros(width)), float(rate)
        self.running_mean, self.running_variance = Statistic(np.zeros(width)), Statistic(np.ones(width))

    def __call__(self, x: Operand) -> Tensor:
        x = self._checked(x)
        mean, variance = self.running_mean, self.running_variance
        if not self.training:
            return (x - mean.value) / np.sqrt(variance.value + self.epsilon) * self.gain + self.bias
        rows = value_of(x.value, like=self.gain).reshape(-1, x.shape[-1])
        if len(rows) < 2:
            raise ValueError(f"batch norm needs two or more rows in training, not shape {x.shape}: use `predict`")
        mean.value = mean.value + self.rate * (rows.mean(axis=0) - mean.value)
        # The batch is normalised by its own variance, over n. The estimate for unseen data is over n - 1.
        variance.value = variance.value + self.rate * (rows.var(axis=0, ddof=1) - variance.value)
        return normalise(x, tuple(range(len(x.shape) - 1)), self.epsilon) * self.gain + self.bias
