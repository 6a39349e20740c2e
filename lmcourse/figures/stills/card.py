"""A drawing as an image of its own, and the fitting of words to it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from lmcourse.figures import svg
from lmcourse.figures.svg import WIDTH

SHOWN_WIDTH = 540  # Pixels, as for a live figure.

_MARGIN, _LINE = 5, 15
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Card:
    """An image cannot take the page's ink, so it is on white paper, which reads on a light page and on a dark one."""

    height: float
    shapes: Sequence[str]
    description: str  # For those who cannot see it.
    notes: Sequence[str] = ()  # What could not be drawn. They go underneath.

    @property
    def alternative(self) -> str:
        return _NOT_XML.sub(" ", " ".join([self.description, *self.notes]))

    def image(self) -> str:
        lines = [line for note in self.notes for line in wrapped(note, WIDTH * 13 / 12)]
        notes = [
            svg.text(2, self.height + _LINE * (row + 0.6), line, font_size=12, font_style="italic")
            for row, line in enumerate(lines)
        ]
        width, height = WIDTH + 2 * _MARGIN, round(self.height) + _LINE * len(lines) + 2 * _MARGIN
        paper = svg.box(-_MARGIN, -_MARGIN, width, height, "white", rx=0)
        shapes = _NOT_XML.sub(" ", "".join([paper, *self.shapes, *notes]))
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{-_MARGIN} {-_MARGIN} {width} {height}" '
            f'width="{SHOWN_WIDTH}" height="{SHOWN_WIDTH * height / width:.1f}" style="max-width:100%;height:auto" '
            f'role="img" aria-label="{escape(self.alternative)}" color="black" font-size="13" '
            f'font-family="Arial,Helvetica,sans-serif">{shapes}</svg>'
        )


def shortened(words: object, room: float) -> str:
    """One line that fits in `room`."""
    return "".join(wrapped(words, room, most=1))


def wrapped(words: object, room: float, most: int = 4) -> list[str]:
    """Lines that fit in `room`, broken between words where that can be done. The last ends in … if more is left."""
    rest = " ".join(str(words).split())
    lines: list[str] = []
    while rest and len(lines) < most:
        fits = 1
        while fits < len(rest) and svg.room_for(rest[: fits + 1]) <= room:
            fits += 1
        if fits < len(rest) and len(lines) == most - 1:
            return [*lines, f"{rest[: max(fits - 2, 1)].rstrip()}…"]
        if fits < len(rest) and " " in rest[: fits + 1]:
            fits = rest.rindex(" ", 0, fits + 1)
        lines.append(rest[:fits])
        rest = rest[fits:].lstrip()
    return lines
