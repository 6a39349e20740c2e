"""The figures of Autoencoders."""

import math
from collections.abc import Callable
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lmcore.arrays import Floats
from lmcore.autoencoders import VAE, gaussian_kl
from lmcore.data import vowels
from lmcore.embeddings import principal_components
from lmcore.optimisers import Adam
from lmcore.quantisers import ResidualQuantiser, k_means, nearest
from lmcore.schedules import warmup_cosine
from lmcore.training import train
from lmcourse.figures import svg
from lmcourse.figures.charts import Axis
from lmcourse.figures.controls import Choice, Slider
from lmcourse.figures.figure import figure
from lmcourse.figures.generative.autoencoder_shapes import codec_shapes as codec_shapes
from lmcourse.figures.generative.autoencoder_shapes import vae_shapes as vae_shapes
from lmcourse.figures.panels import chips, readout
from lmcourse.figures.pictures import pictures
from lmcourse.figures.plane import Plane
from lmcourse.figures.svg import BLUE, GREY, INK, ORANGE, number

_FONT = """
.###. ..#.. .###. ####. ...#. ##### ..##. ##### .###. .###.
#...# .##.. #...# ....# ..##. #.... .#... ....# #...# #...#
#...# ..#.. ....# ....# .#.#. ####. #.... ...#. #...# #...#
#...# ..#.. ...#. .###. #..#. ....# ####. ..#.. .###. .####
#...# ..#.. ..#.. ....# ##### ....# #...# .#... #...# ....#
#...# ..#.. .#... ....# ...#. #...# #...# .#... #...# ...#.
.###. .###. ##### ####. ...#. .###. .###. .#... .###. .##..
"""
_DIGITS = np.array([[pixel == "#" for pixel in "".join(_FONT.split()[digit::10])] for digit in range(10)], dtype=float)
_WHOLE = [-3, -2, -1, 0, 1, 2, 3]
_FRAME, _MOST_CODEBOOKS = 8, 6
_HEIGHT = 190
_BETAS = (0.05, 1, 20)


def _picture(pixels: Floats) -> Floats:
    return pixels.clip(0, 1).reshape(7, 5)


def _bell(x: Floats, mean: float, spread: float) -> Floats:
    return np.exp(-(((x - mean) / spread) ** 2) / 2) / (spread * math.sqrt(2 * math.pi))


@figure(
    "Ten printed digits of 35 pixels, through the best linear bottleneck of each width.",
    width=Slider("Width of the code", 0, 9, 1, 2),
    digit=Slider("Digit", 0, 9, 1, 2),
)
def bottleneck(width: int, digit: int) -> str:
    middle, directions = _DIGITS.mean(axis=0), principal_components(_DIGITS, 9)[0][:, :width]
    codes = (_DIGITS - middle) @ directions
    rebuilt = codes @ directions.T + middle
    errors = ((rebuilt - _DIGITS) ** 2).sum(axis=1)
    shown = {"picture": _picture(_DIGITS[digit]), "rebuilt": _picture(rebuilt[digit])}
    return (
        readout({"error of this digit": number(errors[digit], 2), "mean error of all ten": number(errors.mean(), 2)})
        + pictures(shown, f"The digit {digit}, and the same rebuilt from a code of width {width}.")
        + chips([number(value, 1) for value in codes[digit]] or ["empty"], "code", colours=[BLUE] * 9)
    )


@figure(
    "A Gaussian with mean 0. Its height is a density, and the shaded area is a probability.",
    spread=Slider("Standard deviation σ", 0.2, 2, 0.1, 1),
    reach=Slider("Shade this far each way", 0.1, 3, 0.1, 0.1),
)
def density(spread: float, reach: float) -> str:
    plane, xs = Plane(Axis("value", _WHOLE), Axis("density", [0, 0.5, 1, 1.5, 2]), _HEIGHT), np.linspace(-3, 3, 241)
    x, y = plane.across.scale(plane.left, plane.right), plane.up.scale(plane.bottom, plane.bottom - _HEIGHT)
    shaded = np.linspace(-reach, reach, 121)
    edge = "".join(f"L{x(a):.1f},{y(b):.1f}" for a, b in zip(shaded, _bell(shaded, 0, spread), strict=True))
    plane.shapes.append(svg.path(f"M{x(-reach):.1f},{y(0)}{edge}V{y(0)}z", fill=ORANGE, fill_opacity=0.5))
    plane.line(xs, _bell(xs, 0, spread))
    peak, area = number(_bell(xs, 0, spread).max(), 2), number(math.erf(reach / spread / math.sqrt(2)), 2)
    description = f"A Gaussian with σ = {spread:g} and height {peak}. The area within {reach:g} of 0 is {area}."
    return readout({"density at 0": peak, "shaded area": area}) + plane.drawing(description)


