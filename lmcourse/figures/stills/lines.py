"""Lines, on even axes or log axes."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from lmcore.arrays import Floats
from lmcourse.figures import svg
from lmcourse.figures.charts import LOOKS
from lmcourse.figures.plane import Plane
from lmcourse.figures.stills.axes import Ends, drawable, ends_for, fitted
from lmcourse.figures.stills.card import Card, shortened
from lmcourse.figures.svg import WIDTH

_HEIGHT, _MOST_MARKED, _MOST_BOLD = 200, 15, 150


def curves(
    series: Mapping[str, ArrayLike],
    across: str,
    up: str,
    xs: ArrayLike | None,
    log_across: bool,
    log_up: bool,
    limits: Ends | None,
) -> Card:
    if len(series) > len(LOOKS):
        raise ValueError(f"at most {len(LOOKS)} lines can be told apart, not {len(series)}")
    lines = {name: _points(name, values, xs) for name, values in series.items()}
    all_xs, all_ys = np.concatenate([np.empty((2, 0)), *lines.values()], axis=1)
    y_ends = ends_for(all_ys[drawable(all_xs, log_across)], log_up, limits)
    plane = _plane(across, up, all_xs, y_ends, log_across, log_up)
    summaries, notes = [], []
    for look, (name, (x, y)) in enumerate(lines.items()):
        shown = drawable(x, log_across) & drawable(y, log_up)
        key = shortened(name, WIDTH - 46) if len(lines) > 1 else ""
        _draw(plane, np.where(shown, x, np.nan), np.where(shown, y, np.nan), look, key)
        if shown.any():
            summaries.append(f" {name} goes from {y[shown][0]:.3g} to {y[shown][-1]:.3g}.")
            if y[shown].max() < y_ends[0] or y[shown].min() > y_ends[1]:
                notes.append(f"{name}: wholly outside the limits.")
        if not shown.all():
            why = "NaN, infinite or not above 0" if log_across or log_up else "NaN or infinite"
            notes.append(f"{name}: {(~shown).sum():,} of {len(y):,} not drawn ({why}).")
    if not all_ys.size:
        notes.append("There are no values to draw.")
    return Card(*plane.with_key(), f"Line chart of {up} against {across}.{''.join(summaries)}", notes)


def _points(name: str, values: ArrayLike, xs: ArrayLike | None) -> Floats:
    """-> (2, points)"""
    ys = np.asarray(values, dtype=float)
    if ys.ndim == 0 or ys.size != len(ys):
        raise ValueError(f"the line {name!r} must be one row of numbers, but its shape is {ys.shape}")
    places = np.arange(len(ys)) if xs is None else np.asarray(xs, dtype=float).ravel()[: len(ys)]
    if len(places) < len(ys):
        raise ValueError(f"the line {name!r} has {len(ys):,} values, but xs has only {len(places):,}")
    return np.stack([places, ys.ravel()])


def _plane(across: str, up: str, xs: Floats, y_ends: Ends, log_across: bool, log_up: bool) -> Plane:
    """As wide as the labels of its ticks allow."""
    upright = fitted(up, y_ends, _HEIGHT, upright=True, log=log_up)
    left = max(upright.widest + 8, 52)
    whole = bool((xs == np.round(xs)).all())
    right = WIDTH - 8.0
    for _ in range(2):  # The second time, with room for half of the last label.
        name, ends, width = shortened(across, right - left), ends_for(xs, log_across), right - left
        level = fitted(name, ends, width, upright=False, log=log_across, whole=whole)
        right = WIDTH - max(level.widest / 2 - 4, 8)
    upright = fitted(shortened(up, WIDTH + 50 - left), y_ends, _HEIGHT, upright=True, log=log_up)
    return Plane(level, upright, _HEIGHT, width, left)


def _draw(plane: Plane, xs: Floats, ys: Floats, look: int, name: str) -> None:
    """A NaN leaves a gap. A short line has a dot at each point, and a long one at each that has no neighbour."""
    across, down = plane.places(xs, ys)
    kept = _outline(across, down)
    plane.line(xs[kept], ys[kept], look, name, width=1.8 if len(ys) <= _MOST_BOLD else 1.4)
    there = np.pad(~np.isnan(ys), 1)
    marked = there[1:-1] & ((len(ys) <= _MOST_MARKED) | ~(there[:-2] | there[2:]))
    marked &= (plane.up.ends[0] <= ys) & (ys <= plane.up.ends[1])
    dots = dict.fromkeys(f"M{x:.1f},{y:.1f}h0" for x, y in zip(across[marked], down[marked], strict=True))
    if dots:
        plane.shapes.append(svg.path("".join(dots), stroke=LOOKS[look][0], stroke_width=5.5, stroke_linecap="round"))


def _outline(across: Floats, down: Floats) -> list[int]:
    """Of points that follow each other within a pen's width, only the first, last, highest and lowest can be seen."""
    columns = np.nan_to_num(np.floor(across), nan=-1)
    runs = np.cumsum(np.diff(columns, prepend=-2) != 0)
    firsts, lasts = np.diff(runs, prepend=0) != 0, np.diff(runs, append=0) != 0
    by_height = np.lexsort((down, runs))
    return np.union1d(np.flatnonzero(firsts | lasts), by_height[firsts | lasts]).tolist()
