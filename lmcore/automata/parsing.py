"""A recursive-descent parser, from the text of a regular expression to its syntax tree.

Python's `re` checks the pattern first, so the parser meets only patterns that are well formed.

>>> parse("ab*")
Sequence(parts=[Characters(ranges=((97, 98),)), Repeat(part=Characters(ranges=((98, 99),)), fewest=0, most=None)])
"""

import re
from collections.abc import Callable
from functools import cache

from lmcore.automata.characters import Ranges, characters_in
from lmcore.automata.syntax import Anchor, Characters, Repeat, Tree, Unsupported, in_order, one_of

LONGEST_PATTERN = 20_000

_CLASS = r"\[\^?\]?(?:\\.|[^\\\]])*\]"  # A ] that comes first is a member.
_ESCAPE = r"\\(?:x..|u.{4}|U.{8}|N\{.*?\}|[0-7]{3}|0[0-7]?|.)"
_REPEAT = r"([*+?])|\{(?=[0-9,])([0-9]*)(,?)([0-9]*)\}"  # Any other { is a plain character.
_REMARK = r"\(\?#(?:\\.|[^\\)])*\)|\(\?[a-zA-Z]+\)"  # A comment, or flags for the whole pattern, which `re` has read.
_LAYOUT = r"[ \t\n\r\f\v]|#(?:\\.|[^\\\n])*"  # What the verbose flag ignores.
_SIGNS = {"*": (0, None), "+": (1, None), "?": (0, 1)}
_FLAGS = {"a": re.ASCII, "i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL, "u": re.UNICODE, "x": re.VERBOSE}
_UNSUPPORTED_GROUPS = {
    r"\(\?<?[=!]": "a look-ahead or look-behind",
    r"\(\?P=": "a back-reference",
    r"\(\?\(.*?\)": "a conditional group",
    r"\(\?>": "an atomic group",
}


def parse(pattern: str, characters: Callable[[str, int], Ranges] = characters_in) -> Tree:
    """`characters` says what a one-character part of the pattern matches, given its text and the flags in force."""
    if len(pattern) > LONGEST_PATTERN:
        raise ValueError(f"a pattern has at most {LONGEST_PATTERN:,} characters, not {len(pattern):,}")
    try:
        flags = re.compile(pattern).flags
    except (re.error, OverflowError) as error:
        raise ValueError(f"this is not a regular expression: {error}") from error
    return _Parser(pattern, characters).choice(flags)


class _Parser:
    def __init__(self, pattern: str, characters: Callable[[str, int], Ranges]) -> None:
        self._pattern, self._characters, self._position = pattern, characters, 0

    def choice(self, flags: int) -> Tree:
        """Sequences with bars between them, up to the closing bracket or the end of the pattern."""
        options: list[list[Tree]] = [[]]
        while not self._take(r"\)|\Z"):
            if self._take(_REMARK) or (flags & re.VERBOSE and self._take(_LAYOUT)):
                continue
            if self._take(r"\|"):
                options.append([])
            elif counts := self._take(_REPEAT):
                options[-1][-1] = self._repeat(options[-1][-1], *counts.groups())
            else:
                options[-1].append(self._atom(flags))
        return one_of([in_order(parts) for parts in options])

    def _atom(self, flags: int) -> Tree:
        """What a repeat can apply to: a group, or one character."""
        if group := self._take(r"\((?:\?P<.*?>|\?([a-z]*)-?([a-z]*):|(?!\?))"):
            added, removed = (sum(_FLAGS[letter].value for letter in set(letters)) for letters in group.groups(""))
            if added & re.UNICODE:
                removed |= re.ASCII.value
            return self.choice((flags | added) & ~removed)
        for opening, name in _UNSUPPORTED_GROUPS.items():
            if self._take(opening):
                self.choice(flags)
                return Unsupported(name)
        if anchor := self._take(r"(\^|\\A)|\$|\\[Zz]"):
            return Anchor(at_start=bool(anchor[1]))
        if self._take(r"\\[bB]"):
            return Unsupported(r"a word boundary, \b or \B")
        if self._take(r"\\(?![0-7]{3})[1-9][0-9]?"):  # Three digits are a character, in octal.
            return Unsupported("a back-reference")
        part = self._take(f"{_CLASS}|{_ESCAPE}|.")
        assert part
        return Characters(self._characters(part[0], flags))

    def _repeat(self, part: Tree, sign: str | None, fewest: str, comma: str, most: str) -> Tree:
        if self._take(r"\+"):
            return Unsupported("a possessive repeat")
        self._take(r"\?")  # A lazy repeat matches the same whole texts as a greedy one.
        if sign:
            return Repeat(part, *_SIGNS[sign])
        most = most if comma else fewest
        return Repeat(part, int(fewest or 0), int(most) if most else None)

    def _take(self, form: str) -> re.Match[str] | None:
        """Step over what comes next, if it has this form."""
        if found := _compiled(form).match(self._pattern, self._position):
            self._position = found.end()
        return found


@cache
def _compiled(form: str) -> re.Pattern[str]:
    return re.compile(form, re.DOTALL)
