"""Saying once what holds for several students."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

_Who = TypeVar("_Who")


def said_once(remarks: Iterable[tuple[_Who, Sequence[str]]]) -> list[tuple[list[_Who], list[str]]]:
    """From each one's sentences to each sentence's people, the most first. Those of the same people go together."""
    listed = list(remarks)
    places, together = defaultdict(list), defaultdict(list)
    for place, (_, sentences) in enumerate(listed):
        for sentence in dict.fromkeys(sentences):
            places[sentence].append(place)
    for sentence, some in places.items():
        together[tuple(some)].append(sentence)
    return [([listed[place][0] for place in some], together[some]) for some in sorted(together, key=len, reverse=True)]
