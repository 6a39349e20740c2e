"""A regular expression as a finite automaton, or DFA, that reads one byte at a time (chapter 15, Constraints).

>>> automaton = compile_pattern("yes|no")
>>> [automaton.walk(text) != DEAD for text in (b"ye", b"yo")], automaton.matches("no")
([True, False], True)

Course reading:

    automaton    the table of moves that the lesson walks

The rest is not. The lesson takes the pattern compiler on trust, and its stages are those of any book on compilers:

    syntax       the syntax tree of a pattern
    parsing      from the pattern's text to its tree, by recursive descent
    characters   which characters one part of a pattern matches
    nfa          from the tree to a nondeterministic automaton, or NFA, by Thompson's construction
    dfa          from the NFA to a DFA, by the subset construction
    utf8         how a move on a character becomes moves on its bytes

And one module is there only for speed:

    index        the walk of every token from every state, done in NumPy
"""

from lmcore.automata.automaton import DEAD, Automaton
from lmcore.automata.dfa import determinise
from lmcore.automata.nfa import NFA
from lmcore.automata.parsing import parse

__all__ = ["DEAD", "Automaton", "compile_pattern"]


def compile_pattern(pattern: str) -> Automaton:
    """The DFA that accepts the UTF-8 of just those texts that Python's `re.fullmatch` accepts."""
    try:
        nfa = NFA(parse(pattern))
    except RecursionError:
        raise ValueError("this pattern's brackets are nested too deeply") from None
    return determinise(nfa)
