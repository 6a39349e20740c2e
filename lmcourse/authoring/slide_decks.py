"""A lesson's deck: its figures, plots, by-hand exercises and summary, its terms, and the slides of its outline.

No sentence is cut out of the lesson's prose. Terms are defined in the glossary's words, and formulas and tables are
introduced in the outline's, since both are written to be read alone.
"""

import json
import math
import re
from collections.abc import Iterator, Sequence
from functools import partial
from html import escape
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath.index import dollarmath_plugin

from lmcourse.authoring.slide_parts import Part, Section
from lmcourse.errors import CourseError

_STAND_ALONE = ("figure", "plot", "exercise", "summary")
_MOST_TERMS = 5
_MARKDOWN = (
    MarkdownIt("commonmark", {"typographer": True})
    .enable("smartquotes")
    .use(dollarmath_plugin, renderer=lambda latex, _: rf"\({escape(latex)}\)")
)


class Slide(NamedTuple):
    title: str  # Both are HTML.
    body: str
    kind: str


class Term(NamedTuple):
    name: str
    meaning: str  # In Markdown.
    section: str  # The anchor of the section that teaches it, or none for the lesson's opening.


def terms_of(glossary: str, page: str) -> list[Term]:
    entry = rf"^\*\*(.+?)\*\*\. (.*) \[[^]]*\]\(\.\./{re.escape(page)}\.ipynb#?(\S*)\)$"
    return [Term(*found) for found in re.findall(entry, glossary, re.MULTILINE)]


def deck_of(sections: Sequence[Section], outline: str | None, terms: Sequence[Term]) -> list[Slide]:
    """Each slide has the place in the lesson of the last part that it shows."""
    parts = [part for section in sections for part in section.parts]
    slides = list(_led_into(parts) if outline is None else _outlined(parts, outline))
    taken = {place for place, slide in slides if slide.kind != "prose"}
    pictures = {place: _picture(part) for place, part in enumerate(parts) if part.kind == "figure"}
    for place, part in enumerate(parts):
        is_repeat = any(earlier < place and picture == pictures.get(place) for earlier, picture in pictures.items())
        if part.kind in _STAND_ALONE and place not in taken and not is_repeat:
            slides.append((place, Slide(part.title, part.body, part.kind)))
    aims = BeautifulSoup(parts[0].body if parts else "", "html.parser").select_one("p")
    deck = [Slide(escape(sections[0].heading), str(aims or ""), "title")]
    waiting: list[Term] = []
    placed: list[tuple[int, Term | Slide]] = [*_placed_terms(sections, terms), *slides]
    for _, item in sorted(placed, key=itemgetter(0)):
        if isinstance(item, Term):
            waiting.append(item)
        else:
            deck += [*_definitions(waiting), item]
            waiting = []
    return [*deck, *_definitions(waiting)]


def _picture(part: Part) -> tuple[str, object]:
    """A figure's caption and settings. A lesson may show it again on the learner's function, which a slide lacks."""
    live = BeautifulSoup(part.body, "html.parser").select_one("[data-figure]")
    return part.name, live and json.loads(str(live["data-figure"]))["controls"]


def _led_into(parts: Sequence[Part]) -> Iterator[tuple[int, Slide]]:
    """With no outline, formulas and tables go under the whole paragraph that leads into them."""
    for kind, run in groupby(range(len(parts)), key=lambda place: parts[place].kind):
        if kind == "display":
            places = list(run)
            lead = [part for part in parts[: places[0]][-1:] if part.kind == "prose"]
            body = "".join(part.body for part in [*lead, *(parts[place] for place in places)])
            yield places[-1], Slide(parts[places[0]].title, body, kind)


def _outlined(parts: Sequence[Part], outline: str) -> Iterator[tuple[int, Slide]]:
    place = 0  # A slide that shows no part stays at the place of the one before.
    for text in filter(str.strip, re.split(r"^---$", outline, flags=re.MULTILINE)):
        title, body, kind = "", "", "prose"
        for block in re.split(r"\n\s*\n", text.strip()):
            if block.startswith("# "):
                title = _MARKDOWN.renderInline(block[2:])
            elif block.startswith("> "):
                place = _place_of(parts, block[2:])
                body, kind = body + parts[place].body, parts[place].kind
            elif change := re.fullmatch(r"~~(.+?)~~ ?(.*)", block, re.DOTALL):
                body = _reworded(body, change[1], change[2])
            else:
                body += _MARKDOWN.render(block)
        yield place, Slide(title or parts[place].title, body, kind)


def _letters(text: str) -> str:
    """With its digits. These are the same in a lesson's source, on its page and in an anchor."""
    return re.sub(r"\W", "", text)


def _place_of(parts: Sequence[Part], start: str) -> int:
    wanted = _letters(start)
    for place, part in enumerate(parts):
        if wanted and part.kind != "prose" and _letters(part.name).startswith(wanted):
            return place
    raise CourseError(f"no formula, table, list, caption or by-hand exercise of the lesson starts “{start}”")


def _reworded(body: str, old: str, new: str) -> str:
    soup = BeautifulSoup(body, "html.parser")
    for text in soup.find_all(string=True):
        if old in text:
            text.replace_with(text.replace(old, new, 1))
            return str(soup)
    raise CourseError(f"“{old}” is struck out, but is not in what its slide has shown by then")


def _placed_terms(sections: Sequence[Section], terms: Sequence[Term]) -> Iterator[tuple[int, Term]]:
    """A section's terms, in the order in which it teaches them, at the place of the first."""
    start = 0
    for number, (heading, parts) in enumerate(sections):
        anchor = _letters(heading).lower() if number else ""
        its_terms = [term for term in terms if _letters(term.section) == anchor]
        if taught := sorted(its_terms, key=partial(_taught_at, parts)):
            place, _ = _taught_at(parts, taught[0])
            while place and parts[place - 1].kind == "display":  # A formula often comes just before its name.
                place -= 1
            yield from ((start + place, term) for term in taught)
        start += len(parts)


def _taught_at(parts: Sequence[Part], term: Term) -> tuple[int, int]:
    """Which part sets the term in bold, or else first has it, and how far in."""
    stem = re.escape(term.name.removesuffix("s"))
    for pattern in (f"<strong>{stem}", stem):
        for place, part in enumerate(parts):
            if found := re.search(pattern, part.body, re.IGNORECASE):
                return place, found.start()
    return 0, 0


def _definitions(terms: Sequence[Term]) -> Iterator[Slide]:
    """Shared evenly among as few slides as will hold them."""
    count = math.ceil(len(terms) / _MOST_TERMS)
    for number in range(count):
        rows = [
            f"<dt>{_MARKDOWN.renderInline(term.name)}</dt><dd>{_MARKDOWN.renderInline(term.meaning)}</dd>"
            for term in terms[len(terms) * number // count : len(terms) * (number + 1) // count]
        ]
        yield Slide("New terms" if rows[1:] else "A new term", f"<dl>{''.join(rows)}</dl>", "terms")
