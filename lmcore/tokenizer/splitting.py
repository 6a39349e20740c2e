"""The rough cut made before BPE. No merge crosses it (chapter 15, Tokens).

>>> split_words("The cat's 9 lives.")
['The', ' cat', "'", 's', ' 9', ' lives', '.']
"""

import re
from collections.abc import Collection

_PUNCTUATION = (
    r"!-/:-@\[-`{-~"  # ASCII
    "\u00a1\u00ab\u00bb\u00bf\u2010-\u2027\u2030-\u205e"  # dashes, curly quotes and their kin
    "\u060c\u061b\u061f\u0964\u0965\u17d4-\u17d6"  # Arabic, Devanagari and Khmer stops
    "\u3001\u3002\u3008-\u3011\uff01\uff08\uff09\uff0c\uff1a\uff1b\uff1f"  # Chinese and Japanese
)

# A word is a run of whatever is not space, digit or punctuation. Asking for letters instead
# would cut Khmer, Hindi and Thai at most vowels, which Unicode files as marks, not letters.
WORDS = re.compile(rf" ?[^\s0-9{_PUNCTUATION}]+| ?[0-9]+| ?[{_PUNCTUATION}]+|\s+(?!\S)|\s")
_RUNS = re.compile(r" ?\S+|\s")


def split_words(text: str) -> list[str]:
    """Words, numbers, punctuation and spacing. A word keeps the one space before it."""
    return WORDS.findall(text)


def split_at_spaces(text: str) -> list[str]:
    """Cut before white space and nowhere else: a line that has none stays whole."""
    return _RUNS.findall(text)


def split_at_markers(text: str, markers: Collection[str]) -> list[str]:
    """The markers in a text, and the stretches between them. Of two that start together, the longer wins."""
    if not markers:
        return [text]
    any_marker = "|".join(map(re.escape, sorted(markers, key=len, reverse=True)))
    return re.split(f"({any_marker})", text)
