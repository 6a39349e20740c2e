"""BPE in near-linear time. This is for speed only, and is not course reading.

Reading a whole text again for each merge takes minutes. Here the symbols are a doubly linked
list and the candidate merges a priority queue, so a merge costs only the places that it changes.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Generic, TypeVar

Symbol = TypeVar("Symbol", str, bytes)

LONG_WORD = 16  # Up to this many symbols, searching the word is as quick as keeping a queue.


class _Chain(Generic[Symbol]):
    """Symbols as a linked list. Each stays at the place where it starts, and a place that it swallows holds None.

    None also follows each word. The last stands before the first word too, since index -1 reaches it.
    """

    def __init__(self, words: Iterable[Sequence[Symbol]]) -> None:
        self.symbols: list[Symbol | None] = []
        for word in words:
            self.symbols.extend(word)
            self.symbols.append(None)
        self.after = list(range(1, len(self.symbols) + 1))
        self.before = list(range(-1, len(self.symbols) - 1))

    def holds(self, place: int, pair: tuple[Symbol, Symbol]) -> bool:
        return self.symbols[place] == pair[0] and self.symbols[self.after[place]] == pair[1]

    def glue(self, place: int, glued: Symbol) -> tuple[Symbol | None, Symbol | None]:
        """Put `glued` for the pair at a place, and return its neighbours on the left and the right."""
        swallowed = self.after[place]
        following = self.after[swallowed]
        self.symbols[place], self.symbols[swallowed] = glued, None
        self.after[place], self.before[following] = following, place
        return self.symbols[self.before[place]], self.symbols[following]


class Corpus(Generic[Symbol]):
    """Words whose pair counts are kept up to date, and never taken afresh."""

    def __init__(self, words: Iterable[tuple[Sequence[Symbol], int]]) -> None:
        words = [(symbols, count) for symbols, count in words if count > 0]
        self._chain: _Chain[Symbol] = _Chain(symbols for symbols, _ in words)
        self._weights = [count for symbols, count in words for _ in range(len(symbols) + 1)]
        self._counts: defaultdict[tuple[Symbol, Symbol], int] = defaultdict(int)
        # For each pair, a heap of the places that hold it or once did.
        self._places: defaultdict[tuple[Symbol, Symbol], list[int]] = defaultdict(list)
        for place, (left, right) in enumerate(pairwise(self._chain.symbols)):
            if left is not None and right is not None:
                self._counts[left, right] += self._weights[place]
                self._places[left, right].append(place)
        self._queue: list[tuple[int, int, tuple[Symbol, Symbol]]] = sorted(map(self._entry, self._counts))

    def commonest_pair(self) -> tuple[Symbol, Symbol] | None:
        """The pair with the highest count, the first met among equals, or None if no pair is left."""
        while self._queue:
            *_, pair = self._queue[0]
            if not self._counts[pair]:
                heapq.heappop(self._queue)
            elif (entry := self._entry(pair)) == self._queue[0]:
                return pair
            else:  # A pair is queued anew whenever it gains, so a stale entry can only be too hopeful.
                heapq.heapreplace(self._queue, entry)
        return None

    def merge(self, pair: tuple[Symbol, Symbol]) -> None:
        """Glue each occurrence of a pair, from the left."""
        chain, counts, glued = self._chain, self._counts, pair[0] + pair[1]
        gained = set()

        def recount(old: tuple[Symbol, Symbol], new: tuple[Symbol, Symbol], place: int) -> None:
            counts[old] -= self._weights[place]
            counts[new] += self._weights[place]
            heapq.heappush(self._places[new], place)
            gained.add(new)

        for place in sorted(self._places.pop(pair)):
            if chain.holds(place, pair):
                left, right = chain.glue(place, glued)
                counts[pair] -= self._weights[place]
                if left is not None:
                    recount((left, pair[0]), (left, glued), chain.before[place])
                if right is not None:
                    recount((pair[1], right), (glued, right), place)
        for new in gained:
            if counts[new]:
                heapq.heappush(self._queue, self._entry(new))

    def _entry(self, pair: tuple[Symbol, Symbol]) -> tuple[int, int, tuple[Symbol, Symbol]]:
        """Smallest is best: minus the count, then the first place that holds the pair."""
        places = self._places[pair]
        while not self._chain.holds(places[0], pair):
            heapq.heappop(places)
        return -self._counts[pair], places[0], pair


def merge_long_word(symbols: Sequence[Symbol], ranks: Mapping[tuple[Symbol, Symbol], int]) -> list[Symbol]:
    """What `lmcore.bpe.merge_by_rank` gives, for a "word" of a million letters."""
    chain = _Chain([symbols])
    queue = sorted([(ranks[pair], place, pair) for place, pair in enumerate(pairwise(symbols)) if pair in ranks])
    while queue:
        _, place, pair = heapq.heappop(queue)
        if chain.holds(place, pair):
            glued = pair[0] + pair[1]
            left, right = chain.glue(place, glued)
            if left is not None and (new := (left, glued)) in ranks:
                heapq.heappush(queue, (ranks[new], chain.before[place], new))
            if right is not None and (new := (glued, right)) in ranks:
                heapq.heappush(queue, (ranks[new], place, new))
    return [piece for piece in chain.symbols if piece is not None]
