"""What Speech and its lab say that no cell, figure or worked case already holds."""

import re
from math import log2, prod, sqrt

import numpy as np
import pytest
from scipy.io import wavfile

from lmcore.data import sounds, vowels
from lmcore.pretrained import mimi
from lmcore.speech.spectra import FRAME, FREQUENCIES, log_spectra, pitch_of, rebuild_wave

from support import MIMI, ROOT, hub_model, lesson_code, source_of

LESSON, LAB = "15-language-models/8-speech", (ROOT / "book/labs/sources/mimi.md").read_text(encoding="utf-8")
CLIP, MIMI_FRAMES, MIMI_BITS = 4 * vowels.SAMPLES, mimi.RATE / mimi.FRAME, round(log2(mimi.ENTRIES))


@pytest.mark.parametrize(
    "saying",
    [
        f"{vowels.SAMPLES / vowels.RATE} seconds each",
        "from {:.0f} to {:.0f} Hz".format(*vowels.PITCHES),
        f"samples={CLIP}, most=500",
        f"The first {500 * CLIP // vowels.RATE} seconds",
        f"{CLIP // FRAME} frames of {FRAME} samples, {1000 * FRAME // vowels.RATE} milliseconds each",
        f"is {FREQUENCIES[1]:.0f} Hz, so our frames have {len(FREQUENCIES)} strengths",
        f"up to {FREQUENCIES[-1]:,.0f} Hz",
        f"takes {log2(64):.0f} bits, so at {vowels.RATE // FRAME} frames a second",
        f"{mimi.RATE:,} samples a second and makes a frame of every {mimi.FRAME:,}",
        f"every {1000 / MIMI_FRAMES:.0f} milliseconds, or {MIMI_FRAMES} a second",
        f"run {8 * MIMI_FRAMES:.0f} times for each second",
        f"attention has {8**2} times the work",
        f"$2^{{{8 * MIMI_BITS}}}$ entries",
        f"chance is {1 / len(vowels.VOWELS):.0%}",
        f"{1 + 8 + 8} in all",
        f"{{0.7}} = {sqrt(0.7):.2f}$",
    ],
)
def test_the_lesson_says_what_the_arithmetic_gives(saying):
    assert saying in source_of(LESSON)


@pytest.mark.parametrize(
    "saying",
    [
        f"make the sound {prod([4, 5, 6, 8])} times shorter",
        f"{mimi.ENTRIES:,} entries: Mimi has {mimi.CODEBOOKS}",
        f"{MIMI_FRAMES} times a second, are {8 * MIMI_FRAMES * MIMI_BITS:,.0f} bits",
        f"takes {16 * mimi.RATE:,}, about {round(16 * mimi.RATE / 1100, -1):.0f} times",
    ],
)
def test_the_lab_says_what_the_arithmetic_gives(saying):
    assert saying in LAB


def test_the_halved_pitch_is_the_latents_doing_and_not_the_measures_or_the_guessed_phases():
    wave = vowels.say("a", 330)
    assert pitch_of(wave) == pytest.approx(330, abs=3)
    assert pitch_of(rebuild_wave(log_spectra(wave))) == pytest.approx(330, abs=3)


def record(path, text, pitch):
    """In stereo at 44,100 samples a second, as a sound editor would save it."""
    wave = sounds.resample(vowels.say(text, pitch), vowels.RATE, 44_100)
    wavfile.write(path, 44_100, (20_000 * np.stack([wave, wave / 2], axis=1)).astype(np.int16))


@pytest.mark.parametrize(("repeats", "clips"), [(1, 40), (17, 43)])
def test_the_notebook_runs_on_a_folder_of_recordings_however_short(tmp_path, capsys, repeats, clips):
    record(tmp_path / "one.wav", "aeiou" * repeats, 120), record(tmp_path / "two.wav", "uoiea" * repeats, 210)
    code = "\n".join(cell for cell in lesson_code(LESSON) if not cell.startswith("live("))
    code = re.sub(r"steps=\d00", "steps=32", code).replace("my_folder = None", f"my_folder = {str(tmp_path)!r}")
    exec(code, made := {})
    printed = capsys.readouterr().out
    assert made["waves"].shape == (clips, CLIP) and ("nothing is truly held out" in printed) == (repeats == 1)
    assert made["ours"] < made["unigram"] and np.isfinite(made["replies"]).all()


@pytest.mark.slow
def test_the_lab_runs_on_a_recording(tmp_path):
    folder = hub_model(MIMI)
    assert f"downloads {(folder / 'model.safetensors').stat().st_size / 1e6:.0f} MB" in LAB
    record(tmp_path / "mine.wav", "oia", 180)
    code = "\n".join(re.findall(r"```{code-cell} ipython3\n(?::tags.*?\n)?(.*?)```", LAB, re.DOTALL))
    code = code.replace("my_sound = None", f"my_sound = {str(tmp_path / 'mine.wav')!r}")
    exec(code.replace(f'"{MIMI}"', repr(str(folder))), made := {})
    assert made["codes"].shape == (8, 6) and made["errors"][-1] < made["errors"][0]
