"""Constrained decoding: which tokens may come next, if the text is to have a given form (chapter 15, Constraints).

>>> from lmcore.tokenizer import Tokenizer
>>> tokenizer = Tokenizer([b"y", b"es", b"yes", b"no", b"not"], [], {})
>>> pattern = Pattern("yes|no", tokenizer)
>>> [tokenizer.tokens[index] for index in np.flatnonzero(pattern.allowed(pattern.start))]
[b'y', b'yes', b'no']
"""

from functools import cache
from typing import Any, Protocol

import numpy as np

from lmcore.arrays import Bools
from lmcore.automata import DEAD, Automaton, compile_pattern
from lmcore.automata.index import Index
from lmcore.schema.numbers import JSON_NUMBER
from lmcore.schema.strings import json_string
from lmcore.tokenizer import Tokenizer

Stack = tuple[int, ...]
DEEPEST = 32
_NESTED, _OPENING = 0, b"[{"  # JSON never holds the byte 0, so that can stand for a whole nested value.


class Constraint(Protocol):
    """All that `generate` needs. A state sums up the text so far. Special tokens are never allowed."""

    @property
    def start(self) -> Any: ...

    def allowed(self, state: Any) -> Bools:
        """Which tokens leave a text that can still be completed. -> (vocabulary,)"""

    def after(self, state: Any, token: int) -> Any:
        """The state that an allowed token leads to."""

    def may_end(self, state: Any) -> bool:
        """Whether the text is complete. More of it may be allowed too."""


class Pattern:
    """The whole text must match a regular expression. Build one once, and use it for any number of texts.

    A state is a state of the pattern's finite automaton, or DFA.
    """

    start = 0

    def __init__(self, pattern: str, tokenizer: Tokenizer) -> None:
        self.automaton, self._tokenizer = compile_pattern(pattern), tokenizer
        self._index = Index(self.automaton, tokenizer)  # What `walk_every_token` gives, for every state.

    def walk_every_token(self, state: int) -> Bools:
        """A token is allowed if all its bytes can be walked without dying. -> (vocabulary,)"""
        tokens, specials = self._tokenizer.tokens, self._tokenizer.specials
        allowed = np.array([token != b"" and self.automaton.walk(token, state) != DEAD for token in tokens])
        allowed[list(specials.values())] = False
        return allowed

    def allowed(self, state: int) -> Bools:
        """The same mask in one look-up, since it depends only on the state."""
        return self._index[state]

    def after(self, state: int, token: int) -> int:
        return self.automaton.walk(self._tokenizer.tokens[token], state)

    def may_end(self, state: int) -> bool:
        """The end token is allowed just when the state is accepting."""
        return bool(self.automaton.accepting[state])


class Json:
    """The text must be a JSON object or array, nested up to DEEPEST levels. It is all on one line.

    This is a pushdown automaton: a DFA with a stack. One level of JSON is a regular expression, and a state is a
    stack that holds the DFA's state in each level that is open.
    """

    start: Stack = (0,)

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._automaton, self._tokens = _one_level(), tokenizer.tokens
        self._index = Index(self._automaton, tokenizer)
        ordinary = set(range(len(self._tokens))) - set(tokenizer.specials.values())
        self._with_brackets = [token for token in ordinary if not set(self._tokens[token]).isdisjoint(b"[]{}\0")]

    def allowed(self, state: Stack) -> Bools:
        """A token with no bracket neither pushes nor pops, so it is looked up. Just the others are walked."""
        allowed = self._index[state[-1]]
        allowed[self._with_brackets] = [bool(self.after(state, token)) for token in self._with_brackets]
        return allowed

    def after(self, state: Stack, token: int) -> Stack:
        """An opening bracket pushes, and a closing one pops. The stack is empty if the token is not allowed."""
        moves, accepting = self._automaton.moves, self._automaton.accepting
        *below, top = state
        for byte in self._tokens[token]:
            if byte in _OPENING and moves[top, _NESTED] != DEAD:
                below.append(int(moves[top, _NESTED]))  # Where to go on from, once the new level closes.
                top = 0
            top = int(moves[top, byte])
            if top == DEAD or byte == _NESTED or len(below) > DEEPEST:
                return ()
            if accepting[top]:
                top = below.pop()
        return (*below, top)

    def may_end(self, state: Stack) -> bool:
        return bool(self._automaton.accepting[state[-1]])


@cache
def _one_level() -> Automaton:
    """The whole document, which is one nested value; or the array or object that a bracket opens."""
    value = rf"(?:{json_string()}|{JSON_NUMBER}|true|false|null|\x00)"
    member = f"{json_string()}: ?{value}"
    return compile_pattern(rf"\x00|\[(?:{value}(?:, ?{value})*)?\]|\{{(?:{member}(?:, ?{member})*)?\}}")
