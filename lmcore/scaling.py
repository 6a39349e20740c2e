"""The loss that a model will reach, foretold from smaller ones, and the best use of a budget (chapter 15).

>>> law = Law(floor=2, size_scale=10, size_exponent=0.5, data_scale=40, data_exponent=0.5)
>>> float(law.loss(parameters=100, tokens=1600))
4.0
>>> [round(each) for each in law.best_split(training_compute(400, 400))]
[100, 1600]
"""

import math
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lmcore.arrays import Floats

_PER_PARAMETER_AND_TOKEN = 6  # A multiplication and an addition: once going forwards, and twice going back.
_STEEPEST = 3.0  # Far above any exponent that has been measured. It keeps the search from overflowing.


class Law(NamedTuple):
    """L = E + A / N^alpha + B / D^beta, for N parameters and D training tokens. The fields are in that order."""

    floor: float
    size_scale: float
    size_exponent: float
    data_scale: float
    data_exponent: float

    def loss(self, parameters: ArrayLike, tokens: ArrayLike) -> Floats:
        """The two broadcast. Either may be infinite, which takes its term away."""
        too_small = self.size_scale / _positive("parameters", parameters) ** self.size_exponent
        too_little_read = self.data_scale / _positive("tokens", tokens) ** self.data_exponent
        return self.floor + too_small + too_little_read

    def best_split(self, compute: float) -> tuple[float, float]:
        """The parameters and tokens that give the lowest loss for this many operations."""
        _positive("a law's scales and exponents", self[1:])
        if not 0 < compute < math.inf:
            raise ValueError(f"compute must be finite and above 0, not {compute:g}")
        both = compute / _PER_PARAMETER_AND_TOKEN
        # At the best split, 1% more parameters gains just what 1% fewer tokens loses.
        balance = self.size_exponent * self.size_scale / (self.data_exponent * self.data_scale)
        exponents = self.size_exponent + self.data_exponent
        parameters = balance ** (1 / exponents) * both ** (self.data_exponent / exponents)
        return parameters, both / parameters


CHINCHILLA = Law(1.69, 406.4, 0.34, 410.7, 0.28)  # As printed by Hoffmann and others, 2022.
CHINCHILLA_REFIT = Law(1.8172, 482.01, 0.3478, 2085.43, 0.3658)  # The same runs, by Besiroglu and others, 2024.


def training_compute(parameters: ArrayLike, tokens: ArrayLike) -> Floats:
    """About how many floating-point operations it takes to train."""
    return _PER_PARAMETER_AND_TOKEN * _positive("parameters", parameters) * _positive("tokens", tokens)


def fit_law(
    parameters: ArrayLike, tokens: ArrayLike, losses: ArrayLike, *, floor: float | None = None, tied: bool = False
) -> Law:
    """The law with the least squared error in the log of the loss. Each list has one entry for each finished run.

    A few runs settle five numbers poorly. Give the `floor` if it is known, or ask for the exponents to be `tied`.
    """
    sizes, lengths, measured = _runs(parameters, tokens, losses)
    if floor is not None and not 0 <= floor < measured.min():
        raise ValueError(f"the floor must be at least 0 and below the lowest loss, {measured.min():g}, not {floor:g}")
    size, length = float(np.median(sizes)), float(np.median(lengths))

    def law_of(numbers: Floats) -> Law:
        # A search works best on numbers near 1. So in place of each scale, it has that term in a middling run.
        size_term, alpha, data_term, beta, bottom = numbers.tolist()
        beta, bottom = alpha if tied else beta, bottom if floor is None else float(floor)
        return Law(bottom, size_term * size**alpha, alpha, data_term * length**beta, beta)

    def errors(numbers: Floats) -> Floats:
        return np.log(law_of(numbers).loss(sizes, lengths) / measured)

    half, highest = measured.min() / 2, np.array([math.inf, _STEEPEST, math.inf, _STEEPEST, math.inf])
    starts = (np.array([half, alpha, half, beta, half]) for alpha, beta in product((0.2, 0.8), repeat=2))
    found = (_least_squares(errors, start, highest) for start in starts)
    return law_of(min(found, key=lambda numbers: np.sum(errors(numbers) ** 2)))


def _least_squares(errors: Callable[[Floats], Floats], numbers: Floats, highest: Floats) -> Floats:
    """Levenberg and Marquardt's search, among numbers from 0 to `highest`. SciPy has one, but a browser has no SciPy.

    Each step goes to the numbers that would be best if the errors were linear in them. `caution` shortens it.
    """
    caution, now = 1.0, errors(numbers)
    for _ in range(1000):
        slopes = np.array([(errors(numbers + nudge) - now) / 1e-8 for nudge in 1e-8 * np.eye(len(numbers))])
        slopes[np.where(slopes @ now > 0, numbers == 0, numbers == highest)] = 0  # These press against a limit.
        step = np.linalg.solve(slopes @ slopes.T + caution * np.eye(len(numbers)), -slopes @ now)
        if np.abs(step).max() < 1e-9:
            break
        tried = np.clip(numbers + step, 0, highest)
        with np.errstate(divide="ignore"):
            after = errors(tried)
        if after @ after < now @ now:
            numbers, now, caution = tried, after, max(caution / 3, 1e-14)
        else:
            caution *= 4
    return numbers


def _runs(parameters: ArrayLike, tokens: ArrayLike, losses: ArrayLike) -> tuple[Floats, Floats, Floats]:
    runs = _positive("parameters", parameters), _positive("tokens", tokens), _positive("losses", losses)
    if len({each.shape for each in runs}) != 1 or runs[0].ndim != 1:
        raise ValueError(f"give three lists with one entry a run, not shapes {[each.shape for each in runs]}")
    if not np.isfinite(runs).all():
        raise ValueError("a run has an infinite entry: leave out any that diverged")
    sizes, lengths, _ = runs
    if len(set(zip(sizes, lengths, strict=True))) < len(Law._fields) or min(len(set(sizes)), len(set(lengths))) < 3:
        raise ValueError("a law needs at least 5 different runs, with 3 sizes of model and 3 numbers of tokens")
    if abs(np.corrcoef(np.log(sizes), np.log(lengths))[0, 1]) > 0.999:
        raise ValueError("size and tokens change in step, so their effects cannot be told apart: vary one alone too")
    return runs


def _positive(name: str, values: ArrayLike) -> Floats:
    array = np.asarray(values, dtype=float)  # A count of operations overflows a 64-bit integer.
    if not (array > 0).all():
        raise ValueError(f"{name} must be above 0, not {array[~(array > 0)][0]:g}")
    return array
