"""A deterministic finite automaton, or DFA, that reads one byte at a time (chapter 15, Constraints)."""

from dataclasses import dataclass

from lmcore.arrays import Bools, Ints

DEAD = -1  # The state from which no text can go on to match.


@dataclass(frozen=True)
class Automaton:
    """A DFA as a table. It starts in state 0, and from every state some text leads to an accepting one."""

    moves: Ints  # (states, 256): where each byte leads, or DEAD.
    accepting: Bools  # (states,): whether the text may stop here.

    def walk(self, text: bytes, state: int = 0) -> int:
        """The state that these bytes lead to, or DEAD."""
        for byte in text:
            if state != DEAD:
                state = int(self.moves[state, byte])
        return state

    def matches(self, text: str) -> bool:
        """Whether the whole text leads to an accepting state."""
        state = self.walk(text.encode())
        return state != DEAD and bool(self.accepting[state])
