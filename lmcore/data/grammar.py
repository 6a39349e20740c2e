"""Little stories made by a known rule, so that we know the best score any model can get.

    mia had a red key . one day she went to the river with the cat . the cat ran to the wall .
    then mia lost the key . the cat found it and she was glad .

The name, the thing and the animal are chosen once and must come back unchanged, and the pronoun
must agree with the name. The middle sentence comes again with probability one half, so the
distance over which a model has to remember varies. Every other choice is fresh.
"""

import math
from collections.abc import Sequence

import numpy as np

from lmcore.ngram import EOS

_PRONOUNS = {"mia": "she", "ana": "she", "zoe": "she", "tom": "he", "ben": "he", "sam": "he"}
_CHOICES = {
    "NAME": dict.fromkeys(_PRONOUNS, 1 / 6),
    "THING": dict.fromkeys(["key", "ball", "hat", "book"], 1 / 4),
    "ANIMAL": {"cat": 0.4, "dog": 0.3, "fox": 0.2, "owl": 0.1},
    "COLOUR": {"red": 0.5, "blue": 0.3, "green": 0.2},
    "PLACE": {"river": 0.4, "park": 0.3, "market": 0.2, "hill": 0.1},
    "MOVED": {"ran": 0.5, "jumped": 0.3, "crept": 0.2},
    "WAY": {"to": 0.5, "past": 0.3, "round": 0.2},
    "SPOT": {"wall": 0.4, "tree": 0.3, "gate": 0.2, "pond": 0.1},
    "FEELING": {"glad": 0.6, "proud": 0.4},
}
_REMEMBERED = ("NAME", "THING", "ANIMAL")
_OPENING = "NAME had a COLOUR THING . one day PRONOUN went to the PLACE with the ANIMAL ."
_MIDDLE = "the ANIMAL MOVED WAY the SPOT ."
_ENDING = "then NAME lost the THING . the ANIMAL found it and PRONOUN was FEELING ."
_AGAIN = 0.5

_SLOTS = _CHOICES | {"PRONOUN": dict.fromkeys(_PRONOUNS.values(), 0.5)}
_ALL = [word for slot in f"{_OPENING} {_MIDDLE} {_ENDING}".split() for word in _SLOTS.get(slot, [slot])]
WORDS = (EOS, *dict.fromkeys(_ALL))  # The grammar's vocabulary. A word's id is its place here.
RECALLED = tuple(word for slot in (*_REMEMBERED, "PRONOUN") for word in _SLOTS[slot])


def stories(count: int, rng: np.random.Generator) -> list[list[str]]:
    """`count` stories, each a list of words."""
    written = []
    for _ in range(count):
        words: list[str] = []
        teller = _Teller()
        while EOS not in (options := teller.options()):
            words.append(_draw(options, rng))
            teller.say(words[-1])
        written.append(words)
    return written


def true_probabilities(story: Sequence[str]) -> list[float]:
    """What the rule itself gives each word, and last EOS. From a word it forbids, all are 0."""
    teller = _Teller()
    probabilities = [0.0] * (len(story) + 1)
    for position, word in enumerate([*story, EOS]):
        probabilities[position] = teller.options().get(word, 0.0)
        if probabilities[position] == 0 or word == EOS:
            break
        teller.say(word)
    return probabilities


def entropy() -> float:
    """The rule's own mean surprise, in nats a token, EOS included. In the long run no model beats it."""
    middles = 1 / (1 - _AGAIN)  # The mean number in a story.
    fixed, middle = f"{_OPENING} {_ENDING}".split(), _MIDDLE.split()

    def fresh(slots: list[str]) -> float:
        return sum(_entropy(*_CHOICES[slot].values()) for slot in slots if slot in _CHOICES and slot not in _REMEMBERED)

    once = sum(_entropy(*_CHOICES[slot].values()) for slot in _REMEMBERED) + fresh(fixed)
    each_middle = fresh(middle) + _entropy(_AGAIN, 1 - _AGAIN)
    return (once + middles * each_middle) / (len(fixed) + 1 + middles * len(middle))


class _Teller:
    """A story part-way through: what has been chosen, and the slots still to fill."""

    def __init__(self) -> None:
        self.chosen: dict[str, str] = {}
        self.slots = [*_OPENING.split(), *_MIDDLE.split(), "FORK"]

    def options(self) -> dict[str, float]:
        slot = self.slots[0]
        if slot == "FORK":
            return {"the": _AGAIN, "then": 1 - _AGAIN}
        if slot in self.chosen:
            return {self.chosen[slot]: 1.0}
        return _CHOICES.get(slot, {slot: 1.0})

    def say(self, word: str) -> None:
        slot = self.slots.pop(0)
        if slot == "FORK":
            self.slots = [*_MIDDLE.split()[1:], "FORK"] if word == "the" else [*_ENDING.split()[1:], EOS]
        if slot in _REMEMBERED:
            self.chosen[slot] = word
        if slot == "NAME":
            self.chosen["PRONOUN"] = _PRONOUNS[word]


def _draw(options: dict[str, float], rng: np.random.Generator) -> str:
    words = list(options)
    return words[0] if len(words) == 1 else words[rng.choice(len(words), p=list(options.values()))]


def _entropy(*probabilities: float) -> float:
    return -sum(p * math.log(p) for p in probabilities)
