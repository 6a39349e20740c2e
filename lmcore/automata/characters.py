r"""Which characters one part of a pattern matches: a literal, an escape, a dot or a character class.

>>> characters_in("[a-c]", re.IGNORECASE), characters_in(r"\x41", re.NOFLAG)
(((65, 68), (97, 100)), ((65, 66),))
"""

import re
import sys
from collections.abc import Iterable
from functools import cache, lru_cache

import numpy as np

Ranges = tuple[tuple[int, int], ...]  # Code points: each from its first, up to but not including its second.

SURROGATES = (0xD800, 0xE000)  # UTF-16's halves, which are not characters.
_ALL = sys.maxunicode + 1


@lru_cache(maxsize=1024)
def characters_in(part: str, flags: int) -> Ranges:
    """Python's `re` tries the part on the characters, so it means just what it does there."""
    if not flags & re.IGNORECASE and not re.match(r"[.\[]|\\[dDsSwW]", part):
        # It is one character. An escape such as \n or \x41 is as in a Python string.
        point = ord(part.encode().decode("unicode_escape") if re.match(r"\\[0-9A-Za-z]", part) else part[-1])
        return ((point, point + 1),)
    # A part such as [^a-z] treats all the characters past one byte alike, so the first of those stands for the rest.
    tried = _ALL if flags & re.IGNORECASE or re.search(r"[^\0-\xff]|\\[dDsSwWuUN]", part) else 257
    runs = re.finditer(f"(?:{part})+", _first(tried), flags & (re.IGNORECASE | re.DOTALL | re.ASCII))
    return tuple((run.start(), _ALL if run.end() == tried else run.end()) for run in runs)


def union(sets: Iterable[Ranges]) -> Ranges:
    joined: list[tuple[int, int]] = []
    for start, end in sorted(pair for ranges in sets for pair in ranges):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(joined[-1][1], end)
        else:
            joined.append((start, end))
    return tuple(joined)


def intersection(one: Ranges, other: Ranges) -> Ranges:
    overlaps = ((max(start, first), min(end, last)) for start, end in one for first, last in other)
    return tuple((start, end) for start, end in overlaps if start < end)


@cache
def _first(count: int) -> str:
    return np.arange(count, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
