"""A cache, a batch, a saved prefix and reading in pieces change the time that a text takes, and nothing else."""

from dataclasses import replace
from itertools import takewhile
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmcore import reading
from lmcore.beam import beam_search
from lmcore.generation import generate, generate_batch
from lmcore.initialisers import normal
from lmcore.reading import Prefix, Reader
from lmcore.scoring import window_surprises
from lmcore.transformer import Config, Transformer

positions = st.sampled_from(["learned", "sinusoidal", "rotary", "none"])
prompts = st.lists(st.integers(0, 4), min_size=1, max_size=6)


def build(positions="learned"):
    config = Config(vocabulary=5, width=8, blocks=2, heads=2, key_heads=1, context=12, positions=positions, end_id=4)
    return Transformer(config, np.random.default_rng(1), normal(0.7))


def uncached(model):
    return SimpleNamespace(logits=model.logits, end_id=model.end_id)


@given(positions, st.lists(prompts, min_size=1, max_size=4), st.data())
def test_a_padded_batch_gives_each_text_its_own_logits_as_rows_come_and_go(kind, texts, data):
    model = build(kind)
    predict = Reader(model, texts, 3)
    for _ in range(3):
        np.testing.assert_allclose(predict(texts), [model.logits(text)[-1] for text in texts], atol=1e-9)
        steps = data.draw(
            st.lists(st.tuples(st.integers(0, len(texts) - 1), st.integers(0, 4)), min_size=1, max_size=4)
        )
        texts = [[*texts[row], token] for row, token in steps]


def test_a_batch_writes_what_its_prompts_would_alone_and_says_why_each_stopped():
    model, texts = build(), [[1], [2, 3, 0, 1], [0, 0], [3]] * 3
    replies = generate_batch(model, texts, 5, 3.0, rng=np.random.default_rng(0))
    for text, reply, rng in zip(texts, replies, np.random.default_rng(0).spawn(12), strict=True):
        assert list(reply) == reply.ids == list(generate(uncached(model), text, 5, 3.0, rng=rng))
        assert reply.stop_reason == ("limit" if len(reply.ids) == 5 else "end")
    assert {reply.stop_reason for reply in replies} == {"end", "limit"}


@given(positions, prompts, prompts)
def test_a_saved_prefix_serves_as_far_as_it_agrees_and_is_never_changed(kind, saved, text):
    model = build(kind)
    prefix = Prefix(model, saved)
    for prompt in (text, saved + text, saved, text):
        reader = Reader(model, [prompt], 0, prefix)
        np.testing.assert_allclose(reader([prompt])[0], model.logits(prompt)[-1], atol=1e-9)
        assert reader.reused == max(n for n in range(len(prompt)) if prompt[:n] == saved[:n])


def test_a_reply_is_written_on_demand_reads_each_token_once_and_knows_its_price(monkeypatch):
    model, read = build(), []
    prefix, predict = Prefix(model, [1, 2, 3]), model.predict
    monkeypatch.setattr(model, "predict", lambda ids, *a, **k: read.append(ids.size) or predict(ids, *a, **k))
    monkeypatch.setattr(Transformer, "end_id", None)
    reply = generate(model, [1, 2, 3, 0, 0], 3, prefix=prefix)
    assert read == [] and next(reply) == reply.ids[0] and (read, reply.stop_reason) == ([2], None)
    assert len(list(reply)) == 2 and (read, reply.stop_reason) == ([2, 1, 1], "limit")
    assert (reply.prompt_tokens, reply.reused_tokens) == (5, 3)
    assert reply.price(2, 10) == pytest.approx(40e-6)


def test_the_cache_holds_two_vectors_a_token_a_block():
    assert sum(layer.nbytes for layer in Prefix(build(), [1, 2, 3]).cache) == 2 * 3 * 2 * 4 * 8


def test_another_models_prefix_is_refused():
    with pytest.raises(ValueError, match="another model"):
        generate(build(), [1], 1, prefix=Prefix(build(), [1]))


@given(prompts, st.integers(1, 4))
def test_a_beam_finds_the_same_drafts_with_a_cache(text, width):
    cached, plain = (beam_search(model, text, 4, width) for model in (build(), uncached(build())))
    assert [(d.ids, pytest.approx(d.log_probability), d.finished) for d in cached] == plain


@pytest.mark.parametrize("piece", [1, 5])
def test_the_size_of_the_pieces_changes_nothing(piece, monkeypatch, rng):
    model, ids = build(), rng.integers(5, size=40).tolist()
    whole = window_surprises(model, ids)
    monkeypatch.setattr(reading, "_PIECE", piece)
    np.testing.assert_allclose(window_surprises(model, ids), whole, atol=1e-9)
    texts = [ids[:11], [2]]
    np.testing.assert_allclose(Reader(model, texts, 1)(texts)[0], model.logits(ids[:11])[-1], atol=1e-9)


def test_every_end_token_stops_a_reply_a_batch_and_a_draft():
    model = build()
    model.config = replace(model.config, end_id=None)
    endless = list(generate(model, [1], 9, 9.0, rng=np.random.default_rng(0)))
    model.config = replace(model.config, end_id=4, more_end_ids=(endless[2], 0))
    ends = {4, endless[2], 0}
    reply = generate(model, [1], 9, 9.0, rng=np.random.default_rng(0))
    assert list(reply) == list(takewhile(lambda token: token not in ends, endless)) and reply.stop_reason == "end"
    batch = generate_batch(model, [[1]] * 20, 9, 9.0, rng=np.random.default_rng(0))
    assert {token for each in batch + beam_search(model, [1], 3, 20) for token in each.ids} == set(range(5)) - ends
