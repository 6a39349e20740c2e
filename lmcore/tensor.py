"""An autograd for arrays (chapter 2). Every later chapter trains with it.

A Tensor gets a gradient. A plain array or number beside it is a constant, and takes the Tensor's dtype.

>>> bias = Tensor([1.0, 2.0])
>>> (np.ones((3, 2)) + bias).sum().backward()
>>> bias.gradient
array([3., 3.])
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from lmcore.arrays import Floats, as_floats
from lmcore.graph import backward_order
from lmcore.products import times
from lmcore.shapes import Axes, Shape, require_broadcast, require_product, unbroadcast

Rule = Callable[[Floats], Floats]  # From the gradient of a result to the gradient of one of its inputs.

_recording = ContextVar("recording", default=True)
_clock = count(1)  # It lets an optimiser tell the latest loss's gradients from older ones.


@contextmanager
def no_gradients() -> Iterator[None]:
    """Inside this, results forget how they were made, which saves time and memory."""
    before = _recording.set(False)
    try:
        yield
    finally:
        _recording.reset(before)


class Tensor:
    """An array that remembers how it was made. `inputs` pairs each thing that went in with its backward rule."""

    __array_ufunc__ = None  # So that `array + tensor` is left to the Tensor.

    def __init__(self, value: ArrayLike, inputs: Sequence[tuple[Operand, Rule]] = ()) -> None:
        self.value = as_floats(value)
        recorded = inputs if _recording.get() else ()
        self.inputs = [(source, rule) for source, rule in recorded if isinstance(source, Tensor)]
        # A layer that keeps a Tensor does not take it for a parameter if it was computed, or was that layer's input.
        self.computed = bool(inputs)
        self.given_to: tuple[object, ...] = ()
        self._gradient: Floats | None = None
        self.reached_at = self.gradient_at = 0  # When `backward` last came here, and when the gradient was last set.

    @property
    def gradient(self) -> Floats | None:
        """Of the last loss whose `backward` reached this Tensor. It can also be set by hand."""
        return self._gradient

    @gradient.setter
    def gradient(self, gradient: Floats | None) -> None:
        self._gradient, self.gradient_at = gradient, next(_clock)

    @property
    def shape(self) -> Shape:
        return self.value.shape

    @property
    def ndim(self) -> int:
        return self.value.ndim

    def backward(self) -> None:
        """Set the `gradient` of each Tensor that this one depends on. It replaces an old one, and never adds to it."""
        if self.value.size != 1:
            raise ValueError(f"backward starts from one number, of shape (), not {self.shape}: take a sum or a mean")
        if not self.inputs:
            raise ValueError("this was not computed from any Tensor, or was computed inside no_gradients()")
        gradients, now = {self: np.ones_like(self.value)}, next(_clock)
        for node in backward_order(self):
            gradient = np.asarray(gradients.pop(node), node.value.dtype)
            node.gradient, node.reached_at = gradient, now
            for source, rule in node.inputs:
                share = unbroadcast(rule(gradient), source.shape)
                gradients[source] = gradients[source] + share if source in gradients else share

    def __add__(self, other: Operand) -> Tensor:
        a, b = _pair(self, other, "add")
        return Tensor(a + b, [(self, lambda gradient: gradient), (other, lambda gradient: gradient)])

    def __sub__(self, other: Operand) -> Tensor:
        a, b = _pair(self, other, "subtract")
        return Tensor(a - b, [(self, lambda gradient: gradient), (other, lambda gradient: -gradient)])

    def __mul__(self, other: Operand) -> Tensor:
        a, b = _pair(self, other, "multiply")
        return Tensor(a * b, [(self, lambda gradient: gradient * b), (other, lambda gradient: gradient * a)])

    def __truediv__(self, other: Operand) -> Tensor:
        a, b = _pair(self, other, "divide")
        share = a / b
        return Tensor(share, [(self, lambda gradient: gradient / b), (other, lambda gradient: -gradient * share / b)])

    def __pow__(self, power: float) -> Tensor:
        a, power = self.value, float(power)
        return Tensor(a**power, [(self, lambda gradient: gradient * power * a ** (power - 1 if power else 0))])

    def __matmul__(self, other: Operand) -> Tensor:
        a, b = self.value, value_of(other, like=self)
        require_product(a.shape, b.shape)
        if b.ndim == 1:  # A vector on the right is a matrix of one column.
            return (self @ (other if isinstance(other, Tensor) else b)[:, None])[..., 0]
        if a.ndim == 1:  # And one on the left is a matrix of one row.
            return (self[None] @ other)[..., 0, :]
        if a.ndim > 2 and b.ndim == 2:  # Matrices that all meet the same one are so many more rows.
            return (self.reshape(-1, len(b)) @ other).reshape(*a.shape[:-1], b.shape[1])
        return Tensor(
            times(a, b),  # This is a @ b.
            [(self, lambda gradient: times(gradient, b.mT)), (other, lambda gradient: times(a.mT, gradient))],
        )

    def __neg__(self) -> Tensor:
        return self * -1

    def __radd__(self, other: ArrayLike) -> Tensor:
        return self + other

    def __rsub__(self, other: ArrayLike) -> Tensor:
        return -self + other

    def __rmul__(self, other: ArrayLike) -> Tensor:
        return self * other

    def __rtruediv__(self, other: ArrayLike) -> Tensor:
        return self**-1 * other

    def __rmatmul__(self, other: ArrayLike) -> Tensor:
        constant = as_tensor(other, like=self)
        product = constant @ self
        product.inputs = [pair for pair in product.inputs if pair[0] is not constant]  # Nobody needs its gradient.
        return product

    def sum(self, axis: Axes = None, keepdims: bool = False) -> Tensor:
        total = self.value.sum(axis, keepdims=True)
        return Tensor(
            total if keepdims else total.squeeze(axis),
            [(self, lambda gradient: np.broadcast_to(gradient.reshape(total.shape), self.shape))],
        )

    def mean(self, axis: Axes = None, keepdims: bool = False) -> Tensor:
        total = self.sum(axis, keepdims)
        return total / (self.value.size / total.value.size)

    def reshape(self, *shape: int) -> Tensor:
        try:
            reshaped = self.value.reshape(*shape)
        except ValueError:
            raise ValueError(f"cannot reshape {self.shape} to {shape}") from None
        return Tensor(reshaped, [(self, lambda gradient: gradient.reshape(self.shape))])

    def swapaxes(self, one: int, other: int) -> Tensor:
        return Tensor(self.value.swapaxes(one, other), [(self, lambda gradient: gradient.swapaxes(one, other))])

    @property
    def T(self) -> Tensor:
        return Tensor(self.value.T, [(self, lambda gradient: gradient.T)])

    def __getitem__(self, index: Any) -> Tensor:
        parts = [part for part in (index if isinstance(index, tuple) else [index]) if not isinstance(part, slice)]

        def put_back(gradient: Floats) -> Floats:
            spread = np.zeros_like(self.value)
            if any(np.ndim(part) and np.asarray(part).dtype != bool for part in parts):
                np.add.at(spread, index, gradient)  # A list of places may name one twice, and each time counts.
            else:
                spread[index] = gradient
            return spread

        return Tensor(self.value[index], [(self, put_back)])

    def __float__(self) -> float:
        return float(self.value.item())

    def __array__(self, *arguments: object, **keywords: object) -> NoReturn:
        raise TypeError("NumPy would lose this Tensor's gradient: use the Tensor's own operations, or its `.value`")

    def __repr__(self) -> str:
        return f"Tensor({np.array2string(self.value, precision=4, prefix='Tensor(')})"


Operand = Tensor | ArrayLike


def value_of(operand: Operand, like: Tensor | None = None) -> Floats:
    """The numbers in a Tensor or in a constant. A constant takes the dtype of `like`, so float32 stays float32."""
    if isinstance(operand, Tensor):
        return operand.value
    return as_floats(operand) if like is None else np.asarray(operand, like.value.dtype)


def as_tensor(operand: Operand, like: Tensor | None = None) -> Tensor:
    """A Tensor as it is, or a new one that holds a constant, and so is no parameter."""
    if isinstance(operand, Tensor):
        return operand
    constant = Tensor(value_of(operand, like))
    constant.computed = True
    return constant


def _pair(tensor: Tensor, other: Operand, verb: str) -> tuple[Floats, Floats]:
    a, b = tensor.value, value_of(other, like=tensor)
    require_broadcast(a.shape, b.shape, verb)
    return a, b
