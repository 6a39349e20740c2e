"""A Sphinx extension that makes `lmcore`'s reference from the table on its page.

A row is | [lesson](the section that teaches them) | `module` | `names` |. In the book the table becomes a list of
links, and the page's `<!-- lmcore -->` becomes an entry for each name.
"""

import inspect
import pkgutil
import re
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

_REQUEST = "<!-- lmcore -->"
_ROW = re.compile(r"^\| \[(.+?)\]\((\S+?)#(\S+)\) \| `(\S+)` \| (.+) \|$", re.MULTILINE)
_TABLE = re.compile(r"^\| Lesson \| Module \| Names \|\n(?:\|.*\n)+", re.MULTILINE)


class Name(NamedTuple):
    module: str
    name: str
    lesson: str
    address: str
    section: str

    @property
    def in_full(self) -> str:
        return f"lmcore.{self.module}.{self.name}"


def names_in(page: str) -> list[Name]:
    return [
        Name(module, name, lesson, address, section)
        for lesson, address, section, module, names in _ROW.findall(page)
        for name in re.findall(r"`(\w+)`", names)
    ]


def comment_on(constant: Name) -> str:
    """A constant has no docstring, and is described by the comment on the line that sets it."""
    path = Path(inspect.getfile(pkgutil.resolve_name(f"lmcore.{constant.module}")))
    paths = sorted(path.parent.glob("*.py")) if path.stem == "__init__" else [path]
    source = "\n".join(each.read_text(encoding="utf-8") for each in paths)
    return " ".join(re.findall(rf"^{constant.name} = .*  # (.+)", source, re.MULTILINE))


def _by_lesson(names: list[Name]) -> str:
    paragraphs = []
    for (lesson, address), taught in groupby(names, lambda each: (each.lesson, each.address)):
        modules: dict[str, list[str]] = {}
        for each in taught:
            modules.setdefault(each.module, []).append(f"{{py:obj}}`~{each.in_full}`")
        lines = [f"- {module}: {', '.join(links)}" for module, links in modules.items()]
        paragraphs += [f"**[{lesson}]({address})**", "\n".join(lines)]
    return "\n\n".join(paragraphs) + "\n"


def _entry(name: Name) -> str:
    item = pkgutil.resolve_name(name.in_full)
    if inspect.isclass(item):
        directive = f"autoclass:: {name.in_full}\n   :members:"
    elif callable(item):
        directive = f"autofunction:: {name.in_full}"
    else:
        directive = f"py:data:: {name.in_full}\n\n   {comment_on(name)}"
    taught = f"Taught in {name.lesson}, under [](<{name.address}#{name.section}>)."  # MyST fills in its heading.
    return f"```{{eval-rst}}\n.. {directive}\n```\n\n{taught}"


def _entries(names: list[Name]) -> str:
    modules = groupby(sorted(names, key=lambda each: each.module), lambda each: each.module)
    return "\n\n".join(part for module, its_names in modules for part in (f"## {module}", *map(_entry, its_names)))


def _fill_in(app: Any, page: str, source: list[str]) -> None:
    if _REQUEST in source[0].splitlines():
        names = names_in(source[0])
        source[0] = _TABLE.sub(_by_lesson(names), source[0]).replace(_REQUEST, _entries(names))


def setup(app: Any) -> dict[str, bool]:
    app.setup_extension("sphinx.ext.autodoc")
    app.connect("source-read", _fill_in)
    return {"parallel_read_safe": True}
