"""Bars, curves and grids, each with its axes named and its numbers written on it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from lmcourse.figures import svg
from lmcourse.figures.svg import BLUE, GREEN, GREY, INK, ORANGE, PINK, RED, WIDTH

FAINT = 0.15

# Lines are told apart by their dashes as well as by their colour.
LOOKS = [(BLUE, "none"), (ORANGE, "7 3"), (GREEN, "2 3"), (RED, "9 3 2 3"), (GREY, "15 3"), (PINK, "4 5")]


@dataclass(frozen=True)
class Axis:
    """Runs from its first tick to its last."""

    label: str
    ticks: Sequence[float]
    log: bool = False

    @property
    def ends(self) -> tuple[float, float]:
        return self.ticks[0], self.ticks[-1]

    def scale(self, start: float, end: float) -> Callable[[float], float]:
        """From a value to a place between `start` and `end`. What is off the axis stops at its end."""
        warp: Callable[[float], float] = math.log if self.log else float
        low, high = self.ends

        def place(value: float) -> float:
            within = min(value, high) if value > low else low
            return start + (end - start) * (warp(within) - warp(low)) / (warp(high) - warp(low))

        return place

    def written(self, tick: float) -> str:
        """A tick's label. Very large and very small powers of ten are written as powers."""
        if self.log and not 0.01 <= tick <= 1000 and (power := round(math.log10(tick), 9)).is_integer():
            return svg.ten_to(int(power))
        return f"{tick:,g}".replace("-", "−")


PROBABILITY = Axis("probability", [0, 0.25, 0.5, 0.75, 1])


def bars(
    labels: Sequence[str],
    values: Sequence[float],
    axis: Axis,
    digits: int = 3,
    colours: Sequence[str] | None = None,
    outlines: Sequence[float] | None = None,
) -> str:
    """One bar a row. `outlines` draws a second set of values, dashed, to compare with."""
    row, left = 26, 12 + max(map(svg.room_for, labels), default=0)
    x = axis.scale(left, WIDTH - 52)
    bottom = row * len(labels) + 4
    written = [f"{value:,.{digits}f}" for value in values]
    shapes = ticks_across(axis, x, 0, bottom)
    for index, (label, value) in enumerate(zip(labels, values, strict=True)):
        y = row * index + 5
        end = x(value)
        shapes += [svg.text(left - 8, y + 9, label, "end")]
        shapes += [svg.box(left, y, end - left, 18, colours[index] if colours else BLUE)]
        if outlines is not None:
            shapes += [svg.box(left, y, x(outlines[index]) - left, 18, "none", stroke=INK, stroke_dasharray="3 2")]
            if 0 < x(outlines[index]) - end < 48:  # The outline's end would cut through the number.
                end = x(outlines[index])
        shapes += [svg.text(end + 6, y + 9, written[index], font_weight=600)]
    listed = ", ".join(f"{label} {value}" for label, value in zip(labels, written, strict=True))
    return svg.drawing(bottom + 40, f"Bar chart of {axis.label}: {listed}.", shapes)


def curves(
    xs: Sequence[float], series: Mapping[str, Sequence[float]], across: Axis, up: Axis, at: float, digits: int = 2
) -> str:
    """Up to six lines, told apart by dash as well as colour, each marked and read off where x is `at`."""
    top, bottom = 30 + 18 * len(series), 170 + 18 * len(series)
    x, y = across.scale(52, WIDTH - 22), up.scale(bottom, top)
    shapes = [*ticks_across(across, x, top, bottom), svg.text(2, top - 16, up.label)]
    for tick in up.ticks:
        shapes += [svg.line([(52, y(tick)), (WIDTH - 22, y(tick))], opacity=FAINT)]
        shapes += [svg.text(45, y(tick), up.written(tick), "end", font_size=12)]
    shapes += [svg.line([(x(at), top), (x(at), bottom)], GREY)]
    readings = []
    for index, ((name, ys), (colour, dashes)) in enumerate(zip(series.items(), LOOKS, strict=False)):
        look = {"stroke_width": 2.2, "stroke_dasharray": dashes}
        now = ys[list(xs).index(at)]
        readings.append(f"{name}: {now:,.{digits}f}")
        shapes += [svg.line([(x(a), y(b)) for a, b in zip(xs, ys, strict=True)], colour, **look)]
        shapes += [svg.dot(x(at), y(now), 4.5, colour)]
        key = 10 + 18 * index
        shapes += [
            svg.line([(150, key), (176, key)], colour, **look),
            svg.text(182, key, readings[-1], font_weight=600),
        ]
    description = f"Line chart of {up.label} against {across.label}. At {at:,g}: {'; '.join(readings)}."
    return svg.drawing(bottom + 40, description, shapes)


def grid(
    rows: Sequence[str],
    columns: Sequence[str],
    values: Sequence[Sequence[float]],
    titles: tuple[str, str],
    largest: float,
    marked: Sequence[tuple[int, int]] = (),
) -> str:
    """A table shaded by value. `titles` name the rows and the columns; `marked` cells are ringed."""
    left, top, height = 76, 42, 27
    width = (WIDTH - left - 2) / len(columns)
    shapes = [svg.text(left - 8, top - 12, titles[0], "end", font_style="italic")]
    shapes += [svg.text((left + WIDTH) / 2, 9, titles[1], "middle", font_style="italic")]
    shapes += [svg.text(left + width * (j + 0.5), top - 12, name, "middle") for j, name in enumerate(columns)]
    described = []
    for i, (name, row) in enumerate(zip(rows, values, strict=True)):
        y = top + height * i
        shapes += [svg.text(left - 8, y + height / 2, name, "end")]
        for j, value in enumerate(row):
            cell = (left + width * j + 1, y + 1, width - 2, height - 2)
            shade = 0.15 + 0.5 * min(value / largest, 1) if value else 0.08
            shapes += [svg.box(*cell, BLUE if value else GREY, fill_opacity=shade)]
            if (i, j) in marked:
                shapes += [svg.box(*cell, "none", stroke=ORANGE, stroke_width=2.5)]
            look = {"font_weight": 600} if value else {"opacity": 0.6}
            shapes += [svg.text(left + width * (j + 0.5), y + height / 2, f"{value:.3g}", "middle", **look)]
        filled = ", ".join(f"{column} {value:.3g}" for column, value in zip(columns, row, strict=True) if value)
        described.append(f"Row {name}: {filled or 'all 0'}.")
    description = f"Table of {titles[0]} against {titles[1]}. {' '.join(described)}"
    return svg.drawing(top + height * len(rows) + 3, description, shapes)


def ticks_across(axis: Axis, x: Callable[[float], float], top: float, bottom: float) -> list[str]:
    """The ticks, grid lines and name of a horizontal axis."""
    shapes = [svg.text(sum(map(x, axis.ends)) / 2, bottom + 30, axis.label, "middle")]
    for tick in axis.ticks:
        shapes += [svg.line([(x(tick), top), (x(tick), bottom)], opacity=FAINT)]
        shapes += [svg.text(x(tick), bottom + 11, axis.written(tick), "middle", font_size=12)]
    return shapes
