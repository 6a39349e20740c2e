r"""A schema's "pattern" is searched for in a string's value. This gives the pattern of that string's JSON.

>>> print(search_pattern(r'^\d+"$', 0, 4))
"(?:[0-9]){1,3}(?:\\")"
"""

import json
import math
import re
import sys

from lmcore.automata.characters import SURROGATES, Ranges, characters_in, intersection, union
from lmcore.automata.nfa import NFA
from lmcore.automata.parsing import parse
from lmcore.automata.syntax import Anchor, Characters, Choice, Repeat, Sequence, Tree, in_order, parts_of

_ESCAPED = '"\\\n\t'  # The other control characters are never written.
_UNESCAPED = (
    (0x20, ord('"')),
    (ord('"') + 1, ord("\\")),
    (ord("\\") + 1, SURROGATES[0]),
    (SURROGATES[1], sys.maxunicode + 1),
)
_WRITABLE = union([_UNESCAPED, *(((ord(letter), ord(letter) + 1),) for letter in _ESCAPED)])
_ANYTHING = Repeat(Characters(_WRITABLE), 0, None)


def search_pattern(pattern: str, shortest: int, longest: int | None) -> str:
    tree = parse(pattern, _agreed_characters)
    NFA(tree)  # It refuses, by name, whatever an automaton cannot follow.
    tree = _padded(_padded(tree, at_start=True), at_start=False)
    return f'"{_as_json(_fitted(tree, shortest, math.inf if longest is None else longest))}"'


def _agreed_characters(part: str, flags: int) -> Ranges:
    r"""Validators disagree on what \w, \d and \s match beyond ASCII. Keep to the characters that they all accept."""
    if part.startswith("[") and re.search(r"\[|&&|--|~~", re.sub(r"\\.", "_", part[1:])):
        raise ValueError(f"validators read {part} in different ways")
    in_ascii, in_unicode = characters_in(part, flags | re.ASCII), characters_in(part, flags)
    agreed = in_ascii if union([in_ascii, in_unicode]) == in_unicode else intersection(in_ascii, ((0, 128),))
    return intersection(agreed, _WRITABLE)


def _padded(tree: Tree, at_start: bool) -> Tree:
    """A search lets anything come at an end that has no ^ or $."""
    match tree:
        case Anchor() if tree.at_start == at_start:
            return tree
        case Choice(options):
            return Choice([_padded(option, at_start) for option in options])
        case Sequence([first, *others]) if at_start:
            return in_order([_padded(first, at_start), *others])
        case Sequence([*others, last]):
            return in_order([*others, _padded(last, at_start)])
    return in_order([_ANYTHING, tree] if at_start else [tree, _ANYTHING])


def _fitted(tree: Tree, shortest: int, longest: float) -> Tree:
    """Where one repeated character decides the length, the limits on the length become limits on that repeat."""
    low, high = _lengths(tree)
    if shortest <= low and high <= longest:
        return tree
    parts = parts_of(tree)
    match [part for part in parts if len(set(_lengths(part))) > 1]:
        case [Repeat(Characters() as character, fewest, _) as repeat]:
            fixed = low - fewest
            fewest, most = int(max(low, shortest) - fixed), min(high, longest) - fixed
            if fewest <= most:
                fitted = Repeat(character, fewest, None if most == math.inf else int(most))
                return in_order([fitted if part is repeat else part for part in parts])
    raise ValueError("it cannot be combined with this minLength or maxLength. Give the lengths in a pattern alone")


def _lengths(tree: Tree) -> tuple[float, float]:
    """Of the shortest and the longest match."""
    match tree:
        case Characters():
            return 1, 1
        case Sequence(parts):
            lengths = [_lengths(part) for part in parts]
            return sum(low for low, _ in lengths), sum(high for _, high in lengths)
        case Choice(options):
            lengths = [_lengths(option) for option in options]
            return min(low for low, _ in lengths), max(high for _, high in lengths)
        case Repeat(part, fewest, most) if most != 0:
            low, high = _lengths(part)
            return low * fewest, high and high * (math.inf if most is None else most)
    return 0, 0


def _as_json(tree: Tree) -> str:
    """The tree as a pattern again, with each character spelt as it is between JSON's quotes."""
    match tree:
        case Characters(ranges):
            spans = [(chr(start), chr(end - 1)) for start, end in intersection(ranges, _UNESCAPED)]
            plain = "".join("-".join(map(re.escape, sorted(set(span)))) for span in spans)
            escaped = [letter for letter in _ESCAPED if any(start <= ord(letter) < end for start, end in ranges)]
            spellings = [f"[{plain}]"] * bool(plain) + [re.escape(json.dumps(letter)[1:-1]) for letter in escaped]
            return f"(?:{'|'.join(spellings)})" if escaped else spellings[0]
        case Sequence(parts):
            return "".join(map(_as_json, parts))
        case Choice(options):
            return f"(?:{'|'.join(map(_as_json, options))})"
        case Repeat(part, fewest, most) if most != 0:
            return f"(?:{_as_json(part)}){{{fewest},{'' if most is None else most}}}"
    return ""
