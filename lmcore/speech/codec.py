"""A codec that is fitted in a second: log spectra, their principal components, and residual quantisation."""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from lmcore.arrays import Floats, Ints, as_floats
from lmcore.embeddings import principal_components
from lmcore.quantisers import ResidualQuantiser
from lmcore.speech.spectra import FREQUENCIES, log_spectra, rebuild_wave


class SpectralCodec:
    """A small codec, which turns each frame's spectrum into a latent and then into tokens, and back.

    Fitted to waves (..., samples). A frame's latent has `size` numbers, whose mean square is 1 on those waves.
    """

    def __init__(self, waves: ArrayLike, rng: Generator, size: int = 32, entries: int = 64, codebooks: int = 4) -> None:
        spectra = log_spectra(waves).reshape(-1, len(FREQUENCIES))
        if len(spectra) < max(size, entries):
            raise ValueError(f"this codec needs at least {max(size, entries)} frames of sound, not {len(spectra)}")
        self.mean = spectra.mean(axis=0)
        self.directions, _ = principal_components(spectra, size)
        shadows = (spectra - self.mean) @ self.directions
        self.scale = float(shadows.std()) or 1.0
        self.quantiser = ResidualQuantiser(size, entries, codebooks).fit(shadows / self.scale, rng)

    def latents(self, wave: ArrayLike) -> Floats:
        """(..., samples) -> (..., frames, size)"""
        return (log_spectra(wave) - self.mean) @ self.directions / self.scale

    def tokens(self, latents: ArrayLike) -> Ints:
        """(..., size) -> (..., codebooks)"""
        return np.moveaxis(self.quantiser.encode(latents), 0, -1)

    def look_up(self, tokens: ArrayLike) -> Floats:
        """What the tokens of the first few codebooks, or of all, stand for. (..., codebooks) -> (..., size)"""
        return self.quantiser.decode(np.moveaxis(np.asarray(tokens), -1, 0))

    def spectra(self, latents: ArrayLike) -> Floats:
        """(..., size) -> (..., 161)"""
        return np.maximum(as_floats(latents) * self.scale @ self.directions.T + self.mean, 0)

    def wave(self, latents: ArrayLike) -> Floats:
        """(..., frames, size) -> (..., samples)"""
        return rebuild_wave(self.spectra(latents))
