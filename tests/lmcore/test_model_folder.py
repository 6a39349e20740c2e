import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmcore.data import texts
from lmcore.pretrained import load_model, load_tokenizer
from lmcore.pretrained.model_folder import model_files
from lmcore.pretrained.tokenizer_file import tokenizer_json
from lmcore.tokenizer import Tokenizer
from lmcore.transformer import Config, Transformer

from support import peer

MODEL = Transformer(Config(vocabulary=9, width=8, blocks=1, heads=2, context=4, tied=False), np.random.default_rng(0))


@cache
def trained():
    return Tokenizer.train(texts.prose() + " ".join(texts.khmer_words()), 700)


def saved(model, folder):
    for name, content in model_files(model).items():
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture
def folder(tmp_path):
    return saved(MODEL, tmp_path)


@pytest.fixture(scope="module")
def tokenizer_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tokenizer")
    (folder / "tokenizer.json").write_bytes(tokenizer_json(trained()))
    return folder


def test_a_model_comes_back_as_it_was_up_to_float16(folder):
    loaded = load_model(folder)
    assert loaded.config == MODEL.config and loaded.logits([1]).dtype == np.float32
    for name, weights in loaded.state().items():
        assert (weights == MODEL.state()[name].astype(np.float16)).all()


def test_a_saved_tokenizer_gives_the_same_ids_here_and_in_hugging_faces_library(tokenizer_folder):
    ours = load_tokenizer(tokenizer_folder)
    theirs = peer("tokenizers").Tokenizer.from_file(str(tokenizer_folder / "tokenizer.json"))
    pieces = [
        "the",
        " the",
        " ",
        "  ",
        "\n",
        "\t",
        "'s",
        "42",
        "’",
        ".",
        "ខ្មែរ",
        "។",
        "é",
        "🌊",
        "<|endoftext|>",
        "[^-]",
    ]

    @given(st.lists(st.sampled_from(pieces)).map("".join))
    def agree(text):
        assert ours.encode(text) == trained().encode(text) == theirs.encode(text).ids

    agree()
    assert theirs.decode(ours.encode(texts.prose())) == texts.prose()


def test_a_flipped_bit_or_a_cut_anywhere_in_the_weights_is_noticed(folder):
    path = folder / "model.safetensors"
    whole = path.read_bytes()
    for place in range(0, len(whole), 37):
        for content in (whole[:place], whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :]):
            path.write_bytes(content)
            with pytest.raises(ValueError, match=r"model\.safetensors (is damaged|does not fit|has format version)"):
                load_model(folder)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "version 2.*update the course"),
        ('"lmcourse"', '"bert"', "the type 'bert'"),
        ('"width": 8', '"width": 16', "does not fit the config.json"),
        ('"blocks": 1', '"blocks": 2', "does not fit the config.json"),
        ('"width": 8', '"width": "8"', "config.json is damaged"),
        ('"width"', '"breadth"', "config.json is damaged"),
        ("}", "", "config.json is damaged"),
    ],
)
def test_a_wrong_configuration_is_named(folder, old, new, cause):
    path = folder / "config.json"
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(ValueError, match=cause):
        load_model(folder)


def test_more_end_ids_are_stored_only_by_a_model_that_has_them(folder):
    assert "more_end_ids" not in json.loads((folder / "config.json").read_bytes())["config"]
    config = replace(MODEL.config, end_id=1, more_end_ids=(2, 3))
    assert load_model(saved(Transformer(config, np.random.default_rng(0)), folder)).config == config
