"""How well a Transformer predicts a text that is longer than its context window (chapter 15)."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lmcore.arrays import Floats
from lmcore.probability import log_softmax
from lmcore.reading import read_in_pieces
from lmcore.tokenizer import END_OF_TEXT, Tokenizer
from lmcore.transformer import Transformer

_END_LINE = re.compile(rf"^[ \t]*{re.escape(END_OF_TEXT)}[ \t]*$\n?", re.MULTILINE)


class Score(NamedTuple):
    tokens: int
    perplexity: float
    bits_per_byte: float


def documents(text: str) -> list[str]:
    """The text between the lines that hold only `<|endoftext|>`. Anywhere else, those are ordinary characters."""
    return _END_LINE.split(text)


def text_ids(text: str, tokenizer: Tokenizer, end_id: int) -> list[int]:
    """The ids of a text, with an end token before each document, the first included."""
    return [index for part in documents(text) for index in (end_id, *tokenizer.encode(part, special=False))]


def window_surprises(model: Transformer, ids: Sequence[int]) -> Floats:
    """The surprise at every id but the first, each scored once.

    The window slides on by half its length, so that after the first one an id has at least that much before it.
    """
    context, surprises = model.config.context, np.zeros(len(ids) - 1)
    done = 0
    while done < len(surprises):
        end = min(done + max(context // 2, 1) if done else context, len(surprises))
        start = max(end - context, 0)
        for logits in read_in_pieces(model, np.array(ids[start:end]), model.new_cache(), last=end - done):
            came = ids[done + 1 : done + 1 + len(logits)]
            surprises[done : done + len(came)] = -log_softmax(logits)[np.arange(len(came)), came]
            done += len(came)
    return surprises


def document_end(model: Transformer, tokenizer: Tokenizer) -> int:
    """The token that stood between documents in training. A chat model's `end_id` is another, which ends a turn."""
    if model.end_id is None:
        raise ValueError("this model has no end token, so there is nothing for the text's first token to follow")
    return tokenizer.specials.get(END_OF_TEXT, model.end_id)


def score_text(model: Transformer, tokenizer: Tokenizer, text: str) -> Score:
    """How well a model predicts a whole text. An end token is scored like any other, and counts no bytes."""
    size = sum(len(part.encode()) for part in documents(text))
    if size == 0:
        raise ValueError("there is no text to score")
    surprises = window_surprises(model, text_ids(text, tokenizer, document_end(model, tokenizer)))
    return Score(len(surprises), float(np.exp(surprises.mean())), float(surprises.sum()) / math.log(2) / size)
