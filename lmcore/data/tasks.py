"""The tasks that every sequence model is tried on (chapters 6 to 11), all in one form.

>>> delayed_recall(1, delay=3, rng=np.random.default_rng(1), symbols=4)
Sequences(inputs=array([[1, 6, 7, 7, 8]]), targets=array([[-1, -1, -1, -1,  1]]))
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from lmcore.arrays import Floats, Ints
from lmcore.data import grammar
from lmcore.training import minibatches

UNMARKED = -1  # The target at a place where anything will do. The loss leaves it out.


class Sequences(NamedTuple):
    inputs: Ints  # (examples, time)
    targets: Ints  # The same shape: what to say after reading each input, or UNMARKED where anything will do.


def delayed_recall(count: int, delay: int, rng: Generator, symbols: int = 8) -> Sequences:
    """A symbol, `delay` distractions, and then a cue, at which the symbol must be said.

    Symbols are the first `symbols` ids, distractions the next as many, and the cue is the last of 2 * symbols + 1.
    """
    wanted = rng.integers(symbols, size=(count, 1))
    distractions = symbols + rng.integers(symbols, size=(count, delay))
    return _asked_at_the_end(np.hstack([wanted, distractions, np.full((count, 1), 2 * symbols)]), wanted[:, 0])


def key_value_recall(count: int, pairs: int, rng: Generator, symbols: int = 8) -> Sequences:
    """Key, value, key, value and so on, and then one of those keys again, at which its value must be said.

    Keys are the first `symbols` ids and never repeat. Values are the next as many, so the vocabulary is 2 * symbols.
    """
    if not 1 <= pairs <= symbols:
        raise ValueError(f"{symbols} different keys make between 1 and {symbols} pairs, not {pairs}")
    keys = rng.permuted(np.tile(np.arange(symbols), (count, 1)), axis=1)[:, :pairs]
    values = symbols + rng.integers(symbols, size=(count, pairs))
    asked = np.arange(count), rng.integers(pairs, size=count)
    listed = np.stack([keys, values], axis=-1).reshape(count, 2 * pairs)
    return _asked_at_the_end(np.hstack([listed, keys[asked][:, None]]), values[asked])


def story_sequences(stories: Sequence[Sequence[str]]) -> Sequences:
    """Stories as ids in `grammar.WORDS`. Id 0 is the first input and the last target, and pads the shorter ones."""
    ids = {word: index for index, word in enumerate(grammar.WORDS)}
    inputs = np.zeros((len(stories), 1 + max(map(len, stories), default=0)), dtype=int)
    targets = np.full_like(inputs, UNMARKED)
    for row, story in enumerate(stories):
        if unknown := set(story) - ids.keys():
            raise ValueError(f"{min(unknown)!r} is not a word of the story grammar")
        inputs[row, 1 : len(story) + 1] = words = [ids[word] for word in story]
        targets[row, : len(story) + 1] = [*words, 0]
    return Sequences(inputs, targets)


def true_surprises(stories: Sequence[Sequence[str]]) -> Floats:
    """The grammar's own surprise at each target of `story_sequences`, and 0 at the padding."""
    probabilities = np.ones((len(stories), 1 + max(map(len, stories), default=0)))
    for row, story in enumerate(stories):
        probabilities[row, : len(story) + 1] = grammar.true_probabilities(story)
    with np.errstate(divide="ignore"):
        return 0.0 - np.log(probabilities)


def needs_memory(stories: Sequence[Sequence[str]]) -> NDArray[np.bool_]:
    """True at each target that an earlier word has settled: a pronoun, or a name, thing or animal that comes back."""
    settled = np.isin(story_sequences(stories).targets, [grammar.WORDS.index(word) for word in grammar.RECALLED])
    return settled & (true_surprises(stories) == 0)


def sequence_batches(examples: Sequences, size: int, rng: Generator) -> Iterator[Sequences]:
    """`minibatches`, less the padding that every row of a batch has."""
    for inputs, targets in minibatches(*examples, size=size, rng=rng):
        end = 1 + np.flatnonzero((targets != UNMARKED).any(axis=0)).max(initial=0)
        yield Sequences(inputs[:, :end], targets[:, :end])


def _asked_at_the_end(inputs: Ints, answers: Ints) -> Sequences:
    targets = np.full_like(inputs, UNMARKED)
    targets[:, -1] = answers
    return Sequences(inputs, targets)
