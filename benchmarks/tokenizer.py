"""Our tokenizer beside Hugging Face tokenizers, tiktoken and SentencePiece, in one run."""

import io
import os
import random
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import sentencepiece
import tiktoken
import tokenizers
from racing import race, seconds
from tiktoken_ext.openai_public import r50k_pat_str

from lmcore.pieces import PieceTokenizer
from lmcore.pretrained import load_tokenizer
from lmcore.tokenizer import END_OF_TEXT, Tokenizer

ROUNDS = 11


def training(text: str) -> None:
    stories = text.split(END_OF_TEXT)

    def peer() -> None:
        tokenizers.ByteLevelBPETokenizer().train_from_iterator(
            stories, vocab_size=4096, min_frequency=1, special_tokens=[END_OF_TEXT], show_progress=False
        )

    ours, theirs = race(lambda: Tokenizer.train(text, 4096), peer, ROUNDS)
    print(f"training 4,096 tokens: {ours:.2f} s, tokenizers {theirs:.2f} s: {theirs / ours:.2f} of its speed")


def encoding(text: str) -> None:
    gpt2 = load_tokenizer("openai-community/gpt2")
    ranks = {token: index for index, token in enumerate(gpt2.tokens[:-1])}
    peer = tiktoken.Encoding("gpt2", pat_str=r50k_pat_str, mergeable_ranks=ranks, special_tokens=gpt2.specials)
    assert gpt2.encode(text) == peer.encode(text, allowed_special="all")
    ours, theirs = race(lambda: gpt2.encode(text), lambda: peer.encode(text, allowed_special="all"), ROUNDS)
    size = len(text.encode()) / 1e6
    print(f"encoding: {size / ours:.1f} MB/s, tiktoken {size / theirs:.1f} MB/s: {theirs / ours:.2f} of its speed")


def shortcuts(text: str) -> None:
    gpt2 = load_tokenizer("openai-community/gpt2")

    def word_by_word(encode_word: Callable[[str], list[int]]) -> None:
        ids = []
        for word in gpt2.split(text):
            ids += encode_word(word)

    ours, cached = race(lambda: gpt2.encode(text), lambda: word_by_word(cache(gpt2.encode_word)), ROUNDS)
    plain = seconds(lambda: word_by_word(gpt2.encode_word))
    print(f"with only the word cache: {cached / ours:.2f} times as long; with no shortcut: {plain / ours:.0f} times")


def one_long_word() -> None:
    for length in (120_000, 960_000):
        dna = "".join(random.Random(0).choices("ACGT", k=length))
        print(
            f"training 4,096 tokens on {length:,} letters of DNA: {seconds(partial(Tokenizer.train, dna, 4096)):.1f} s"
        )


def khmer(text: str, vocab_size: int = 800) -> None:
    lines = text.splitlines()
    seen, held_out = [line for number, line in enumerate(lines) if number % 5], lines[::5]
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(seen),
        model_writer=model,
        vocab_size=vocab_size,
        model_type="bpe",
        byte_fallback=True,
        character_coverage=1.0,
        normalization_rule_name="identity",
        minloglevel=2,
    )
    encoders = {
        "GPT-2": load_tokenizer("openai-community/gpt2").encode,
        "Tokenizer": Tokenizer.train("\n".join(seen), vocab_size).encode,
        "PieceTokenizer": PieceTokenizer.train("\n".join(seen), vocab_size).encode,
        "SentencePiece": sentencepiece.SentencePieceProcessor(model_proto=model.getvalue()).encode,
    }
    size = sum(len(line.encode()) for line in held_out)
    for name, encode in encoders.items():
        print(f"held-out Khmer, {name}: {size / sum(len(encode(line)) for line in held_out):.2f} bytes a token")


if __name__ == "__main__":
    if not (data := os.environ.get("LMCOURSE_DATA")):
        sys.exit("name the folder of real texts in LMCOURSE_DATA: see docs/testing.md")
    stories_text, khmer_text = (Path(data, name).read_text("utf-8") for name in ("stories/train.txt", "udhr/khm.txt"))
    training(stories_text)
    encoding(stories_text)
    shortcuts(stories_text)
    one_long_word()
    khmer(khmer_text)
