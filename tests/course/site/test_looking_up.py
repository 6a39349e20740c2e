"""A learner looks something up in the whole book: by search, in the glossary, and in lmcore's reference."""

import json
import re

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from lmcourse.authoring.reference import names_in
from lmcourse.authoring.search import INDEX

from browsing import serious_faults, visitor
from support import ROOT

pytestmark = pytest.mark.slow
GLOSSARY = (ROOT / "book" / "glossary.md").read_text(encoding="utf-8")
TERMS = re.findall(r"^\*\*(.+?)\*\*", GLOSSARY.replace("'", "’"), re.MULTILINE)
FIRST = {
    "top k": "Glossary › top-k",
    "ngrams": "Glossary › n-gram",
    "finetuning": "Glossary › fine-tuning",
    "LayerNorm": "Glossary › layer norm",
    "what is a gradient?": "Glossary › gradient",
    "batch normalization": "Glossary › batch norm",
    "RoPE": "Glossary › rotary positions",
    "bpe": "Glossary › byte-pair encoding",
    "nucleus sampling": "Decoding › Cut off the tail",
    "add-k": "Prediction › Never seen is not impossible",
    "multi-head attention": "Attention › Two questions at once",
    "NaN loss": "Optimisers › When training blows up",
    "keep_top_p": "The lmcore library › lmcore.sampling.keep_top_p",
}
SPELT_TWO_WAYS = {
    "tokeniser": "tokenizer",
    "regularisation": "regularization",
    "normalising": "normalizing",
    "neighbours": "neighbors",
    "centre": "center",
    "centred": "centered",
    "labelled": "labeled",
    "grey": "gray",
    "learnt": "learned",
}
BROKEN_NAMES = """() => [...document.querySelectorAll('article :is(code, h2, .sig) *, article h2')]
  .flatMap(element => [...element.childNodes].filter(node => node.nodeType === Node.TEXT_NODE))
  .flatMap(node => [...node.data.matchAll(/\\w+/g)].filter(word => {
    const range = new Range();
    range.setStart(node, word.index);
    range.setEnd(node, word.index + word[0].length);
    return range.getClientRects().length > 1;
  }).map(String))"""


@pytest.fixture(scope="module")
def found(browser, address):
    """For each query, the places in order, as the search page ranks them."""
    with visitor(browser, address) as page:
        page.goto(f"{address}search.html")
        index = page.evaluate_handle("indexOf(PLACES)")
        rank = (
            "(index, queries) => queries.map(q => search(q, index).found.map(x => `${x.page} › ${x.title}`).join('|'))"
        )
        yield lambda queries: dict(zip(queries, (x.split("|") for x in index.evaluate(rank, [*queries])), strict=True))


def test_each_term_finds_its_entry_first(found):
    assert {term: places[0] for term, places in found(TERMS).items()} == {x: f"Glossary › {x}" for x in TERMS}


def test_what_a_learner_might_type_finds_what_teaches_it(found):
    assert {query: places[0] for query, places in found(FIRST).items()} == FIRST
    second = {query: places[1] for query, places in found(["top-p", "n-gram"]).items()}
    assert second == {"top-p": "Decoding › Cut off the tail", "n-gram": "Prediction › Looking further back"}


def test_british_and_american_spellings_find_the_same(found):
    places = found([*SPELT_TWO_WAYS, *SPELT_TWO_WAYS.values()])
    for british, american in SPELT_TWO_WAYS.items():
        assert places[british] == places[american] != [""], british


def test_every_place_has_its_anchor_and_holds_no_furniture_or_hint(site):
    text = (site / INDEX).read_text(encoding="utf-8")
    places = json.loads(text[text.index("[") : text.rindex(";")])
    links = {place[key].partition("#")[::2] for place in places for key in ("address", "see") if place[key]}
    pages = {page: (site / page).read_text(encoding="utf-8") for page in dict(links)}
    assert [(page, anchor) for page, anchor in links if anchor and f'id="{anchor}"' not in pages[page]] == []
    assert len({place["address"] for place in places if place["kind"] == "term"}) == len(TERMS)
    lesson = "notebooks/15-language-models/4-decoding.html"
    prose = "\n".join(line for place in places if place["address"].startswith(lesson) for line in place["prose"])
    hints = [hint.text for hint in BeautifulSoup(pages[lesson], "html.parser").select("article details p")]
    assert hints and [words for words in [*hints, ".pdf", "Not attempted"] if words in prose] == []


def test_a_search_from_a_phone_leads_to_the_entry_and_keeps_the_query_as_text(browser, address):
    with visitor(browser, address, viewport={"width": 390, "height": 800}, color_scheme="dark") as page:
        page.goto(f"{address}book/notation.html")
        page.keyboard.press("Control+k")
        page.keyboard.type("top-p\n")
        results = page.locator("ul.search li")
        expect(results.nth(1)).to_contain_text("Top-p lets the distribution decide")
        expect(results.first.locator("mjx-container")).to_be_visible()
        assert serious_faults(page) == []
        results.first.get_by_role("link").click()
        expect(page.locator("p:target", has_text="which are called the nucleus")).to_be_in_viewport(ratio=1)
        page.goto(f"{address}search.html?q=<xyzzy>")
        expect(page.get_by_text("Nothing in the book matches “<xyzzy>”.")).to_be_visible()


def test_each_name_in_the_reference_is_a_whole_link_to_an_entry_that_says_where_it_is_taught(browser, address):
    names = names_in((ROOT / "book" / "lmcore.md").read_text(encoding="utf-8"))
    with visitor(browser, address, viewport={"width": 390, "height": 800}) as page:
        page.goto(f"{address}book/lmcore.html")
        links = page.locator("#by-lesson li a").evaluate_all("links => links.map(link => link.hash)")
        assert sorted(links) == sorted(f"#{each.in_full}" for each in names)
        assert page.evaluate(BROKEN_NAMES) == []
        assert page.locator("dl.py > dd:not(:has(> p))").count() == 0
        assert page.locator("dl.py + p:has-text('Taught in') a[href*='.html#']").count() == len(names)
        page.locator("#by-lesson").get_by_role("link", name="keep_top_p").click()
        page.locator("dl:has(> :target) + p a").click()
        expect(page.get_by_role("heading", name="Cut off the tail")).to_be_in_viewport()
