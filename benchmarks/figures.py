"""The computing that each live figure does for one move."""

import importlib
import pkgutil
import timeit
from collections.abc import Sequence
from functools import partial

import lmcourse.figures
from lmcourse.figures.controls import Choice, Control, Slider, Text
from lmcourse.figures.figure import Figure


def positions(control: Control) -> Sequence[object]:
    if isinstance(control, Slider):
        steps = round((control.high - control.low) / control.step)
        return [round(control.low + step * control.step, 10) for step in range(steps + 1)]
    if isinstance(control, Choice):
        return control.options
    return [control.value, "the cat ran " * 200] if isinstance(control, Text) else range(10)


def slowest_move(figure: Figure) -> float:
    """In ms, after the first frame: the slowest position of any one control, best of three tries."""
    figure()
    moves = [
        partial(figure, **{name: value}) for name, control in figure.controls.items() for value in positions(control)
    ]
    return 1000 * max(min(timeit.repeat(move, number=1, repeat=3)) for move in moves)


if __name__ == "__main__":
    for found in pkgutil.walk_packages(lmcourse.figures.__path__, "lmcourse.figures."):
        for name, item in vars(importlib.import_module(found.name)).items():
            if isinstance(item, Figure):
                print(f"{found.name.split('.')[-1]}.{name}: {slowest_move(item):.1f} ms")
