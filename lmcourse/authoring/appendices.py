"""A Sphinx extension that fills in what the book's own pages would otherwise copy from the lessons.

A page asks with a comment on a line of its own: `<!-- sources -->`, `<!-- aims CHAPTER -->` or
`<!-- marks CHAPTER -->`. It reads only student material.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat

from lmcourse.authoring.slides import SUFFIX as SLIDES
from lmcourse.exercises.record import SUFFIX, WRITTEN, Sheet

_REQUEST = re.compile(r"^<!-- (sources|aims|marks) ?(\S*) -->$", re.MULTILINE)
_WORK = re.compile(r"(.*?\b(1[89]\d\d|20\d\d))(?:[:.,]|$)")


def _lessons(course: Path, chapter: str = "*") -> Iterator[tuple[Sheet, str, list[str]]]:
    """Each one's sheet, its address from a page in book/, and its cells of prose."""
    for path in sorted(course.glob(f"notebooks/{chapter}/*{SUFFIX}")):
        sheet = Sheet.loads(path.read_bytes())
        cells = nbformat.read(path.with_name(f"{sheet.name}.ipynb"), as_version=4).cells
        prose = [cell.source for cell in cells if cell.cell_type == "markdown"]
        yield sheet, f"../notebooks/{sheet.chapter}/{sheet.name}", prose


def sources(course: Path) -> str:
    """Each dated work in a lesson's Sources, once, in order of year, with the lessons that cite it."""
    works: dict[str, tuple[str, str]] = {}
    cited_in = defaultdict(list)
    for sheet, address, prose in _lessons(course):
        for line in prose[-1].splitlines() if prose[-1].startswith("## Sources") else []:
            if work := _WORK.match(line.removeprefix("- ")):
                title = next(iter(re.findall(r'"(.+?)"', work[1])), work[1]).lower()
                works.setdefault(title, (work[2], work[1]))
                cited_in[title].append(f"[{sheet.title}]({address}.ipynb#sources)")
    return "\n".join(
        f"- {works[title][1]}. In {', '.join(cited_in[title])}." for title in sorted(works, key=works.__getitem__)
    )


def aims(course: Path, chapter: str) -> str:
    """Each lesson's aims and hours, from its opening."""
    lessons = [
        (sheet.title, " ".join(re.findall(r"^- \*\*(?:Aims|Time)\.\*\* (.+)", prose[0], re.MULTILINE)))
        for sheet, _, prose in _lessons(course, chapter)
    ]
    return "\n\n".join(f"**Aims{f' of {title}' * (len(lessons) > 1)}.** {words}" for title, words in lessons)


def marks(course: Path, chapter: str) -> str:
    """For each lesson: its slides, what its exercises are worth, and the rubric of its written answer."""
    lines = []
    for sheet, address, prose in _lessons(course, chapter):
        lines.append(
            f'\n[{sheet.title}]({address}.ipynb) (<a href="{address}{SLIDES}.html">slides</a>) has '
            f"{len(sheet.automatic)} automatic exercises, worth {sum(each.points for each in sheet.automatic)} points."
        )
        for written in (each for each in sheet.exercises if each.kind == WRITTEN):
            statement = next(cell for cell in prose if f"<!-- exercise: {written.id} -->" in cell)
            lines.append(f"Its written answer, *{written.title}*, gets a point for each of these:\n")
            lines += [f"- {point}" for point in re.findall(r"^- 1 point: (.+)", statement, re.MULTILINE)]
    return "\n".join(lines)


def _fill_in(app: Any, page: str, source: list[str]) -> None:
    def answer(request: re.Match[str]) -> str:
        if request[1] == "sources":
            return sources(Path(app.srcdir))
        return (aims if request[1] == "aims" else marks)(Path(app.srcdir), request[2])

    source[0] = _REQUEST.sub(answer, source[0])


def setup(app: Any) -> dict[str, bool]:
    app.connect("source-read", _fill_in)
    return {"parallel_read_safe": True}
