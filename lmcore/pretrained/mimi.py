"""Kyutai's speech codec, Mimi, out of the course's own layers (chapter 15, Speech).

24,000 samples a second -> convolutions -> 25 vectors a second -> a Transformer -> 12.5 frames a second -> codebooks.
Decoding is the same in reverse. Every part is causal.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from lmcore.arrays import Floats, Ints
from lmcore.attention import KeyValueCache
from lmcore.convolutions import Convolution, TransposedConvolution, convolve, convolve_transposed
from lmcore.functions import elu
from lmcore.initialisers import Initialiser
from lmcore.joining import pad
from lmcore.layers import Layer, Linear, Residual, Sequential, Step
from lmcore.quantisers import ResidualQuantiser
from lmcore.tensor import Operand, Tensor
from lmcore.transformer import Block, Config

RATE, FRAME, CODEBOOKS, ENTRIES = 24_000, 1920, 32, 2048
MOST_SECONDS = 300
_STRIDES, _CHANNELS = (4, 5, 6, 8), (64, 128, 256, 512)
_WIDTH, _CODE_WIDTH = 512, 256
_PIECE, _MEMORY = 100, 12  # In vectors: those worked on at once, and more than the convolutions can see back.
_CONFIG = Config(
    vocabulary=1,  # It reads vectors, so only the blocks are used.
    width=_WIDTH,
    blocks=8,
    heads=8,
    context=MOST_SECONDS * 25,
    window=250,
    positions="rotary",
    activation="exact_gelu",
    bias=False,
)


class _Codes(Layer):
    """Residual quantisation, in a narrower space."""

    def __init__(self, codebooks: int, rng: Generator, initialiser: Initialiser) -> None:
        self.narrow = Linear(_WIDTH, _CODE_WIDTH, rng, initialiser, bias=False)
        self.quantiser = ResidualQuantiser(_CODE_WIDTH, ENTRIES, codebooks)
        self.widen = Linear(_CODE_WIDTH, _WIDTH, rng, initialiser, bias=False)


class Mimi(Layer):
    """`lmcore.pretrained.load_codec` gives one with its weights."""

    def __init__(self, rng: Generator, initialiser: Initialiser) -> None:
        def residual(channels: int) -> Residual:
            first = Convolution(channels, channels // 2, 3, rng, causal=True)
            return Residual(elu, first, elu, Convolution(channels // 2, channels, 1, rng))

        down: list[Step] = [Convolution(1, _CHANNELS[0], 7, rng, causal=True)]
        up: list[Step] = [elu, Convolution(_CHANNELS[0], 1, 3, rng, causal=True)]
        for stride, channels in zip(_STRIDES, _CHANNELS, strict=True):
            shorten = _WholeStrides(channels, 2 * channels, 2 * stride, rng, stride=stride, causal=True)
            lengthen = TransposedConvolution(2 * channels, channels, 2 * stride, rng, stride=stride, causal=True)
            down, up = [*down, residual(channels), elu, shorten], [elu, lengthen, residual(channels), *up]
        self.encoder = Sequential(*down, elu, Convolution(2 * _CHANNELS[-1], _WIDTH, 3, rng, causal=True))
        self.encoder_blocks = [Block(_CONFIG, rng, initialiser) for _ in range(_CONFIG.blocks)]
        self.halve, self.double = Tensor(np.zeros((4, _WIDTH, _WIDTH))), Tensor(np.zeros((4, _WIDTH, _WIDTH)))
        # The first codebook was trained to carry what is said. The others start afresh from the same vector.
        self.semantic, self.acoustic = _Codes(1, rng, initialiser), _Codes(CODEBOOKS - 1, rng, initialiser)
        self.decoder_blocks = [Block(_CONFIG, rng, initialiser) for _ in range(_CONFIG.blocks)]
        self.decoder = Sequential(Convolution(_WIDTH, 2 * _CHANNELS[-1], 7, rng, causal=True), *up)

    def encode(self, wave_24khz: ArrayLike, n_codebooks: int = 8) -> Ints:
        """One channel, between -1 and 1. A last part of a frame counts as a frame. -> (codebooks, frames)"""
        wave = np.asarray(wave_24khz)
        if wave.ndim != 1 or wave.dtype.kind != "f" or not np.isfinite(wave).all():
            raise ValueError(f"a wave is one channel of finite floats, not {wave.dtype} of shape {wave.shape}")
        _require_within(n_codebooks, len(wave))
        x = _in_pieces(self.encoder, wave.astype(np.float32)[:, None], FRAME // 2, 1)
        x = np.pad(_attend(self.encoder_blocks, x), [(2, len(x) % 2), (0, 0)], mode="edge")
        frames = convolve(x[None], self.halve.value, stride=2).value[0]
        parts = [(self.semantic, 1), (self.acoustic, n_codebooks - 1)]
        return np.vstack([part.quantiser.encode(part.narrow.predict(frames), n) for part, n in parts if n])

    def decode(self, codes: ArrayLike) -> Floats:
        """From the first few codebooks. (codebooks, frames) -> (1,920 samples for each frame,)"""
        codes = np.asarray(codes)
        if codes.ndim != 2:
            raise ValueError(f"codes have the shape (codebooks, frames), not {codes.shape}")
        _require_within(len(codes), codes.shape[1] * FRAME)
        parts = [(self.semantic, codes[:1]), (self.acoustic, codes[1:])]
        frames = np.sum([part.widen.predict(part.quantiser.decode(ids)) for part, ids in parts if len(ids)], axis=0)
        x = convolve_transposed(frames[None], self.double.value, stride=2, padding=(0, 2)).value[0]
        return _in_pieces(self.decoder, _attend(self.decoder_blocks, x), 1, FRAME // 2)[:, 0]


class _WholeStrides(Convolution):
    """Fills a last part of a stride with zeros, so that the end of a recording is not lost."""

    def __call__(self, x: Operand) -> Tensor:
        return super().__call__(pad(x, [(0, 0), (0, -np.shape(x)[1] % self.stride), (0, 0)]))


def _in_pieces(network: Sequential, x: Floats, rows_in: int, rows_out: int) -> Floats:
    """The network's output on x (time, channels), in bounded memory. Each `rows_in` of x give `rows_out`."""
    pieces = []
    for start in range(0, -(-len(x) // rows_in), _PIECE):
        past = min(start, _MEMORY)
        piece = x[None, (start - past) * rows_in : (start + _PIECE) * rows_in]
        pieces.append(network.predict(piece)[0, past * rows_out :])
    return np.concatenate(pieces)


def _attend(blocks: Sequence[Block], x: Floats) -> Floats:
    for block in blocks:
        cache = KeyValueCache(len(x))
        x = np.concatenate([block.predict(x[start : start + _PIECE], cache) for start in range(0, len(x), _PIECE)])
    return x


def _require_within(codebooks: int, samples: int) -> None:
    if not 1 <= codebooks <= CODEBOOKS:
        raise ValueError(f"the number of codebooks is from 1 to {CODEBOOKS}, not {codebooks}")
    if not 0 < samples <= MOST_SECONDS * RATE:
        raise ValueError(f"Mimi takes from one sample to {MOST_SECONDS} seconds, not {samples / RATE:,.1f} seconds")
