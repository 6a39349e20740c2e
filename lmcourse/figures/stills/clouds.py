"""Points in the plane: clouds side by side, and two classes on a model's map."""

import math
from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from lmcore.arrays import Floats
from lmcourse.figures import svg
from lmcourse.figures.charts import FAINT
from lmcourse.figures.plane import Field, Plane
from lmcourse.figures.stills.axes import Fitted, about_zero, drawable, fitted
from lmcourse.figures.stills.card import Card, wrapped
from lmcourse.figures.stills.lattice import strokes
from lmcourse.figures.svg import BLUE, GREY, INK, ORANGE, WIDTH

_MOST_IN_A_CLOUD, _MOST_IN_A_CLASS = 5000, 400
_LAYERS = 3  # The dots of one path do not darken each other, and a crowd should look darker.
_GAP, _LINE, _SAMPLES = 9, 15, 60


def scatter(samples: Mapping[str, ArrayLike], real: ArrayLike) -> Card:
    clouds = [(name, _points(name, points)) for name, points in [("real", real), *samples.items()]]
    sizes = np.abs(clouds[0][1])
    reach = 1.35 * float(sizes[drawable(sizes, log=True)].max(initial=0) or 1)
    columns = math.ceil(len(clouds) / math.ceil(len(clouds) / 4))
    axis = about_zero(reach)
    left = 22 + axis.widest
    side = min((WIDTH - left - _GAP * (columns - 1)) / columns - 1, 230)
    titles = [wrapped(name, side + _GAP, most=2) for name, _ in clouds]
    heading = _LINE * max(map(len, titles)) + 3
    shapes, strays, notes = [], [], list[str]()
    for index, ((name, points), title) in enumerate(zip(clouds, titles, strict=True)):
        row, column = divmod(index, columns)
        x, y = left + column * (side + _GAP), heading + row * (heading + side + 38)
        shapes += _frame(axis, x, y, side, labelled=column == 0)
        shapes += [svg.text(x + side / 2, y - 10 - _LINE * up, line, "middle") for up, line in enumerate(title[::-1])]
        inside = (np.abs(points) <= reach).all(axis=1)
        if not inside.all():
            strays.append(f"{(~inside).sum():,} of {len(points):,} in “{name}”")
        shown = _some(points[inside], _MOST_IN_A_CLOUD, f"“{name}”", notes)
        shapes.append(_cloud([x, y] + side * (1 + shown * [1, -1] / reach) / 2, BLUE if index else GREY))
    if strays:
        notes.append(f"Points off the axes: {'; '.join(strays)}.")
    listed = "; ".join(f"{name} ({len(points):,})" for name, points in clouds)
    return Card(y + side + 36, shapes, f"Clouds of points, on the same axes: {listed}.", notes)


def regions(score: Callable[[Floats], ArrayLike], points: ArrayLike, labels: ArrayLike) -> Card:
    places, classes = _points("points", points), np.ravel(labels)
    if len(classes) != len(places) or not np.isin(classes, (0, 1)).all():
        raise ValueError(f"labels must hold a 0 or a 1 for each of the {len(places):,} points")
    shown = drawable(places).all(axis=1)
    notes = [] if shown.all() else [f"{(~shown).sum():,} of {len(places):,} points not drawn (NaN or infinite)."]
    plane = _plane_around(places[shown] if shown.any() else np.zeros((1, 2)))
    xs, ys = np.linspace(*plane.across.ends, _SAMPLES), np.linspace(*plane.up.ends, _SAMPLES)
    grid = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    scores = np.asarray(score(grid), dtype=float)
    if scores.size != len(grid):
        raise ValueError(f"score must give one number for each row, but for {grid.shape} it gave {scores.shape}")
    if np.isnan(scores).any():
        notes.append("The map is blank where the score is NaN.")
    field = _between(xs, ys, scores.reshape(_SAMPLES, _SAMPLES).clip(-1e100, 1e100))
    plane.shade(field, cells=90)
    plane.shapes = [svg.group(plane.shapes, shape_rendering="crispEdges")]  # Or seams show between the shades.
    plane.contours(field, [0], INK, width=1.4, cells=_SAMPLES - 1)
    for label, colour in enumerate((BLUE, ORANGE)):
        members = _some(places[shown & (classes == label)], _MOST_IN_A_CLASS, f"class {label}", notes)
        plane.dots(members[:, 0], members[:, 1], colour, f"class {label}", size=3, square=label == 1)
    description = f"A map of x₂ against x₁, with {len(places):,} points. Class 1 has {(scores > 0).mean():.0%} of it."
    return Card(*plane.with_key(), description, notes)


