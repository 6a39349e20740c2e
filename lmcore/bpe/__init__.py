"""Byte-pair encoding (BPE): glue the commonest pair of neighbours, and repeat (chapter 15, Tokens).

>>> merges = learn_merges({"low": 5, "lower": 2, "newest": 6, "widest": 3}, 4)
>>> merges
[('e', 's'), ('es', 't'), ('est', '_'), ('l', 'o')]
>>> apply_merges("lowest", merges)
['lo', 'w', 'est_']

A symbol is a `str` here and `bytes` in `lmcore.tokenizer`. The method is the same for both.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, pairwise

from lmcore.bpe.speed import LONG_WORD, Corpus, Symbol, merge_long_word

END_OF_WORD = "_"


def learn_merges(word_counts: Mapping[str, int], n_merges: int) -> list[tuple[str, str]]:
    """Spell out each word, and merge the commonest pair `n_merges` times, or until no pair is left."""
    if n_merges < 0:
        raise ValueError(f"n_merges must be 0 or more, not {n_merges}")
    words = [([*word, END_OF_WORD], count) for word, count in word_counts.items()]
    return list(islice(commonest_pairs(words), n_merges))


def commonest_pairs(words: Iterable[tuple[Sequence[Symbol], int]]) -> Iterator[tuple[Symbol, Symbol]]:
    """Count, glue and repeat, yielding each pair that is merged. A tie goes to the pair met first.

    Each word is given as (its symbols, how often it occurs).
    """
    corpus = Corpus(words)
    while pair := corpus.commonest_pair():
        yield pair
        corpus.merge(pair)  # As `merge_pair` would in every word.


def merge_pair(symbols: Sequence[Symbol], pair: tuple[Symbol, Symbol]) -> list[Symbol]:
    """Glue each occurrence of one pair, from the left: a, a, a becomes aa, a."""
    merged = []
    place = 0
    while place < len(symbols):
        if tuple(symbols[place : place + 2]) == pair:
            merged.append(pair[0] + pair[1])
            place += 2
        else:
            merged.append(symbols[place])
            place += 1
    return merged


def apply_merges(word: str, merges: Iterable[tuple[str, str]]) -> list[str]:
    """Cut any word, seen or not: spell it out, and replay the merges in the order learned."""
    ranks = {(left, right): rank for rank, (left, right) in enumerate(merges)}
    return merge_by_rank([*word, END_OF_WORD], ranks)


def merge_by_rank(symbols: Sequence[Symbol], ranks: Mapping[tuple[Symbol, Symbol], int]) -> list[Symbol]:
    """Keep gluing the neighbours of lowest rank, whose merge was learned earliest, the leftmost first."""
    if len(symbols) > LONG_WORD:
        return merge_long_word(symbols, ranks)  # The same pieces, without a search for each merge.
    pieces = list(symbols)
    while candidates := [(ranks[pair], place) for place, pair in enumerate(pairwise(pieces)) if pair in ranks]:
        _, place = min(candidates)
        pieces[place : place + 2] = [pieces[place] + pieces[place + 1]]
    return pieces
