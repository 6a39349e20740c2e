"""Each token looks up what it needs from the others (chapter 10).

>>> attention([[1.0]], [[1.0], [0.0]], [[10.0], [20.0]]).value.round(2).tolist()
[[12.69]]
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from lmcore.arrays import Bools, Floats, Ints
from lmcore.functions import softmax
from lmcore.initialisers import Initialiser, xavier
from lmcore.joining import stack
from lmcore.layers import Layer, Linear
from lmcore.positions import rotate
from lmcore.shapes import require_same
from lmcore.tensor import Operand, Tensor, as_tensor


def attention(queries: Operand, keys: Operand, values: Operand, allowed: ArrayLike | None = None) -> Tensor:
    """Scaled dot-product attention: mix the values by how well each key matches each query.

    queries (..., n, d), keys (..., m, d), values (..., m, v), allowed (n, m) -> (..., n, v)
    """
    weights = attention_weights(queries, keys, allowed)  # softmax(queries @ keys.T / sqrt(d)), where allowed.
    return weights @ values


def attention_weights(queries: Operand, keys: Operand, allowed: ArrayLike | None = None) -> Tensor:
    """How much each query takes from each key. Each row sums to 1. -> (..., n, m)"""
    queries = as_tensor(queries)
    keys = as_tensor(keys, like=queries)
    if min(len(queries.shape), len(keys.shape)) < 2 or queries.shape[-1] != keys.shape[-1]:
        raise ValueError(f"queries of shape {queries.shape} and keys of shape {keys.shape} must be rows of one width")
    # A dot product of d terms spreads like sqrt(d). Unscaled, the softmax would put all its weight on one key.
    scores = queries @ keys.swapaxes(-1, -2) / math.sqrt(queries.shape[-1])
    if allowed is None:
        return softmax(scores)
    allowed = np.asarray(allowed)
    require_same(allowed.shape[-2:], scores.shape[-2:], ("the mask", "the scores"))
    if allowed.dtype != bool or not allowed.any(axis=-1).all():
        raise ValueError("a mask holds True and False, and must allow each query at least one key")
    return softmax(scores + np.where(allowed, 0, -np.inf))


def causal_mask(queries: int, keys: int | None = None) -> Bools:
    """True where a key is not later than its query. If there are more keys, the queries are the last tokens."""
    keys = queries if keys is None else keys
    return np.tri(queries, keys, keys - queries, dtype=bool)


def split_heads(x: Tensor, heads: int) -> Tensor:
    """Give each head its own run of columns. (..., tokens, width) -> (..., heads, tokens, width / heads)"""
    *leading, tokens, width = x.shape
    return x.reshape(*leading, tokens, heads, width // heads).swapaxes(-2, -3)


def join_heads(x: Tensor) -> Tensor:
    """Put the heads side by side again. (..., heads, tokens, d) -> (..., tokens, heads * d)"""
    *leading, heads, tokens, d = x.shape
    return x.swapaxes(-2, -3).reshape(*leading, tokens, heads * d)


class KeyValueCache:
    """A KV cache: the keys and values of the tokens so far, for one layer. No gradient passes through it.

    Texts of unequal length make a batch by being padded on the left. `padding` says how much each has, (batch,).
    """

    def __init__(self, capacity: int, padding: Ints | None = None) -> None:
        self.capacity, self.length, self.padding = capacity, 0, padding
        self._stores: list[Floats] = []

    @property
    def nbytes(self) -> int:
        """The memory that the tokens so far take."""
        return sum(store[..., : self.length, :].nbytes for store in self._stores)

    def copy(self, rows: Sequence[int], length: int, capacity: int) -> "KeyValueCache":
        """A new cache with the first `length` tokens of these rows of the batch. A row may be named twice."""
        new = KeyValueCache(capacity, None if self.padding is None else self.padding[list(rows)])
        if length:
            new.extend(*(store[list(rows), ..., : min(length, self.length), :] for store in self._stores))
        return new

    def mask(self, tokens: int) -> Bools | None:
        """What each of the last `tokens` may look at. None means everything."""
        if self.padding is None:
            return causal_mask(tokens, self.length) if tokens > 1 else None
        real = np.arange(self.length) >= self.padding[:, None, None, None]
        itself = np.eye(tokens, self.length, self.length - tokens, dtype=bool)  # Padding must look somewhere.
        return causal_mask(tokens, self.length) & real | itself

    def extend(self, keys: Floats, values: Floats) -> tuple[Floats, Floats]:
        """Take in some more, (..., tokens, d), and return all that there are now."""
        end = self.length + keys.shape[-2]
        if end > self.capacity:
            raise ValueError(f"this cache holds {self.capacity} tokens, not {end}")
        # Room for all is set aside once. Joining at every step would copy the whole past every time.
        self._stores = self._stores or [
            np.empty((*new.shape[:-2], self.capacity, new.shape[-1]), new.dtype) for new in (keys, values)
        ]
        for store, new in zip(self._stores, (keys, values), strict=True):
            require_same(store[..., self.length : end, :].shape, new.shape, ("the cache's room", "what is added"))
            store[..., self.length : end, :] = new
        self.length = end
        return self._stores[0][..., :end, :], self._stores[1][..., :end, :]


class SelfAttention(Layer):
    """Multi-head self-attention. Each head has width / heads numbers. (..., tokens, width) -> (..., tokens, width)

    With fewer `key_heads`, neighbouring heads share their keys and values. `rotary` is the base of rotary positions.
    With a `window`, a token sees none that stands that many places back, or more.
    """

    def __init__(
        self,
        width: int,
        heads: int,
        rng: Generator,
        *,
        key_heads: int | None = None,
        causal: bool = True,
        window: int | None = None,
        rotary: float | None = None,
        bias: bool = True,
        initialiser: Initialiser = xavier,
    ) -> None:
        key_heads = heads if key_heads is None else key_heads
        if min(heads, key_heads) < 1 or width % heads or heads % key_heads:
            raise ValueError(f"heads must divide the width, and key_heads the heads: not {width}, {heads}, {key_heads}")
        self.heads, self.key_heads, self.head_width = heads, key_heads, width // heads
        self.causal, self.window, self.rotary = causal, window, rotary
        self.queries = Linear(width, width, rng, initialiser, bias)
        self.keys = Linear(width, key_heads * self.head_width, rng, initialiser, bias)
        self.values = Linear(width, key_heads * self.head_width, rng, initialiser, bias)
        self.output = Linear(width, width, rng, initialiser, bias)

    def __call__(self, x: Operand, cache: KeyValueCache | None = None) -> Tensor:
        """With a cache, x holds only the new tokens."""
        q, k, v = self.project(x, cache)
        found = attention(q, k, v, self.mask(q.shape[-2], cache))
        return self.output(join_heads(found))

    def weights(self, x: Operand) -> Floats:
        """Where each head looks. -> (..., heads, tokens, tokens)"""
        q, k, _ = self.project(x)
        return attention_weights(q, k, self.mask(q.shape[-2], None)).value

    def mask(self, tokens: int, cache: KeyValueCache | None) -> Bools | None:
        """What each of the last `tokens` may look at. None means everything."""
        if cache is None:
            seen, allowed = tokens, causal_mask(tokens) if self.causal else None
        elif self.causal:
            seen, allowed = cache.length, cache.mask(tokens)
        else:
            raise ValueError("a cache needs the causal mask: without it, a new token changes the earlier ones")
        if self.window is None:
            return allowed
        near = ~np.tri(tokens, seen, seen - tokens - self.window, dtype=bool)
        return near if allowed is None else allowed & near

    def project(self, x: Operand, cache: KeyValueCache | None = None) -> tuple[Tensor, Tensor, Tensor]:
        """The queries, keys and values of each head. -> (..., heads, tokens, d) each"""
        if np.ndim(x) < 2:
            raise ValueError(f"attention needs (..., tokens, width), not shape {np.shape(x)}")
        q = split_heads(self.queries(x), self.heads)
        k = split_heads(self.keys(x), self.key_heads)
        v = split_heads(self.values(x), self.key_heads)
        if self.rotary is not None:  # Only the gaps between positions count, so padding changes nothing here.
            places = np.arange(q.shape[-2]) + (cache.length if cache else 0)
            q, k = rotate(q, places, self.rotary), rotate(k, places, self.rotary)
        if cache is not None:
            k, v = map(Tensor, cache.extend(k.value, v.value))
        return q, self._for_each_head(k), self._for_each_head(v)

    def _for_each_head(self, x: Tensor) -> Tensor:
        """Grouped-query attention: each key head's keys or values, once for each head of its group."""
        if (group := self.heads // self.key_heads) == 1:
            return x
        return stack([x] * group, axis=-3).reshape(*x.shape[:-3], self.heads, *x.shape[-2:])
