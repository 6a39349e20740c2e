"""The story model, writing in the page a token at a time, with what else each token could have been."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from lmcore.arrays import Floats
from lmcore.probability import softmax
from lmcore.reading import Reader
from lmcore.sampling import next_token_distribution, sample
from lmcourse.figures.language_models.story_text import story_ids
from lmcourse.figures.panels import token_text
from lmcourse.figures.story_model import story_model

MOST_TOKENS, RIVALS = 100, 6


def write(
    prompt: str, kept: list[int], temperature: float, top_k: int | None, top_p: float, seed: int
) -> Iterator[dict[str, Any]]:
    """Go on from the prompt and the ids `kept` after it. The last item says why it stopped."""
    model, tokenizer = story_model()
    ids = [*story_ids(prompt), *kept]
    room, rng = min(MOST_TOKENS, model.config.context - len(ids)), np.random.default_rng(seed)
    reason = f"It stopped at the limit of {MOST_TOKENS} tokens."
    if room < MOST_TOKENS:
        reason = f"It stopped because its context window of {model.config.context} tokens is full."
    if room > 0:
        predict = Reader(model, [ids], room)
    for _ in range(room):
        [logits] = predict([ids])
        own, token = softmax(logits), sample(next_token_distribution(logits, temperature, top_k, top_p), rng)
        if token == model.end_id:
            reason = "It chose to end the story."
            break
        likeliest = np.argpartition(-own, RIVALS)[:RIVALS].tolist()
        rivals = [
            {"id": each, "text": token_text(tokenizer.tokens[each]), "model": float(own[each])}
            for each in sorted({*likeliest, token}, key=lambda each: -own[each])
        ]
        yield {"id": token, "rivals": rivals, "end": model.end_id}
        ids.append(token)
    yield {"stopped": reason}


def chances(
    prompt: str, kept: list[int], rivals: list[int], temperature: float, top_k: int | None, top_p: float
) -> list[float]:
    """The chance, with these settings, that each of the ids `rivals` follows the prompt and the ids `kept`."""
    logits = _logits_after(*story_ids(prompt), *kept)
    return next_token_distribution(logits, temperature, top_k, top_p)[rivals].tolist()


@lru_cache(maxsize=MOST_TOKENS)
def _logits_after(*ids: int) -> Floats:
    """Kept, so that moving a slider does not run the model."""
    model, _ = story_model()
    return Reader(model, [ids], 1)([ids])[0]
