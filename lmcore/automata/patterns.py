"""From the text of a regular expression to a graph of the places in it (chapter 15, Constraints).

Python's own `re` parses the pattern and says which characters each part matches, so it means just what it does there.
"""

import re
import sys
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

Ranges = tuple[tuple[int, int], ...]  # Code points: each from its first, up to but not including its second.

FINISH = 0
LONGEST_PATTERN, _MOST_PLACES = 20_000, 50_000
_parser: Any = import_module("re._parser")
_compiler: Any = import_module("re._compiler")
_REFUSED = {
    "ASSERT": "a look-ahead or look-behind",
    "ASSERT_NOT": "a look-ahead or look-behind",
    "FAILURE": "a look-ahead or look-behind",
    "GROUPREF": "a back-reference",
    "GROUPREF_EXISTS": "a conditional group",
    "ATOMIC_GROUP": "an atomic group",
    "POSSESSIVE_REPEAT": "a possessive repeat",
    "AT": r"\b, \B, or a ^ or $ that is not at an end of the whole pattern",
}


class Graph:
    """A place either reads one character out of a set and goes on, or is a fork that reads nothing."""

    def __init__(self, parsed: Any) -> None:
        self.reads: dict[int, tuple[int, int]] = {}  # The set's number, and the next place.
        self.forks: dict[int, list[int]] = {}
        self._sets: dict[Ranges, int] = {}
        self._known: dict[str, int] = {}
        self.start = self._sequence(parsed, FINISH, parsed.state.flags, first=True, last=True)

    @property
    def sets(self) -> list[Ranges]:
        return list(self._sets)

    def reached(self, starts: Iterable[int]) -> frozenset[int]:
        """Where these places lead without reading anything."""
        seen, waiting = set(), list(starts)
        while waiting:
            if (place := waiting.pop()) not in seen:
                seen.add(place)
                waiting += self.forks.get(place, ())
        return frozenset(place for place in seen if place not in self.forks)

    def _sequence(self, parts: Any, then: int, flags: int, first: bool = False, last: bool = False) -> int:
        """Built backwards, from what follows. `first` and `last` say whether these parts begin and end the pattern."""
        for index in reversed(range(len(parts))):
            then = self._part(parts[index], then, flags, first and index == 0, last and index == len(parts) - 1)
        return then

    def _part(self, part: Any, then: int, flags: int, first: bool, last: bool) -> int:
        match str(part[0]), part[1]:
            case "LITERAL" | "NOT_LITERAL" | "ANY" | "IN", _:
                if (name := f"{part} {flags}") not in self._known:
                    self._known[name] = self._sets.setdefault(_characters(part, flags), len(self._sets))
                self.reads[place := self._new_place()] = self._known[name], then
                return place
            case "SUBPATTERN", (_, added, removed, inner):
                return self._sequence(inner, then, _compiler._combine_flags(flags, added, removed), first, last)
            case "BRANCH", (_, options):
                return self._fork([self._sequence(option, then, flags, first, last) for option in options])
            case "MAX_REPEAT" | "MIN_REPEAT", (fewest, most, inner):
                return self._repeat(inner, fewest, most, then, flags)
            case "AT", where if (first and "BEGINNING" in str(where)) or (last and "END" in str(where)):
                return then  # The whole text has to match anyway.
        raise ValueError(f"a pattern cannot hold {_REFUSED.get(str(part[0]), part[0])}")

    def _repeat(self, inner: Any, fewest: int, most: int, then: int, flags: int) -> int:
        place = then
        if most == _parser.MAXREPEAT:
            place = self._fork([then])
            self.forks[place].append(self._sequence(inner, place, flags))
        else:
            for _ in range(most - fewest):
                place = self._fork([self._sequence(inner, place, flags), then])
        for _ in range(fewest):
            place = self._fork([self._sequence(inner, place, flags)])  # So that even an empty repeat is counted.
        return place

    def _fork(self, options: list[int]) -> int:
        self.forks[place := self._new_place()] = options
        return place

    def _new_place(self) -> int:
        if (place := 1 + len(self.reads) + len(self.forks)) > _MOST_PLACES:
            raise ValueError(f"written out in full, this pattern has over {_MOST_PLACES:,} parts: lower its repeats")
        return place


def read_pattern(pattern: str) -> Graph:
    if len(pattern) > LONGEST_PATTERN:
        raise ValueError(f"a pattern has at most {LONGEST_PATTERN:,} characters, not {len(pattern):,}")
    try:
        return Graph(_parser.parse(pattern))
    except (re.error, OverflowError) as error:
        raise ValueError(f"this is not a regular expression: {error}") from error
    except RecursionError:
        raise ValueError("this pattern's brackets are nested too deeply") from None


def _characters(part: Any, flags: int) -> Ranges:
    """The characters that one part matches, found by trying it on all of them."""
    if str(part[0]) == "LITERAL" and not flags & re.IGNORECASE:
        ranges = [(part[1], part[1] + 1)]
    else:
        state = _parser.State()
        state.flags = flags
        run = (_parser.MAX_REPEAT, (1, _parser.MAXREPEAT, _parser.SubPattern(state, [part])))
        ranges = [found.span() for found in _compiler.compile(_parser.SubPattern(state, [run])).finditer(_unicode())]
    if all(start >= 0xD800 and end <= 0xE000 for start, end in ranges):  # Those are UTF-16's halves, not characters.
        raise ValueError("part of this pattern matches no character at all")
    return tuple(ranges)


@cache
def _unicode() -> str:
    return np.arange(sys.maxunicode + 1, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
