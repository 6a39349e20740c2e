"""The token index: the mask of every state of a DFA, worked out beforehand.

This is here for speed. It gives just what `lmcore.constraints.Pattern.walk_every_token` does, so read that first.
"""

import numpy as np

from lmcore.arrays import Bools
from lmcore.automata.automaton import DEAD, Automaton
from lmcore.tokenizer import Tokenizer


class Index:
    """`index[state]` says which tokens are allowed. It is stored as one bit for each state and token."""

    def __init__(self, automaton: Automaton, tokenizer: Tokenizer) -> None:
        lengths = np.array([len(token) for token in tokenizer.tokens])
        spelt, starts = np.frombuffer(b"".join(tokenizer.tokens), np.uint8), np.cumsum(lengths) - lengths
        ordinary = np.setdiff1d(np.flatnonzero(lengths), list(tokenizer.specials.values()))
        first_bytes = spelt[starts[ordinary]]
        beginning_with = [ordinary[first_bytes == byte] for byte in range(256)]
        self._vocabulary, self._masks = len(lengths), []
        for start, row in enumerate(automaton.moves):
            allowed = np.zeros(self._vocabulary, bool)
            ids = np.concatenate([ordinary[:0], *(beginning_with[byte] for byte in np.flatnonzero(row != DEAD))])
            states, read = np.full(len(ids), start), 0
            while len(ids):  # All the tokens take a step at once. Those that die or are finished drop out.
                states, read = automaton.moves[states, spelt[starts[ids] + read]], read + 1
                alive, whole = states != DEAD, lengths[ids] == read
                allowed[ids[alive & whole]] = True
                ids, states = ids[alive & ~whole], states[alive & ~whole]
            self._masks.append(np.packbits(allowed))

    def __getitem__(self, state: int) -> Bools:
        return np.unpackbits(self._masks[state], count=self._vocabulary).view(bool)
