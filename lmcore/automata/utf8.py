"""A UTF-8 decoder as a table, which tells byte by byte which kind of character is being spelt."""

import sys
from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from lmcore.arrays import Ints
from lmcore.automata.characters import SURROGATES, Ranges

_NOTHING = -1
_ENDS = (0, 0x80, 0x800, 0x10000, sys.maxunicode + 1)  # The characters of 1, 2, 3 and 4 bytes lie between these.


class Decoder:
    """Characters are of one *kind*, or equivalence class, if they are in just the same `sets`.

    `kinds_in[s]` lists the kinds in set s.

    `rows` have an entry for each byte: a kind, if the byte ends a character; the number of kinds plus r, if the next
    byte is to be looked up in the earlier row r; or -1. The last row is for a character's first byte.
    """

    def __init__(self, sets: Sequence[Ranges]) -> None:
        self._starts = sorted({*_ENDS, *SURROGATES, *(end for ranges in sets for pair in ranges for end in pair)})
        numbers = {start: index for index, start in enumerate(self._starts)}
        members: list[list[int]] = [[] for _ in self._starts]
        for number, ranges in enumerate(sets):
            for index in (index for start, end in ranges for index in range(numbers[start], numbers[end])):
                members[index] += [] if SURROGATES[0] <= self._starts[index] < SURROGATES[1] else [number]
        kinds = {each: kind for kind, each in enumerate(dict.fromkeys(tuple(each) for each in members if each))}
        self.kinds_in: list[list[int]] = [[] for _ in sets]
        for each, kind in kinds.items():
            for number in each:
                self.kinds_in[number].append(kind)
        self.kinds = len(kinds)
        self._kind = [kinds.get(tuple(each), _NOTHING) for each in members]
        self._rows: dict[tuple[int, ...], int] = {}
        self._plain: dict[tuple[int, int], int] = {}
        # A first byte says how many more will follow, and gives the highest bits. Each later one gives six more.
        first = [self._entry(value, 0, 1) for value in range(128)] + [_NOTHING] * 64
        for more, count in ((1, 32), (2, 16), (3, 8)):
            first += [self._entry(value * 64**more, more, more + 1) for value in range(count)]
        self.rows: list[Ints] = [np.array(row) for row in [*self._rows, first + [_NOTHING] * 8]]

    def _entry(self, start: int, more: int, length: int) -> int:
        """For the 64 ** more code points from `start`, when they are spelt in `length` bytes."""
        index = bisect_right(self._starts, start) - 1
        if index + 1 == len(self._starts) or start + 64**more <= self._starts[index + 1]:
            shortest = _ENDS[length - 1] <= start < _ENDS[length]  # Any longer spelling is not UTF-8.
            return self._all_of_a_kind(self._kind[index] if shortest else _NOTHING, more)
        return self._row([self._entry(start + value * 64 ** (more - 1), more - 1, length) for value in range(64)])

    def _all_of_a_kind(self, kind: int, more: int) -> int:
        if more and kind != _NOTHING and (kind, more) not in self._plain:
            self._plain[kind, more] = self._row([self._all_of_a_kind(kind, more - 1)] * 64)
        return self._plain.get((kind, more), kind)

    def _row(self, entries: list[int]) -> int:
        row = (*[_NOTHING] * 128, *entries, *[_NOTHING] * 64)
        return self.kinds + self._rows.setdefault(row, len(self._rows))
