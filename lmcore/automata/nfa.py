"""Thompson's construction, from a pattern's syntax tree to a nondeterministic finite automaton, or NFA."""

from collections.abc import Iterable

from lmcore.automata.characters import SURROGATES, Ranges
from lmcore.automata.syntax import Anchor, Characters, Choice, Repeat, Sequence, Tree, Unsupported

FINISH = 0
_MOST_PLACES = 50_000


class NFA:
    """Its states are called *places*, to tell them from the DFA's. The accepting one is FINISH.

    Any other either reads one character out of a set and goes on, or is a fork, whose epsilon moves read nothing.
    """

    def __init__(self, tree: Tree) -> None:
        self.reads: dict[int, tuple[int, int]] = {}  # The set's number, and the next place.
        self.forks: dict[int, list[int]] = {}
        self.sets: dict[Ranges, int] = {}  # Each set of characters, and its number.
        self.start = self._build(tree, FINISH, first=True, last=True)

    def closure(self, starts: Iterable[int]) -> frozenset[int]:
        """The epsilon closure: where these places lead without reading anything. The forks are left out."""
        seen, waiting = set(), list(starts)
        while waiting:
            if (place := waiting.pop()) not in seen:
                seen.add(place)
                waiting += self.forks.get(place, ())
        return frozenset(place for place in seen if place not in self.forks)

    def _build(self, tree: Tree, then: int, first: bool = False, last: bool = False) -> int:
        """The place from which a match of `tree` leads to `then`. The NFA is built backwards, from what follows.

        `first` and `last` say whether the tree begins and ends the whole pattern.
        """
        match tree:
            case Characters(ranges):
                if all(start >= SURROGATES[0] and end <= SURROGATES[1] for start, end in ranges):
                    raise ValueError("part of this pattern matches no character at all")
                self.reads[place := self._new_place()] = self.sets.setdefault(ranges, len(self.sets)), then
                return place
            case Sequence(parts):
                for index in reversed(range(len(parts))):
                    then = self._build(parts[index], then, first and index == 0, last and index == len(parts) - 1)
                return then
            case Choice(options):
                return self._fork([self._build(option, then, first, last) for option in options])
            case Repeat(part, fewest, most):
                return self._repeat(part, fewest, most, then)
            case Anchor(at_start):
                if not (first if at_start else last):
                    raise ValueError("a pattern cannot hold a ^ or $ that is not at an end of the whole pattern")
                return then  # The whole text has to match anyway.
            case Unsupported(name):
                raise ValueError(f"a pattern cannot hold {name}")

    def _repeat(self, part: Tree, fewest: int, most: int | None, then: int) -> int:
        place = then
        if most is None:
            place = self._fork([then])
            self.forks[place].append(self._build(part, place))
        else:
            for _ in range(most - fewest):
                place = self._fork([self._build(part, place), then])
        for _ in range(fewest):
            place = self._fork([self._build(part, place)])  # So that even an empty repeat is counted.
        return place

    def _fork(self, options: list[int]) -> int:
        self.forks[place := self._new_place()] = options
        return place

    def _new_place(self) -> int:
        if (place := 1 + len(self.reads) + len(self.forks)) > _MOST_PLACES:
            raise ValueError(f"written out in full, this pattern has over {_MOST_PLACES:,} parts: lower its repeats")
        return place
