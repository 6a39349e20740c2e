"""A Transformer's blocks on bare arrays, for decoding. This is for speed alone, and is not course reading.

A token is one short vector, so a `Tensor` and a check of shapes for each operation cost more than the arithmetic
between the matrix products. Each function here repeats one layer's `__call__` without them, and is tested equal to it.
A part of any other type, such as a learner's own or a subclass, is called as it is.
"""

import copy
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from lmcore.arrays import Floats
from lmcore.attention import KeyValueCache, SelfAttention
from lmcore.functions import gelu
from lmcore.layers import Dropout, Linear
from lmcore.norms import LayerNorm, RMSNorm
from lmcore.positions import rotate
from lmcore.products import times
from lmcore.shapes import Shape
from lmcore.speed.layout import side_by_side
from lmcore.tensor import Tensor, value_of
from lmcore.transformer import Block, FeedForward, Transformer

Projection = Callable[[Floats, Shape], Floats]


def quickened(model: Transformer) -> Transformer:
    """A twin with the very same weights, for `predict` with a cache."""
    if type(model) is not Transformer:
        return model
    twin = copy.copy(model)
    vars(twin)["blocks"] = [
        partial(_block, block, _projection(block.attention)) if _is_usual(block) else block for block in model.blocks
    ]
    return twin


def _is_usual(block: object) -> bool:
    if type(block) is not Block:
        return False
    return block.residuals and type(block.attention) is SelfAttention and type(block.dropout) is Dropout


def _projection(layer: SelfAttention) -> Projection:
    """From x to its queries, keys and values side by side: in one product, if their weights lie so."""
    parts = layer.queries, layer.keys, layer.values
    if all(type(part) is Linear for part in parts):
        weights = side_by_side([part.weights.value for part in parts])
        if weights is not None:
            bias = np.concatenate([_bias(part) for part in parts])
            return lambda x, shape: times(x, weights) + bias
    return lambda x, shape: np.concatenate([_run(part, x, shape) for part in parts], axis=-1)


def _bias(layer: Linear) -> Floats:
    return np.zeros_like(layer.weights.value[0]) if layer.bias is None else layer.bias.value


def _run(part: Any, x: Floats, shape: Shape) -> Floats:
    """x has a row for each token, or is a vector if there is only one. `shape` is (batch, tokens)."""
    if form := _FORMS.get(type(part)):
        return form(part, x, shape)
    return value_of(part(Tensor(x.reshape(*shape, -1)))).reshape(*x.shape[:-1], -1)


def _block(block: Block, project: Projection, stream: Tensor, cache: KeyValueCache) -> Tensor:
    shape = stream.shape[:-1]
    x = stream.value.ravel() if shape == (1, 1) else stream.value.reshape(-1, stream.shape[-1])
    h = x + _attention(block.attention, project(_run(block.attention_norm, x, shape), shape), shape, cache)
    h += _run(block.feed_forward, _run(block.feed_forward_norm, h, shape), shape)
    return Tensor(h.reshape(stream.shape))


def _linear(layer: Linear, x: Floats, shape: Shape) -> Floats:
    product = times(x, layer.weights.value)
    if layer.bias is not None:
        product += layer.bias.value
    return product


def _rms_norm(layer: RMSNorm | LayerNorm, x: Floats, shape: Shape) -> Floats:
    scale = (np.vecdot(x, x) / x.shape[-1] + float(layer.epsilon)) ** -0.5
    return (x.T * scale).T * layer.gain.value  # Turned, so that a vector's scale can be a mere number.


def _layer_norm(layer: LayerNorm, x: Floats, shape: Shape) -> Floats:
    return _rms_norm(layer, (x.T - np.add.reduce(x, -1) / x.shape[-1]).T, shape) + layer.bias.value


def _feed_forward(layer: FeedForward, x: Floats, shape: Shape) -> Floats:
    hidden = _run(layer.up, x, shape)
    if layer.gate is not None:
        hidden = hidden * _run(layer.bend, _run(layer.gate, x, shape), shape)
    else:
        hidden = _gelu(hidden) if layer.bend is gelu else _run(layer.bend, hidden, shape)
    return _run(layer.down, hidden, shape)


def _gelu(x: Floats) -> Floats:
    linear = math.sqrt(2 / math.pi)
    return (np.tanh((x * x * (0.044715 * linear) + linear) * x) * 0.5 + 0.5) * x


def _attention(layer: SelfAttention, qkv: Floats, shape: Shape, cache: KeyValueCache) -> Floats:
    (batch, tokens), d, rows = shape, layer.head_width, qkv.shape[:-1]
    qkv = qkv.reshape(batch, tokens, -1, d).swapaxes(1, 2)
    qk, v = qkv[:, : -layer.key_heads], qkv[:, -layer.key_heads :]
    if layer.rotary is not None:
        qk = rotate(qk, np.arange(tokens) + cache.length, layer.rotary).value
    q, (k, v) = qk[:, : layer.heads], cache.extend(qk[:, layer.heads :], v)
    # The heads of a group are so many more queries for their key head, whose keys then need no copying.
    scores = (q * d**-0.5).reshape(batch, layer.key_heads, -1, d) @ k.mT
    if (allowed := layer.mask(tokens, cache)) is not None:
        scores = np.where(allowed, scores.reshape(batch, layer.heads, tokens, -1), -np.inf).reshape(scores.shape)
    raised = np.exp(scores - np.maximum.reduce(scores, -1, keepdims=True))
    found = raised @ v / np.add.reduce(raised, -1, keepdims=True)
    return _run(layer.output, found.reshape(batch, layer.heads, tokens, d).swapaxes(1, 2).reshape(*rows, -1), shape)


_FORMS: dict[type, Callable[..., Floats]] = {
    Linear: _linear,
    LayerNorm: _layer_norm,
    RMSNorm: _rms_norm,
    FeedForward: _feed_forward,
}
