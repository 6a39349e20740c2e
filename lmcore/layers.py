"""Layers: functions that own their parameters (chapters 2, 4 and 5).

>>> model = mlp([64, 32, 10], np.random.default_rng(0))
>>> [parameter.shape for parameter in model.parameters()]
[(64, 32), (32,), (32, 10), (10,)]
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, DTypeLike

from lmcore.arrays import Floats
from lmcore.functions import relu
from lmcore.initialisers import Initialiser, he
from lmcore.parts import Holder, walk
from lmcore.shapes import require_same
from lmcore.tensor import Operand, Tensor, as_tensor, no_gradients

Step = Callable[[Any], Tensor]  # A layer, or a plain function such as relu.

_predicting = ContextVar("predicting", default=False)


class Statistic(Tensor):
    """Numbers that a layer keeps and saves, but that no optimiser trains."""


class Layer(Holder):
    """The base of every layer and model. It finds their parameters.

    Write `__call__`. Any Tensor or Layer that is an attribute, or in a list, tuple or dict that is one, is found.

    An activation that a call leaves on `self` is not a parameter.
    """

    _training = True

    @property
    def training(self) -> bool:
        """False inside `predict`, which is evaluation mode. Dropout and batch norm then act differently."""
        return self._training and not _predicting.get()

    @training.setter
    def training(self, training: bool) -> None:
        self._training = training

    def __call__(self, *inputs: Any, **options: Any) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} needs a __call__ method")

    def parameters(self) -> list[Tensor]:
        """What an optimiser trains. One that is shared by two layers comes once."""
        return [tensor for tensor in self.tensors().values() if not isinstance(tensor, Statistic)]

    def predict(self, *inputs: Any, **options: Any) -> Floats:
        """The output as a plain array, in evaluation mode and with no graph kept."""
        before = _predicting.set(True)
        try:
            with no_gradients():
                return self(*inputs, **options).value
        finally:
            _predicting.reset(before)

    def state(self) -> dict[str, Floats]:
        """A copy of all that the layer has learnt, by name."""
        return {name: tensor.value.copy() for name, tensor in self.tensors().items()}

    def load(self, state: Mapping[str, ArrayLike]) -> None:
        """Go back to a `state`. If it does not fit, nothing is changed."""
        tensors = self.tensors()
        if odd := tensors.keys() ^ state.keys():
            raise ValueError(f"{min(odd)} is in the {'layer' if min(odd) in tensors else 'state'} only")
        values = {name: np.array(state[name], tensor.value.dtype) for name, tensor in tensors.items()}
        for name, tensor in tensors.items():
            require_same(tensor.shape, values[name].shape, (f"the layer's {name}", "the state's"))
        for name, tensor in tensors.items():
            tensor.value = values[name]

    def astype(self, dtype: DTypeLike) -> Self:
        """Convert this layer, which starts in float64. float32 is about twice as quick on large arrays."""
        for tensor in self.tensors().values():
            tensor.value = tensor.value.astype(dtype, copy=False)
        return self

    def tensors(self) -> dict[str, Tensor]:
        """The parameters and statistics themselves, by name."""
        tensors: dict[str, Tensor] = {}
        for name, tensor in walk(self):
            if tensors.setdefault(name, tensor) is not tensor:
                raise ValueError(f"two Tensors would both be saved as {name}: change one of their keys")
        return tensors


class Linear(Layer):
    """x @ weights + bias. (..., inputs) -> (..., outputs)"""

    def __init__(self, inputs: int, outputs: int, rng: Generator, initialiser: Initialiser = he, bias: bool = True):
        self.weights = Tensor(initialiser(inputs, outputs, rng))
        self.bias = Tensor(np.zeros(outputs)) if bias else None

    def __call__(self, x: Any) -> Tensor:
        if self.bias is None:
            return x @ self.weights
        return x @ self.weights + self.bias


class Dropout(Layer):
    """In training, zero each entry with probability `rate`, and scale up the rest so that the mean stays put."""

    def __init__(self, rate: float, rng: Generator) -> None:
        if not 0 <= rate < 1:
            raise ValueError(f"a dropout rate is at least 0 and below 1, not {rate}")
        self.rate, self.rng = float(rate), rng

    def __call__(self, x: Operand) -> Tensor:
        x = as_tensor(x)
        if not self.training or self.rate == 0:
            return x
        kept = self.rng.random(x.shape, np.float32) >= self.rate
        return x * (kept * x.value.dtype.type(1 / (1 - self.rate)))


class Sequential(Layer):
    """Each step's output is the next one's input."""

    def __init__(self, *steps: Step) -> None:
        self.steps = list(steps)

    def __call__(self, x: Any) -> Tensor:
        for step in self.steps:
            x = step(x)
        return x


class Residual(Sequential):
    """x + f(x), where f is the steps in turn."""

    def __call__(self, x: Any) -> Tensor:
        change = super().__call__(x)
        require_same(np.shape(x), change.shape, ("a residual's input", "its branch's output"))
        return change + x


def mlp(sizes: Sequence[int], rng: Generator, activation: Step = relu, initialiser: Initialiser = he) -> Sequential:
    """A multilayer perceptron: Linear layers of these widths, with the activation between them but not after."""
    if len(sizes) < 2:
        raise ValueError(f"give the number of inputs, any hidden widths, and the number of outputs, not {sizes}")
    steps: list[Step] = []
    for inputs, outputs in pairwise(sizes):
        steps += [Linear(inputs, outputs, rng, initialiser), activation]
    return Sequential(*steps[:-1])
