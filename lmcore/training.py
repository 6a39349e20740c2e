"""The loop that trains everything: loss, backward, step (chapters 2 and 3)."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from lmcore.optimisers import Optimiser, clip_gradients
from lmcore.probability import NothingToChoose
from lmcore.schedules import Schedule
from lmcore.tensor import Tensor


class Diverged(ArithmeticError):
    """Training met a NaN or an infinity. `step` counts from 0, and `losses` are those of the steps before it."""

    def __init__(self, message: str, losses: Sequence[float] = ()) -> None:
        super().__init__(message)
        self.step, self.losses = len(losses), list(losses)


def minibatches(*arrays: ArrayLike, size: int, rng: Generator) -> Iterator[tuple[NDArray[Any], ...]]:
    """Matching rows of each array, `size` at a time, without end. Each epoch is in a new order.

    All batches are the same size, so the few rows left over sit that epoch out.
    """
    columns = [np.asarray(array) for array in arrays]
    if len({column.shape[:1] for column in columns}) != 1 or not columns[0].ndim:
        shapes = " and ".join(str(column.shape) for column in columns) or "none"
        raise ValueError(f"the arrays need one row for each example, but their shapes are {shapes}")
    examples = len(columns[0])
    if not 1 <= size <= examples:
        raise ValueError(f"a batch holds between 1 and all {examples} examples, not {size}")
    epochs = (rng.permutation(examples)[: examples - examples % size].reshape(-1, size) for _ in count())
    return (tuple(column[rows] for column in columns) for epoch in epochs for rows in epoch)


def train(
    loss_of: Callable[..., Tensor],
    batches: Iterable[Sequence[Any]],
    optimiser: Optimiser,
    steps: int,
    *,
    schedule: Schedule | None = None,
    clip: float | None = None,
    watch: Callable[[int], bool | None] | None = None,
    progress: bool = True,
) -> list[float]:
    """Step downhill on `loss_of(*batch)` for each of `steps` batches, and return the loss of each.

    `schedule` sets the learning rate, and `clip` limits the gradient's length. `watch` is called after each step
    with the number done so far, and ends the training by returning True.
    """
    losses: list[float] = []
    batches = iter(batches)
    with _bar(steps, progress) as advance, np.errstate(all="ignore"):  # Diverged says more than NumPy's warnings.
        for step in range(steps):
            if (batch := next(batches, None)) is None:
                raise ValueError(f"the batches ran out after {step} of {steps} steps")
            try:
                loss = loss_of(*batch)
            except NothingToChoose as error:  # Scores that overflow can all come to -inf.
                raise Diverged(_advice("every logit of a row is -inf", step, optimiser), losses) from error
            loss.backward()
            if not math.isfinite(loss):
                raise Diverged(_advice(f"the loss is {_spelt(float(loss))}", step, optimiser), losses)
            length = clip_gradients(optimiser.parameters, math.inf if clip is None else clip)
            if not math.isfinite(length):
                raise Diverged(_advice(f"the gradient is {_spelt(length)}", step, optimiser), losses)
            if schedule is not None:
                optimiser.learning_rate = schedule(step)
            optimiser.step()
            losses.append(float(loss))
            advance(losses[-1])
            if watch is not None and watch(step + 1):
                break
    return losses


def _spelt(number: float) -> str:
    return "NaN" if math.isnan(number) else "infinite"


def _advice(what: str, step: int, optimiser: Optimiser) -> str:
    if step == 0:
        return (
            f"{what} at step 0, before any weight has moved. Look for a NaN or a huge number in the data, "
            "a log or a division that meets 0, or starting weights that are too large."
        )
    return (
        f"{what} at step {step}. Start again from new weights with a learning rate below "
        f"{optimiser.learning_rate:g} (try a tenth of it), a warm-up, or clip=1.0. "
        "If it still happens, look for a NaN in the data, or a log or a division that meets 0."
    )


@contextmanager
def _bar(steps: int, shown: bool) -> Iterator[Callable[[float], None]]:
    if not shown:
        yield lambda loss: None
        return
    from tqdm import tqdm

    # One line of plain text that rubs itself out, so that a saved notebook or a page keeps no trace of it.
    with tqdm(total=steps, file=sys.stdout, leave=False, ncols=79, unit="step", mininterval=0.25) as bar:

        def advance(loss: float) -> None:
            bar.set_postfix_str(f"loss {loss:.3g}", refresh=False)
            bar.update()

        yield advance
