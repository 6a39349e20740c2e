"""Moshi's shape in small: one Transformer along the frames, and another along the tokens of one frame.

Tokens are a table (..., frames, 1 + codebooks). Each row is a frame: its text token, and then its sound tokens.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from lmcore.arrays import Floats, Ints
from lmcore.embeddings import Embedding
from lmcore.initialisers import normal
from lmcore.joining import pad, stack
from lmcore.layers import Layer, Linear
from lmcore.losses import cross_entropy
from lmcore.probability import softmax
from lmcore.sampling import apply_temperature, sample
from lmcore.speech.backbone import Backbone, small
from lmcore.tensor import Tensor, no_gradients
from lmcore.transformer import Config


class TokenModel(Layer):
    """Speech from text in Moshi's shape: one Transformer runs along time, and another down each frame's tokens.

    `temporal.vocabulary` is the text's. `depth.vocabulary` is a codebook's, and `depth.context` their number.
    """

    def __init__(self, temporal: Config, depth: Config, rng: Generator) -> None:
        sizes = [temporal.vocabulary] + [depth.vocabulary] * depth.context
        self.frame_tables = [Embedding(size, temporal.width, rng, normal(0.3)) for size in sizes]
        self.temporal = Backbone(temporal, rng)
        self.text_head = Linear(temporal.width, temporal.vocabulary, rng, small(temporal))
        self.to_depth = Linear(temporal.width, depth.width, rng, small(temporal))
        self.depth_tables = [Embedding(size, depth.width, rng, normal(0.5)) for size in sizes[:-1]]
        self.depth = Backbone(depth, rng)
        self.sound_heads = [Linear(depth.width, size, rng, small(depth)) for size in sizes[1:]]

    def logits(self, tokens: ArrayLike) -> list[Tensor]:
        """For each column, the scores (..., frames, its vocabulary) of its own token, from all that came before it."""
        tokens = np.asarray(tokens)
        if tokens.ndim < 2 or tokens.shape[-1] != len(self.frame_tables):
            raise ValueError(f"tokens must have shape (..., frames, {len(self.frame_tables)}), not {tokens.shape}")
        # Place t is given frame t - 1, and place 0 is given zeros.
        before = pad(self._embed(tokens), [(0, 0)] * (tokens.ndim - 2) + [(1, 0), (0, 0)])[..., :-1, :]
        past = self.temporal(before)
        earlier = stack([table(tokens[..., k]) for k, table in enumerate(self.depth_tables)], axis=-2)
        within = self.depth(earlier + self.to_depth(past)[..., None, :])
        return [self.text_head(past), *(head(within[..., k, :]) for k, head in enumerate(self.sound_heads))]

    def loss(self, tokens: ArrayLike) -> Tensor:
        """The mean surprise of all the tokens, text and sound."""
        tokens = np.asarray(tokens)
        return stack([cross_entropy(each, tokens[..., k]) for k, each in enumerate(self.logits(tokens))]).mean()

    def probabilities(self, tokens: ArrayLike) -> Floats:
        """What the model gave to each token that came. The shape is that of `tokens`."""
        tokens = np.asarray(tokens)
        with no_gradients():
            columns = [softmax(each.value) for each in self.logits(tokens)]
        return np.concatenate([np.take_along_axis(p, tokens[..., [k]], -1) for k, p in enumerate(columns)], axis=-1)

    def speak(self, text: Sequence[int | None], rng: Generator, temperature: float = 1.0) -> Ints:
        """One frame for each text token. Where that is None, the model chooses it. -> (frames, 1 + codebooks)"""

        def draw(logits: Tensor) -> int:
            return sample(apply_temperature(logits.value[0], temperature), rng)

        tokens = np.zeros((len(text), len(self.frame_tables)), int)
        before, cache = Tensor(np.zeros_like(self.frame_tables[0].table.value[:1])), self.temporal.new_cache()
        with no_gradients():
            for frame, given in zip(tokens, text, strict=True):
                past = self.temporal(before, cache)
                frame[0] = draw(self.text_head(past)) if given is None else given
                summary, depth_cache = self.to_depth(past), self.depth.new_cache()  # It starts afresh in each frame.
                for k, (table, head) in enumerate(zip(self.depth_tables, self.sound_heads, strict=True)):
                    frame[k + 1] = draw(head(self.depth(table(frame[[k]]) + summary, depth_cache)))
                before = self._embed(frame[None])
        return tokens

    def _embed(self, tokens: Ints) -> Tensor:
        return stack([table(tokens[..., k]) for k, table in enumerate(self.frame_tables)]).sum(axis=0)
