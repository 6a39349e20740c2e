r"""Patterns that ask for any letter, \p{L}, or any number, \p{N}, inside square brackets. Python's `re` has neither.

>>> spelt_out(r"[\p{L}]+").findall("naïve 3½ 猫")
['naïve', '猫']
"""

import re
import sys
import unicodedata
from functools import cache
from itertools import groupby
from typing import Any

_SPACE = r"\t-\r \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"  # Unicode's. `re` counts four more.
_PLANES_IN_USE = 0x40000  # Above this there is no letter and no number.


@cache
def unicode_pattern(pattern: str) -> Any:
    """The `regex` library is quicker, and knows newer letters than an older Python. A browser cannot have it."""
    if sys.platform == "emscripten":
        return spelt_out(pattern)
    import regex

    return regex.compile(pattern)


def spelt_out(pattern: str) -> re.Pattern[str]:
    """With each class written as its ranges, from Python's own table of Unicode."""
    ranges = {"L": "", "N": ""}
    for kind, run in groupby(map(chr, range(_PLANES_IN_USE)), lambda letter: unicodedata.category(letter)[0]):
        if kind in ranges:
            letters = list(run)
            ranges[kind] += f"{letters[0]}-{letters[-1]}"
    for old, new in [(r"[^\s", f"[^{_SPACE}"), (r"\s", f"[{_SPACE}]"), (r"\S", f"[^{_SPACE}]")]:
        pattern = pattern.replace(old, new)
    return re.compile(pattern.replace(r"\p{L}", ranges["L"]).replace(r"\p{N}", ranges["N"]))
