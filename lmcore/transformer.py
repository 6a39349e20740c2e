"""The course's one Transformer (chapter 11). The story model, GPT-2 and a Llama are three `Config`s of it.

>>> model = Transformer(Config(vocabulary=50, width=16, blocks=2, heads=2, context=8), np.random.default_rng(0))
>>> model.logits([3, 1, 4]).shape
(3, 50)
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from lmcore.arrays import Floats, Ints
from lmcore.attention import KeyValueCache, SelfAttention
from lmcore.embeddings import Embedding
from lmcore.functions import exact_gelu, gelu, silu
from lmcore.initialisers import Initialiser, normal
from lmcore.layers import Dropout, Layer, Linear
from lmcore.norms import LayerNorm, RMSNorm
from lmcore.positions import sinusoidal
from lmcore.tensor import Operand, Tensor

_CHOICES = {
    "positions": ("learned", "sinusoidal", "rotary", "none"),
    "norm": ("layer", "rms"),
    "activation": ("gelu", "exact_gelu", "swiglu"),
}


@dataclass(frozen=True, kw_only=True)
class Config:
    """A Transformer's sizes, and the kinds of its parts. The defaults are GPT-2's choices."""

    vocabulary: int
    width: int
    blocks: int
    heads: int
    context: int  # The most tokens that it reads at once.
    window: int | None = None  # How many tokens each one can see, itself included. By default, all before it.
    key_heads: int | None = None  # By default, one for each head.
    hidden: int | None = None  # The feed-forward layer's width. By default, 4 times the model's.
    positions: Literal["learned", "sinusoidal", "rotary", "none"] = "learned"
    rotary_base: float = 10_000
    norm: Literal["layer", "rms"] = "layer"
    epsilon: float = 1e-5
    activation: Literal["gelu", "exact_gelu", "swiglu"] = "gelu"
    bias: bool = True  # In the Linear layers of the blocks.
    tied: bool = True
    dropout: float = 0.0  # On the embeddings, and on what each branch adds.
    causal: bool = True  # This and the next can be turned off, to see what they do.
    residuals: bool = True
    end_id: int | None = None
    more_end_ids: tuple[int, ...] = ()  # Other tokens that also stop a reply, as some chat models have.

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} is one of {', '.join(choices)}, not {getattr(self, name)!r}")
        for name in ("vocabulary", "width", "blocks", "heads", "context", "window", "key_heads", "hidden"):
            if (size := getattr(self, name)) is not None and size < 1:
                raise ValueError(f"{name} must be 1 or more, not {size}")
        if self.width % (self.heads * (2 if self.positions == "rotary" else 1)):
            pairs = ", in pairs" if self.positions == "rotary" else ""
            raise ValueError(f"a width of {self.width} cannot be shared equally among {self.heads} heads{pairs}")


class FeedForward(Layer):
    """A network with one hidden layer, applied to each token alone."""

    def __init__(self, config: Config, rng: Generator, initialiser: Initialiser) -> None:
        sizes = config.width, config.hidden or 4 * config.width
        self.gate = Linear(*sizes, rng, initialiser, config.bias) if config.activation == "swiglu" else None
        self.bend = {"gelu": gelu, "exact_gelu": exact_gelu, "swiglu": silu}[config.activation]
        self.up = Linear(*sizes, rng, initialiser, config.bias)
        self.down = Linear(sizes[1], sizes[0], rng, initialiser, config.bias)

    def __call__(self, x: Operand) -> Tensor:
        if self.gate is None:
            return self.down(self.bend(self.up(x)))
        return self.down(self.bend(self.gate(x)) * self.up(x))  # SwiGLU


class Block(Layer):
    """A pre-norm block: the tokens consult each other, and then each thinks alone. (..., tokens, width) -> the same"""

    def __init__(self, config: Config, rng: Generator, initialiser: Initialiser) -> None:
        self.attention_norm = _norm(config)
        self.attention = SelfAttention(
            config.width,
            config.heads,
            rng,
            key_heads=config.key_heads,
            causal=config.causal,
            window=config.window,
            rotary=config.rotary_base if config.positions == "rotary" else None,
            bias=config.bias,
            initialiser=initialiser,
        )
        self.feed_forward_norm = _norm(config)
        self.feed_forward = FeedForward(config, rng, initialiser)
        self.dropout, self.residuals = Dropout(config.dropout, rng), config.residuals

    def __call__(self, x: Any, cache: KeyValueCache | None = None) -> Tensor:
        norm1, norm2, drop = self.attention_norm, self.feed_forward_norm, self.dropout
        if not self.residuals:
            h = drop(self.attention(norm1(x), cache))
            return drop(self.feed_forward(norm2(h)))
        h = x + drop(self.attention(norm1(x), cache))
        return h + drop(self.feed_forward(norm2(h)))


class Transformer(Layer):
    """A language model: embeddings, a stack of blocks, a final norm and the logits.

    ids (..., tokens) -> logits (..., tokens, vocabulary). Row t scores what follows token t.
    """

    def __init__(self, config: Config, rng: Generator, initialiser: Initialiser | None = None) -> None:
        # At GPT-2's width this is close to its 0.02. A fresh model then finds all tokens about equally likely.
        start = initialiser or normal(math.sqrt(0.4 / config.width))
        self.config = config
        self.embedding = Embedding(config.vocabulary, config.width, rng, start)
        self.positions = Embedding(config.context, config.width, rng, start) if config.positions == "learned" else None
        self.dropout = Dropout(config.dropout, rng)
        self.blocks = [Block(config, rng, start) for _ in range(config.blocks)]
        self.norm = _norm(config)
        self.unembedding = None if config.tied else Linear(config.width, config.vocabulary, rng, start, bias=False)

    def __call__(self, ids: ArrayLike, cache: Sequence[KeyValueCache] | None = None, last: int = 0) -> Tensor:
        """With a cache, `ids` are only the new tokens. `last` asks for only that many final rows of logits."""
        x = self.embed(ids, cache[0].length, cache[0].padding) if cache else self.embed(ids)
        for index, block in enumerate(self.blocks):
            x = block(x, cache[index] if cache else None)
        return self.unembed(x[..., -last:, :] if last else x)

    def embed(self, ids: ArrayLike, start: int = 0, padding: Ints | None = None) -> Tensor:
        """What the first block reads, for tokens whose positions count from `start`, less each row's padding."""
        if np.ndim(ids) == 0 or np.size(ids) == 0:
            raise ValueError(f"a model needs a list of at least one id, not shape {np.shape(ids)}")
        places = np.arange(start, start + np.shape(ids)[-1])
        if places[-1] >= self.config.context:
            raise ValueError(f"{places[-1] + 1:,} tokens do not fit in a context window of {self.config.context:,}")
        if padding is not None:
            places = np.maximum(places - padding[:, None], 0)
        x = self.embedding(ids)
        if self.positions is not None:
            x = x + self.positions(places)
        elif self.config.positions == "sinusoidal":  # Scaled up, or waves of size 1 would drown the tokens.
            x = x * math.sqrt(self.config.width) + sinusoidal(places, self.config.width)
        return self.dropout(x)

    def unembed(self, x: Operand) -> Tensor:
        """From what the last block wrote, to logits."""
        return (self.unembedding or self.embedding.unembed)(self.norm(x))

    def new_cache(self) -> list[KeyValueCache]:
        return [KeyValueCache(self.config.context) for _ in self.blocks]

    def logits(self, ids: Sequence[int], cache: Sequence[KeyValueCache] | None = None) -> Floats:
        """As a plain array, with no dropout. -> (tokens, vocabulary)"""
        return self.predict(ids, cache)

    @property
    def end_id(self) -> int | None:
        return self.config.end_id


def _norm(config: Config) -> LayerNorm | RMSNorm:
    return (LayerNorm if config.norm == "layer" else RMSNorm)(config.width, config.epsilon)
