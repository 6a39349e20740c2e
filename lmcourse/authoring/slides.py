"""A Sphinx extension that makes a deck of slides from each lesson's page, and puts it beside that page.

A slide holds what a teacher would put on the board: a section's key sentences, formulas and tables, a live figure, a
plot, or a by-hand exercise. The teacher supplies the talk.
"""

import re
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

from bs4 import BeautifulSoup, Tag
from jinja2 import Template

SUFFIX = "-slides"

_MOST_POINTS = 4
_DISPLAYS = ".math, table, .pst-scrollable-table-container"
_SENTENCE_END = re.compile(r"(?:(?<=[.?!])|(?<=[.?!]</strong>)|(?<=[.?!][”)]))\s+(?=[A-Z“<(])")
# A sentence that starts so, or is this short, makes sense only after the one before it.
_LEANS_BACK, _SHORT = re.compile(r"(It|Its|This|That|These|Those|They|Each|Such|Then|So|But|And|Why)\b"), 30


class Slide(NamedTuple):
    title: str  # Both are HTML.
    body: str
    kind: str = "points"


def slides_of(page: str) -> list[Slide]:
    lesson = BeautifulSoup(page, "html.parser").select("section")[0]
    for link in lesson.select("a.headerlink"):
        link.decompose()
    deck = [Slide(lesson.select("h1")[0].decode_contents(), str(lesson.select_one("p") or ""), "title")]
    for section in [lesson, *lesson.select(":scope > section:not(#sources)")]:
        title = section.select("h1, h2, h3")[0].decode_contents()
        parts = section.select(":scope > .cell" if section is lesson else ":scope > *")
        points: list[str] = []
        for item in [*_items(parts, title), None]:
            if points and (not isinstance(item, str) or (len(points) >= _MOST_POINTS and item.startswith("<p"))):
                deck.append(Slide(title, "".join(points)))
                points = []
            if isinstance(item, str):
                points.append(item)
            elif item:
                deck.append(item)
    return deck


def _items(parts: list[Tag], title: str) -> Iterator[str | Slide]:
    """A string is a point, to share a slide with its neighbours."""
    for part in parts:
        if part.name == "p":
            yield from _key_sentences(part)
        elif part.css.match(f"{_DISPLAYS}, #what-to-remember > ul"):
            yield str(part)
        elif part.css.match("section[id^=exercise-]"):
            kind, *statement = part.select(f":scope > :is(p, ul, ol, {_DISPLAYS}):not(.cell ~ *)")
            if kind.text.startswith("By hand"):
                yield Slide(part.select("h3")[0].decode_contents(), "".join(map(str, statement)), "exercise")
            yield from _items(part.select(":scope > .cell ~ *"), title)  # The lesson goes on under the same heading.
        elif part.name == "section":
            yield from _items(part.select(":scope > *"), title)
        elif figure := part.select_one(".lm-live, .lm-figure"):
            yield Slide(title, str(figure), "figure")
        elif plots := part.select(".cell_output :is(img, audio, .lm-caption)"):
            yield Slide(title, "".join(map(str, plots)), "plot")


def _key_sentences(paragraph: Tag) -> Iterator[str]:
    """Those with bold in them, a section's opening question, and those that lead into a display or name its symbols."""
    sentences = [each for each in _SENTENCE_END.split(paragraph.decode_contents()) if not each.startswith("(")]
    chosen = {place for place, sentence in enumerate(sentences) if "strong>" in sentence}
    if paragraph.css.match("h2 + p, h3 + p"):
        chosen.update([place for place, sentence in enumerate(sentences) if sentence.endswith("?")][:1])
    if paragraph.css.match(".math + p") and re.match(r"where|Here|with", paragraph.text):
        chosen.add(0)
    if sentences and paragraph.css.match(f"p:has(+ :is({_DISPLAYS}))"):
        chosen.add(len(sentences) - 1)
    for place in reversed(range(1, len(sentences))):
        if place in chosen and (_LEANS_BACK.match(sentences[place]) or len(sentences[place]) < _SHORT):
            chosen.add(place - 1)
    if chosen:  # Parsing closes a tag that was cut.
        yield f"<p>{BeautifulSoup(' '.join(sentences[place] for place in sorted(chosen)), 'html.parser')}</p>"


def _write_deck(app: Any, page: str, template: str, context: dict[str, Any], doctree: object) -> None:
    if not page.startswith("notebooks/"):
        return
    layout = Template(Path(__file__).with_name("slides.html").read_text(encoding="utf-8"))
    deck = layout.render(
        slides=slides_of(context["body"]),
        lesson=escape(Path(page).name),
        mathjax=app.config.mathjax_path,
        live=Path(app.outdir, "_static", "live").is_dir(),
    )
    (path := Path(app.outdir, f"{page}{SUFFIX}.html")).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(deck, encoding="utf-8")


def setup(app: Any) -> dict[str, bool]:
    app.connect("html-page-context", _write_deck, priority=900)
    return {"parallel_read_safe": True}
