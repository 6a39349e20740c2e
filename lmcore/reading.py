"""Asking a model what comes next, without having it read any token twice (chapter 15, Serving)."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from lmcore.arrays import Floats, Ints
from lmcore.attention import KeyValueCache
from lmcore.speed.decoding import quickened
from lmcore.transformer import Transformer

_PIECE = 256  # Tokens read in one pass. The memory for attention's scores grows with this.


class LanguageModel(Protocol):
    """All that decoding needs of a model, whether it counts words or is a Transformer."""

    @property
    def end_id(self) -> int | None:
        """The token that means "I have finished"."""

    def logits(self, ids: Sequence[int]) -> Floats:
        """Row t scores what follows ids[t] -> (tokens, vocabulary)"""


def end_ids(model: LanguageModel) -> list[int]:
    """Every token that stops a reply."""
    more = model.config.more_end_ids if isinstance(model, Transformer) else ()
    return [token for token in (model.end_id, *more) if token is not None]


def read_in_pieces(model: Transformer, ids: Ints, cache: Sequence[KeyValueCache], last: int) -> Iterator[Floats]:
    """Put ids (..., tokens) through the model and into its cache. Yields the `last` rows of logits, some at a time."""
    for start in range(0, ids.shape[-1], _PIECE):
        piece = ids[..., start : start + _PIECE]
        wanted = min(last - (ids.shape[-1] - start - piece.shape[-1]), piece.shape[-1])
        logits = model.predict(piece, cache, last=max(wanted, 1))
        if wanted > 0:
            yield logits


class Prefix:
    """Prompt caching: the keys and values of a text that many prompts begin with. It is read once, here."""

    def __init__(self, model: Transformer, ids: Sequence[int]) -> None:
        _require_room(model, [ids], 0)
        self.model, self.ids = model, list(ids)
        self.cache = [KeyValueCache(len(ids)) for _ in model.blocks]
        list(read_in_pieces(model, np.array([ids]), self.cache, last=0))

    def shared_with(self, ids: Sequence[int]) -> int:
        """How many tokens of a prompt it saves. The last is always read, since the cache holds no logits."""
        differences = (place for place, (a, b) in enumerate(zip(self.ids, ids, strict=False)) if a != b)
        return min(next(differences, len(self.ids)), len(ids) - 1)


class Reader:
    """A model that remembers what it has read, in a KV cache. It serves texts that grow in step, by up to `room`."""

    def __init__(
        self, model: LanguageModel, prompts: Sequence[Sequence[int]], room: int, prefix: Prefix | None = None
    ) -> None:
        _require_room(model, prompts, room)
        if prefix is not None and prefix.model is not model:
            raise ValueError("this prefix was saved by another model")
        self.reused = 0 if prefix is None else prefix.shared_with(prompts[0])
        self._model, self._longest = model, max(map(len, prompts))
        self._texts: list[list[int]] = []
        self._cache: list[KeyValueCache] = []
        if isinstance(model, Transformer) and model.config.causal:
            self._model, capacity = quickened(model), self._longest + room
            if prefix is None:
                padding = np.array([self._longest - len(prompt) for prompt in prompts])
                self._cache = [KeyValueCache(capacity, padding if padding.any() else None) for _ in model.blocks]
            else:
                self._cache = [layer.copy([0], self.reused, capacity) for layer in prefix.cache]

    def __call__(self, texts: Sequence[Sequence[int]]) -> Floats:
        """The logits for the token after each text. -> (texts, vocabulary)

        At first the texts are the prompts. Later, each is a text of the last call with one more token.
        """
        if not (self._cache and isinstance(self._model, Transformer)):
            return np.array([self._model.logits(text)[-1] for text in texts])
        if self._texts:
            self._keep_rows_for([list(text[:-1]) for text in texts])
            unread = [text[-1:] for text in texts]
        else:
            unread = [[0] * (self._longest - len(text)) + list(text[self.reused :]) for text in texts]
        self._texts = [list(text) for text in texts]
        [logits] = read_in_pieces(self._model, np.array(unread), self._cache, last=1)
        return logits[:, 0]

    def _keep_rows_for(self, texts: list[list[int]]) -> None:
        """A row of the cache is dropped when its text has ended, and copied when it goes on in two ways."""
        if texts != self._texts:
            rows = [self._texts.index(text) for text in texts]
            self._cache = [layer.copy(rows, layer.length, layer.capacity) for layer in self._cache]


def _require_room(model: LanguageModel, prompts: Sequence[Sequence[int]], room: int) -> None:
    if min(map(len, prompts), default=0) == 0:
        raise ValueError("the prompt is empty: a model needs at least one token to go on from")
    if room < 0:
        raise ValueError(f"max_tokens must be 0 or more, not {room}")
    if isinstance(model, Transformer) and (longest := max(map(len, prompts))) + room > model.config.context:
        raise ValueError(
            f"a prompt of {longest:,} tokens and a reply of up to {room:,} do not fit together "
            f"in this model's context window of {model.config.context:,}"
        )
