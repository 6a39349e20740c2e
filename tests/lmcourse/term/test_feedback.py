"""A feedback page stands alone, and formgrader's notebooks hold what the teacher needs."""

import json
import re
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from nbconvert.filters.markdown_mistune import markdown2html_mistune

from lmcourse.exercises.verdict import FAILED, PASSED, Verdict
from lmcourse.term import prose, prose_cache
from lmcourse.term.feedback import feedback_page
from lmcourse.term.formgrader import write_notebooks
from lmcourse.term.opening import open_class
from lmcourse.term.prose import as_html
from lmcourse.term.student_grades import grades_in

from classroom import feedback
from coins import COINS, HEADS, WRONG_DOUBLE, Term
from support import ROOT

ESSAY = "**Because** $x^2$ grows.\n\n```\n<b>\n\n$a$ *b*\n```\n\n<script>alert(1)</script> costs $5 and $6"
AS_TYPED = [
    "<script>alert(1)</script>",
    '<img src="https://example.org/a.png" onerror="alert(1)">',
    "<!-- unseen --> <s> and </s>",
    "[a](javascript:alert(1)) [b](/logout) ![c](data:image/png;base64,AA)",
    "[1]: https://example.org",
    "costs $5 and $6, or $5-$6",
    "costs 5$ and 6$",
    r"$\href{javascript:alert(1)}{a}$",
    r"$\frac{1}{$",
    r"$\def\a#1{\a{#1#1}}\a x$",
    "$" + "{" * 5000 + "x" + "}" * 5000 + "$",
    r"$\def\a{" + "x" * 500 + "}" + r"\a" * 50 + "$",
    "*long* " * 5000 + "<b>",
    "|a" * 500 + "\n" + "|-" * 500 + "\nb" * 500,
]


def parsed(html):
    return BeautifulSoup(html, "html.parser")


def words(element):
    return " ".join(element.get_text().split())


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """Ada's `double` fails a visible case and her `quadruple` is lent one. Bob's fails only the hidden case."""
    term = Term(tmp_path_factory.mktemp("feedback"))
    term.do("release", 2, "--notebook", "heads")
    term.hand_in("ada", why=ESSAY, double=WRONG_DOUBLE, pair="low = 1\nhigh = 77")
    term.hand_in("bob", double="def double(x): return 8 if x == 4 else 4321")
    term.grade()
    term.give("ada", "why", 1, "See *why* $\\frac{1}{2}$ is <small>.")
    return term


@pytest.fixture
def folder(graded):
    with open_class(graded.folder) as folder:
        yield folder


def changed(folder, exercise, mark=(), **outcome):
    """Ada's grade, had this exercise gone otherwise."""
    ada = grades_in(folder)[0]
    outcomes = [replace(each, **outcome) if each.id == exercise else each for each in ada.result.outcomes]
    marks = ada.marks | {exercise: replace(ada.marks[exercise], **dict(mark))}
    return replace(ada, result=replace(ada.result, outcomes=outcomes), marks=marks)


def card(page, title):
    return next(each for each in parsed(page)("section") if title in each.h3.get_text())


def in_formgrader(folder, student):
    """The cells, with Markdown read as formgrader reads it."""
    cells = json.loads((folder.path / "autograded" / student / COINS / f"{HEADS}.ipynb").read_bytes())["cells"]
    shown = [markdown2html_mistune(cell["source"]) for cell in cells if cell["cell_type"] == "markdown"]
    return parsed("".join(shown + [out["data"]["text/html"] for cell in cells for out in cell.get("outputs", [])]))


@pytest.mark.parametrize("text", AS_TYPED, ids=lambda text: text[:30])
def test_what_cannot_be_set_safely_stays_as_it_was_typed(text):
    page = parsed(as_html(text))
    assert words(page) == " ".join(text.split()) and {each.name for each in page()} <= {
        "div",
        "p",
        "span",
        "code",
        "pre",
    }


def test_maths_is_found_as_jupyter_finds_it_and_hides_nothing():
    page = parsed(
        as_html("I paid $5, so $a$ and $ b $ and $9% c$, $\\#\\implies$.\n$$\nd\n$$\n\n\\begin{align*}e\\end{align*}")
    )
    assert [words(each) for each in page("math")] == ["a", "b", "9%c", "#⟹", "d", "e"]
    html = as_html(r"$\hspace{999em}\kern-99em\color{white}\phantom{x}$ ![a](https://example.org/a.png)")
    assert "<mi>x</mi>" in html and not re.search("99em|color|phantom|<img", html)


def test_a_lesson_may_have_simple_tags_and_no_others():
    html = as_html('a<sub onclick="b()">c</sub><script>d</script><img src="https://example.org/e.png">', authored=True)
    assert html == '<div class="prose"><p>a<sub>c</sub></p>\n</div>'


def test_every_formula_in_the_courses_statements_is_set():
    cells = [cell for path in ROOT.glob("notebooks/*/*.ipynb") for cell in json.loads(path.read_bytes())["cells"]]
    sources = [source for cell in cells if (source := "".join(cell["source"])).startswith("### Exercise")]
    html = "".join(as_html(source, authored=True) for source in sources if "$" in source)
    assert html.count("<math") > 300 and "$" not in re.sub(r"<code>[^$].*?</code>", "", html)


