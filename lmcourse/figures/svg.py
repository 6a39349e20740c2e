"""The shapes that charts are made of.

A drawing is WIDTH units wide and scales to fit a phone. Ink is `currentColor` and paper is
transparent, so it suits a light or a dark page. The colours are Okabe and Ito's, which
colour-blind readers can tell apart.
"""

import math
from collections.abc import Iterable, Sequence
from html import escape
from unicodedata import east_asian_width

WIDTH = 420

BLUE = "#2b8fce"  # Between their two blues, to stand out on white and on black.
ORANGE = "#e69f00"
GREEN = "#009e73"
RED = "#d55e00"
PINK = "#cc79a7"
GREY = "#8c8c8c"
INK = "currentColor"

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def drawing(height: float, description: str, shapes: Iterable[str]) -> str:
    """`description` says in words what the drawing shows, for those who cannot see it."""
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height:g}" role="img" '
        f'aria-label="{escape(description)}" font-size="13" '
        f'style="display:block;width:100%;height:auto;margin:.4em 0">{"".join(shapes)}</svg>'
    )


def text(x: float, y: float, words: str, anchor: str = "start", **style: object) -> str:
    """`y` is the middle of the letters. `anchor` is start, middle or end."""
    return _shape("text", escape(words), x=x, y=y, dy=".35em", text_anchor=anchor, **{"fill": INK} | style)


def room_for(words: str) -> float:
    """The reader's font is unknown, so this is about the width that `words` take in a broad one."""
    return math.fsum(map(_width, words))  # `sum` rounds differently from Python 3.12 on, and would move drawings.


def box(x: float, y: float, width: float, height: float, fill: str, **style: object) -> str:
    return _shape("rect", x=x, y=y, width=max(width, 0), height=max(height, 0), fill=fill, **{"rx": 2} | style)


def dot(x: float, y: float, radius: float, fill: str, **style: object) -> str:
    return _shape("circle", cx=x, cy=y, r=radius, fill=fill, **style)


def line(points: Sequence[tuple[float, float]], stroke: str = INK, **style: object) -> str:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return _shape("polyline", points=path, fill="none", stroke=stroke, stroke_linejoin="round", **style)


def path(steps: str, **style: object) -> str:
    """Many strokes or patches in one element, in SVG's own path language."""
    return _shape("path", d=steps, **style)


def group(shapes: Iterable[str], **style: object) -> str:
    return _shape("g", "".join(shapes), **style)


def number(value: float, digits: int = 3) -> str:
    """A reading, with a true minus sign and no −0. One that is too long to take in gets a power of ten."""
    if not math.isfinite(value):
        return "overflow"
    written = f"{value:.2e}".replace("e+0", "e").replace("e+", "e") if abs(value) >= 1e6 else f"{value:z,.{digits}f}"
    return written.replace("-", "−")


def rough(size: float, low: float = 0.001, high: float = 1e5) -> str:
    """A size to two significant figures, with a power of ten unless it is 0 or lies from `low` up to `high`."""
    if size == 0 or low <= size < high:
        return f"{float(f'{size:.2g}'):,g}"
    digits, power = f"{size:.1e}".split("e")
    return f"{digits} × {ten_to(int(power))}"


def ten_to(power: int) -> str:
    return f"10{str(power).translate(_RAISED)}"


def _width(letter: str) -> float:
    if east_asian_width(letter) in "WF":
        return 13
    return 12 if letter in "mwMW" else 10.5 if letter.isupper() or letter in "<>+=−×" else 7.2


def _shape(tag: str, inside: str = "", /, **attributes: object) -> str:
    values = {name: f"{value:.4g}" if isinstance(value, float) else str(value) for name, value in attributes.items()}
    written = " ".join(f'{name.replace("_", "-")}="{escape(value)}"' for name, value in values.items())
    return f"<{tag} {written}>{inside}</{tag}>"
