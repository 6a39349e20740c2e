"""A language model made of counts (chapter 15, Prediction).

>>> model = NGram.fit([["the", "cat", "sat"], ["the", "dog", "sat"], ["the", "cat", "ran"]])
>>> round(model.probability("cat", ["the"]), 3)
0.667
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Self

import numpy as np

from lmcore.arrays import Floats

BOS = "<BOS>"  # Stands before the first word of a sentence.
EOS = "<EOS>"  # Follows the last word of a sentence, and is predicted like any other.

Context = tuple[str, ...]


class NGram:
    """Predicts a word from the `order - 1` words before it.

    `vocabulary` is all that can be predicted: EOS, then the words in the order first met.
    A word outside it has probability 0, with or without smoothing.
    """

    end_id = 0

    def __init__(self, counts: Mapping[Context, Counter[str]], vocabulary: Sequence[str], order: int, add_k: float):
        self.counts = dict(counts)
        self.vocabulary = list(vocabulary)
        self.order = order
        self.add_k = add_k
        self._ids = {word: index for index, word in enumerate(vocabulary)}
        self._totals = {context: row.total() for context, row in counts.items()}

    @classmethod
    def fit(cls, sentences: Iterable[Sequence[str]], order: int = 2, add_k: float = 0.0) -> Self:
        """Count what follows each context. `add_k` is added to every count, seen or not."""
        if order < 1:
            raise ValueError(f"order must be 1 or more, not {order}")
        if not 0 <= add_k < math.inf:
            raise ValueError(f"add_k must be 0 or more, not {add_k}")
        counts: defaultdict[Context, Counter[str]] = defaultdict(Counter)
        vocabulary = {EOS: None}
        for words in sentences:
            for context, word in _steps(words, order):
                counts[context][word] += 1
                vocabulary[word] = None
        if not counts:
            raise ValueError("there are no sentences to count")
        return cls(counts, list(vocabulary), order, add_k)

    def probability(self, word: str, before: Sequence[str]) -> float:
        """P(word | before), where `before` is the sentence so far: empty at its start."""
        context = self._context(before)
        total = self._totals.get(context, 0) + self.add_k * len(self.vocabulary)
        if total == 0 or word not in self._ids:
            return 0.0
        count = self.counts[context][word] if context in self.counts else 0
        return (count + self.add_k) / total

    def step_probabilities(self, words: Sequence[str]) -> list[float]:
        """The probability of each word in its turn, and last that of EOS."""
        return [self.probability(word, context) for context, word in _steps(words, self.order)]

    def sentence_probability(self, words: Sequence[str]) -> float:
        """The chain rule, from BOS to EOS."""
        return math.prod(self.step_probabilities(words))

    def distribution(self, before: Sequence[str]) -> Floats:
        """The probability of every word in the vocabulary coming next -> (vocabulary,)"""
        weights = self._weights(before)
        if not weights.any():
            seen = " ".join(self._context(before))
            raise ValueError(f"the model never saw {seen!r}: start with other words, or fit it with add_k above 0")
        return weights / weights.sum()

    def encode(self, words: Sequence[str]) -> list[int]:
        """The ids of a sentence's opening words, after the id 0 that marks a sentence's edge."""
        _require_words(words)
        for word in words:
            if word not in self._ids:
                raise ValueError(f"{word!r} is not in the text that the model counted")
        return [self.end_id, *(self._ids[word] for word in words)]

    def decode(self, ids: Iterable[int]) -> list[str]:
        """The words that the ids stand for, without the edge marks."""
        return [self.vocabulary[index] for index in ids if index != self.end_id]

    def logits(self, ids: Sequence[int]) -> Floats:
        """Row t scores what follows ids[t] -> (tokens, vocabulary)

        The log of a count is a logit: softmax undoes the log and divides by the row's total.
        """
        weights = np.zeros((len(ids), len(self.vocabulary)))
        before: list[str] = []
        for position, index in enumerate(ids):
            before = [] if index == self.end_id else [*self._context(before), self.vocabulary[index]]
            weights[position] = self._weights(before)
        if len(ids) and not weights[-1].any():
            self.distribution(before)  # Says which context was never seen.
        with np.errstate(divide="ignore"):
            return np.log(weights)

    def _context(self, before: Sequence[str]) -> Context:
        _require_words(before)
        width = self.order - 1
        recent = tuple(before[max(len(before) - width, 0) :])
        return (BOS,) * (width - len(recent)) + recent

    def _weights(self, before: Sequence[str]) -> Floats:
        weights = np.full(len(self.vocabulary), float(self.add_k))
        for word, count in self.counts.get(self._context(before), Counter()).items():
            weights[self._ids[word]] += count
        return weights


def _steps(words: Sequence[str], order: int) -> list[tuple[Context, str]]:
    """Each prediction that a sentence asks for: the context, and the word that came."""
    _require_words(words)
    if BOS in words or EOS in words:
        raise ValueError(f"leave {BOS} and {EOS} out of a sentence: the model adds them")
    padded = (BOS,) * (order - 1) + (*words, EOS)
    return [(padded[end - order + 1 : end], padded[end]) for end in range(order - 1, len(padded))]


def _require_words(words: Sequence[str]) -> None:
    if isinstance(words, str):
        raise TypeError("give a list of words, such as 'the cat sat'.split(), not one string")
