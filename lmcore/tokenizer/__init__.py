"""Byte-level BPE: any text to ids, and exactly back again (chapter 15, Tokens).

>>> tokenizer = Tokenizer.train("the cat, the hat, the mat", vocab_size=262)
>>> [tokenizer.tokens[index] for index in tokenizer.encode(" the bat")]
[b' the', b' ', b'b', b'at']
"""

import codecs
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, reduce
from itertools import chain, islice
from operator import iadd
from typing import Self

from lmcore.bpe import commonest_pairs, merge_by_rank
from lmcore.tokenizer.shortcuts import whole_tokens
from lmcore.tokenizer.splitting import split_words

END_OF_TEXT = "<|endoftext|>"
BYTES = tuple(bytes([value]) for value in range(256))

_LONE_SPACE = re.compile(r" (?<=\S )(?=\S)")


class Tokenizer:
    """`tokens[i]` is the bytes that id i stands for; `merges` are in the order learned.

    `specials` gives the id of each marker that is one token as a whole, and `split` makes the
    rough cut that no merge crosses. It must always cut before a lone space between two words.
    """

    def __init__(
        self,
        tokens: Sequence[bytes],
        merges: Sequence[tuple[bytes, bytes]],
        specials: Mapping[str, int],
        split: Callable[[str], list[str]] = split_words,
    ):
        self.tokens = list(tokens)
        self.merges = list(merges)
        self.specials = dict(specials)
        self.split = split
        self._ids = {token: index for index, token in enumerate(tokens) if index not in specials.values()}
        self._ranks = {pair: rank for rank, pair in enumerate(merges)}
        self._whole = whole_tokens(self._ranks) & self._ids.keys()

    @classmethod
    def train(cls, text: str, vocab_size: int, progress: Callable[[], object] = lambda: None) -> Self:
        """Ids 0 to 255 are the bytes, then comes one for each merge, and last the end token.

        The vocabulary is smaller than `vocab_size` if the text runs out of pairs first.
        """
        if vocab_size <= len(BYTES):
            raise ValueError(f"vocab_size must be at least 257, for 256 bytes and the end token, not {vocab_size}")
        words = count_chunks(text, split_words)
        corpus = [([BYTES[value] for value in word.encode()], count) for word, count in words.items()]
        merges = list(islice(commonest_pairs(corpus), vocab_size - len(BYTES) - 1))
        tokens = [*BYTES, *(left + right for left, right in merges), END_OF_TEXT.encode()]
        return cls(tokens, merges, {END_OF_TEXT: len(tokens) - 1})

    @property
    def vocab_size(self) -> int:
        return len(self.tokens)

    def encode(self, text: str, special: bool = True) -> list[int]:
        """The ids of a text. With `special=False` a marker is spelt out like any other text."""
        parts = [text]
        if special and self.specials:
            markers = "|".join(map(re.escape, sorted(self.specials, key=len, reverse=True)))
            parts = re.split(f"({markers})", text)

        # Text repeats itself, so each distinct run and word is worked out only once.
        @cache
        def word_ids(word: str) -> list[int]:
            if (spelt := word.encode()) in self._whole:
                return [self._ids[spelt]]
            return [self._ids[piece] for piece in merge_by_rank(self._symbols(word), self._ranks)]

        @cache
        def run_ids(run: str, space: str = " ") -> list[int]:
            return _joined(map(word_ids, self.split(space + run)))

        ids: list[int] = []
        for position, part in enumerate(parts):
            if position % 2:  # re.split puts the markers at the odd places.
                ids.append(self.specials[part])
            else:
                first, *others = _LONE_SPACE.split(part)
                ids += run_ids(first, "")
                ids += _joined(map(run_ids, others))
        return ids

    def decode(self, ids: Iterable[int]) -> str:
        """The text of some ids. Bytes that make no character come out as U+FFFD."""
        return b"".join(map(self._bytes, ids)).decode(errors="replace")

    def decode_stream(self, ids: Iterable[int]) -> Iterator[str]:
        """Yield text as the ids arrive, holding back a character until all its bytes are here."""
        return codecs.iterdecode(map(self._bytes, ids), "utf-8", errors="replace")

    def _symbols(self, word: str) -> list[bytes]:
        """What a word is before any merge. A few vocabularies lack some rare bytes, and leave them out."""
        return [BYTES[value] for value in word.encode() if BYTES[value] in self._ids]

    def _bytes(self, index: int) -> bytes:
        if not 0 <= index < len(self.tokens):
            raise ValueError(f"there is no id {index}: this vocabulary runs from 0 to {len(self.tokens) - 1}")
        return self.tokens[index]


def _joined(lists: Iterable[list[int]]) -> list[int]:
    """The lists end to end. Extending by a whole list is quicker than chaining id by id."""
    return reduce(iadd, lists, [])


def count_chunks(text: str, split: Callable[[str], list[str]]) -> Counter[str]:
    """How often each chunk of a training text occurs, end tokens left out."""
    chunks = Counter(chain.from_iterable(map(split, text.split(END_OF_TEXT))))
    if not chunks:
        raise ValueError("there is no text to train on")
    return chunks
