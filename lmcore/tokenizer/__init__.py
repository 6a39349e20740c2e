"""Byte-level BPE: any text to ids, and exactly back again (chapter 15, Tokens).

>>> tokenizer = Tokenizer.train("the cat, the hat, the mat", vocab_size=262)
>>> [tokenizer.tokens[index] for index in tokenizer.encode(" the bat")]
[b' the', b' ', b'b', b'at']
"""

import codecs
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Self

from lmcore.bpe import commonest_pairs, merge_by_rank
from lmcore.tokenizer.shortcuts import whole_tokens, with_shortcuts
from lmcore.tokenizer.splitting import split_at_markers, split_words

END_OF_TEXT = "<|endoftext|>"
BYTES = tuple(bytes([value]) for value in range(256))


class Tokenizer:
    """Text to ids and back, by byte-pair encoding on its UTF-8 bytes.

    `tokens[i]` is the bytes that id i stands for; `merges` are in the order learned.

    `specials` gives the id of each special token, and `split` makes the rough cut (pre-tokenization)
    that no merge crosses. `added` gives the id of any ordinary text that was made one token by hand.
    """

    def __init__(
        self,
        tokens: Sequence[bytes],
        merges: Sequence[tuple[bytes, bytes]],
        specials: Mapping[str, int],
        split: Callable[[str], list[str]] = split_words,
        added: Mapping[str, int] | None = None,
    ):
        self.tokens = list(tokens)
        self.merges = list(merges)
        self.specials = dict(specials)
        self.split = split
        self.added = dict(added or {})
        # Where a token made by hand has the same bytes as a learned one, merging gives the learned one.
        by_hand = {*self.specials.values(), *self.added.values()}
        self._ids = {tokens[index]: index for index in by_hand}
        self._ids |= {token: index for index, token in enumerate(tokens) if index not in by_hand}
        self._ranks = {pair: rank for rank, pair in enumerate(merges)}
        self._whole = {token: self._ids[token] for token in whole_tokens(self._ranks) & self._ids.keys()}

    @classmethod
    def train(cls, text: str, vocab_size: int, progress: Callable[[], object] = lambda: None) -> Self:
        """Ids 0 to 255 are the bytes, then comes one for each merge, and last the end token.

        The vocabulary is smaller than `vocab_size` if the text runs out of pairs first.
        `progress` is called once for each merge.
        """
        if vocab_size <= len(BYTES):
            raise ValueError(f"vocab_size must be at least 257, for 256 bytes and the end token, not {vocab_size}")
        words = count_chunks(text, split_words)
        corpus = [([BYTES[value] for value in word.encode()], count) for word, count in words.items()]
        merges = first_merges(corpus, vocab_size - len(BYTES) - 1, progress)
        tokens = [*BYTES, *(left + right for left, right in merges), END_OF_TEXT.encode()]
        return cls(tokens, merges, {END_OF_TEXT: len(tokens) - 1})

    @property
    def vocab_size(self) -> int:
        return len(self.tokens)

    def encode(self, text: str, special: bool = True) -> list[int]:
        """The ids of a text: make the rough cut into words, and encode each word by itself.

        With `special=False` a special token's marker is spelt out like any other text.
        """
        markers = self.added | self.specials if special else self.added
        encode_word = with_shortcuts(self.encode_word, self._whole)  # The same ids, sooner.
        ids = []
        for part in split_at_markers(text, markers):
            if part in markers:
                ids.append(markers[part])
            else:
                for word in self.split(part):
                    ids += encode_word(word)
        return ids

    def encode_word(self, word: str) -> list[int]:
        """Spell the word out in bytes, replay the merges in the order learned, and look up each piece."""
        pieces = merge_by_rank(self._spell(word), self._ranks)
        return [self._ids[piece] for piece in pieces]

    def decode(self, ids: Iterable[int]) -> str:
        """The text of some ids. Bytes that make no character come out as U+FFFD."""
        return b"".join(map(self._bytes, ids)).decode(errors="replace")

    def decode_stream(self, ids: Iterable[int]) -> Iterator[str]:
        """Yield text as the ids arrive, holding back a character until all its bytes are here."""
        return codecs.iterdecode(map(self._bytes, ids), "utf-8", errors="replace")

    def _spell(self, word: str) -> list[bytes]:
        """What a word is before any merge. A few vocabularies lack some rare bytes, and leave them out."""
        return [BYTES[value] for value in word.encode() if BYTES[value] in self._ids]

    def _bytes(self, index: int) -> bytes:
        if not 0 <= index < len(self.tokens):
            raise ValueError(f"there is no id {index}: this vocabulary runs from 0 to {len(self.tokens) - 1}")
        return self.tokens[index]


def first_merges(
    corpus: Iterable[tuple[Sequence[bytes], int]], n_merges: int, progress: Callable[[], object]
) -> list[tuple[bytes, bytes]]:
    """Up to `n_merges` merges, with a call to `progress` as each is learned."""
    merges = []
    for pair in islice(commonest_pairs(corpus), n_merges):
        merges.append(pair)
        progress()
    return merges


def count_chunks(text: str, split: Callable[[str], list[str]]) -> Counter[str]:
    """How often each chunk of a training text occurs, end tokens left out."""
    chunks = Counter(chain.from_iterable(map(split, text.split(END_OF_TEXT))))
    if not chunks:
        raise ValueError("there is no text to train on")
    return chunks
