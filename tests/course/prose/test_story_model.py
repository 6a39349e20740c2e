"""What Training and Decoding say of the story model, where no worked case or figure already holds it."""

import math

import numpy as np
import pytest
from ml_dtypes import bfloat16

from lmcore.probability import softmax
from lmcore.scoring import score_text
from lmcourse.figures.language_models.story_text import story_ids
from lmcourse.figures.story_model import story_model

from support import ROOT, real_data, source_of

TRAINING, DECODING = source_of("15-language-models/3-training"), source_of("15-language-models/4-decoding")
CARD = (ROOT / "lmcore/pretrained/stories/README.md").read_text(encoding="utf-8")


def logits_after(text):
    return story_model()[0].logits(story_ids(text))[-1]


def test_the_models_shape():
    config = story_model()[0].config
    assert config.tied and config.positions == "rotary"
    shape = f"{config.blocks} blocks of width {config.width}, a vocabulary of {config.vocabulary:,} tokens"
    assert f"{shape} and a context window of {config.context}." in TRAINING


def test_its_training_is_that_of_its_card():
    assert "3,200 steps of 8 windows of 256 tokens" in CARD
    assert "3,200 steps of AdamW, each on 8 windows of 256 tokens" in TRAINING
    assert f"That is {3200 * 8 * 256:,} marked answers" in TRAINING


def test_the_parameters_outside_its_table_are_those_of_the_worked_case():
    model, _ = story_model()
    others = sum(parameter.value.size for parameter in model.parameters()) - model.embedding.table.value.size
    assert f"tying_saves(4096, 128, {others:_})" in TRAINING


def test_a_fair_die():
    assert rf"\ln 6 = {math.log(6):.2f}$" in TRAINING


def test_how_sure_it_is_of_once_upon_a_time():
    [time] = story_model()[1].encode(" time")
    assert f'gives " time" {softmax(logits_after("Once upon a"))[time]:.3f},' in DECODING


def test_the_top_two_logits_are_one_16_bit_step_apart():
    second, first = np.sort(logits_after("Lily was sad because she lost her"))[-2:]
    assert f"top two logits are only {first - second:.2f} apart" in DECODING
    step = float(np.nextafter(bfloat16(10), bfloat16(11))) - 10
    assert f"numbers near 10 are {step:.2f} apart" in DECODING and step > first - second


@pytest.mark.slow
def test_what_real_stories_cost():
    score = score_text(*story_model(), real_data("stories/valid.txt").read_text(encoding="utf-8"))
    assert math.log(score.perplexity) == pytest.approx(2.67, abs=0.005)
    assert "cost it 2.67 nats a token" in DECODING
