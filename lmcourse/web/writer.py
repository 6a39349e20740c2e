"""The story model, writing in the page a token at a time, with what else each token could have been."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from lmcore.probability import softmax
from lmcore.reading import Reader
from lmcore.sampling import next_token_distribution, sample
from lmcore.scoring import document_end
from lmcourse.figures.panels import token_text
from lmcourse.figures.story_model import story_model

MOST_TOKENS, RIVALS = 100, 6


def write(
    prompt: str, kept: list[int], temperature: float, top_k: int | None, top_p: float, seed: int
) -> Iterator[dict[str, Any]]:
    """Go on from the prompt and the ids `kept` after it. The last item says why it stopped."""
    model, tokenizer = story_model()
    ids = [document_end(model, tokenizer), *tokenizer.encode(prompt, special=False), *kept]
    room, rng = min(MOST_TOKENS, model.config.context - len(ids)), np.random.default_rng(seed)
    reason = f"It stopped at the limit of {MOST_TOKENS} tokens."
    if room < MOST_TOKENS:
        reason = f"It stopped because its context window of {model.config.context} tokens is full."
    if room > 0:
        predict = Reader(model, [ids], room)
    for _ in range(room):
        [logits] = predict([ids])
        own, chances = softmax(logits), next_token_distribution(logits, temperature, top_k, top_p)
        if (token := sample(chances, rng)) == model.end_id:
            reason = "It chose to end the story."
            break
        likeliest = np.argpartition(-own, RIVALS)[:RIVALS].tolist()
        rivals = [
            {"id": each, "text": token_text(tokenizer.tokens[each]), "model": float(own[each]), "chance": float(p)}
            for each in sorted({*likeliest, token}, key=lambda each: -own[each])
            for p in [chances[each]]
        ]
        yield {"id": token, "rivals": rivals, "end": model.end_id}
        ids.append(token)
    yield {"stopped": reason}
