"""What a cell prints, shows and raises, passed to the page as it comes."""

import base64
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from lmcourse.markup import linked_to_pages

MOST_CHARACTERS, MOST_SHOWN, _TAIL = 20_000, 100, 1000

Tell = Callable[[dict[str, Any]], None]
_open: list["_Outputs"] = []


@dataclass
class HTML:
    data: str

    def _repr_html_(self) -> str:
        return self.data


def display(*things: Any, raw: bool = False, **_: object) -> None:
    """IPython's, for a browser, which has no IPython."""
    for thing in things:
        _open[-1].show(thing if raw else _bundle(thing))


def stand_in_for_ipython() -> None:
    module = ModuleType("IPython.display")
    vars(module).update(display=display, HTML=HTML)
    sys.modules.update({"IPython": ModuleType("IPython"), "IPython.display": module})


@contextmanager
def shown_by(tell: Tell) -> Iterator[None]:
    _open.append(outputs := _Outputs(tell))
    try:
        with redirect_stdout(outputs), redirect_stderr(outputs):
            yield
    finally:
        _open.pop()
        outputs.finish()


def _bundle(thing: Any) -> dict[str, Any]:
    if not isinstance(thing, type):
        if hasattr(thing, "_repr_mimebundle_"):
            return dict(thing._repr_mimebundle_())
        if hasattr(thing, "_repr_html_"):
            return {"text/html": thing._repr_html_()}
    return {"text/plain": repr(thing)}


class _Outputs(io.StringIO):
    """Of a flood, the page gets the start and the end."""

    encoding = "utf-8"

    def __init__(self, tell: Tell) -> None:
        super().__init__()
        self._tell, self._characters, self._shown, self._tail = tell, 0, 0, ""

    def write(self, text: str) -> int:
        room = max(MOST_CHARACTERS - self._characters, 0)
        if text[:room]:
            self._tell({"text": text[:room]})
        if len(text) > room:
            if not self._tail:
                self._tell({"note": f"That is {MOST_CHARACTERS:,} characters. Of the rest, only the end is shown."})
            self._tail = (self._tail + text[room:])[-_TAIL:]
        self._characters += 0 if text.startswith("\r") else len(text)  # A progress bar writes over itself.
        return len(text)

    def show(self, bundle: dict[str, Any]) -> None:
        self._shown += 1
        if self._shown > MOST_SHOWN:
            if self._shown == MOST_SHOWN + 1:
                self._tell({"note": f"Only the first {MOST_SHOWN} plots and boxes are shown."})
        elif "text/html" in bundle:
            self._tell({"html": linked_to_pages(bundle["text/html"])})
        elif "image/svg+xml" in bundle:
            self._tell(
                {"image": f"data:image/svg+xml;base64,{base64.b64encode(bundle['image/svg+xml'].encode()).decode()}"}
            )
        else:
            self.write(f"{bundle.get('text/plain', '')}\n")

    def finish(self) -> None:
        if self._tail:
            self._tell({"text": self._tail})
