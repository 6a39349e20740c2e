"""Making one Tensor of several, or a larger one of a smaller (chapters 6 to 8). Each part gets its own gradient back.

>>> stack([Tensor([1.0, 2.0]), Tensor([3.0, 4.0])], axis=1).value.tolist()
[[1.0, 3.0], [2.0, 4.0]]
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from lmcore.arrays import Floats
from lmcore.tensor import Operand, Rule, Tensor, value_of


def concatenate(parts: Sequence[Operand], axis: int = -1) -> Tensor:
    """End to end, along an axis that they already have."""
    values = _values(parts)
    try:
        whole = np.concatenate(values, axis)
    except ValueError:
        raise ValueError(f"cannot join shapes {[value.shape for value in values]} along axis {axis}") from None
    edges = pairwise(accumulate((value.shape[axis] for value in values), initial=0))
    return Tensor(whole, [(part, _cut(axis, slice(*edge))) for part, edge in zip(parts, edges, strict=True)])


def stack(parts: Sequence[Operand], axis: int = 0) -> Tensor:
    """Side by side, along a new axis."""
    values = _values(parts)
    if len(shapes := {value.shape for value in values}) != 1:
        raise ValueError(f"only parts of one shape can be stacked, not shapes {sorted(shapes)}")
    return Tensor(np.stack(values, axis), [(part, _cut(axis, index)) for index, part in enumerate(parts)])


def pad(x: Operand, widths: Sequence[tuple[int, int]]) -> Tensor:
    """Zeros before and after, with a pair of counts for each axis."""
    value = value_of(x)
    inside = tuple(slice(before, before + size) for (before, _), size in zip(widths, value.shape, strict=True))
    return Tensor(np.pad(value, widths), [(x, lambda gradient: gradient[inside])])


def _values(parts: Sequence[Operand]) -> list[Floats]:
    """A constant takes the dtype of the Tensors beside it: the widest, if they differ."""
    tensors = [part for part in parts if isinstance(part, Tensor)]
    widest = max(tensors, key=lambda tensor: tensor.value.itemsize, default=None)
    return [value_of(part, like=widest) for part in parts]


def _cut(axis: int, index: int | slice) -> Rule:
    return lambda gradient: gradient[(*[slice(None)] * (axis % gradient.ndim), index)]
