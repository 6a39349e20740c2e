"""The exercises that a language model can be built from, each with the course's stand-in for it.

A stand-in calls the smaller parts through `run`, so a learner's softmax is used even before their attention exists.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from lmcore import bpe, functions, positions, probability, sampling
from lmcore.arrays import Bools, Floats
from lmcore.attention import causal_mask, split_heads
from lmcore.norms import normalise
from lmcore.tensor import Tensor

Run = Callable[..., Any]  # run(name, *arguments) calls whichever version of a part is in use.
Branch = Callable[[Floats], Floats]


def _copies(*arguments: Any) -> list[Any]:
    """The exercises are set in float64, and an answer must not be able to reach the model's own weights."""

    def copy(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return value.astype(np.float64 if value.dtype.kind == "f" else value.dtype)
        return list(value) if isinstance(value, list) else value

    return list(map(copy, arguments))


def _lists(*arguments: Any) -> list[Any]:
    """Decoding's exercises are checked on lists, so a right answer may not know what to do with an array."""
    return _copies(*(each.tolist() if isinstance(each, np.ndarray) else each for each in arguments))


def _lookups(queries: Floats, keys: Floats, values: Floats, w_o: Floats, heads: int) -> list[Any]:
    """The exercise has no biases and no rotary positions. So x is one-hot, and looks up rows that have had both."""
    tokens, width = queries.shape
    tables = [np.pad(rows, [(0, width - tokens), (0, 0)]) for rows in (queries, keys, values)]
    return _copies(np.eye(tokens, width), *tables, w_o, heads)


@dataclass(frozen=True)
class Part:
    name: str  # Of the function that the exercise asks for.
    exercise: str
    stand_in: Callable[..., Any]  # Takes `run`, and then the arguments.
    arguments: Callable[..., list[Any]] = _copies  # From the stand-in's arguments, fresh ones for the answer.
    gives_array: bool = True  # If so, a list will do, and is made into one.


def _merge(run: Run, symbols: Sequence[str], pair: tuple[str, str]) -> list[str]:
    return bpe.merge_pair(symbols, pair)


def _cut_word(run: Run, word: str, merges: Sequence[tuple[str, str]]) -> list[str]:
    pieces = [*word, bpe.END_OF_WORD]
    for pair in merges:
        pieces = list(run("merge", pieces, pair))
    return pieces


def _layer_norm(run: Run, x: Floats, gain: Floats, bias: Floats, epsilon: float) -> Floats:
    return normalise(x, -1, epsilon).value * gain + bias


def _split_heads(run: Run, x: Floats, heads: int) -> Floats:
    return split_heads(Tensor(x), heads).value


def _rotary(run: Run, x: Floats, places: Sequence[int], base: float) -> Floats:
    return positions.rotate(x, places, base).value


def _softmax(run: Run, logits: Floats) -> Floats:
    return probability.softmax(logits)


def _attention(run: Run, queries: Floats, keys: Floats, values: Floats, allowed: Bools) -> Floats:
    scores = queries @ keys.mT / math.sqrt(keys.shape[-1])
    scores[..., ~allowed] = -np.inf  # This refuses a mask of numbers, so that the caller who made it is blamed.
    return run("softmax", scores) @ values


def _multi_head(run: Run, queries: Floats, keys: Floats, values: Floats, w_o: Floats, heads: int) -> Floats:
    cut = [run("split_heads", each, heads) for each in (queries, keys, values)]
    return np.hstack(run("attention", *cut, causal_mask(len(queries)))) @ w_o


def _gelu(run: Run, x: Floats) -> Floats:
    return functions.gelu(x).value


def _block(run: Run, x: Floats, norm1: Branch, attend: Branch, norm2: Branch, feed_forward: Branch) -> Floats:
    x = x + attend(norm1(x))
    return x + feed_forward(norm2(x))


def _heat(run: Run, logits: Floats, temperature: float) -> Floats:
    return sampling.apply_temperature(logits, temperature)


def _top_k(run: Run, probabilities: Floats, k: int) -> Floats:
    return sampling.keep_top_k(probabilities, k)


def _top_p(run: Run, probabilities: Floats, p: float) -> Floats:
    return sampling.keep_top_p(probabilities, p)


def _next_token(run: Run, logits: Floats, temperature: float, k: int, p: float) -> Floats:
    return run("top_p", run("top_k", run("heat", logits, temperature), k), p)


def _draw(run: Run, probabilities: Floats, rng: np.random.Generator) -> int:
    return sampling.sample(probabilities, rng)


_on_lists = partial(Part, arguments=_lists, gives_array=False)

# In the order in which a token meets them, each after those that it is made of.
PARTS = {
    part.name: part
    for part in (
        _on_lists("merge", "merge-a-pair", _merge),
        _on_lists("cut_word", "apply-merges", _cut_word),
        Part("layer_norm", "layer-norm", _layer_norm),
        Part("split_heads", "attention-split-heads", _split_heads),
        Part("rotary", "rotary", _rotary),
        Part("softmax", "softmax", _softmax),
        Part("attention", "attention", _attention),
        Part("multi_head", "attention-multi-head", _multi_head, _lookups),
        Part("gelu", "gelu", _gelu),
        Part("block", "transformer-block", _block),
        _on_lists("heat", "temperature", _heat),
        _on_lists("top_k", "top-k", _top_k),
        _on_lists("top_p", "top-p", _top_p),
        _on_lists("next_token", "decoding-order", _next_token),
        _on_lists("draw", "draw-a-token", _draw),
    )
}
