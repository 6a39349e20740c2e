"""A live figure: a drawing function, its controls and its caption."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from html import escape
from typing import Any

from lmcourse.exercises.loans import is_borrowed
from lmcourse.exercises.probe import describe, quietly
from lmcourse.exercises.starter import is_starter
from lmcourse.figures.controls import Button, Control, Text
from lmcourse.figures.panels import note
from lmcourse.timelimit import TooSlow, time_limit

STILL = "This figure is live in the notebook."
_SECONDS = 2.0  # For a learner's function, a move.


class _GaveNothing(Exception):
    pass


@dataclass(frozen=True)
class Figure:
    draw: Callable[..., str]
    caption: str
    controls: Mapping[str, Control]

    @property
    def takes_function(self) -> bool:
        """Whether a learner's function can stand in for the reference, as `using`."""
        return "using" in inspect.signature(self.draw).parameters

    def __call__(self, using: Callable[..., Any] | None = None, **settings: Any) -> str:
        """The HTML of one frame. A control that is not named has its starting value."""
        if unknown := settings.keys() - self.controls.keys():
            raise TypeError(f"this figure has no control {min(unknown)!r}: it has {', '.join(self.controls)}")
        if using is not None and not self.takes_function:
            raise TypeError("this figure does not take a function of yours")
        values = {name: settings.get(name, control.value) for name, control in self.controls.items()}
        for name, control in self.controls.items():
            if isinstance(control, Text):
                values[name] = values[name][: control.limit]
        picture = self.draw(**values) if using is None else self._draw_with(using, values)
        return (
            '<figure class="lm-figure tex2jax_ignore mathjax_ignore" '
            'style="margin:0;max-width:540px;font-size:15px;line-height:1.45">'
            f'{picture}<figcaption style="font-size:.9em;opacity:.8;margin:.5em 0 0;padding:0;text-align:left">'
            f"{escape(self.caption)}</figcaption></figure>"
        )

    def settings_note(self, settings: Mapping[str, Any]) -> str:
        """Where the controls stand, for a page that cannot show them."""
        shown = {
            control.label: settings.get(name, control.value)
            for name, control in self.controls.items()
            if not isinstance(control, Button)
        }
        listed = "; ".join(f"{label}: {value}" for label, value in shown.items() if value != "")
        return note(f"{STILL}{f' Here it stands at {listed}.' if listed else ''}")

    def _draw_with(self, using: Callable[..., Any], values: Mapping[str, Any]) -> str:
        """A learner's function may be unwritten, wrong or endless. The figure must still appear."""
        if is_starter(using) or is_borrowed(using):
            return note("This is drawn with the course's function until you have done the exercise.") + self.draw(
                **values
            )

        def theirs(*arguments: Any, **keywords: Any) -> Any:
            result = using(*arguments, **keywords)
            if result is None:
                raise _GaveNothing
            return result

        try:
            with time_limit(_SECONDS), quietly():
                return note("Drawn with your function.") + self.draw(**values, using=theirs)
        except _GaveNothing:
            trouble = "Your function returned None"
        except TooSlow:
            trouble = f"Your function was still running after {_SECONDS:g} seconds"
        except Exception as error:
            trouble = f"Your function led to {type(error).__name__} ({describe(error)})"
        return note(f"{trouble}, so this is drawn with the course's own.") + self.draw(**values)


def figure(caption: str, **controls: Control) -> Callable[[Callable[..., str]], Figure]:
    """Make a Figure of a function that has one parameter for each control."""
    return lambda draw: Figure(draw, caption, controls)
