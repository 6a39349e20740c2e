"""A Sphinx extension that puts a deck of slides beside each lesson's page, and links the two."""

from html import escape
from pathlib import Path
from typing import Any

from jinja2 import Template

from lmcourse.authoring.slide_decks import deck_of, terms_of
from lmcourse.authoring.slide_parts import sections_of
from lmcourse.errors import CourseError
from lmcourse.terminal import say

SUFFIX = "-slides"


def _text_of(path: Path) -> str | None:
    return path.read_text(encoding="utf-8") if path.exists() else None


def _write_deck(app: Any, page: str, template: str, context: dict[str, Any], doctree: object) -> None:
    if not page.startswith("notebooks/"):
        return
    outline = Path("book", "slides", f"{page.removeprefix('notebooks/')}.md")
    terms = terms_of(_text_of(Path(app.srcdir, "book", "glossary.md")) or "", page)
    try:
        slides = deck_of(sections_of(context["body"]), _text_of(Path(app.srcdir, outline)), terms)
    except CourseError as error:
        say(f"{outline.as_posix()}: {error}", error=True)
        raise SystemExit(1) from error  # Sphinx would bury the message under a traceback.
    lesson = escape(Path(page).name)
    layout = Template(Path(__file__).with_name("slides.html").read_text(encoding="utf-8"))
    deck = layout.render(
        slides=slides,
        lesson=lesson,
        mathjax=app.config.mathjax_path,
        live=Path(app.outdir, "_static", "live").is_dir(),
    )
    (path := Path(app.outdir, f"{page}{SUFFIX}.html")).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(deck, encoding="utf-8")
    link = f'<p class="lm-slides"><a href="{lesson}{SUFFIX}.html">Slides for this lesson</a></p>'
    context["body"] = context["body"].replace("</h1>", f"</h1>{link}", 1)


def setup(app: Any) -> dict[str, bool]:
    app.connect("html-page-context", _write_deck, priority=900)
    return {"parallel_read_safe": True}
