"""A Sphinx extension that lists the places in the book, for book/static/search.js to look through.

A place is a section, an entry of the glossary or a name in `lmcore`'s reference. Sphinx's own search knows only whole
pages, and drops the `p` of top-p. Hints, solutions and what cells print are left out.
"""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, TypedDict

from docutils import nodes

from lmcourse.authoring.glossary import ENTRY

INDEX = "search-places.js"  # A script, since a page under file:// cannot fetch.
_OTHER_NAME = re.compile(r"^(?:An? )?(\w+(?: \w+)?):")


class Place(TypedDict):
    kind: str  # "page" for a page's opening, "section", "term" or "name".
    page: str  # Its title.
    title: str
    address: str
    prose: list[str]  # Paragraphs, with formulas between \( and \).
    code: str
    defines: list[str]  # What a section has in bold, or the other name that opens a term's entry, as in "BPE: …".
    see: str  # The address at which a term is taught.


def places_in(page: str, doctree: nodes.document) -> Iterator[Place]:
    def place(kind: str, title: str, anchor: str, parts: Iterable[nodes.Node]) -> Place:
        blocks = [block for part in parts for block in _blocks(part)]
        prose = [block for block in blocks if not isinstance(block, nodes.literal_block)]
        return Place(
            kind=kind,
            page=_words(doctree.next_node(nodes.title)),
            title=title,
            address=f"{page}.html#{anchor}".removesuffix("#"),
            prose=[_words(block) for block in prose],
            code="\n".join(block.astext() for block in blocks if isinstance(block, nodes.literal_block)),
            defines=[bold.astext() for block in prose for bold in block.findall(nodes.strong)],
            see="",
        )

    for section in doctree.findall(nodes.section):
        heading, *parts = (part for part in _unfolded(section) if not isinstance(part, nodes.section))
        terms = [part for part in parts if ENTRY in part["classes"]]
        names = [part for part in parts if part.get("domain") == "py"]
        for entry in terms:
            *words, link, _ = entry.children
            term = place("term", entry.next_node(nodes.strong).astext(), entry["ids"][0], [])
            term["prose"] = ["".join(map(_words, words)).removeprefix(f"{term['title']}.").strip()]
            term["defines"] = _OTHER_NAME.findall(term["prose"][0])
            term["see"] = posixpath.normpath(posixpath.join(posixpath.dirname(page), link["refuri"]))
            yield term
        for signature, description in (entry.children for entry in names):
            yield place("name", signature["ids"][0], signature["ids"][0], [description])
        if not (terms or names):
            kind, anchor = ("page", "") if section.parent is doctree else ("section", section["ids"][0])
            yield place(kind, _words(heading), anchor, parts)


def _unfolded(section: nodes.section) -> Iterator[nodes.Element]:
    """What a section shows before anything in it is opened."""
    depth = 0
    for part in section.children:
        if isinstance(part, nodes.raw):
            depth += part.astext().count("<details") - part.astext().count("</details>")
        elif not depth:
            yield part


def _blocks(node: nodes.Node) -> Iterator[nodes.Element]:
    if isinstance(node, nodes.paragraph | nodes.row | nodes.literal_block) or node.tagname == "desc_signature":
        yield node
    elif isinstance(node, nodes.Element) and "cell_output" not in node["classes"]:
        for child in node.children:
            yield from _blocks(child)


def _words(node: nodes.Node) -> str:
    if isinstance(node, nodes.Text):
        return node.astext().replace("\n", " ")
    if isinstance(node, nodes.math):
        return rf"\({node.astext()}\)"
    if isinstance(node, nodes.raw):
        return ""
    return (" · " if isinstance(node, nodes.row) else "").join(map(_words, node.children))


def _keep_from_sphinxs_index(app: Any, doctree: nodes.document) -> None:
    """The theme has every page load that index, and nothing reads it."""
    app.env.metadata[app.env.docname]["nosearch"] = ""


def _collect(places: dict[str, list[Place]], app: Any, page: str, template: str, context: Any, doctree: Any) -> None:
    if doctree:
        places[page] = list(places_in(page, doctree))
    elif page == "search":
        context["mathjax_path"] = app.config.mathjax_path  # For the formulas in its results.


def _write(places: dict[str, list[Place]], app: Any, error: Exception | None) -> None:
    if not error:
        in_order = [place for page in app.env.collect_relations() for place in places.get(page, [])]
        Path(app.outdir, INDEX).write_text(f"const PLACES = {json.dumps(in_order)};\n", encoding="utf-8")


def setup(app: Any) -> dict[str, bool]:
    places: dict[str, list[Place]] = {}
    app.connect("doctree-read", _keep_from_sphinxs_index)
    app.connect("html-page-context", partial(_collect, places))
    app.connect("build-finished", partial(_write, places))
    return {"parallel_read_safe": True, "parallel_write_safe": False}
