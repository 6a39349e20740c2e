"""A tokenizer that needs no spaces, after SentencePiece (chapter 15, Tokens).

It differs from `Tokenizer` in two ways. It starts from whole characters, so no merge is spent
on assembling a letter. And it has no rule for what a word is: a space is one more character,
which may only begin a piece. A character it has no token for falls back to its bytes.
"""

from collections import Counter
from collections.abc import Callable
from typing import Self

from lmcore.tokenizer import BYTES, END_OF_TEXT, Tokenizer, count_chunks, first_merges
from lmcore.tokenizer.splitting import split_at_spaces


class PieceTokenizer(Tokenizer):
    """A `Tokenizer` whose merges start from whole characters, as SentencePiece's do. It needs no spaces."""

    @classmethod
    def train(cls, text: str, vocab_size: int, progress: Callable[[], object] = lambda: None) -> Self:
        """Ids go to the 256 bytes, the text's other characters, the merges and the end token."""
        runs = count_chunks(text, split_at_spaces)
        characters = [character.encode() for character in Counter("".join(runs)) if not character.isascii()]
        fixed = len(BYTES) + len(characters) + 1
        if vocab_size < fixed:
            raise ValueError(
                f"vocab_size must be at least {fixed}, for 256 bytes, the {len(characters)} other characters "
                f"in this text and the end token, not {vocab_size}"
            )
        corpus = [([character.encode() for character in run], count) for run, count in runs.items()]
        merges = first_merges(corpus, vocab_size - fixed, progress)
        tokens = [*BYTES, *characters, *(left + right for left, right in merges), END_OF_TEXT.encode()]
        return cls(tokens, merges, {END_OF_TEXT: len(tokens) - 1}, split_at_spaces)

    def _spell(self, word: str) -> list[bytes]:
        symbols = []
        for character in word:
            symbols += [character.encode()] if character.encode() in self._ids else super()._spell(character)
        return symbols
