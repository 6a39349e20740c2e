"""Pocket TTS's shape in small: a Transformer reads a voice, a text and the frames so far, and a flow draws the next."""

from collections.abc import Sequence
from copy import deepcopy

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from lmcore.arrays import Floats, as_floats
from lmcore.attention import KeyValueCache
from lmcore.embeddings import Embedding
from lmcore.flow import FieldNetwork, flow_loss, sample_flow
from lmcore.initialisers import normal
from lmcore.joining import concatenate
from lmcore.layers import Layer, Linear
from lmcore.speech.backbone import Backbone, small
from lmcore.tensor import Tensor, no_gradients
from lmcore.transformer import Config


class LatentModel(Layer):
    """Speech from text in Pocket TTS's shape: a Transformer runs along time, and a flow head draws each latent.

    `config.vocabulary` is the text's, and a latent has `size` numbers.

    Positions are learned, so give it voices and texts of the lengths that it was trained on.
    """

    def __init__(self, config: Config, size: int, rng: Generator, head_width: int = 96) -> None:
        self.size = size
        self.read_latent = Linear(size, config.width, rng, small(config))
        self.read_text = Embedding(config.vocabulary, config.width, rng, normal(0.5))
        self.backbone = Backbone(config, rng)
        self.head = FieldNetwork(size, rng, head_width, condition_size=config.width)

    def __call__(self, voice: ArrayLike, text: ArrayLike, latents: ArrayLike) -> Tensor:
        """What the head is told of each frame, from all that came before that frame.

        voice (..., prompt frames, size), text (..., letters), latents (..., frames, size) -> (..., frames, width)
        """
        latents = as_floats(latents)
        places = [self.read_latent(voice), self.read_text(text), self.read_latent(latents[..., :-1, :])]
        return self.backbone(concatenate(places, axis=-2))[..., -latents.shape[-2] :, :]

    def loss(self, voice: ArrayLike, text: ArrayLike, latents: ArrayLike, rng: Generator, blur: float = 0.5) -> Tensor:
        """The flow's loss. The frames that are read get noise of spread `blur`, since its own will not be perfect."""
        latents = as_floats(latents)
        read = latents + blur * rng.standard_normal(latents.shape).astype(latents.dtype)
        return flow_loss(self.head, latents, rng, self(voice, text, read))

    def listen(self, voice: ArrayLike) -> list[KeyValueCache]:
        """The keys and values of a voice prompt (prompt frames, size), or of a batch of them."""
        cache = self.backbone.new_cache()
        with no_gradients():
            self.backbone(self.read_latent(voice), cache)
        return cache

    def speak(
        self,
        voice: Sequence[KeyValueCache],
        text: ArrayLike,
        frames: int,
        rng: Generator,
        temperature: float = 1.0,
        steps: int = 8,
    ) -> Floats:
        """Say text (..., letters) in a voice from `listen`, which is left as it was. -> (..., frames, size)"""
        cache, latents = deepcopy(voice), []
        with no_gradients():
            new = self.read_text(text)
            for _ in range(frames):
                past = self.backbone(new, cache).value[..., -1:, :]
                shape = (*past.shape[:-1], self.size)
                latents.append(sample_flow(self.head.field(past), shape, rng, steps, temperature, past.dtype))
                new = self.read_latent(latents[-1])
        return np.concatenate(latents, axis=-2)
