"""A learned vector for each token, and ways to look at those vectors (chapter 6).

>>> float(cosine_similarity([3.0, 4.0], [4.0, 3.0]).round(2))
0.96
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from lmcore.arrays import Floats, as_floats
from lmcore.initialisers import Initialiser, normal
from lmcore.layers import Layer
from lmcore.shapes import require_same
from lmcore.tensor import Operand, Tensor, as_tensor

_UNIT_SPREAD = normal(1)


class Embedding(Layer):
    """Row i of `table` is the vector of token i. ids (...) -> (..., width)"""

    def __init__(self, vocabulary: int, width: int, rng: Generator, initialiser: Initialiser = _UNIT_SPREAD) -> None:
        self.table = Tensor(initialiser(vocabulary, width, rng))

    def __call__(self, ids: ArrayLike) -> Tensor:
        ids, vocabulary = np.asarray(ids), self.table.shape[0]
        if ids.dtype.kind not in "iu":
            raise ValueError(f"ids are row numbers, so they must be integers, not {ids.dtype}")
        if (outside := ids[(ids < 0) | (ids >= vocabulary)]).size:
            raise ValueError(f"there is no id {outside[0]}: this vocabulary runs from 0 to {vocabulary - 1}")
        return self.table[ids]

    def unembed(self, x: Operand) -> Tensor:
        """Weight tying: a token's logit is the dot product of x with that token's own row. (..., vocabulary)"""
        return as_tensor(x, like=self.table) @ self.table.T


def cosine_similarity(a: ArrayLike, b: ArrayLike) -> Floats:
    """The cosine of the angle between vectors on the last axis. The other axes broadcast. A zero vector gives 0."""
    a, b = as_floats(a), as_floats(b)
    require_same(a.shape[-1:], b.shape[-1:], ("a vector", "the other"))
    lengths = np.linalg.norm(a, axis=-1) * np.linalg.norm(b, axis=-1)
    return np.vecdot(a, b) / np.where(lengths == 0, 1, lengths)


def principal_components(vectors: ArrayLike, count: int) -> tuple[Floats, Floats]:
    """The directions in which rows (n, width) spread most, (width, count), and each one's share of the variance."""
    rows = as_floats(vectors)
    if rows.ndim != 2 or not 1 <= count <= min(rows.shape):
        raise ValueError(f"cannot find {count} directions in vectors of shape {rows.shape}")
    _, spreads, directions = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    # A direction and its opposite are equally good. Fixing the sign gives the same picture on every machine.
    signs = np.sign(np.take_along_axis(directions, np.abs(directions).argmax(axis=1, keepdims=True), axis=1))
    variances = spreads * spreads
    return (directions * signs)[:count].T, variances[:count] / (variances.sum() or 1)
