"""A Transformer's blocks on bare arrays, for decoding. This is for speed alone, and is not course reading.

A token is one short vector, so a `Tensor` and a check of shapes for each operation cost as much as the arithmetic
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
from lmcore.layers import Dropout, Linear
from lmcore.norms import LayerNorm, RMSNorm
from lmcore.positions import rotate
from lmcore.tensor import Tensor, value_of
from lmcore.transformer import Block, FeedForward, Transformer


def quickened(model: Transformer) -> Transformer:
    """A twin with the very same weights, for `predict` with a cache."""
    if type(model) is not Transformer:
        return model
    twin = copy.copy(model)
    vars(twin)["blocks"] = [partial(_block, block) if _is_usual(block) else block for block in model.blocks]
    return twin


def _is_usual(block: object) -> bool:
    return type(block) is Block and block.residuals and type(block.dropout) is Dropout


def _run(part: Any, x: Floats, *cache: KeyValueCache) -> Floats:
    form = _FORMS.get(type(part))
    return form(part, x, *cache) if form else value_of(part(Tensor(x), *cache))


def _block(block: Block, stream: Tensor, cache: KeyValueCache) -> Tensor:
    x = stream.value
    h = x + _run(block.attention, _run(block.attention_norm, x), cache)
    return Tensor(h + _run(block.feed_forward, _run(block.feed_forward_norm, h)))


def _linear(layer: Linear, x: Floats) -> Floats:
    product = (x.reshape(-1, x.shape[-1]) @ layer.weights.value).reshape(*x.shape[:-1], -1)
    return product if layer.bias is None else product + layer.bias.value


def _rms_norm(layer: RMSNorm | LayerNorm, x: Floats) -> Floats:
    return x / np.sqrt(np.vecdot(x, x)[..., None] / x.shape[-1] + float(layer.epsilon)) * layer.gain.value


def _layer_norm(layer: LayerNorm, x: Floats) -> Floats:
    return _rms_norm(layer, x - np.add.reduce(x, -1, keepdims=True) / x.shape[-1]) + layer.bias.value


def _feed_forward(layer: FeedForward, x: Floats) -> Floats:
    if layer.gate is None:
        return _run(layer.down, _run(layer.bend, _run(layer.up, x)))
    return _run(layer.down, _run(layer.bend, _run(layer.gate, x)) * _run(layer.up, x))


def _attention(layer: SelfAttention, x: Floats, cache: KeyValueCache) -> Floats:
    batch, tokens, _ = x.shape
    d = layer.head_width
    q, k, v = [
        _run(part, x).reshape(batch, tokens, -1, d).swapaxes(1, 2) for part in (layer.queries, layer.keys, layer.values)
    ]
    if layer.rotary is not None:
        both = rotate(np.concatenate([q, k], axis=1), np.arange(tokens) + cache.length, layer.rotary).value
        q, k = both[:, : layer.heads], both[:, layer.heads :]
    k, v = cache.extend(k, v)
    # The heads of a group are so many more queries for their key head, whose keys then need no copying.
    scores = (q / math.sqrt(d)).reshape(batch, layer.key_heads, -1, d) @ k.mT
    if (allowed := layer.mask(tokens, cache)) is not None:
        scores = np.where(allowed, scores.reshape(batch, layer.heads, tokens, -1), -np.inf).reshape(scores.shape)
    raised = np.exp(scores - np.maximum.reduce(scores, -1, keepdims=True))
    found = raised @ v / np.add.reduce(raised, -1, keepdims=True)
    return _run(layer.output, found.reshape(batch, layer.heads, tokens, d).swapaxes(1, 2).reshape(x.shape))


_FORMS: dict[type, Callable[..., Floats]] = {
    Linear: _linear,
    LayerNorm: _layer_norm,
    RMSNorm: _rms_norm,
    FeedForward: _feed_forward,
    SelfAttention: _attention,
}
