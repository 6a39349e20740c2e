"""Causal attention in strips of queries, for training. This is for speed alone, and is not course reading.

A strip needs only the keys up to its own end, so most of the scores that the mask would hide are never worked out.
Its scores also stay in the processor's cache, and one backward rule stands for the whole of `attention`.
"""

import copy
import math
from functools import partial

import numpy as np

from lmcore.arrays import Floats
from lmcore.attention import SelfAttention, causal_mask, join_heads
from lmcore.joining import stack
from lmcore.tensor import Tensor
from lmcore.transformer import Transformer

STRIP = 64


def in_strips(model: Transformer) -> Transformer:
    """A twin with the very same parameters, for a loss and its gradients. It takes no cache."""
    if not model.config.causal or model.config.window is not None:
        return model
    twin = copy.copy(model)
    twin.blocks = [copy.copy(block) for block in model.blocks]
    for block in twin.blocks:
        vars(block)["attention"] = partial(_self_attention, block.attention)
    return twin


def _self_attention(layer: SelfAttention, x: Tensor, cache: None) -> Tensor:
    return layer.output(join_heads(causal_attention(stack(layer.project(x)))))


def causal_attention(qkv: Tensor) -> Tensor:
    """Of stacked queries, keys and values, under the causal mask. (3, ..., tokens, d) -> (..., tokens, d)"""
    q, k, v = qkv.value
    tokens, scale = q.shape[-2], 1 / math.sqrt(q.shape[-1])
    q, found, strips = q * scale, np.empty_like(v), []
    hidden = np.where(causal_mask(STRIP), 0, -np.inf).astype(q.dtype)
    for start in range(0, tokens, STRIP):
        end = min(start + STRIP, tokens)
        rows, seen = np.s_[..., start:end, :], np.s_[..., :end, :]
        raised = q[rows] @ k[seen].mT
        raised[..., start:] += hidden[: end - start, : end - start]
        raised -= raised.max(axis=-1, keepdims=True)
        np.exp(raised, out=raised)
        total = raised.sum(axis=-1, keepdims=True)  # The weights are raised / total, and are never stored.
        found[rows] = raised @ v[seen] / total
        strips.append((rows, seen, raised, total))

    def rule(gradient: Floats) -> Floats:
        to_q, to_k, to_v = to_all = np.zeros_like(qkv.value)
        for rows, seen, raised, total in strips:
            shared = gradient[rows] / total
            to_v[seen] += raised.mT @ shared
            to_scores = shared @ v[seen].mT
            to_scores -= np.vecdot(shared, found[rows])[..., None]
            to_scores *= raised
            to_q[rows] = to_scores @ k[seen] * scale
            to_k[seen] += to_scores.mT @ q[rows]
        return to_all

    return Tensor(found, [(qkv, rule)])
