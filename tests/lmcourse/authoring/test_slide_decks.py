"""What goes on to a lesson's slides, and in what order."""

import json
import re

import pytest

from lmcourse.authoring.slide_decks import deck_of, terms_of
from lmcourse.authoring.slide_parts import sections_of
from lmcourse.errors import CourseError

from support import LESSONS, ROOT, lesson_id, words_in

PAGE = r"""<section><h1>Coins<a class="headerlink">#</a></h1><ul><li><p>Aims. Count.</p></li><li><p>Needs.</p></li></ul>
<section id="runs"><h2>A coin’s runs</h2>
<p>Throw it. Then the chance is</p><div class="math">\[p = 0.5^n,\]</div>
<p>That is a <strong>run</strong>, unlike the <strong>other</strong> one.</p>
<div class="cell"><figure class="lm-figure">0.125<figcaption>The same coin.</figcaption></figure></div>
<p>So:</p><table><tr><th>Throws</th> <th>Chance <span class="math">\(p\)</span></th></tr></table>
<section id="exercise-1"><h3>Exercise 1: Twice</h3><p>By hand, 1 point.</p><p>And two throws?</p>
<div class="cell"></div><p>The lesson goes on.</p>
<div class="cell"><div class="cell_output"><img src="a.png"><div class="lm-caption">Runs.</div></div></div></section>
<section id="exercise-2"><h3>Exercise 2: Code</h3><p>Build it, 1 point.</p><p>Write it.</p></section></section>
<section id="what-to-remember"><h2>What to remember</h2><ul><li>Multiply.</li></ul></section>
<section id="sources"><h2>Sources</h2><ul><li>A book.</li></ul></section></section>"""
GLOSSARY = """**other**. Not `<this>`. [Coins](../notebooks/16/coins.ipynb#a-coins-runs)

**run**. Heads, $n < 9$ times. [Coins](../notebooks/16/coins.ipynb#a-coins-runs)

**die**. A cube. [Dice](../notebooks/17/dice.ipynb#a-coins-runs)"""
FIGURE = ("A coin’s runs", "The same coin. 0.125 The same coin.")
ENDING = [("Exercise 1: Twice", "And two throws?"), ("A coin’s runs", "Runs."), ("What to remember", "Multiply.")]


def deck(outline, glossary=""):
    slides = deck_of(sections_of(PAGE), outline, terms_of(glossary, "notebooks/16/coins"))
    return [(slide.title, words_in(slide.body)) for slide in slides]


def test_nothing_of_the_running_prose_goes_on_a_slide():
    assert deck("") == [("Coins", "Aims. Count."), FIGURE, *ENDING]


@pytest.mark.parametrize("outline", [None, "", "> The same coin"])
def test_a_figure_is_shown_again_only_at_other_settings(outline):
    def cell(caption, throws, using=None):
        facts = json.dumps({"using": using, "controls": {"throws": {"value": throws}}})
        figure = f'<figure class="lm-figure">{throws}<figcaption>{caption}</figcaption></figure>'
        return f"<div class=cell><div class=lm-live data-figure='{facts}'>{figure}</div></div>"

    cells = cell("The same coin.", 3) + cell("A die.", 3) + cell("The same coin.", 3, "mine") + cell("A die.", 4)
    page = re.sub(r".*lm-figure.*", cells, PAGE)
    shown = [words_in(slide.body) for slide in deck_of(sections_of(page), outline, []) if slide.kind == "figure"]
    assert shown == ["The same coin. 3 The same coin.", "A die. 3 A die.", "A die. 4 A die."]


def test_an_outline_introduces_what_it_quotes_and_each_slide_keeps_its_place_in_the_lesson():
    outline = "# Worked\n\n> | Throws | Chance $p$ |\n\n---\n\n# Then\n\nNo more.\n\n---\n\n# A run\n\n"
    outline += "Of $n < 9$ heads:\n\n> p = 0.5^n"
    formula, table = ("A run", r"Of \(n < 9\) heads: \[p = 0.5^n\]"), ("Worked", r"Throws Chance \(p\)")
    assert deck(outline)[1:] == [formula, FIGURE, table, ("Then", "No more."), *ENDING]


def test_an_outline_rewords_an_exercise_and_repeats_the_formula_that_it_needs():
    assert deck("> p = 0.5\n\n> Twice\n\n~~And~~ What of <b>")[1:] == [
        FIGURE,
        ("Exercise 1: Twice", r"\[p = 0.5^n\] What of <b> two throws?"),
        *ENDING[1:],
    ]


def test_with_no_outline_a_formula_keeps_the_whole_paragraph_that_leads_into_it():
    assert deck(None)[1] == ("A coin’s runs", r"Throw it. Then the chance is \[p = 0.5^n\]")


def test_terms_come_from_the_glossary_in_the_lessons_order_and_before_their_formula():
    assert deck("> p = 0.5", GLOSSARY)[1] == ("New terms", r"run Heads, \(n < 9\) times. other Not <this> .")


def test_many_terms_are_shared_among_slides():
    glossary = "\n".join(f"**t{n}**. M. [C](../notebooks/16/coins.ipynb)" for n in range(7))
    assert [words.count("M.") for title, words in deck("", glossary) if title == "New terms"] == [3, 4]


@pytest.mark.parametrize(
    ("outline", "message"),
    [("> p = 0.6", "starts “p = 0.6”"), ("> Throw it", "starts “Throw it”"), ("> Twice\n\n~~Thrice~~", "“Thrice”")],
)
def test_an_outline_that_no_longer_fits_its_lesson_is_refused(outline, message):
    with pytest.raises(CourseError, match=message):
        deck(outline)


def test_every_lesson_has_an_outline_and_every_outline_a_lesson():
    folder = ROOT / "book" / "slides"
    outlines = {path.relative_to(folder).with_suffix("").as_posix() for path in folder.rglob("*.md")}
    assert outlines == set(map(lesson_id, LESSONS))
