"""Printing for the commands. Every piece of a user's text goes out as text, never as markup."""

import re

from rich.console import Console
from rich.text import Text

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(message: str, style: str = "", error: bool = False) -> None:
    # In a notebook too, lines go to the stream. Otherwise each would become an output of its own.
    Console(stderr=error, force_jupyter=False).print(as_text(message, style), soft_wrap=True)


def harmless(text: str) -> str:
    """Without the characters that a terminal would obey."""
    return _CONTROL_CHARACTERS.sub("?", text)


def as_text(message: str, style: str = "") -> Text:
    return Text(harmless(message), style)