def _points(name: str, points: ArrayLike) -> Floats:
    places = np.asarray(points, dtype=float)
    if places.size and places.shape[1:] != (2,):
        raise ValueError(f"{name!r} must have the shape (n, 2), not {places.shape}")
    return places.reshape(-1, 2)


def _some(points: Floats, most: int, name: str, notes: list[str]) -> Floats:
    """More would only hide each other. If any are left out, that is added to `notes`."""
    if len(points) <= most:
        return points
    notes.append(f"A sample of {most:,} is drawn from the {len(points):,} in {name}.")
    return points[np.random.default_rng(0).permutation(len(points))[:most]]


def _frame(axis: Fitted, left: float, top: float, side: float, labelled: bool) -> list[str]:
    x, y, bottom = axis.scale(left, left + side), axis.scale(top + side, top), top + side
    shapes = [svg.box(left, top, side, side, "none", stroke=GREY, rx=0)]
    shapes += [svg.text(left + side / 2, bottom + 26, "x₁", "middle")]
    shapes += [svg.text(0, top + side / 2, "x₂")] * labelled
    for tick, label in axis.labels.items():
        steps = f"M{x(tick):.1f},{top:.1f}V{bottom:.1f}M{left:.1f},{y(tick):.1f}h{side:.1f}"
        shapes += [svg.path(steps, stroke=INK, opacity=FAINT / 2)]
        shapes += [svg.text(left - 5, y(tick), label, "end", font_size=12)] * labelled
        if min(x(tick) - left, left + side - x(tick)) + _GAP / 2 >= svg.room_for(label) / 2:  # Clear of the next panel.
            shapes += [svg.text(x(tick), bottom + 10, label, "middle", font_size=12)]
    return shapes


def _cloud(places: Floats, colour: str) -> str:
    """Each dot is put to the nearest third of a unit."""
    layers = [svg.path(strokes(np.rint(3 * places[first::_LAYERS]), length=0)) for first in range(_LAYERS)]
    look = {
        "stroke": colour,
        "stroke_opacity": 0.6,
        "stroke_width": 5.5 if len(places) > 100 else 10,
        "stroke_linecap": "round",
    }
    return svg.group(layers, transform="scale(.333333)", **look)


def _plane_around(places: Floats) -> Plane:
    """A step is as long on one axis as on the other."""
    low, high = places.min(axis=0), places.max(axis=0)
    spans = high - low + max(0.8, 0.08 * (high - low).max(), 1e-9 * np.abs(places).max())
    for room in (346, 200):  # The second leaves space for long labels.
        scale = (np.array([room, 270]) / spans).min()
        sides = np.maximum(spans * scale, 150)
        x_ends, y_ends = ((low + high) / 2 + np.outer([-0.5, 0.5], sides / scale)).T.tolist()
        width, height = sides.tolist()
        across = fitted("x₁", tuple(x_ends), width, upright=False)
        up = fitted("x₂", tuple(y_ends), height, upright=True)
        if max(across.widest, up.widest) < 50:
            break
    return Plane(across, up, height, width)


def _between(xs: Floats, ys: Floats, scores: Floats) -> Field:
    """Reads between the scores on a grid, since the model may be slow to give more."""

    def field(across: Floats, up: Floats) -> Floats:
        rows = np.array([np.interp(across[0], xs, row) for row in scores])
        return np.array([np.interp(up[:, 0], ys, column) for column in rows.T]).T

    return field
