"""One step of training on a stream of ids, shared out among the processor's cores."""

import math
import os
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from lmcore.arrays import Floats, Ints
from lmcore.losses import cross_entropy
from lmcore.optimisers import AdamW, clip_gradients
from lmcore.probability import NothingToChoose
from lmcore.speed.strips import in_strips
from lmcore.transformer import Config, Transformer

SHARDS = 4  # Fixed, so that the sums, and so the weights, are the same on any number of cores.
BETAS, CLIP = (0.9, 0.95), 1.0


@contextmanager
def workers() -> Iterator[Executor]:
    """NumPy spreads only its matrix products over the cores. A thread for each shard spreads everything."""
    with threadpool_limits(1), ThreadPoolExecutor(min(SHARDS, os.cpu_count() or 1)) as pool:
        yield pool


class Trainer:
    """A model and its AdamW. A step depends on them, its batch and its number alone, so a run can be resumed."""

    def __init__(self, config: Config, weight_decay: float, seed: int) -> None:
        self.seed = seed
        self._rngs = [np.random.default_rng(seed) for _ in range(SHARDS)]
        # The copies share the first one's weights. Each has gradients and dropout masks of its own.
        self._copies = [Transformer(config, rng).astype(np.float32) for rng in self._rngs]
        self.model = self._copies[0]
        self._parameters = self.model.tensors()
        self._twins = list(zip(*(copy.parameters() for copy in self._copies), strict=True))
        self._optimisers = {
            name: AdamW([each], 0, BETAS, weight_decay=weight_decay if each.ndim > 1 else 0)  # Not gains or biases.
            for name, each in self._parameters.items()
        }

    def step(self, batch: Ints, number: int, rate: float, pool: Executor) -> float:
        """Learn to predict each row's ids from those before them. Returns the loss, and stays put if that is NaN."""
        for first, *others in self._twins:
            for other in others:
                other.value = first.value
        shards = min(SHARDS, len(batch))
        try:
            loss = sum(pool.map(partial(self._backward, batch, number), range(shards)))
        except NothingToChoose:  # Scores have overflowed.
            return math.nan
        for first, *others in self._twins:
            first.gradient = sum((other.gradient for other in others[: shards - 1]), first.gradient)
        if not math.isfinite(loss + clip_gradients(self._parameters.values(), CLIP)):
            return math.nan
        for optimiser in self._optimisers.values():
            optimiser.learning_rate = rate
        list(pool.map(AdamW.step, self._optimisers.values()))
        return loss

    def state(self) -> dict[str, Floats]:
        """The weights and the optimiser's running means."""
        memories = {
            f"{name}:{key}": optimiser.memories[0].get(key, np.zeros_like(self._parameters[name].value))
            for name, optimiser in self._optimisers.items()
            for key in ("mean", "square")
        }
        return self.model.state() | memories

    def load(self, state: Mapping[str, Floats], steps: int) -> None:
        self.model.load({name: state[name] for name in self._parameters})
        for name, optimiser in self._optimisers.items():
            optimiser.memories[0] = {"steps": steps, "mean": state[f"{name}:mean"], "square": state[f"{name}:square"]}

    def _backward(self, batch: Ints, number: int, shard: int) -> float:
        rows = batch[shard::SHARDS]
        self._rngs[shard].bit_generator.state = np.random.PCG64([self.seed, number, 1 + shard]).state
        with np.errstate(all="ignore"):
            logits = in_strips(self._copies[shard])(rows[:, :-1])
            loss = cross_entropy(logits, rows[:, 1:]) * (len(rows) / len(batch))
            loss.backward()
        return float(loss)