def _kl(mean: ArrayLike, log_variance: ArrayLike) -> Floats:
    return gaussian_kl(mean, log_variance).value


@figure(
    "One picture's posterior beside the prior. The KL divergence is the price of the difference, in nats.",
    mean=Slider("Mean μ", -2, 2, 0.25, 1),
    spread=Slider("Standard deviation σ", 0.25, 2, 0.25, 1),
)
def cloud_price(mean: float, spread: float, using: Callable[[Floats, Floats], Any] = _kl) -> str:
    def price(mean: float, spread: float) -> str:
        return number(np.ravel(using(np.array([[float(mean)]]), np.log([[spread**2]])))[0])

    plane, xs = Plane(Axis("code z", _WHOLE), Axis("density", [0, 0.4, 0.8, 1.2, 1.6])), np.linspace(-3, 3, 241)
    plane.line(xs, _bell(xs, mean, spread), 0, "posterior q")
    plane.line(xs, _bell(xs, 0, 1), 1, "prior p")  # The dashes go on top, so that both show where they coincide.
    readings = {"for μ": price(mean, 1), "for σ": price(0, spread), "KL": price(mean, spread)}
    description = f"A Gaussian of mean {mean:g} and standard deviation {spread:g}, beside the standard one."
    return readout(readings) + plane.drawing(description)


@figure(
    "A model with two codes, A and B. Whatever the encoder says, the loss never goes below the true surprise.",
    share=Slider("The encoder's probability of A", 0, 1, 0.05, 0.5),
)
def bound(share: float) -> str:
    shares, chances = np.append(np.linspace(0, 1, 101), share), np.array([0.6, 0.2])
    q = np.stack([shares, 1 - shares], axis=1)
    surprise, kl = q @ -np.log(chances), (q * np.log(np.maximum(q, 1e-300) / 0.5)).sum(axis=1)
    true, loss = -math.log(chances.mean()), surprise + kl
    plane = Plane(
        Axis("the encoder's probability of A", [0, 0.25, 0.5, 0.75, 1]), Axis("nats", [0, 0.5, 1, 1.5, 2, 2.5])
    )
    plane.line([0, 1], [true, true], GREY, f"true surprise, {true:.3f}", width=1.5)
    for look, (name, values) in enumerate({"loss": loss, "reconstruction": surprise, "KL": kl}.items()):
        plane.line(shares[:-1], values[:-1], look, name)
    plane.dots([share], loss[-1:])
    readings = {"reconstruction": surprise[-1], "KL": kl[-1], "loss": loss[-1], "gap": loss[-1] - true}
    description = f"The loss is a valley that touches the true surprise, {true:.3f}, where A has probability 0.75."
    return readout({name: number(value) for name, value in readings.items()}) + plane.drawing(description)


@cache
def _printed_vae(beta: float) -> VAE:
    rng, steps = np.random.default_rng(0), 500
    model = VAE([35, 32, 2], rng, spread=0.5)
    batches, optimiser = repeat([np.tile(_DIGITS, (4, 1))]), Adam(model.parameters(), 0.02)
    schedule = warmup_cosine(0.02, 20, steps)
    train(lambda x: model.loss(x, rng, beta), batches, optimiser, steps, schedule=schedule, progress=False)
    return model


@figure(
    "A VAE of the ten printed digits. Each oval is a posterior, out to 2σ. The square is the code being decoded.",
    across=Slider("z₁", -3, 3, 0.1, 0),
    up=Slider("z₂", -3, 3, 0.1, 0),
    beta=Choice("β", _BETAS, 1),
)
def latent_walk(across: float, up: float, beta: float) -> str:
    model = {choice: _printed_vae(choice) for choice in _BETAS}[beta]  # The first frame trains all three.
    means, log_variances = (part.value for part in model.encode(_DIGITS))
    turn = np.linspace(0, 2 * np.pi, 41)
    circle = np.stack([np.cos(turn), np.sin(turn)])
    plane = Plane(Axis("z₁", _WHOLE), Axis("z₂", _WHOLE), 270, 270)
    for digit, (mean, spread) in enumerate(zip(means, np.exp(log_variances / 2), strict=True)):
        xs, ys = mean[:, None] + 2 * spread[:, None] * circle
        plane.line(xs, ys, BLUE, width=1.5)
        if beta > 1:  # The posteriors lie on top of each other, so their names go round the edge.
            mean = mean + 2.3 * circle[:, 4 * digit]
        plane.label(mean[0] - 0.08, mean[1], str(digit), dx=11 if beta < 1 else 0, dy=0, font_weight=600)
    plane.line(2 * circle[0], 2 * circle[1], 1, "the prior, out to 2σ")  # On top of posteriors that have collapsed.
    plane.dots([across], [up], ORANGE, square=True)
    decoded = model.decoder.predict(np.array([across, up], dtype=float))
    like = int(nearest(decoded, _DIGITS))
    error = ((model.predict(_DIGITS) - _DIGITS) ** 2).sum(axis=1).mean()
    readings = {"mean KL": number(_kl(means, log_variances).mean(), 1), "mean error": number(error, 1)}
    places = "; ".join(f"{digit} at {number(x, 1)}, {number(y, 1)}" for digit, (x, y) in enumerate(means))
    return (
        readout(readings | {"most like": str(like)})
        + pictures({"decoded": _picture(decoded)}, f"The decoded picture. The nearest digit is {like}.", tallest=84)
        + plane.drawing(f"The posteriors of the ten digits: {places}.")
    )


