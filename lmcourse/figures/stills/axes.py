"""Axes that fit the data, with round numbers for ticks."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, pairwise

import numpy as np

from lmcore.arrays import Bools, Floats
from lmcourse.figures import svg
from lmcourse.figures.charts import Axis

Ends = tuple[float, float]
Ticks = dict[float, str]  # Each with its label.

_LARGEST = 1e300  # Beyond this, the length of an axis could overflow.
_MARGIN = 0.04


@dataclass(frozen=True, kw_only=True)
class Fitted(Axis):
    """It need not end on a tick."""

    span: Ends
    labels: Ticks

    @property
    def ends(self) -> Ends:
        return self.span

    @property
    def widest(self) -> float:
        return max(map(svg.room_for, self.labels.values()), default=0)

    def written(self, tick: float) -> str:
        return self.labels[tick]


def drawable(values: Floats, log: bool = False) -> Bools:
    return (values <= _LARGEST) & (values >= (1 / _LARGEST if log else -_LARGEST))


def ends_for(values: Floats, log: bool = False, limits: Ends | None = None) -> Ends:
    """A little beyond the values. A limit takes the place of an end, unless the axis cannot reach it, as with log 0."""
    given = np.array([math.nan] * 2 if limits is None else limits, dtype=float)
    if given.shape != (2,) or given[0] >= given[1]:
        raise ValueError(f"limits must be a lower number and then a higher one, not {limits}")
    fixed = drawable(given, log)
    bounds = np.where(fixed, given, [-math.inf, math.inf])
    shown = np.concatenate([values[drawable(values, log)].clip(*bounds), given[fixed]])
    places = np.log10(shown) if log else shown
    low, high = (float(places.min()), float(places.max())) if places.size else (0.0, 1.0)
    size = max(abs(low), abs(high), log)
    margin = _MARGIN * (high - low)
    if high - low <= max(1e-12 * size, 1 / _LARGEST):  # All the same, but for rounding.
        margin = 0.5 if log else 0.1 * size if size > 1 / _LARGEST else 1
        fixed &= not fixed.all()
    ends = np.array([low - margin, high + margin])
    low, high = np.where(fixed, given, 10 ** ends.clip(-305, 305) if log else ends).tolist()
    return low, high


def fitted(label: str, ends: Ends, length: float, *, upright: bool, log: bool = False, whole: bool = False) -> Fitted:
    """With as many ticks as read easily along `length`. `whole` keeps them to whole numbers."""

    def has_room(axis: Fitted) -> bool:
        gap = 26 if upright else max(axis.widest + 12, min(length / 4, 42))
        return all(b - a >= gap for a, b in pairwise(map(axis.scale(0, length), axis.ticks)))

    choices = _log_ticks(*ends) if log else _even_ticks(*ends, whole)
    return next(filter(has_room, (Fitted(label, [*ticks], log, span=ends, labels=ticks) for ticks in choices)))


def about_zero(reach: float) -> Fitted:
    """From -reach to reach, with three ticks, for a small panel."""
    digits, power = f"{0.85 * reach:e}".split("e")
    tick = float(f"{digits[0]}e{power}")
    ticks = _labelled([-tick, 0, tick], int(power), int(power))
    return Fitted("", [*ticks], span=(-reach, reach), labels=ticks)


def _even_ticks(low: float, high: float, whole: bool = False) -> Iterator[Ticks]:
    """Ever fewer: the multiples of 1, 2 or 5 times a power of ten."""
    finest, size = math.floor(math.log10(high - low)) - 1, math.floor(math.log10(max(-low, high)))
    for power in count(max(finest, 0) if whole else finest):
        for step in (1, 2, 5):
            unit = step * 10.0**power
            multiples = range(math.ceil(low / unit - 1e-9), math.floor(high / unit + 1e-9) + 1)
            ticks = [float(f"{multiple * step}e{power}") for multiple in multiples]
            yield _labelled(ticks, size, power)


def _log_ticks(low: float, high: float) -> Iterator[Ticks]:
    """Ever fewer: places between the powers of ten if those are few, then the powers, then every second one..."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)

    def ticks(digits: tuple[int, ...], every: int = 1) -> Ticks:
        places = (float(f"{digit}e{power}") for power in powers if power % every == 0 for digit in digits)
        plain = low >= 1e-4 and high < 1e6
        return {tick: f"{tick:,g}" if plain else _with_power(tick, 0) for tick in places if low <= tick <= high}

    if len(ticks((1, 2, 5))) < 3:
        yield from _even_ticks(low, high)
    if high < 100 * low:
        yield ticks((1, 2, 5))
    for every in (1, 2, 3, 5, 10, 20, 50, 100, 200, 1000):
        yield ticks((1,), every)


def _labelled(ticks: list[float], size: int, power: int) -> Ticks:
    """`size` is the power of ten of the largest's first digit, and `power` that of the last digit which matters."""
    if -4 <= size < 7:
        return {tick: f"{tick:,.{max(-power, 0)}f}".replace("-", "−") for tick in ticks}
    return {tick: _with_power(tick, max(size - power, 0)) for tick in ticks}


def _with_power(tick: float, decimals: int) -> str:
    digits, power = f"{tick:.{decimals}e}".split("e")
    digits = digits.rstrip("0").rstrip(".") if decimals else digits
    if tick == 0 or int(power) == 0:
        return digits.replace("-", "−")
    return f"{digits}×{svg.ten_to(int(power))}".removeprefix("1×").replace("-1×", "-").replace("-", "−")
