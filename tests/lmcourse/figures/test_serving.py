"""Each "set this to X; it must read Y" of Serving."""

import re

import pytest

from lmcore.pretrained import load_model
from lmcourse.figures.language_models import serving

from support import GPT2, SMOL, hub_model, words_in

READINGS = [
    (serving.passes, {}, "passes 4 tokens read 30 scores in each head 230 "),
    (serving.passes, {"kept": "on"}, "passes 4 tokens read 9 scores in each head 60 "),
    (serving.passes, {"kept": "on", "reply": 1}, "scores in each head 36 "),
    (serving.passes, {"kept": "on", "reply": 1, "prompt": 12}, "scores in each head 144 "),
    (serving.passes, {"reply": 1, "prompt": 12}, "tokens read 12 scores in each head 144 "),
    (serving.cache_faults, {}, "␣the 5 reply ␣park 6 . 7 ␣They 8 "),
    (serving.cache_faults, {}, "largest error in a logit under 0.001 "),
    (serving.cache_faults, {"fault": "positions start again at 0"}, "␣the 5 reply ␣park 0 . 0 ␣They 0 "),
    (serving.cache_memory, {}, "story model 1.05 MB "),
    (serving.cache_memory, {"tokens": 1024}, "story model too long GPT-2 75.5 MB SmolLM2-135M 47.2 MB "),
    (serving.cache_memory, {"tokens": 131_072, "size": 2}, "Llama 3.1 70B 42.9 GB "),
    (serving.batching, {}, "time to first token 120 ms throughput 49 tokens a second "),
    (serving.batching, {"batch": 40}, "one reply 25, all replies 1,000."),
    (serving.batching, {"batch": 40}, "time to first token 4,020 ms throughput 1,000 tokens a second "),
    (serving.conversation, {"turns": 10}, "all tokens in 10,000 all tokens out 1,000 dollars 0.0450 "),
    (serving.conversation, {"turns": 20}, "all tokens in 40,000 "),
    (serving.conversation, {"turns": 20, "reply": 500}, "Turn 7 does not fit"),
]


@pytest.mark.parametrize(("figure", "settings", "reading"), READINGS, ids=[reading for _, _, reading in READINGS])
def test_it_reads_as_the_lesson_says(figure, settings, reading):
    assert reading in words_in(figure(**settings))


@pytest.mark.parametrize("fault", ["positions start again at 0", "no mask in the prefill"])
def test_a_faulty_cache_spoils_the_logits_and_still_starts_a_story(fault):
    shown = words_in(serving.cache_faults(fault=fault))
    assert float(re.search(r"largest error in a logit (\d+\.\d) ", shown)[1]) > 2
    assert re.search(r"reply ␣park \d \. \d ␣They \d ␣saw ", shown)


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("story model", "stories"),
        *(pytest.param(*pair, marks=pytest.mark.slow) for pair in (("GPT-2", GPT2), ("SmolLM2-135M", SMOL))),
    ],
)
def test_the_memory_drawn_is_what_the_real_models_cache_takes(name, source):
    model = load_model(source if source == "stories" else hub_model(source))
    cache = model.new_cache()
    model.logits([5, 6, 7], cache)
    assert serving.SHAPES[name].bytes_for(3, 4) == sum(block.nbytes for block in cache)
    assert serving.SHAPES[name].context == model.config.context
