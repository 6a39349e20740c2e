"""A variational autoencoder: its codes are small clouds, kept near the bell curve that it samples from (chapter 12).

>>> float(gaussian_kl([1.0, 0.0], [0.0, 0.0]))
0.5
"""

import math
from collections.abc import Sequence

from numpy.random import Generator
from numpy.typing import ArrayLike

from lmcore.arrays import Floats
from lmcore.functions import exp
from lmcore.initialisers import xavier
from lmcore.layers import Layer, mlp
from lmcore.shapes import require_same
from lmcore.tensor import Operand, Tensor, as_tensor


def reparameterise(mean: Operand, log_variance: Operand, rng: Generator) -> Tensor:
    """A draw from each bell curve, as mean + spread * noise, so that both get a gradient. (...), (...) -> (...)"""
    mean, log_variance = _clouds(mean, log_variance)
    return mean + exp(log_variance / 2) * rng.normal(size=mean.shape)


def gaussian_kl(mean: Operand, log_variance: Operand) -> Tensor:
    """The KL divergence of each cloud from the standard bell curve, in nats. (..., d), (..., d) -> (...)"""
    mean, log_variance = _clouds(mean, log_variance)
    return (mean * mean + exp(log_variance) - 1 - log_variance).sum(axis=-1) / 2


class VAE(Layer):
    """A variational autoencoder, whose encoder gives a bell curve of codes for each example.

    `sizes` are the encoder's widths, from the data's to the code's, such as [64, 128, 8]. The decoder mirrors them.

    The decoder gives the middle of a bell curve for each number of the data. `spread` is that curve's standard
    deviation: about the error that does not matter.
    """

    def __init__(self, sizes: Sequence[int], rng: Generator, spread: float = 0.1) -> None:
        if len(sizes) < 2 or min(sizes) < 1:
            raise ValueError(f"give the width of the data, any hidden widths, and the width of the code, not {sizes}")
        if not 0 < spread < math.inf:
            raise ValueError(f"the spread must be above 0 and finite, not {spread}")
        self.code_width, self.spread = sizes[-1], float(spread)
        self.encoder = mlp([*sizes[:-1], 2 * self.code_width], rng, initialiser=xavier)
        self.decoder = mlp(sizes[::-1], rng, initialiser=xavier)

    def __call__(self, x: Operand) -> Tensor:
        """x rebuilt from the middle of its cloud, with no noise. (..., data) -> (..., data)"""
        return self.decode(self.encode(x)[0])

    def encode(self, x: Operand) -> tuple[Tensor, Tensor]:
        """The mean and the log of the variance of each example's cloud. (..., data) -> (..., code), (..., code)"""
        both = self.encoder(x)
        return both[..., : self.code_width], both[..., self.code_width :]

    def decode(self, codes: Operand) -> Tensor:
        """(..., code) -> (..., data)"""
        return self.decoder(codes)

    def loss(self, x: ArrayLike, rng: Generator, beta: float = 1.0) -> Tensor:
        """Surprise + beta * KL, in nats an example, from one draw each. With beta = 1 it estimates minus the ELBO."""
        if not 0 <= beta < math.inf:
            raise ValueError(f"beta must be at least 0 and finite, not {beta}")
        mean, log_variance = self.encode(x)
        miss = (self.decode(reparameterise(mean, log_variance, rng)) - x) / self.spread
        surprise = (miss * miss / 2 + math.log(self.spread * math.sqrt(2 * math.pi))).sum(axis=-1)
        return (surprise + beta * gaussian_kl(mean, log_variance)).mean()

    def sample(self, count: int, rng: Generator) -> Floats:
        """Decoded draws from the standard bell curve. The decoder's own noise is not added. -> (count, data)"""
        return self.decoder.predict(rng.normal(size=(count, self.code_width)))


def _clouds(mean: Operand, log_variance: Operand) -> tuple[Tensor, Tensor]:
    mean = as_tensor(mean, like=log_variance if isinstance(log_variance, Tensor) else None)
    log_variance = as_tensor(log_variance, like=mean)
    require_same(mean.shape, log_variance.shape, ("the mean", "the log of the variance"))
    return mean, log_variance
