"""A learner's own recordings. A wave is one channel of float32 samples, with full scale at -1 and 1."""

import warnings
from fractions import Fraction
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from lmcore.arrays import Floats, as_floats

MOST_BYTES = 100_000_000
RATES = (1000, 384_000)


def read_wave(path: str | Path, rate: int) -> Floats:
    """A WAV file at `rate` samples a second, whatever its own rate, bit depth and number of channels."""
    from scipy.io import wavfile

    path = Path(path).expanduser()
    if path.stat().st_size > MOST_BYTES:
        raise ValueError(f"{path} is over {MOST_BYTES // 10**6} MB: cut out a shorter part")
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # It warns of tags, which we do not need.
        try:
            own_rate, samples = wavfile.read(file)
        except Exception as error:  # A damaged header fails in many ways.
            raise ValueError(
                f"{path} is not a WAV file that can be read ({error}). Export it from a sound editor as WAV, in PCM"
            ) from error
    if not (samples.size and np.isfinite(samples).all() and RATES[0] <= own_rate <= RATES[1]):
        raise ValueError(f"{path} holds no sound, or is damaged")
    wave = samples.astype(np.float32)
    if samples.dtype.kind != "f":  # 8-bit samples run from 0 to 255, and all others have a sign.
        wave = wave / 2 ** (8 * samples.itemsize - 1) - (samples.dtype.kind == "u")
    return resample(wave.reshape(len(wave), -1).mean(axis=1), own_rate, rate)


def read_waves(folder: str | Path, rate: int) -> dict[str, Floats]:
    """Each WAV file in a folder, by name and in order of name. Hidden files are left out."""
    paths = sorted(Path(folder).expanduser().iterdir())
    waves = {p.name: read_wave(p, rate) for p in paths if p.suffix.lower() == ".wav" and not p.name.startswith(".")}
    if not waves:
        raise ValueError(f"{folder} holds no .wav files")
    return waves


def resample(wave: ArrayLike, rate: int, new_rate: int) -> Floats:
    """The same sound at `new_rate` samples a second. What is too high for that rate is filtered out first."""
    from scipy.signal import resample_poly

    return resample_poly(as_floats(wave), *Fraction(new_rate, rate).as_integer_ratio()).astype(np.float32)
