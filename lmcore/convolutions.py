"""One small layer, slid along a signal or over a picture (chapter 7).

Channels come last, as the width does everywhere else: a batch of signals is (batch, time, channels), and one of
pictures is (batch, rows, columns, channels). A kernel is (*size, inputs, outputs), and is not flipped.

>>> convolve([[[1.0], [2.0], [4.0], [7.0]]], [[[-1.0]], [[1.0]]]).value.ravel().tolist()
[1.0, 2.0, 3.0]
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from lmcore.arrays import Floats
from lmcore.initialisers import he
from lmcore.joining import pad
from lmcore.layers import Layer
from lmcore.shapes import Shape
from lmcore.tensor import Operand, Tensor, as_tensor, value_of

Padding = int | tuple[int, int]  # Zeros at both ends of each axis, or a pair for before and after.


def convolve(x: Operand, kernel: Operand, stride: int = 1, padding: Padding = 0, dilation: int = 1) -> Tensor:
    """Cut out every patch, and put each through the same Linear layer. The kernel says whether it is 1-D or 2-D."""
    size, inputs, outputs = _parts_of(kernel, x)
    cut = patches(pad(x, [(0, 0), *[_ends(padding)] * len(size), (0, 0)]), size, stride, dilation)
    flat = math.prod(size) * inputs
    return cut.reshape(*cut.shape[: 1 + len(size)], flat) @ as_tensor(kernel, cut).reshape(flat, outputs)


def convolve_transposed(
    x: Operand, kernel: Operand, stride: int = 1, padding: Padding = 0, dilation: int = 1
) -> Tensor:
    """Each input stamps a copy of the kernel, `stride` apart, and overlaps add up. `padding` is cut off the result."""
    size, inputs, outputs = _parts_of(kernel, x)
    _require_positive(stride=stride, dilation=dilation)
    x = as_tensor(x)
    matrix = as_tensor(kernel, x).reshape(-1, inputs, outputs).swapaxes(0, 1).reshape(inputs, -1)
    stamps = (x @ matrix).reshape(*x.shape[:-1], *size, outputs)
    places = x.shape[1:-1]
    lengths = [(count - 1) * stride + (taps - 1) * dilation + 1 for count, taps in zip(places, size, strict=True)]
    before, after = _ends(padding)
    if min(lengths) <= before + after:
        raise ValueError(f"cutting {before} and {after} off a result of size {tuple(lengths)} would leave nothing")
    whole = Tensor(
        _overlap_add(stamps.value, (x.shape[0], *lengths, outputs), size, stride, dilation),
        [(stamps, lambda gradient: patches(gradient, size, stride, dilation).value)],
    )
    return whole[(slice(None), *(slice(before, length - after) for length in lengths))]


def patches(x: Operand, size: Sequence[int], stride: int = 1, dilation: int = 1) -> Tensor:
    """What the kernel covers at each place where it fits. (batch, *lengths, C) -> (batch, *places, *size, C)"""
    value = value_of(x)
    _require_positive(size=min(size, default=0), stride=stride, dilation=dilation)
    spans = tuple((taps - 1) * dilation + 1 for taps in size)
    if value.ndim != len(size) + 2 or any(span > n for span, n in zip(spans, value.shape[1:], strict=False)):
        raise ValueError(f"a window that spans {spans} does not fit in (batch, ..., channels) of shape {value.shape}")
    places = [(length - span) // stride + 1 for length, span in zip(value.shape[1:-1], spans, strict=True)]
    cut = np.empty((len(value), *places, *size, value.shape[-1]), value.dtype)
    for tap, seen in _taps(places, size, stride, dilation):
        cut[tap] = value[seen]
    return Tensor(cut, [(x, lambda gradient: _overlap_add(gradient, value.shape, size, stride, dilation))])


def max_pool(x: Operand, size: int) -> Tensor:
    """The largest of each block of `size` along every axis but the batch and the channels. The first wins a tie."""
    cut = _blocks(x, size)
    winners = cut.value.argmax(axis=-2, keepdims=True) == np.arange(cut.shape[-2])[:, None]
    return Tensor(cut.value.max(axis=-2), [(cut, lambda gradient: gradient[..., None, :] * winners)])


def average_pool(x: Operand, size: int) -> Tensor:
    """The mean of each block. As in `max_pool`, what is left over at the end of an axis is dropped."""
    return _blocks(x, size).mean(axis=-2)


class Convolution(Layer):
    """A layer that slides the same kernel along a signal or over a picture.

    `size` is one number for a signal, and a pair for a picture. A `causal` layer pads on the left alone.
    """

    def __init__(
        self,
        inputs: int,
        outputs: int,
        size: int | tuple[int, ...],
        rng: Generator,
        *,
        stride: int = 1,
        padding: Padding = 0,
        dilation: int = 1,
        causal: bool = False,
    ) -> None:
        size = size if isinstance(size, tuple) else (size,)
        _require_positive(size=min(size), stride=stride, dilation=dilation)
        if causal:
            if len(size) != 1 or padding:
                raise ValueError("a causal layer is for signals, and chooses its own padding")
            # Each output then stands for `stride` inputs, and sees nothing after the last of them.
            padding = self._causal(max((size[0] - 1) * dilation + 1 - stride, 0))
        self.kernel = Tensor(he(math.prod(size) * inputs, outputs, rng).reshape(*size, inputs, outputs))
        self.bias = Tensor(np.zeros(outputs))
        self.stride, self.padding, self.dilation = stride, padding, dilation

    def __call__(self, x: Operand) -> Tensor:
        x = as_tensor(x, self.kernel)
        return convolve(x, self.kernel, self.stride, self.padding, self.dilation) + self.bias

    def _causal(self, overlap: int) -> Padding:
        return overlap, 0


class TransposedConvolution(Convolution):
    """Makes a signal `stride` times as long. A `causal` one cuts off the end that a later input would add to."""

    def __call__(self, x: Operand) -> Tensor:
        x = as_tensor(x, self.kernel)
        return convolve_transposed(x, self.kernel, self.stride, self.padding, self.dilation) + self.bias

    def _causal(self, overlap: int) -> Padding:
        return 0, overlap


def _taps(
    places: Sequence[int], size: Sequence[int], stride: int, dilation: int
) -> Iterator[tuple[tuple[slice | int, ...], tuple[slice, ...]]]:
    """For each entry of the kernel: where it is in the patches, and all the inputs that it passes over."""
    for tap in np.ndindex(*size):
        seen = (slice(k * dilation, k * dilation + n * stride, stride) for k, n in zip(tap, places, strict=True))
        yield (*[slice(None)] * (1 + len(size)), *tap), (slice(None), *seen)


def _overlap_add(cut: Floats, shape: Shape, size: Sequence[int], stride: int, dilation: int) -> Floats:
    """Put each patch back where it came from. It is both the backward rule of `patches` and a layer's forward one."""
    total = np.zeros(shape, cut.dtype)
    for tap, seen in _taps(cut.shape[1 : 1 + len(size)], size, stride, dilation):
        total[seen] += cut[tap]
    return total


def _blocks(x: Operand, size: int) -> Tensor:
    axes = max(value_of(x).ndim - 2, 1)
    cut = patches(x, [size] * axes, stride=size)
    return cut.reshape(*cut.shape[: 1 + axes], -1, cut.shape[-1])


def _parts_of(kernel: Operand, x: Operand) -> tuple[Shape, int, int]:
    theirs, mine = value_of(x).shape, value_of(kernel).shape
    if len(mine) < 3 or len(theirs) != len(mine) or theirs[-1] != mine[-2]:
        raise ValueError(
            f"a kernel (*size, inputs, outputs) of shape {mine} does not fit (batch, ..., inputs) of shape {theirs}"
        )
    return mine[:-2], mine[-2], mine[-1]


def _ends(padding: Padding) -> tuple[int, int]:
    ends = padding if isinstance(padding, tuple) else (padding, padding)
    if min(ends) < 0:
        raise ValueError(f"padding must be 0 or more, not {padding}")
    return ends


def _require_positive(**settings: int) -> None:
    for name, setting in settings.items():
        if setting < 1:
            raise ValueError(f"{name} must be 1 or more, not {setting}")
