import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmcore.bpe import merge_by_rank
from lmcore.data import texts
from lmcore.pieces import PieceTokenizer
from lmcore.tokenizer import BYTES, END_OF_TEXT, Tokenizer
from lmcore.tokenizer.shortcuts import whole_tokens
from lmcore.tokenizer.splitting import split_at_spaces, split_words

from support import peer, real_data

TRAINING = texts.prose()[:2000] + " ".join(texts.khmer_words()) + "  \n\n  "
TOKENIZERS = [kind.train(TRAINING, 600) for kind in (Tokenizer, PieceTokenizer)]
AWKWARD = [
    "the",
    " ",
    "  ",
    "\n",
    "\r\n",
    "\t",
    "ខ្មែរ",
    "🌊",
    "'s",
    "12",
    ".",
    END_OF_TEXT,
    "▁",
    "\ufffd",
    "\ufeff",
    "\x1c",
]
TEXT = st.text() | st.lists(st.sampled_from(AWKWARD)).map("".join)


@pytest.mark.parametrize("tokenizer", TOKENIZERS, ids=type)
@given(text=TEXT, special=st.booleans())
def test_any_text_comes_back_whole_and_as_a_stream(tokenizer, text, special):
    ids = tokenizer.encode(text, special)
    assert tokenizer.decode(ids) == "".join(tokenizer.decode_stream(ids)) == text


@given(TEXT)
def test_splitting_loses_nothing(text):
    assert "".join(split_words(text)) == "".join(split_at_spaces(text)) == text


@given(TEXT)
def test_shortcuts_change_no_token(text):
    tokenizer = TOKENIZERS[0]
    ranks = {pair: rank for rank, pair in enumerate(tokenizer.merges)}
    plainly = [piece for word in split_words(text) for piece in merge_by_rank([BYTES[b] for b in word.encode()], ranks)]
    assert [tokenizer.tokens[index] for index in tokenizer.encode(text, special=False)] == plainly


def test_a_word_is_looked_up_whole_only_if_merging_would_give_the_same():
    rng, shortcuts = np.random.default_rng(0), 0
    for _ in range(400):  # Merges in any order, as no training would give them.
        tokens, merges = [b"a", b"b"], []
        for _ in range(10):
            merges.append((tokens[rng.integers(len(tokens))], tokens[rng.integers(len(tokens))]))
            tokens.append(b"".join(merges[-1]))
        ranks = {merges[index]: rank for rank, index in enumerate(np.argsort(np.arange(10) + rng.normal(0, 1, 10)))}
        for token in whole_tokens(ranks) - set(BYTES):
            assert merge_by_rank([BYTES[value] for value in token], ranks) == [token]
            shortcuts += 1
    assert shortcuts > 400


def test_marks_stay_with_their_letter():
    assert split_words("ខ្មែរ។ पानी, cafe\u0301 น้ำ") == ["ខ្មែរ", "។", " पानी", ",", " cafe\u0301", " น้ำ"]


def test_a_stream_holds_back_half_a_character():
    tokenizer = Tokenizer.train("plain", 257)
    ids = iter(tokenizer.encode("ខ្មែរ"))
    stream = tokenizer.decode_stream(ids)
    assert next(stream) == "ខ"
    assert len(list(ids)) == 12  # Of 15: it read the three bytes that it needed, and no more.
    assert list(tokenizer.decode_stream([97, 0xE1])) == ["a", "\ufffd"]


@pytest.mark.parametrize("tokenizer", TOKENIZERS, ids=type)
def test_the_end_token_is_last_and_can_be_spelt_out(tokenizer):
    assert tokenizer.vocab_size == 600
    assert tokenizer.encode(END_OF_TEXT) == [599]
    assert 599 not in tokenizer.encode(END_OF_TEXT, special=False)


def test_no_merge_is_learned_from_the_end_token():
    assert Tokenizer.train(f"ab{END_OF_TEXT}" * 9, 300).merges == [(b"a", b"b")]


@pytest.mark.parametrize("kind", [Tokenizer, PieceTokenizer])
@pytest.mark.parametrize(("text", "n_merges"), [(TRAINING[:1000], 43), ("abcd", 3)], ids=["enough", "runs out"])
def test_progress_is_told_of_each_merge(kind, text, n_merges):
    calls = []
    tokenizer = kind.train(text, 300, progress=lambda: calls.append(1))
    assert len(calls) == len(tokenizer.merges) == n_merges


def test_a_token_made_by_hand_takes_nothing_from_the_learned_ones():
    tokenizer = Tokenizer([b"a", b"b", b"!", b"ab", b"ab"], [(b"a", b"b")], {"!": 2, "ab": 4})
    assert tokenizer.encode("ab!") == [4, 2]
    assert tokenizer.encode("ab!", special=False) == [3, 2]


def test_pieces_need_no_spaces_and_fall_back_to_bytes():
    tokenizer = PieceTokenizer.train("ឆ្មាផឹកទឹកឆ្មាទៅឆ្មាមក", 270)
    assert len(tokenizer.encode("ឆ្មា")) == 1
    assert tokenizer.encode("猫") == list("猫".encode())


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: Tokenizer.train("abc", 256), "at least 257"),
        (lambda: Tokenizer.train("", 300), "no text"),
        (lambda: PieceTokenizer.train("ខ្មែរ", 260), "at least 262"),
        (lambda: TOKENIZERS[0].decode([600]), "no id 600"),
        (lambda: TOKENIZERS[0].decode([-1]), "no id -1"),
    ],
)
def test_bad_input_names_its_cause(attempt, cause):
    with pytest.raises(ValueError, match=cause):
        attempt()


def test_pieces_cut_held_out_khmer_about_as_well_as_sentencepiece():
    lines = real_data("udhr/khm.txt").read_text(encoding="utf-8").splitlines()
    training, held_out = [line for n, line in enumerate(lines) if n % 5], lines[::5]
    sentencepiece, model = peer("sentencepiece"), io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(training), model_writer=model, vocab_size=800, model_type="bpe", byte_fallback=True,
        character_coverage=1.0, normalization_rule_name="identity", minloglevel=2,
    )  # fmt: skip
    theirs = sum(map(len, sentencepiece.SentencePieceProcessor(model_proto=model.getvalue()).encode(held_out)))
    tokenizer = PieceTokenizer.train("\n".join(training), 800)
    assert sum(len(tokenizer.encode(line)) for line in held_out) <= 1.05 * theirs
