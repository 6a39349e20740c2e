"""A generator that learns by fooling a discriminator (chapter 13).

A discriminator gives each example one logit, which is high if it seems real. `real` and `fake` are those logits.

>>> round(float(discriminator_loss(Tensor([0.0]), Tensor([0.0]))), 3)  # A coin toss on each side: 2 ln 2.
1.386
"""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from lmcore.arrays import Floats
from lmcore.functions import relu, sigmoid
from lmcore.initialisers import xavier
from lmcore.layers import Layer, mlp
from lmcore.losses import binary_cross_entropy
from lmcore.optimisers import Adam
from lmcore.schedules import warmup_cosine
from lmcore.shapes import require_same
from lmcore.tensor import Operand, Tensor, value_of
from lmcore.training import Diverged, minibatches


def discriminator_loss(real: Tensor, fake: Tensor) -> Tensor:
    """-mean ln D(real) - mean ln(1 - D(fake)), where D is the sigmoid of the logit."""
    return binary_cross_entropy(real, np.ones(real.shape)) + binary_cross_entropy(fake, np.zeros(fake.shape))


def minimax_loss(fake: Tensor) -> Tensor:
    """mean ln(1 - D(fake)): the generator gains what the discriminator loses. It is flat where fakes are obvious."""
    return -binary_cross_entropy(fake, np.zeros(fake.shape))


def non_saturating_loss(fake: Tensor) -> Tensor:
    """-mean ln D(fake): the generator's loss that is steepest where fakes are obvious."""
    return binary_cross_entropy(fake, np.ones(fake.shape))


def hinge_discriminator_loss(real: Tensor, fake: Tensor) -> Tensor:
    """mean max(0, 1 - real) + mean max(0, 1 + fake). Being right by more than 1 earns nothing."""
    return relu(1 - real).mean() + relu(1 + fake).mean()


def hinge_generator_loss(fake: Tensor) -> Tensor:
    """-mean fake, the usual partner of the hinge. Some codecs use mean max(0, 1 - fake) instead."""
    return -fake.mean()


def feature_matching_loss(real: Sequence[Operand], fake: Sequence[Tensor]) -> Tensor:
    """The mean over a discriminator's layers of the mean absolute gap between two sets of its activations.

    As in a codec, row i of `fake` is an attempt at row i of `real`. The real side is a target, and gets no gradient.
    """
    if not fake or len(real) != len(fake):
        raise ValueError(f"need the same layers on both sides, at least one, not {len(real)} and {len(fake)}")
    means = []
    for target, attempt in zip(real, fake, strict=True):
        require_same(value_of(target).shape, attempt.shape, ("the real features", "the fake ones"))
        gap = attempt - value_of(target)
        means.append((gap * np.sign(gap.value)).mean())
    return sum(means[1:], means[0]) / len(means)


class GAN(Layer):
    """A generator that turns noise into fakes, and a discriminator that tells them from real examples.

    `sizes` are the generator's widths, from the noise's to the data's. The discriminator has the same hidden ones.

    With `pixels`, the generator ends in a sigmoid, so that all it makes lies between 0 and 1.
    """

    def __init__(self, sizes: Sequence[int], rng: Generator, pixels: bool = False) -> None:
        if len(sizes) < 2 or min(sizes) < 1:
            raise ValueError(f"give the width of the noise, any hidden widths, and the width of the data, not {sizes}")
        self.noise_width, self.data_width = sizes[0], sizes[-1]
        self.generator = mlp(sizes, rng, initialiser=xavier)
        self.discriminator = mlp([*sizes[:0:-1], 1], rng)
        if pixels:
            self.generator.steps.append(sigmoid)

    def __call__(self, count: int, rng: Generator) -> Tensor:
        """Fakes, from fresh noise, through which a gradient can reach the generator. -> (count, data)"""
        return self.generator(rng.normal(size=(count, self.noise_width)))

    def sample(self, count: int, rng: Generator) -> Floats:
        """Fakes from fresh noise, as a plain array. -> (count, data)"""
        return self.predict(count, rng)


def train_gan(
    gan: GAN,
    examples: ArrayLike,
    steps: int,
    rng: Generator,
    *,
    rates: tuple[float, float] = (0.004, 0.016),
    jitter: float = 0.0,
    watch: Callable[[int], object] | None = None,
) -> list[tuple[float, float]]:
    """Step the discriminator and then the generator, `steps` times, and return each step's two losses.

    The losses and the `rates` are the generator's and then the discriminator's. Both rates fall to 0 along a cosine.
    All that the discriminator sees, real or fake, gets noise whose spread starts at `jitter` and falls likewise.
    `watch` is called after each step with the number done so far. Centre the examples roughly: a new ReLU bends at
    0, so a narrow cloud far from there has its mean learnt but not its shape.

    For the ring, take sizes [4, 64, 64, 2], 2,000 steps and a jitter of 0.3. For digits, take [16, 128, 128, 64]
    with `pixels`, 3,000 steps, rates of (0.004, 0.003) and a jitter of 0.15.
    """
    data = np.asarray(examples)
    if data.ndim != 2 or data.shape[1] != gan.data_width:
        raise ValueError(f"this GAN needs examples of shape (n, {gan.data_width}), not {data.shape}")
    size = min(len(data), 128)
    batches, fading = minibatches(data, size=size, rng=rng), warmup_cosine(1.0, 0, steps)
    forger, inspector = (
        Adam(player.parameters(), rate, betas=(0.5, 0.99))
        for player, rate in zip((gan.generator, gan.discriminator), rates, strict=True)
    )

    def logits(x: Tensor | Floats, spread: float) -> Tensor:
        return gan.discriminator(x + rng.normal(0, spread, (size, gan.data_width)))

    losses: list[tuple[float, float]] = []
    with np.errstate(all="ignore"):
        for step in range(steps):
            left = fading(step)
            forger.learning_rate, inspector.learning_rate = rates[0] * left, rates[1] * left
            (real,), fake = next(batches), gan(size, rng)
            caught = discriminator_loss(logits(real, jitter * left), logits(fake.value, jitter * left))
            caught.backward()
            inspector.step()
            fooled = non_saturating_loss(logits(fake, jitter * left))
            fooled.backward()
            forger.step()
            if not math.isfinite(float(caught) + float(fooled)):
                raise Diverged(f"a loss is not finite at step {step}: look for a NaN in the data, or lower the rates")
            losses.append((float(fooled), float(caught)))
            if watch is not None:
                watch(step + 1)
    return losses
