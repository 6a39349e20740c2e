"""Beam search: looking for the likeliest whole answer by keeping several drafts (chapter 15, Decoding)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lmcore.arrays import Floats
from lmcore.probability import log_softmax
from lmcore.reading import LanguageModel, Reader, end_ids


class Draft(NamedTuple):
    ids: tuple[int, ...]  # The new tokens: no prompt and no end token.
    log_probability: float  # Of those tokens, and of the end token if `finished`.
    finished: bool


def beam_search(model: LanguageModel, ids: Sequence[int], max_tokens: int, width: int) -> list[Draft]:
    """The `width` likeliest drafts found, best first. A width of 1 is greedy decoding.

    A finished draft keeps its place in the beam until a likelier one pushes it out. Length is
    not corrected for, so short answers have the advantage that the lesson shows.
    """
    if width < 1:
        raise ValueError(f"width must be 1 or more, not {width}")
    predict, ends = Reader(model, [ids], max_tokens), end_ids(model)
    beam = [Draft((), 0.0, finished=False)]
    for _ in range(max_tokens):
        if not (unfinished := [draft for draft in beam if not draft.finished]):
            break
        logits = predict([[*ids, *draft.ids] for draft in unfinished])
        scores = dict(zip(unfinished, log_softmax(logits), strict=True))
        longer = []
        for draft in beam:
            longer += [draft] if draft.finished else _extend(draft, scores[draft], width, ends)
        beam = sorted(longer, key=lambda draft: -draft.log_probability)[:width]
    return beam


def _extend(draft: Draft, scores: Floats, width: int, ends: Sequence[int]) -> list[Draft]:
    longer = []
    for token in np.argsort(-scores, kind="stable")[:width].tolist():
        if np.isfinite(scores[token]):
            new_ids = draft.ids if token in ends else (*draft.ids, token)
            longer.append(Draft(new_ids, draft.log_probability + float(scores[token]), finished=token in ends))
    return longer