@cache
def _clumps() -> Floats:
    middles = np.array([[-1.8, -1.5], [-1.2, 1.6], [1.7, 1.2], [1.0, -1.3]])
    return middles.repeat(25, axis=0) + np.random.default_rng(0).normal(0, 0.45, (100, 2))


@figure(
    "A hundred codes, each joined to the nearest entry of a codebook. A round moves each entry to the mean of its own.",
    rounds=Slider("Rounds", 0, 8, 1, 0),
    entries=Choice("Entries", [1, 2, 4, 8, 16], 4),
    start=Slider("Random start", 1, 5, 1, 2),
)
def codebook_rounds(rounds: int, entries: int, start: int) -> str:
    codes = _clumps()
    codebook = k_means(codes, entries, np.random.default_rng(start), rounds)
    rounded = codebook[nearest(codes, codebook)]
    plane = Plane(Axis("z₁", _WHOLE), Axis("z₂", _WHOLE), 270, 270)
    joins = np.stack([codes, rounded, np.full_like(codes, np.nan)], axis=1).reshape(-1, 2)  # A NaN lifts the pen.
    plane.line(joins[:, 0], joins[:, 1], GREY, width=0.8)
    plane.dots(codes[:, 0], codes[:, 1], BLUE, "code", size=2.5)
    plane.dots(codebook[:, 0], codebook[:, 1], ORANGE, "entry", size=4.5, square=True)
    error = number(((codes - rounded) ** 2).sum(axis=1).mean(), 2)
    description = f"Codes in four clumps, and {entries} entries after {rounds} rounds. The mean error is {error}."
    return readout({"mean error": error}) + plane.drawing(description)


@cache
def _sound_quantisers() -> dict[int, ResidualQuantiser]:
    rng = np.random.default_rng(0)
    frames = np.concatenate([vowels.say(vowels.VOWELS, pitch) for pitch in (110, 170, 230)]).reshape(-1, _FRAME)
    return {
        entries: ResidualQuantiser(_FRAME, entries, _MOST_CODEBOOKS).fit(frames.astype(float), rng)
        for entries in (2, 4, 16, 64)
    }


@figure(
    "Ten milliseconds of an “a”, in frames of 8 samples. The codebooks were fitted to other voices.",
    codebooks=Slider("Codebooks", 1, _MOST_CODEBOOKS, 1, 1),
    entries=Choice("Entries in each", [2, 4, 16, 64], 4),
)
def bit_rate(codebooks: int, entries: int) -> str:
    quantiser, wave = _sound_quantisers()[entries], vowels.say("a", 140).astype(float)
    tokens = quantiser.encode(wave.reshape(-1, _FRAME), codebooks)
    rebuilt, times = quantiser.decode(tokens).ravel(), np.arange(80) * 1000 / vowels.RATE
    plane = Plane(Axis("milliseconds", range(11)), Axis("sample", [-1, -0.5, 0, 0.5, 1]))
    plane.line(times, wave[:80], INK, "sound", width=1)
    plane.line(times, rebuilt[:80], 0, "rebuilt from tokens")
    bits, lost = codebooks * math.log2(entries), ((rebuilt - wave) ** 2).sum() / (wave**2).sum()
    readings = {"bits a second": number(bits * vowels.RATE / _FRAME, 0), "lost": f"{lost:.1%}"}
    return (
        readout(readings | {"entries stored": str(codebooks * entries), "possible sums": f"{entries**codebooks:,}"})
        + plane.drawing(f"A wave and its copy from {codebooks} tokens a frame, which loses {lost:.1%} of it.")
        + chips([str(token) for token in tokens[:, 0]], "first frame")
    )
