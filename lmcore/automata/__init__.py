"""A regular expression as a machine that reads one byte at a time (chapter 15, Constraints).

>>> automaton = compile_pattern("yes|no")
>>> [automaton.walk(text) != DEAD for text in (b"ye", b"yo")], automaton.matches("no")
([True, False], True)
"""

from dataclasses import dataclass

import numpy as np

from lmcore.arrays import Bools, Ints
from lmcore.automata.patterns import FINISH, Graph, read_pattern
from lmcore.automata.utf8 import Decoder

DEAD = -1  # No text that begins like this can match.
MOST_STATES = 10_000
_MOST_WORK = 2_000_000  # Places in the pattern, summed over all the sets of them that are looked at.


@dataclass(frozen=True)
class Automaton:
    """It starts in state 0. From every state, some text leads to an accepting one."""

    moves: Ints  # (states, 256): where each byte leads, or DEAD.
    accepting: Bools  # (states,): whether the text may stop here.

    def walk(self, text: bytes, state: int = 0) -> int:
        for byte in text:
            if state != DEAD:
                state = int(self.moves[state, byte])
        return state

    def matches(self, text: str) -> bool:
        state = self.walk(text.encode())
        return state != DEAD and bool(self.accepting[state])


def compile_pattern(pattern: str) -> Automaton:
    """The automaton that accepts the UTF-8 of just those texts that Python's `re.fullmatch` accepts."""
    graph = read_pattern(pattern)
    decoder = Decoder(graph.sets)
    by_kind, accepting = _track_every_place(graph, decoder)
    rows: list[Ints] = [np.empty(0, int)] * len(by_kind)
    inside: dict[bytes, int] = {}  # The states part of the way through a character. Equal ones are shared.
    for state, targets in enumerate(by_kind):
        leads_to = np.append(targets, np.full(len(decoder.rows) + 1, DEAD))
        for place, row in enumerate(decoder.rows[:-1], start=len(targets)):
            if (moves := leads_to[row]).max() != DEAD:
                leads_to[place] = inside.setdefault(moves.tobytes(), len(rows))
                if leads_to[place] == len(rows):
                    rows.append(moves)
        rows[state] = leads_to[decoder.rows[-1]]
        _require_small(len(rows))
    return Automaton(np.array(rows, np.int16), np.array(accepting + [False] * len(inside)))


def _track_every_place(graph: Graph, decoder: Decoder) -> tuple[list[Ints], list[bool]]:
    """A state is the set of places in the pattern that the text so far might have reached: the subset construction."""
    states = [graph.reached([graph.start])]
    numbers, rows, work = {states[0]: 0}, [], 0
    for places in states:  # The list grows as new sets are met.
        onward: dict[int, set[int]] = {}
        for place in places - {FINISH}:
            characters, then = graph.reads[place]
            work += len(decoder.kinds_in[characters])
            for kind in decoder.kinds_in[characters]:
                onward.setdefault(kind, set()).add(then)
        rows.append(np.full(decoder.kinds, DEAD))
        for kind, starts in onward.items():
            reached = graph.reached(starts)
            if reached not in numbers:
                numbers[reached] = len(states)
                states.append(reached)
            rows[-1][kind] = numbers[reached]
            if (work := work + len(reached)) > _MOST_WORK:
                raise ValueError("this pattern can match the same text in too many ways: make it simpler")
        _require_small(len(states))
    return rows, [FINISH in places for places in states]


def _require_small(states: int) -> None:
    if states > MOST_STATES:
        raise ValueError(
            f"this pattern needs more than {MOST_STATES:,} states. Lower its repeat counts, or write [0-9] and "
            r"[A-Za-z] for \d and \w, which cover every script"
        )
