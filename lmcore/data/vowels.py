"""Five vowels, sung by a formula. A voice is a pitch, and a vowel is which of its overtones are loud."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from lmcore.arrays import Floats

RATE = 8000  # The samples in one second of these vowels.
SAMPLES = 1280  # In one vowel: 0.16 seconds.
PITCHES = (100.0, 250.0)  # The lowest and the highest voice, in hertz.

# The mouth's two lowest resonances, in hertz. They are Peterson and Barney's means for men (1952), in the words
# hod, head, heed, hawed and who'd.
FORMANTS = {"a": (730, 1090), "e": (530, 1840), "i": (270, 2290), "o": (570, 840), "u": (300, 870)}
VOWELS = "".join(FORMANTS)


class Utterance(NamedTuple):
    text: str
    pitch: float
    wave: Floats


def say(text: str, pitch: float) -> Floats:
    """Each letter of `text` for SAMPLES samples, gliding from one to the next. -> (samples,) between -1 and 1"""
    if not text or set(text) - set(VOWELS):
        raise ValueError(f"the text is one or more of the letters {VOWELS}, not {text!r}")
    if not 50 <= pitch <= 1000:
        raise ValueError(f"a pitch is from 50 to 1000 hertz, not {pitch}")
    overtones = np.arange(pitch, 0.45 * RATE, pitch)
    formants = np.array([FORMANTS[letter] for letter in text])
    loudness = (np.array([1, 0.6])[:, None] / (1 + ((overtones - formants[..., None]) / 90) ** 2)).sum(axis=1)
    loudness += 0.3 * pitch / overtones * loudness.max(axis=1, keepdims=True)  # The voice itself, under the mouth's.
    loudness *= 0.9 / loudness.sum(axis=1, keepdims=True)
    times = np.arange(len(text) * SAMPLES)
    steady = (SAMPLES * (np.arange(len(text))[:, None] + [0.05, 0.95])).ravel()
    wave = np.zeros(len(times))
    for frequency, levels in zip(overtones, loudness.T, strict=True):
        wave += np.interp(times, steady, levels.repeat(2)) * np.sin(2 * np.pi * frequency / RATE * times)
    return wave.astype(np.float32)


def utterances(count: int, rng: Generator, length: int = 4) -> list[Utterance]:
    """Random texts of `length` vowels, each in a random voice."""
    texts = ["".join(rng.choice(list(VOWELS), length)) for _ in range(count)]
    pitches = rng.uniform(*PITCHES, count).tolist()
    return [Utterance(text, pitch, say(text, pitch)) for text, pitch in zip(texts, pitches, strict=True)]
