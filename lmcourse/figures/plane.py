"""Two axes to draw on: lines, points, shaded regions and contours, placed by their own coordinates."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import ArrayLike

from lmcore.arrays import Floats
from lmcourse.figures import svg
from lmcourse.figures.charts import FAINT, LOOKS, Axis, ticks_across
from lmcourse.figures.svg import BLUE, GREY, INK, ORANGE, WIDTH

Field = Callable[[Floats, Floats], Floats]  # From arrays of x and of y to the value at each place.
Point = tuple[float, float]

_TOP, _SHADES = 26, 8


class Plane:
    """Draw in order, back to front, and finish with `drawing`. What lies off the axes is cut off."""

    def __init__(self, across: Axis, up: Axis, height: float = 190, width: float = 346, left: float = 0) -> None:
        """It stands in the middle of the drawing, unless `left` says where it starts."""
        self.across, self.up = across, up
        self.left = left or (WIDTH + 30 - width) / 2
        self.right, self.bottom = self.left + width, _TOP + height
        self.keys: list[tuple[str, Callable[[float, float], str]]] = []
        self.shapes = ticks_across(across, across.scale(self.left, self.right), _TOP, self.bottom)
        self.shapes.append(svg.text(self.left - 50, 9, up.label))
        for tick in up.ticks:
            y = up.scale(self.bottom, _TOP)(tick)
            self.shapes.append(svg.line([(self.left, y), (self.right, y)], opacity=FAINT))
            self.shapes.append(svg.text(self.left - 7, y, up.written(tick), "end", font_size=12))

    def line(self, xs: ArrayLike, ys: ArrayLike, look: int | str = 0, name: str = "", width: float = 2.2) -> None:
        """`look` is 0 to 5, for a colour with its own dashes, or else a colour. A `name` goes in the key."""
        colour, dashes = LOOKS[look] if isinstance(look, int) else (look, "none")
        style = {"stroke_width": width, "stroke_dasharray": dashes}
        steps, pen = [], None
        for pair in pairwise(self._points(xs, ys)):
            if part := self._within(*pair):
                start, end = (f"{x:.1f},{y:.1f}" for x, y in part)
                steps.append(f"L{end}" if start == pen else f"M{start}L{end}")
                pen = end
        self.shapes.append(svg.path("".join(steps), fill="none", stroke=colour, stroke_linejoin="round", **style))
        if name:
            self.keys.append((name, lambda x, y: svg.line([(x, y), (x + 24, y)], colour, **style)))

    def dots(
        self, xs: ArrayLike, ys: ArrayLike, colour: str = BLUE, name: str = "", size: float = 4, square: bool = False
    ) -> None:
        """Give a second set of points `square`, so that colour is not all that tells them apart."""

        def mark(x: float, y: float) -> str:
            if square:
                return svg.box(x - size, y - size, 2 * size, 2 * size, colour, stroke=INK, stroke_width=0.6, rx=0)
            return svg.dot(x, y, size, colour, stroke=INK, stroke_width=0.6)

        self.shapes += [mark(*place) for place in self._points(xs, ys) if self._within(place, place)]
        if name:
            self.keys.append((name, lambda x, y: mark(x + 16, y)))

    def label(self, x: float, y: float, words: str, dx: float = 8, dy: float = -10, **style: object) -> None:
        """Words beside a point. `dx` and `dy` move them right and down, and they stay on the drawing."""
        across, down = self.across.scale(self.left, self.right)(x), self.up.scale(self.bottom, _TOP)(y)
        room = svg.room_for(words)
        start = min(max(across + dx - (room if dx < 0 else 0), self.left + 2), WIDTH - room)
        self.shapes.append(svg.text(start, min(max(down + dy, _TOP + 7), self.bottom - 8), words, "start", **style))

    def shade(self, field: Field, cells: int = 56) -> None:
        """Orange where the field is above 0 and blue where it is below, deepest at 1 and −1."""
        edges = np.linspace(0, 1, cells + 1)
        values = np.clip(np.nan_to_num(self._sample(field, (edges[1:] + edges[:-1]) / 2)), -1, 1)
        levels = (np.sign(values) * np.ceil(np.abs(values) * _SHADES)).astype(int).tolist()
        xs, ys = (np.round(each, 1).tolist() for each in self._at(edges, edges))
        patches: dict[int, list[str]] = {}
        for row, line in enumerate(levels):
            column = 0
            for level, run in groupby(line):
                start, column = column, column + len(list(run))
                patches.setdefault(level, []).append(f"M{xs[start]},{ys[row]}H{xs[column]}V{ys[row + 1]}H{xs[start]}z")
        for level, steps in sorted(patches.items()):
            depth = 0.06 + 0.34 * abs(level) / _SHADES if level else 0.0
            self.shapes.append(svg.path("".join(steps), fill=ORANGE if level > 0 else BLUE, fill_opacity=depth))

    def contours(
        self, field: Field, levels: Sequence[float], colour: str = GREY, width: float = 1, cells: int = 48
    ) -> None:
        """The lines along which the field equals each level."""
        edges = np.linspace(0, 1, cells + 1)
        values, (xs, ys) = self._sample(field, edges), self._at(edges, edges)
        steps = "".join(
            f"M{a[0]:.1f},{a[1]:.1f}L{b[0]:.1f},{b[1]:.1f}"
            for level in levels
            for a, b in _crossings(values - level, xs.tolist(), ys.tolist())
        )
        self.shapes.append(svg.path(steps, fill="none", stroke=colour, stroke_width=width, stroke_linecap="round"))

    def drawing(self, description: str) -> str:
        """`description` says what the picture shows now, with its numbers, for those who cannot see it."""
        height, shapes = self.with_key()
        return svg.drawing(height, description, shapes)

    def with_key(self) -> tuple[float, list[str]]:
        """The height of the whole, and its shapes."""
        shapes, x, y = list(self.shapes), 14.0, self.bottom + 52
        for name, mark in self.keys:
            room = 44 + svg.room_for(name)
            if x > 14 and x + room > WIDTH + 14:
                x, y = 14, y + 19
            shapes += [mark(x, y), svg.text(x + 30, y, name)]
            x += room
        return y + 11 if self.keys else self.bottom + 40, shapes

    def places(self, xs: ArrayLike, ys: ArrayLike) -> tuple[Floats, Floats]:
        """How far across and how far down the drawing each point lies."""
        return self._at(_share(self.across, xs), _share(self.up, ys))

    def _at(self, across: Floats, up: Floats) -> tuple[Floats, Floats]:
        """From shares of the way along each axis to places on the drawing."""
        return self.left + across * (self.right - self.left), self.bottom + up * (_TOP - self.bottom)

    def _points(self, xs: ArrayLike, ys: ArrayLike) -> list[Point]:
        across, down = self.places(xs, ys)
        return list(zip(across.tolist(), down.tolist(), strict=True))

    def _sample(self, field: Field, shares: Floats) -> Floats:
        xs, ys = np.meshgrid(_value(self.across, shares), _value(self.up, shares))
        return np.broadcast_to(field(xs, ys), xs.shape)

    def _within(self, a: Point, b: Point) -> tuple[Point, Point] | None:
        """The part of the line from a to b that lies on the axes."""
        if math.isnan(sum(a) + sum(b)):
            return None
        first, last = 0.0, 1.0
        for start, end, low, high in ((a[0], b[0], self.left, self.right), (a[1], b[1], _TOP, self.bottom)):
            if start != end:
                enters, leaves = sorted((edge - start) / (end - start) for edge in (low - 0.01, high + 0.01))
                first, last = max(first, enters), min(last, leaves)
            elif not low - 0.01 <= start <= high + 0.01:
                return None
        return (_between(a, b, first), _between(a, b, last)) if first <= last else None


def _between(a: Point, b: Point, share: float) -> Point:
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])


def _share(axis: Axis, values: ArrayLike) -> Floats:
    numbers = np.concatenate([axis.ends, np.ravel(values)])
    with np.errstate(all="ignore"):
        low, high, *_ = warped = np.log(np.maximum(numbers, 0)) if axis.log else numbers
        return np.clip((warped[2:] - low) / (high - low), -1e9, 1e9)


def _value(axis: Axis, shares: Floats) -> Floats:
    low, high = axis.ends
    return low * (high / low) ** shares if axis.log else low + shares * (high - low)


def _crossings(heights: Floats, xs: Sequence[float], ys: Sequence[float]) -> Iterator[tuple[Point, Point]]:
    """Marching squares: in each cell of the grid, join the places on its sides where the height passes 0."""
    above = (heights > 0).astype(int)
    corners_above = above[:-1, :-1] + above[:-1, 1:] + above[1:, :-1] + above[1:, 1:]
    rows = heights.tolist()
    unknown = np.isnan(heights)
    known = ~(unknown[:-1, :-1] | unknown[:-1, 1:] | unknown[1:, :-1] | unknown[1:, 1:])
    for i, j in np.argwhere(corners_above % 4 * known).tolist():
        ring = [((xs[b], ys[a]), rows[a][b]) for a, b in ((i, j), (i, j + 1), (i + 1, j + 1), (i + 1, j), (i, j))]
        found = [_between(p, q, u / (u - v)) for (p, u), (q, v) in pairwise(ring) if (u > 0) != (v > 0)]
        yield from zip(found[::2], found[1::2], strict=True)
