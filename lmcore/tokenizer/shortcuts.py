"""Which words need no merging. This is for speed only, and is not course reading.

Text repeats itself, so a word is merged once and remembered. And most words are one token, which
can be looked up. But being in the vocabulary is not proof enough. With the merges b+c, a+b and
ab+c, in that order, "abc" is a token and yet is cut as a, bc.
"""

import math
from collections.abc import Callable, Mapping
from functools import cache


def with_shortcuts(encode_word: Callable[[str], list[int]], whole: Mapping[bytes, int]) -> Callable[[str], list[int]]:
    """`encode_word` with a cache of its own. `whole` gives the id of each word that is known to be one token."""

    @cache
    def quickly(word: str) -> list[int]:
        index = whole.get(word.encode())
        return encode_word(word) if index is None else [index]

    return quickly


def whole_tokens(ranks: Mapping[tuple[bytes, bytes], int]) -> set[bytes]:
    """Tokens whose own bytes are sure to merge back into them."""
    born = {bytes([value]): -1 for value in range(256)}  # The rank of the merge that makes each.
    halves: dict[bytes, tuple[bytes, bytes]] = {}

    def seam_holds(left: bytes, right: bytes) -> bool:
        """Undo the merges on both sides, latest first. No two pieces that meet may be due to merge sooner."""
        while (latest := max(born[left], born[right])) >= 0:
            left, right = (halves[left][1], right) if born[left] > born[right] else (left, halves[right][0])
            if ranks.get((left, right), math.inf) <= latest:
                return False
        return True

    for left, right in sorted(ranks, key=ranks.__getitem__):
        if left in born and right in born and seam_holds(left, right):
            born[left + right], halves[left + right] = ranks[left, right], (left, right)
    return set(born)
