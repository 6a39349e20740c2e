"""Showing a live figure in Jupyter."""

import json
import os
from collections.abc import Callable
from dataclasses import asdict
from html import escape
from typing import Any

from lmcourse.figures.controls import Button, Choice, Control, Slider
from lmcourse.figures.figure import Figure

FOR_THE_BOOK = "LMCOURSE_BOOK"  # Set in the environment while the site is built.
WIDGET = "application/vnd.jupyter.widget-view+json"


def live(figure: Figure, using: Callable[..., Any] | None = None, **settings: Any) -> None:
    """Show a figure under its controls. `using` is your own function, to draw it with.

    Any other argument sets where a control starts.
    """
    import ipywidgets
    from IPython.display import display

    first_frame = figure(using, **settings)
    still = first_frame + figure.settings_note(settings)
    picture = ipywidgets.HTML(first_frame)
    values = {name: settings.get(name, control.value) for name, control in figure.controls.items()}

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

    box = ipywidgets.VBox([*(connect(*item) for item in figure.controls.items()), picture])
    # One bundle: Jupyter shows the widget, and the book and nbval take the first frame.
    bundle = {
        WIDGET: {"version_major": 2, "version_minor": 0, "model_id": box.model_id},
        "text/html": _for_the_book(figure, using, values, still) if os.environ.get(FOR_THE_BOOK) else still,
        "text/plain": f"Figure: {figure.caption}",
    }
    display(bundle, raw=True)


def _for_the_book(figure: Figure, using: Callable[..., Any] | None, values: dict[str, Any], still: str) -> str:
    """With all that book/web/figures.js needs to draw it again."""
    controls = {
        name: asdict(control) | {"kind": type(control).__name__, "value": values[name]}
        for name, control in figure.controls.items()
    }
    facts = {"module": figure.draw.__module__, "name": figure.draw.__name__, "using": using and using.__name__}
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
