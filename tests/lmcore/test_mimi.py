"""Mimi on the course's layers, against transformers'."""

import numpy as np
import pytest

from lmcore.data import vowels
from lmcore.data.sounds import read_wave, resample
from lmcore.pretrained import load_codec

from support import MIMI, hub_model, peer, real_data

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def ours():
    return load_codec(hub_model(MIMI))


@pytest.fixture(scope="module")
def theirs():
    return peer("transformers").MimiModel.from_pretrained(hub_model(MIMI)).eval().requires_grad_(False)


def compare(ours, theirs, waves, codebooks):
    """The share of codes that are the same, and the largest gap between waves decoded from the same codes."""
    torch, same, gaps = peer("torch"), [], []
    for wave in waves:
        codes = theirs.encode(torch.tensor(wave)[None, None], num_quantizers=codebooks).audio_codes
        mine, decoded = ours.encode(wave, codebooks), ours.decode(codes[0].numpy())
        assert mine.shape == codes[0].shape == (codebooks, -(-len(wave) // 1920))
        assert decoded.dtype == np.float32 and decoded.shape == (1920 * mine.shape[1],)
        same += list((mine == codes[0].numpy()).ravel())
        gaps.append(np.abs(decoded - theirs.decode(codes).audio_values[0, 0].numpy()).max())
    print(f"{np.mean(same):.2%} of {len(same)} codes, and waves within {max(gaps):.1e}")
    return np.mean(same), max(gaps)


def test_it_agrees_on_twenty_spoken_digits(ours, theirs):
    waves = [read_wave(path, 24_000) for path in sorted(real_data("speech").glob("*.wav"))[::15]]
    same, gap = compare(ours, theirs, waves, 8)
    assert len(waves) == 20 and same >= 0.99 and gap < 1e-3


@pytest.mark.parametrize(("samples", "codebooks"), [(1, 1), (1921, 2), (9000, 32), (11 * 24_000 + 7, 4)])
def test_it_agrees_at_odd_lengths_and_past_its_ten_second_window(ours, theirs, samples, codebooks):
    wave = resample(vowels.say("aiueo" * 15, 130), vowels.RATE, 24_000)[:samples]
    same, gap = compare(ours, theirs, [wave], codebooks)
    assert same >= 0.99 and gap < 1e-3


@pytest.mark.parametrize(
    ("method", "arguments", "cause"),
    [
        ("encode", [np.zeros((9, 2))], "one channel"),
        ("encode", [np.zeros(9, np.int16)], "not int16"),
        ("encode", [[np.nan]], "finite"),
        ("encode", [[]], "from one sample"),
        ("encode", [np.zeros(301 * 24_000, np.float16)], "not 301.0 seconds"),
        ("encode", [[0.0], 33], "from 1 to 32"),
        ("decode", [[1, 2]], r"\(codebooks, frames\)"),
        ("decode", [[[2048]]], "from 0 to 2047"),
    ],
)
def test_bad_input_is_named(ours, method, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        getattr(ours, method)(*arguments)


def test_another_model_is_refused_by_name():
    with pytest.raises(ValueError, match="model_type = 'lmcourse'"):
        load_codec("stories")
