"""Telling attention where each token stands (chapter 11). Learned positions are just an `Embedding`.

>>> sinusoidal([0, 1], width=4).round(2).tolist()
[[0.0, 1.0, 0.0, 1.0], [0.84, 0.54, 0.01, 1.0]]
"""

import numpy as np
from numpy.typing import ArrayLike

from lmcore.arrays import Floats
from lmcore.shapes import require_same
from lmcore.tensor import Operand, Tensor, value_of


def angles(positions: ArrayLike, width: int, base: float = 10_000) -> Floats:
    """One clock hand for each pair of numbers. The first turns a radian a token, and the last about 1 / base."""
    if width < 2 or width % 2:
        raise ValueError(f"positions turn pairs of numbers, so the width must be even, not {width}")
    return np.asarray(positions)[..., None] * float(base) ** (-np.arange(0, width, 2) / width)


def sinusoidal(positions: ArrayLike, width: int, base: float = 10_000) -> Floats:
    """The sine and the cosine of each hand in turn, to be added to the embeddings. (...) -> (..., width)"""
    turned = angles(positions, width, base)
    return np.stack([np.sin(turned), np.cos(turned)], axis=-1).reshape(*turned.shape[:-1], width)


def rotate(x: Operand, positions: ArrayLike, base: float = 10_000) -> Tensor:
    """Rotary positions (RoPE): turn each pair of a query or key by its hand's angle.

    x (..., tokens, d), positions (tokens,) -> (..., tokens, d)
    Entry i is paired with entry i + d / 2, as in the Llama checkpoints on the hub.
    """
    value = value_of(x)
    require_same(value.shape[-2:-1], np.shape(positions), ("the token axis", "the positions"))
    turned, half = angles(positions, value.shape[-1], base), value.shape[-1] // 2
    cos, sin = np.cos(turned).astype(value.dtype), np.sin(turned).astype(value.dtype)

    def turn(pairs: Floats, sin: Floats) -> Floats:
        x1, x2 = pairs[..., :half], pairs[..., half:]
        return np.concatenate([x1 * cos - x2 * sin, x1 * sin + x2 * cos], axis=-1)

    return Tensor(turn(value, sin), [(x, lambda gradient: turn(gradient, -sin))])  # The way back is to turn back.
