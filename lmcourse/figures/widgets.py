"""Showing a live figure in Jupyter."""

import json
import os
import sys
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from html import escape
from typing import Any
from uuid import uuid4

from lmcourse.figures.controls import Button, Choice, Control, Slider
from lmcourse.figures.figure import Figure

FOR_THE_BOOK = "LMCOURSE_BOOK"  # Set in the environment while the site is built, and in its pages' Python.
HELD: dict[str, Callable[..., str]] = {}  # The figures that a page's cells have shown.
WIDGET = "application/vnd.jupyter.widget-view+json"


def live(figure: Figure, using: Callable[..., Any] | None = None, **settings: Any) -> None:
    """Show a figure under its controls. `using` is your own function, to draw it with.

    Any other argument sets where a control starts.
    """
    from IPython.display import display

    first_frame = figure(using, **settings)
    still, words = first_frame + figure.settings_note(settings), {"text/plain": f"Figure: {figure.caption}"}
    values = {name: settings.get(name, control.value) for name, control in figure.controls.items()}
    if os.environ.get(FOR_THE_BOOK):
        display({"text/html": _for_the_book(figure, using, values, still), **words}, raw=True)
    else:  # One bundle: Jupyter shows the widget, and a static book and nbval take the first frame.
        widget = {"version_major": 2, "version_minor": 0, "model_id": _widget(figure, using, values, first_frame)}
        display({WIDGET: widget, "text/html": still, **words}, raw=True)


def _widget(figure: Figure, using: Callable[..., Any] | None, values: dict[str, Any], first_frame: str) -> str:
    """The id of a new one."""
    import ipywidgets

    picture = ipywidgets.HTML(first_frame)

    def connect(name: str, control: Control) -> Any:
        def move(value: Any) -> None:
            values[name] = value
            picture.value = figure(using, **values)

        if isinstance(control, Button):
            button = ipywidgets.Button(description=control.label, layout={"width": "auto", "align_self": "flex-start"})
            button.on_click(lambda _: move(values[name] + 1))
            return button
        widget = _input(control, values[name])
        widget.observe(
            lambda change: move(round(change.new, 10) if isinstance(control, Slider) else change.new), "value"
        )
        return widget

    return str(ipywidgets.VBox([*(connect(*item) for item in figure.controls.items()), picture]).model_id)


def _for_the_book(figure: Figure, using: Callable[..., Any] | None, values: dict[str, Any], still: str) -> str:
    """With all that book/web/figures.js needs to draw it again."""
    controls = {
        name: asdict(control) | {"kind": type(control).__name__, "value": values[name]}
        for name, control in figure.controls.items()
    }
    facts: dict[str, Any] = {
        "module": figure.draw.__module__,
        "name": figure.draw.__name__,
        "using": using and using.__name__,
    }
    if sys.platform == "emscripten":  # A cell has made it, perhaps from the cell's own variables.
        facts["held"] = uuid4().hex
        HELD[facts["held"]] = partial(figure, using)
    described = escape(json.dumps(facts | {"controls": controls}, default=list))
    return f'<div class="lm-live tex2jax_ignore mathjax_ignore" data-figure="{described}">{still}</div>'


def _input(control: Control, value: Any) -> Any:
    import ipywidgets

    common = {
        "value": value,
        "description": control.label,
        "style": {"description_width": "11em"},
        "layout": {"width": "auto", "max_width": "540px"},
    }
    if isinstance(control, Slider):
        bounds = {"min": control.low, "max": control.high, "step": control.step}
        if isinstance(control.step, int):
            return ipywidgets.IntSlider(**bounds, **common)
        decimals = len(f"{control.step:f}".rstrip("0").partition(".")[2])
        return ipywidgets.FloatSlider(**bounds, readout_format=f".{decimals}f", **common)
    if isinstance(control, Choice):
        kind = ipywidgets.Dropdown if isinstance(value, str) else ipywidgets.SelectionSlider
        return kind(options=control.options, **common)
    return ipywidgets.Text(**common)
