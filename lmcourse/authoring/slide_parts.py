"""The parts of a lesson's page that can go on a slide. Its running prose is not one: it leans on what came before."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bs4 import BeautifulSoup, Tag

_DISPLAYS = ".math, table, .pst-scrollable-table-container"
_END_OF_A_SENTENCE = re.compile(r"[.,](?=\s*(\\end\{\w+\}\s*)*\\\])")
_EXERCISE_NUMBER = re.compile(r"^Exercise \d+: ")


class Part(NamedTuple):
    kind: str  # A prose, display, list, figure, plot, exercise or summary.
    title: str  # Its heading on the page. This and the next are HTML.
    body: str
    name: str  # What an outline quotes: its text, its caption, or an exercise's title.


class Section(NamedTuple):
    heading: str
    parts: list[Part]


def sections_of(page: str) -> list[Section]:
    """The lesson's opening, and then each of its sections but the sources."""
    lesson = BeautifulSoup(page, "html.parser").select("section")[0]
    for link in lesson.select("a.headerlink"):
        link.decompose()
    sections = []
    for section in [lesson, *lesson.select(":scope > section:not(#sources)")]:
        heading = section.select("h1, h2, h3")[0]
        elements = section.select(":scope > :not(section)" if section is lesson else ":scope > *")
        sections.append(Section(heading.text, list(_parts(elements, heading.decode_contents()))))
    return sections


def _parts(elements: list[Tag], title: str) -> Iterator[Part]:
    for element in elements:
        if element.name == "p":
            yield Part("prose", title, str(element), element.text)
        elif element.css.match("#what-to-remember > ul"):
            yield Part("summary", title, str(element), element.text)
        elif element.css.match("ul, ol"):
            yield Part("list", title, str(element), element.text)
        elif element.css.match(_DISPLAYS):
            name = element.text.replace(r"\begin{split}", "")  # Sphinx puts that round a formula of several lines.
            yield Part("display", title, _END_OF_A_SENTENCE.sub("", str(element)), name)
        elif element.css.match("section[id^=exercise-]"):
            yield from _exercise(element)
            yield from _parts(element.select(":scope > .cell ~ *"), title)  # The lesson goes on under its heading.
        elif element.name == "section":
            yield from _parts(element.select(":scope > *"), title)
        elif figure := element.select_one(".lm-live, .lm-figure"):
            caption = figure.select("figcaption")[-1]
            yield Part("figure", title, f"<p>{caption.decode_contents()}</p>{figure}", caption.text)
        elif plots := list(_plots(element)):
            body = f'<div class="plots">{"".join(plots)}</div>'
            yield Part("plot", title, body, element.select(".lm-caption")[0].text)


def _exercise(section: Tag) -> Iterator[Part]:
    kind, *statement = section.select(f":scope > :is(p, ul, ol, {_DISPLAYS}):not(.cell ~ *)")
    if kind.text.startswith("By hand"):
        heading = section.select("h3")[0]
        name = _EXERCISE_NUMBER.sub("", heading.text)
        yield Part("exercise", heading.decode_contents(), "".join(map(str, statement)), name)


def _plots(cell: Tag) -> Iterator[str]:
    """Each picture or sound comes just before its caption."""
    shown = ""
    for each in cell.select(".cell_output :is(img, audio, .lm-caption)"):
        if each.name in ("img", "audio"):
            shown += str(each)
        else:
            yield f"<figure>{shown}<figcaption>{each.decode_contents()}</figcaption></figure>"
            shown = ""
