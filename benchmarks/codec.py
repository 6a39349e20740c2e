"""Mimi, there and back, beside transformers' and beside real time, in one run."""

import numpy as np
from racing import print_peak_memory, race

from lmcore.pretrained import load_codec
from lmcore.pretrained.mimi import RATE

MIMI, SECONDS = "kyutai/mimi", 8


def main() -> None:
    codec, wave = load_codec(MIMI), np.random.default_rng(0).normal(0, 0.1, SECONDS * RATE).astype(np.float32)
    codec.decode(codec.encode(wave))
    print_peak_memory()
    import torch
    from transformers import MimiModel

    peer = MimiModel.from_pretrained(MIMI).eval().requires_grad_(False)
    mine, other = race(
        lambda: codec.decode(codec.encode(wave)),
        lambda: peer.decode(peer.encode(torch.tensor(wave)[None, None], num_quantizers=8).audio_codes),
    )
    print(f"{SECONDS / mine:.1f} times real time, transformers {SECONDS / other:.1f}: {other / mine:.2f} of its speed")


if __name__ == "__main__":
    main()