def test_an_answer_and_a_comment_are_rendered_once(graded, folder):
    page = card(feedback(graded.folder, "ada", COINS), "Why")
    assert "Say why." in words(page) and "model answer" not in words(page) and "says it well" not in words(page)
    answer, comment = page.select(".written")
    assert comment.em.string == "why" and comment.mfrac and "is <small>." in words(comment)
    for shown in (answer, in_formgrader(folder, "ada").select_one(".written")):
        assert shown.strong.string == "Because" and len(shown("math")) == 1 and not shown.script
        assert shown.pre.get_text() == "<b>\n\n$a$ *b*\n"
        assert words(shown).endswith("<script>alert(1)</script> costs $5 and $6")


def test_read_again_is_a_link_only_to_a_page_of_the_book(folder, monkeypatch):
    ada = grades_in(folder)[0]
    page = parsed(feedback_page(folder, ada))
    assert not page.a and "Read again: “Twice”, in the notebook 1-heads of chapter 2 (loss)." in words(page)
    with monkeypatch.context() as patch:
        patch.setattr(folder, "book", "https://example.edu/book/")
        address = f"https://example.edu/book/notebooks/{COINS}/{HEADS}.html#twice"
        assert {each["href"] for each in parsed(feedback_page(folder, ada))("a")} == {address}
        private = replace(ada.assignment, items=[replace(item, private=True) for item in ada.assignment.items])
        page = parsed(feedback_page(folder, replace(ada, assignment=private)))
    assert not page.a and "Read again: “Twice”, in the notebook 1-heads of this assignment." in words(page)


@pytest.mark.parametrize("mark", [{"given": 3}, {"extra": 3}])
def test_a_card_overruled_to_full_marks_is_not_wrong(folder, mark):
    shown = card(feedback_page(folder, changed(folder, "double", mark)), "The double")
    assert shown["class"] == [PASSED] and words(shown) == "2. The double marked, 3 of 3"


def test_a_card_with_part_of_the_marks_keeps_the_cause_and_one_marked_down_is_not_right(folder):
    shown = card(feedback_page(folder, changed(folder, "double", {"given": 1})), "The double")
    assert shown["class"] == [FAILED] and "marked, 1 of 3" in words(shown) and "expected: 8" in words(shown)
    assert "This is right" in words(card(feedback_page(folder, grades_in(folder)[0]), "The quadruple"))
    shown = card(feedback_page(folder, changed(folder, "quadruple", {"given": 0})), "The quadruple")
    assert shown["class"] == [FAILED] and "right" not in words(shown) and "Read again" in words(shown)


def test_own_numbers_are_shown_with_the_answer_and_never_with_the_expected_value(folder):
    verdict = Verdict(FAILED, "That is not it.", "expected: 8765", spoiler=True)
    ada = changed(folder, "pair", question="Halve $17530$.", verdict=verdict)
    page = feedback_page(folder, ada)
    shown = card(page, "The pair")
    assert shown.mn.string == "17530" and "high = 77" in shown.pre.string and "That is not it." in words(shown)
    assert "8765" not in page
    write_notebooks(folder, folder.frozen(ada.assignment), ada.result)
    teachers = in_formgrader(folder, "ada")
    assert words(teachers.select_one(".question")) == "Exercise 1: The pair By hand, 2 points. Halve 17530."
    assert "expected: 8765" in words(teachers)


def test_a_withheld_answer_gives_nothing_away_until_it_is_marked(folder):
    verdicts = [Verdict(PASSED, "That is right."), Verdict(FAILED, "Too many.", share=0.5)]
    right, wrong = (changed(folder, "pair", {"automatic": 0}, withheld="no id", verdict=each) for each in verdicts)
    assert feedback_page(folder, right) == feedback_page(folder, wrong)
    shown = card(feedback_page(folder, right), "The pair")
    told = "to be reviewed, out of 2 This earns nothing until your teacher accepts it: no id."
    assert not shown["class"] and words(shown) == f"1. The pair {told}"
    write_notebooks(folder, folder.frozen(wrong.assignment), wrong.result)
    assert all(text in words(in_formgrader(folder, "ada")) for text in ("To review: no id, and", "failed: Too many."))
    marked = changed(folder, "pair", {"given": 1}, withheld="no id", verdict=verdicts[1])
    assert "marked, 1 of 2 Too many. Read again" in words(card(feedback_page(folder, marked), "The pair"))


def test_only_the_teacher_sees_the_hidden_case(graded, folder):
    assert ">>> double(7) expected: 14 yours: 4321" in words(in_formgrader(folder, "bob"))
    page = graded.page("bob")
    assert "a hidden one" in page and not re.search(r"double\(7\)|14|4321", page)


def test_the_next_command_renders_only_what_is_new(graded, monkeypatch):
    rendered = []
    monkeypatch.setattr(prose_cache, "afresh", lambda text, authored: rendered.append(text) or as_html(text, authored))
    before = graded.page("ada")
    graded.give("bob", "pair", None, "Neat.")
    graded.do("late", "--percent", 10)
    assert rendered == ["Neat."] and graded.page("ada") == before and "Your teacher: Neat." in graded.page("bob")


@pytest.mark.parametrize("damage", ["{", "3", "\xff"])
def test_damaged_renderings_are_made_again(tmp_path, damage):
    (path := tmp_path / "rendered.json").write_text(damage, encoding="latin-1")
    with prose_cache.remembering(path) as rendered:
        assert rendered("*a*", False) == prose.as_html("*a*")
    assert list(json.loads(path.read_bytes()).values()) == [prose.as_html("*a*")]
