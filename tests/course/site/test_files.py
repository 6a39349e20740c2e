"""The whole book's files: what they hold, and what they must not."""

import re
from urllib.parse import unquote, urlsplit
from urllib.request import urlopen

import nbformat
import pytest
from bs4 import BeautifulSoup

from browsing import PAGES
from leaks import leaks
from support import LESSONS, ROOT, lesson_id, words_in

pytestmark = pytest.mark.slow


def test_the_site_leaks_nothing_and_shows_each_figures_first_frame(site, address):
    assert leaks(site) == []
    for lesson in LESSONS:
        with urlopen(f"{address}notebooks/{lesson_id(lesson)}.html") as page:
            html = page.read().decode()
        assert html.count('class="lm-figure') == lesson.path.read_text(encoding="utf-8").count("\nlive(")
        assert "step/s" not in html, "a progress bar is left on the page"


@pytest.mark.parametrize("lesson", LESSONS, ids=lesson_id)
def test_run_all_on_a_fresh_notebook_reaches_the_end_without_a_complaint(site, lesson):
    """Building the site has run each one, in an empty folder."""
    nbformat.validate(nbformat.read(ROOT / "notebooks" / f"{lesson_id(lesson)}.ipynb", as_version=4))
    for cell in nbformat.read(site.with_name("jupyter_execute") / "notebooks" / f"{lesson_id(lesson)}.ipynb", 4).cells:
        outputs = cell.get("outputs", [])
        assert cell.cell_type == "markdown" or cell.execution_count
        assert not any(output.get("name") == "stderr" for output in outputs), cell.source
        assert not any("Your function" in output.get("data", {}).get("text/html", "") for output in outputs)
        if cell.id.endswith("-check"):
            assert [output.data["text/plain"].split(".")[0] for output in outputs] == ["○ Not attempted"]


def test_every_link_within_the_site_leads_somewhere(site):
    paths = [path.resolve() for pattern in ("book/**/*.html", "notebooks/*/*.html") for path in site.glob(pattern)]
    pages = {path: BeautifulSoup(path.read_bytes(), "html.parser") for path in paths if "static" not in path.parts}
    anchors = {path: {"", *(tag["id"] for tag in page.select("[id]"))} for path, page in pages.items()}
    broken = []
    for path, page in pages.items():
        for link in (urlsplit(tag.get("href", tag.get("src"))) for tag in page.select("article :is([href], [src])")):
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            if not link.scheme and (not target.is_file() or link.fragment not in anchors.get(target, {""})):
                broken.append((path.name, link.geturl()))
    assert broken == [] and len(pages) == len(PAGES) + len(LESSONS)


def test_the_appendices_are_filled_in(site):
    notes, references, library = (
        words_in((site / "book" / f"{name}.html").read_text(encoding="utf-8"))
        for name in ("chapter-notes", "references", "lmcore")
    )
    assert notes.count("Its written answer") == len(LESSONS) and "independent check on them" in notes
    assert references.count("Attention Is All You Need") == 1
    assert re.search(
        r"Pearson.*Shannon.*Vaswani[^.]*2017\. In Regularisation , Attention , The Transformer", references
    )
    assert re.search(r"lmcore\.bpe\. learn_merges \( word_counts , n_merges \).*?Taught in Tokens", library)


def test_a_page_has_the_books_words_and_not_the_notebooks(site):
    words = words_in((site / "notebooks" / "01-neurons" / "neurons.html").read_text(encoding="utf-8"))
    assert "what it gave when this book was built" in words and "Click the cell below" not in words
