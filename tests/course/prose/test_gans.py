"""What chapter 13 says that no cell, figure or worked case already holds."""

import re
from math import log

import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon
from scipy.special import expit

from lmcore.adversarial import discriminator_loss, hinge_generator_loss
from lmcore.layers import Linear
from lmcore.tensor import Tensor

from support import TASKS, lesson_code, source_of

LESSON = "13-gans/gans"
PICTURES = {"left": (1, 0), "right": (0, 1), "smudge": (0.5, 0.5)}
P, Q = np.array([0.5, 0.5, 0]), np.array([0.25, 0.25, 0.5])
BEST = P / (P + Q)
BEST_LOSS = -P[:2] @ np.log(BEST[:2]) - Q @ np.log(1 - BEST)
TONE = np.array([1, 0, -1, 0])


def error(drawn, wanted):
    return np.sum(np.subtract(PICTURES[drawn], PICTURES[wanted]) ** 2)


@pytest.mark.parametrize(
    "saying",
    [
        f"an error of {error('left', 'right')} the other half: a mean of {error('left', 'right') / 2:g}.",
        *(f"always has an error of {error('smudge', side)}." for side in ("left", "right")),
        f"the probabilities {expit(2):.3f} and {1 - expit(-1):.3f}",
        f"${-log(expit(2)):.3f} + {-log(1 - expit(-1)):.3f} = 0.440$",
        *(f"| {name} | {p:g} | {q:g} | {best:.3g} |" for name, p, q, best in zip(PICTURES, P, Q, BEST, strict=True)),
        f'meets "left" {100 * (P + Q)[0]:g} times, and {100 * P[0]:g} of those',
        f"the loss is {-log(BEST[0]):.3f} plus half of {-log(1 - BEST[0]):.3f}, or {BEST_LOSS:.3f}.",
        f"for our table it is {log(2) - BEST_LOSS / 2:.3f}.",
        f"for our table it is {jensenshannon(P, Q) ** 2:.3f}.",
        f"just under $\\ln 2 = {jensenshannon([1, 0], [0, 1]) ** 2:.3f}$",
        f"D's would be {-2 * log(expit(0)):.3f} and G's {-log(expit(0)):.3f}",
        f"error of {np.mean((TONE - np.roll(TONE, 2)) ** 2):g}, while plain silence scores {np.mean(TONE**2):g}.",
        f"a mean gap of {np.abs(np.subtract((1, 0, 2), (0, 0, 4))).mean():g}.",
    ],
)
def test_the_lesson_says_what_the_arithmetic_gives(saying):
    assert saying in source_of(LESSON)


def defined_by(source):
    namespace = {}
    exec(lesson_code(LESSON)[0] + "\n" + source, namespace)
    return namespace


def test_the_faulty_round_lowers_the_discriminators_loss_and_drives_the_fakes_away():
    faulty = source_of(LESSON).split("# exercise: gan-one-round\n")[1].split("### BEGIN")[0]
    one_round, rng = defined_by(faulty)["one_round"], np.random.default_rng(0)
    generator, discriminator = Linear(1, 1, rng), Linear(1, 1, rng)
    real, noise = rng.normal(2, 1, (64, 1)), rng.normal(size=(64, 1))
    losses, misses = [], []
    for _ in range(4):
        for _ in range(100):
            one_round(generator, discriminator, real, noise, 0.1)
        losses.append(float(discriminator_loss(discriminator(real), discriminator(generator(noise)))))
        misses.append(abs(generator.predict(noise).mean() - 2))
    assert (np.diff(losses) < 0).all() and losses[-1] < 0.1 and (np.diff(misses) > 0).all()


def test_looking_ahead_winds_inwards():
    look_ahead = defined_by(TASKS["gan-look-ahead"].solution)["look_ahead"]
    assert np.hypot(*look_ahead(1.0, 0.0, 0.5, 60)) < 0.01


def test_the_generators_hinge_loss_has_the_same_slope_for_any_fake():
    for logit in map(Tensor, (-50.0, 0.0, 3.0)):
        hinge_generator_loss(logit).backward()
        assert logit.gradient == -1


def test_the_projects_tones_have_silence_as_their_mean_and_a_made_up_delay_is_worse():
    cycles, tone = re.search(r"cycles = (.*)\n *real, fake = (.*), table", source_of(LESSON)).groups()
    pitches = eval(re.search(r"^pitches = (.*)", source_of(LESSON), re.MULTILINE)[1])
    for token in range(len(pitches)):
        names = {"np": np, "pitches": pitches, "tokens": np.full(100, token), "delays": np.arange(100)[:, None] / 100}
        tones = eval(tone, names | {"cycles": eval(cycles, names)})
        assert tones.mean(axis=0) == pytest.approx(0)
        assert np.mean((tones - tones[17]) ** 2) == pytest.approx(2 * np.mean(tones**2))
