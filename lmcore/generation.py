"""Autoregressive decoding: the loop that turns a predictor into a writer (chapter 15, Decoding and Serving)."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
from numpy.random import Generator

from lmcore.constraints import Constraint
from lmcore.masking import Mask
from lmcore.reading import LanguageModel, Prefix, Reader, end_ids
from lmcore.sampling import next_token_distribution, sample


class Reply(Iterator[int]):
    """A model's answer. Looping over it yields the new ids, each written only when it is asked for.

    `ids` holds those so far, without the end token. `stop_reason` is None until that loop is over, and then "end"
    or "limit".
    """

    def __init__(self, prompt_tokens: int, reused_tokens: int = 0) -> None:
        self.prompt_tokens, self.reused_tokens = prompt_tokens, reused_tokens
        self.ids: list[int] = []
        self.stop_reason: Literal["end", "limit"] | None = None
        self._coming: Iterator[int] = iter(self.ids)

    def __next__(self) -> int:
        return next(self._coming)

    def price(self, input_price: float, output_price: float) -> float:
        """The cost of the prompt and of the ids so far. Both prices are for a million tokens."""
        return (self.prompt_tokens * input_price + len(self.ids) * output_price) / 1_000_000


def generate(
    model: LanguageModel,
    ids: Sequence[int],
    max_tokens: int,
    temperature: float = 1.0,
    top_k: int | None = None,
    top_p: float | None = None,
    rng: Generator | None = None,
    *,
    constraint: Constraint | None = None,
    prefix: Prefix | None = None,
) -> Reply:
    """Yield up to `max_tokens` new ids. The end token stops the loop and is not yielded.

    Pass a seeded `rng` to get the same text again. A Transformer's prompt and reply must fit its context window.
    Under a `constraint`, the text is complete only if the reply's `stop_reason` is "end".
    """
    _require_settings(temperature, top_k, top_p)
    prompt, ends, rng = list(ids), end_ids(model), np.random.default_rng(rng)
    predict = Reader(model, [prompt], max_tokens, prefix)  # The model, with a cache of what it has read.
    mask = Mask(constraint, ends)  # With no constraint, it changes nothing.
    reply = Reply(len(prompt), predict.reused)

    def write() -> Iterator[int]:
        while len(reply.ids) < max_tokens and not mask.finished:
            [logits] = predict([prompt + reply.ids])
            probabilities = next_token_distribution(mask(logits), temperature, top_k, top_p)
            choice = sample(probabilities, rng)
            if choice in ends:
                reply.stop_reason = "end"
                return
            reply.ids.append(choice)
            mask.advance(choice)
            yield choice
        reply.stop_reason = "end" if mask.finished else "limit"

    reply._coming = write()
    return reply


def generate_batch(
    model: LanguageModel,
    prompts: Sequence[Sequence[int]],
    max_tokens: int,
    temperature: float = 1.0,
    top_k: int | None = None,
    top_p: float | None = None,
    rng: Generator | None = None,
    *,
    constraint: Constraint | None = None,
) -> list[Reply]:
    """A finished reply to each prompt. One pass through the model serves them all, and each has its own draws."""
    _require_settings(temperature, top_k, top_p)
    predict, ends = Reader(model, prompts, max_tokens), end_ids(model)
    replies, masks = [Reply(len(ids)) for ids in prompts], [Mask(constraint, ends) for _ in prompts]
    rngs = np.random.default_rng(rng).spawn(len(prompts))

    for _ in range(max_tokens):
        # A reply that is over leaves the batch.
        rows = [row for row, reply in enumerate(replies) if not (reply.stop_reason or masks[row].finished)]
        if not rows:
            break
        for row, logits in zip(rows, predict([[*prompts[row], *replies[row].ids] for row in rows]), strict=True):
            probabilities = next_token_distribution(masks[row](logits), temperature, top_k, top_p)
            choice = sample(probabilities, rngs[row])
            if choice in ends:
                replies[row].stop_reason = "end"
            else:
                replies[row].ids.append(choice)
                masks[row].advance(choice)
    for reply, mask in zip(replies, masks, strict=True):
        reply.stop_reason = reply.stop_reason or ("end" if mask.finished else "limit")
    return replies


def _require_settings(temperature: float, top_k: int | None, top_p: float | None) -> None:
    """Refuses bad ones now, and not at the first token."""
    next_token_distribution([0.0], temperature, top_k, top_p)
