"""The subset construction, from an NFA that reads characters to a DFA that reads bytes."""

import numpy as np

from lmcore.arrays import Ints
from lmcore.automata.automaton import DEAD, Automaton
from lmcore.automata.nfa import FINISH, NFA
from lmcore.automata.utf8 import Decoder

MOST_STATES = 10_000
_MOST_WORK = 2_000_000  # Places in the NFA, summed over all the sets of them that are looked at.


def determinise(nfa: NFA) -> Automaton:
    """First a DFA with one move for each kind of character. Then each move is spelt out in bytes."""
    decoder = Decoder(list(nfa.sets))
    by_kind, accepting = _subset_construction(nfa, decoder)
    rows: list[Ints] = [np.empty(0, int)] * len(by_kind)
    inside: dict[bytes, int] = {}  # The states part of the way through a character. Equal ones are shared.
    for state, targets in enumerate(by_kind):
        leads_to = np.append(targets, np.full(len(decoder.rows) + 1, DEAD))
        for entry, row in enumerate(decoder.rows[:-1], start=len(targets)):
            if (moves := leads_to[row]).max() != DEAD:
                leads_to[entry] = inside.setdefault(moves.tobytes(), len(rows))
                if leads_to[entry] == len(rows):
                    rows.append(moves)
        rows[state] = leads_to[decoder.rows[-1]]
        _require_small(len(rows))
    return Automaton(np.array(rows, np.int16), np.array(accepting + [False] * len(inside)))


def _subset_construction(nfa: NFA, decoder: Decoder) -> tuple[list[Ints], list[bool]]:
    """A state of the DFA is the set of all the places in the NFA that the text so far might have reached."""
    states = [nfa.closure([nfa.start])]
    numbers, rows, work = {states[0]: 0}, [], 0
    for places in states:  # The list grows as new sets are met.
        onward: dict[int, set[int]] = {}
        for place in places - {FINISH}:
            characters, then = nfa.reads[place]
            work += len(decoder.kinds_in[characters])
            for kind in decoder.kinds_in[characters]:
                onward.setdefault(kind, set()).add(then)
        rows.append(np.full(decoder.kinds, DEAD))
        for kind, starts in onward.items():
            reached = nfa.closure(starts)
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
