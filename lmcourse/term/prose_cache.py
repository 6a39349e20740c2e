"""Rendered texts, kept from one command to the next: each that changes a setting writes every page again."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

from lmcourse.files import write_file

AsHtml = Callable[[str, bool], str]
_LIBRARIES = ("markdown-it-py", "math-core", "mdit-py-plugins", "nh3")


def afresh(text: str, authored: bool) -> str:
    from lmcourse.term.prose import as_html  # Its libraries are loaded only when there is something new to render.

    return as_html(text, authored)


@contextmanager
def remembering(path: Path) -> Iterator[AsHtml]:
    """The file is left with just the texts that were asked for. If it is lost or damaged, they are rendered again."""
    code = Path(__file__).with_name("prose.py").read_bytes()
    renderer = hashlib.sha256(repr((code, *map(version, _LIBRARIES))).encode()).hexdigest()
    known: dict[str, str] = {}
    used: dict[str, str] = {}
    with suppress(OSError, ValueError, TypeError):
        known = dict(json.loads(path.read_bytes()))

    def as_html(text: str, authored: bool) -> str:
        key = hashlib.sha256(repr((renderer, text, authored)).encode()).hexdigest()[:32]
        used[key] = known.get(key) or afresh(text, authored)
        return used[key]

    yield as_html
    write_file(path, json.dumps(used))
