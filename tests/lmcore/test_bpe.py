import random
import sys
from collections import Counter
from functools import reduce
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmcore.bpe import apply_merges, learn_merges, merge_by_rank, merge_pair
from lmcore.bpe.speed import LONG_WORD, merge_long_word
from lmcore.matching import longest_match
from lmcore.pieces import PieceTokenizer
from lmcore.tokenizer import Tokenizer

WORDS = {"low": 5, "lower": 2, "newest": 6, "widest": 3}
PIECES = ["un", "believ", "able", "cat", "s"]
CORPORA = st.dictionaries(st.text("abc_", max_size=9), st.integers(1, 4), max_size=6)


def glue(symbols, pair):
    """By string replacement, which shares nothing with the code under test."""
    return ("<" + "><".join(symbols) + ">").replace("<{}><{}>".format(*pair), "<{}{}>".format(*pair))[1:-1].split("><")


def recount_every_time(word_counts, n_merges):
    words, merges = [[*word, "_"] for word in word_counts], []
    while len(merges) < n_merges:
        counts = Counter(p for word, n in zip(words, word_counts.values(), strict=True) for p in [*pairwise(word)] * n)
        if not counts:
            break
        merges.append(max(counts, key=counts.get))
        words = [glue(word, merges[-1]) for word in words]
    return merges, words


def test_worked_merges():
    merges = learn_merges(WORDS, 4)
    assert merges == [("e", "s"), ("es", "t"), ("est", "_"), ("l", "o")]
    lengths = [sum(n * len(apply_merges(word, merges[:done])) for word, n in WORDS.items()) for done in range(5)]
    assert lengths == [95, 86, 77, 68, 61]
    assert [before - after for before, after in pairwise(lengths)] == [9, 9, 9, 7]
    assert 95 - sum(n * len(apply_merges(word, [("w", "e")])) for word, n in WORDS.items()) == 8
    assert apply_merges("lowest", merges) == ["lo", "w", "est_"]


def test_conventions():
    assert merge_pair(list("aaaaa"), ("a", "a")) == ["aa", "aa", "a"]
    assert apply_merges("aaaaa", [("a", "a")]) == ["aa", "aa", "a", "_"]
    assert learn_merges({"xy": 1, "aaa": 1}, 1) == [("a", "a")]  # Overlapping places both count.
    assert learn_merges({"zy": 1, "ab": 1}, 1) == [("z", "y")]
    assert learn_merges({"a": 1}, 9) == [("a", "_")]
    assert apply_merges("abc", [("b", "c"), ("a", "b")]) == ["a", "bc", "_"]
    with pytest.raises(ValueError, match="n_merges"):
        learn_merges(WORDS, -1)


@given(CORPORA, st.integers(0, 25))
def test_the_quick_way_equals_the_slow_way(word_counts, n_merges):
    merges, words = recount_every_time(word_counts, n_merges)
    assert learn_merges(word_counts, n_merges) == merges
    assert [apply_merges(word, merges) for word in word_counts] == words


def runs_of_letters(rng, n_runs, letters="ab"):
    return "".join(rng.choice(letters) * rng.choice([1, 1, 2, 3, 4, 7]) for _ in range(n_runs))


def test_long_words_and_runs_are_merged_as_by_recounting():
    rng = random.Random(0)
    for _ in range(100):
        word_counts = {runs_of_letters(rng, rng.randrange(30), "aab_"): rng.randint(1, 3) for _ in range(3)}
        merges, words = recount_every_time(word_counts, 40)
        assert learn_merges(word_counts, 40) == merges
        assert [apply_merges(word, merges) for word in word_counts] == words
        assert [reduce(merge_pair, merges, [*word, "_"]) for word in word_counts] == words


@pytest.mark.parametrize("kind", [Tokenizer, PieceTokenizer])
def test_a_tokenizer_learns_a_text_with_no_spaces_as_by_recounting(kind):
    text = runs_of_letters(random.Random(0), 200, "ACGT")
    symbols, tokenizer = list(text), kind.train(text, 357)
    assert len(tokenizer.merges) == 100
    for left, right in tokenizer.merges:
        [(commonest, _)] = Counter(pairwise(symbols)).most_common(1)
        assert (left.decode(), right.decode()) == commonest
        symbols = glue(symbols, commonest)
    assert [tokenizer.decode([index]) for index in tokenizer.encode(text)] == symbols


def test_the_queue_gives_the_plain_pieces_for_merges_in_any_order():
    rng = random.Random(0)
    for _ in range(500):
        tokens, merges = ["a", "b"], []
        for _ in range(8):
            merges.append((rng.choice(tokens), rng.choice(tokens)))
            tokens.append("".join(merges[-1]))
        ranks = {pair: rank for rank, pair in enumerate(rng.sample(merges, 8))}
        word = rng.choices("ab", k=rng.randint(0, LONG_WORD))
        assert merge_long_word(word, ranks) == merge_by_rank(word, ranks)


def lines_run(task, *arguments):
    """The work that a call does, as the number of lines of Python that it runs."""
    lines, other_tracer = 0, sys.gettrace()

    def count(frame, event, argument):
        nonlocal lines
        lines += 1
        return count

    sys.settrace(count)
    try:
        task(*arguments)
    finally:
        sys.settrace(other_tracer)
    return lines


@pytest.mark.parametrize(
    "task",
    [
        lambda text, n_merges: apply_merges(text, learn_merges({text: 1}, n_merges)),
        lambda text, n_merges: Tokenizer.train(text, 257 + n_merges).encode(text),
        lambda text, n_merges: PieceTokenizer.train(text, 257 + n_merges).encode(text),
    ],
    ids=["learn_merges", "Tokenizer", "PieceTokenizer"],
)
@pytest.mark.parametrize("letters", ["ACGT", "a"])
def test_work_grows_with_a_words_length_and_not_with_its_square(task, letters):
    text = "".join(random.Random(0).choices(letters, k=4000))
    # With eight times the letters and the merges, reading the word for each merge is 64 times the work.
    assert lines_run(task, text, 400) < 10 * lines_run(task, text[:500], 50)


def test_longest_match():
    assert longest_match("unbelievable cats", PIECES) == [0, 1, 2, 3, 4]
    assert len(longest_match("believable", PIECES)) == 2
    assert longest_match("ab a b", ["a", "b", "ab"]) == [2, 0, 1]
    with pytest.raises(ValueError, match="'elievable'"):
        longest_match("unbelievable", [*PIECES, "unb"])
