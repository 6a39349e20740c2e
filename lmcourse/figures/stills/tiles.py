"""Rows of small pictures, on one scale."""

import math
from collections.abc import Sequence
from itertools import takewhile

import numpy as np
from numpy.typing import ArrayLike

from lmcore.arrays import Floats
from lmcourse.figures import svg
from lmcourse.figures.stills.card import Card, wrapped
from lmcourse.figures.stills.lattice import strokes
from lmcourse.figures.svg import BLUE, GREY, INK, ORANGE, PINK, WIDTH

_SHADES, _LINE = 32, 15
_LETTERING = 12


def images(pictures: ArrayLike, titles: Sequence[object], columns: int) -> Card:
    grids, names = _grids(pictures), [str(title) for title in titles]
    if len(names) != len(grids):
        raise ValueError(f"each picture needs a title, but there are {len(grids)} and {len(names)}")
    if columns < 1:
        raise ValueError(f"columns must be 1 or more, not {columns}")
    if not grids.size:
        return Card(0, [], "No pictures.", ["There are no pictures to draw."])
    finite = np.isfinite(grids)
    largest, signed = np.abs(grids[finite]).max(initial=0) or 1, (grids[finite] < 0).any()
    levels = np.rint(_resized(np.where(finite, grids / largest, np.nan), WIDTH / columns) * _SHADES)
    _, tall, wide = levels.shape
    gap = math.ceil(wide / 10)  # All is measured in cells, so that a cell's place is two small whole numbers.
    cell = WIDTH / (columns * (wide + gap))
    shapes, corners, top = [], [], 0
    for start in range(0, len(grids), columns):
        row = names[start : start + columns]
        lines = _titles(row, WIDTH / columns)
        top += math.ceil(_LINE * max(map(len, lines)) / cell)
        for column, title in enumerate(lines):
            corners.append((left := column * (wide + gap), top))
            x, y = (left + gap / 2) * cell, top * cell
            shapes.append(svg.box(x, y, wide * cell, tall * cell, "none", stroke=GREY, stroke_width=0.6, rx=0))
            for above, line in enumerate(reversed(title)):
                anchor = "middle" if _room(line) <= WIDTH / columns else "start"
                at = x + wide * cell / 2 * (anchor == "middle"), y - _LINE * (above + 0.45)
                shapes.append(svg.text(*at, line, anchor, font_size=_LETTERING))
        top += tall + gap
    placed = f"scale({cell:.6g}) translate({gap / 2:g} .5)"
    cells = svg.group(_cells(levels, corners, bool(signed)), transform=placed, shape_rendering="crispEdges")
    notes = [] if finite.all() else [f"Pink marks NaN or infinity: {(~finite).sum():,} of {grids.size:,} entries."]
    description = f"Pictures, {len(grids)} in all. Their titles: {'; '.join(filter(None, names)) or 'none'}."
    return Card(top * cell, [cells, *shapes], description, notes)


def _grids(pictures: ArrayLike) -> Floats:
    """-> (pictures, rows, columns)"""
    grids = np.asarray(pictures, dtype=float)
    if grids.ndim == 3 and min(grids.shape[1:]) > 1:
        return grids
    size = math.prod(grids.shape[1:])
    if not size or size % math.isqrt(size) or (grids.ndim < 2 and grids.size):
        raise ValueError(f"pictures must have a shape such as (n, 64) or (n, 8, 8), not {grids.shape}")
    return grids.reshape(len(grids), math.isqrt(size), size // math.isqrt(size))


def _resized(grids: Floats, room: float) -> Floats:
    """Entries too small to see are averaged. Very few are repeated, so that the gap of one cell stays narrow."""
    wide = grids.shape[2]
    factor = min(math.ceil(8 / wide), max(room, 8) / wide)
    for axis in (1, 2):
        old = grids.shape[axis]
        new = max(round(old * factor), 1)
        starts = np.arange(new) * old // new
        counts = np.diff(starts, append=old).clip(1)
        grids = np.add.reduceat(grids, starts, axis) / (counts[:, None] if axis == 1 else counts)
    return grids


def _titles(row: Sequence[str], room: float) -> list[list[str]]:
    """The lines of each. A title may run on over the pictures after it that have none."""
    spans = [1 + len(list(takewhile(lambda name: not name, row[column + 1 :]))) for column in range(len(row))]
    return [wrapped(name, span * room * 13 / _LETTERING, most=3) for name, span in zip(row, spans, strict=True)]


def _room(line: str) -> float:
    return svg.room_for(line) * _LETTERING / 13


def _cells(levels: Floats, corners: Sequence[tuple[int, int]], signed: bool) -> list[str]:
    """One path for each shade."""
    shapes = []
    for level in np.unique(levels[levels != 0]).tolist():
        picture, row, column = np.nonzero(np.isnan(levels) if math.isnan(level) else levels == level)
        steps = strokes(np.array(corners)[picture] + np.stack([column, row], axis=1), length=1)
        colour = PINK if math.isnan(level) else BLUE if level < 0 else ORANGE if signed else INK
        shapes.append(svg.path(steps, stroke=colour, opacity=1 if math.isnan(level) else abs(level) / _SHADES))
    return shapes
