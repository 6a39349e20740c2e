"""A learner takes a lesson in the browser. tests/course/test_site.py visits every page."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from lmcourse.authoring import book

from browsing import (
    LESSON,
    checked,
    figure_called,
    serious_faults,
    settled,
    short_book,
    type_answer,
    type_code,
    visitor,
)
from classroom import RIGHT, WRITTEN, grade, grades, mistaken, small_course
from support import TASKS

pytestmark = pytest.mark.slow
SCRIPT = "<img src=x onerror=\"document.title='ran'\"></div>$x$"


def test_a_mistake_is_named_mended_kept_downloaded_and_graded(page, tmp_path):
    blank = checked(page.locator("#answer-perplexity"))
    assert blank == "○ Not attempted. Write your code in place of pass. Then press Check."
    box = type_answer(page, "perplexity", mistaken("perplexity")["perplexity"])
    assert TASKS["perplexity"].declared.mistakes[0].message in checked(box)
    assert "Passed" in checked(type_answer(page, "perplexity", RIGHT["perplexity"]))
    type_answer(page, "chain-rule-by-hand", "barked_or_slept = 0.05")
    page.locator(f"#answer-{WRITTEN}").click()
    page.keyboard.type(f"Neither. {SCRIPT}")

    page.reload()
    expect(box.get_by_text("✓ Passed")).to_be_visible()
    expect(page.locator(".bd-sidebar-primary .lm-badge")).to_have_text("1/12")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download my notebook").first.click()
    download.value.save_as(tmp_path / "in" / "ada" / download.value.suggested_filename)
    grade(tmp_path / "in", tmp_path / "class", small_course(tmp_path / "course"))
    row = grades(tmp_path / "class")["ada"]
    assert (row["status"], row["auto_score"], row["notes"]) == ("needs marking", "3", "")


def test_a_loop_a_crash_and_a_reset_lose_no_answer(page):
    box = type_answer(page, "perplexity", "def perplexity(p):\n    while True: pass")
    box.get_by_role("button", name="Check").click()
    box.get_by_role("button", name="Stop").click()
    expect(box.locator(".lm-verdict")).to_contain_text("still running")
    box.get_by_role("button", name="Reset").click()
    expect(box.locator(".cm-content")).to_contain_text("your code here")
    box.locator(".cm-content").press("ControlOrMeta+z")
    expect(box.locator(".cm-content")).to_contain_text("while True")
    assert "SyntaxError" in checked(type_answer(page, "perplexity", "def perplexity(p)\n    return 1"))
    assert "write yourself" in checked(type_answer(page, "perplexity", "from lmcore.probability import perplexity"))
    assert "builds on" in checked(type_answer(page, "score-sentence", RIGHT["score-sentence"]))
    assert "made Python stop" in checked(type_answer(page, "perplexity", "import os\ndef perplexity(p): os._exit(0)"))
    assert "Passed" in checked(type_answer(page, "perplexity", RIGHT["perplexity"]))


def test_a_passed_function_draws_its_figure(page):
    figure = figure_called(page, "perplexity")
    assert "with your function" not in settled(figure)
    only_right_when_checked = "def perplexity(p): return 77 if len(p) == 4 else math.exp(-np.log(p).mean())"
    assert "Passed" in checked(type_answer(page, "perplexity", only_right_when_checked))
    assert "Drawn with your function" in settled(figure) and "77.00" in figure.inner_text()


def test_a_slider_follows_the_mouse(page):
    figure = figure_called(page, "chain_rule")
    before, slider = settled(figure), figure.get_by_role("slider").first
    slider.hover()
    page.mouse.down()
    page.mouse.move(page.viewport_size["width"] - 1, slider.bounding_box()["y"], steps=10)
    page.mouse.up()
    assert settled(figure) != before and slider.input_value() == slider.get_attribute("max")


@pytest.mark.parametrize("name", ["search.html", "search.html?q=perplexity", "genindex.html"])
def test_the_pages_that_sphinx_adds_have_no_error(browser, address, name):
    with visitor(browser, address) as page:
        page.goto(f"{address}{name}")
        if "?" in name:
            page.locator("ul.search a", has_text="Prediction").first.click()
            expect(page.locator("article h1")).to_contain_text("Prediction")
        page.wait_for_load_state("networkidle")


def test_it_all_works_by_keyboard(page):
    figure = figure_called(page, "chain_rule")
    figure.get_by_role("slider").first.focus()
    for key in ("Tab", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    expect(figure).to_contain_text("0.2 × 0.2 × 0.5 = 0.02")
    box = type_answer(page, "chain-rule-by-hand", "barked_or_slept = 0.05")
    page.keyboard.press("Shift+Enter")
    expect(box.locator(".lm-verdict")).to_contain_text("Passed")
    for key in ("Escape", "Tab"):
        page.keyboard.press(key)
    expect(box.get_by_role("button", name="Check")).to_be_focused()


def test_typed_text_stays_text(page):
    for box in page.locator(".lm-live:has(input[type=text])").all():
        for field in box.get_by_role("textbox").all():
            field.click()
            type_code(page, SCRIPT)
        assert "<img" not in settled(box)
    assert SCRIPT in checked(type_answer(page, "perplexity", f"def perplexity(p): raise ValueError('''{SCRIPT}''')"))
    assert page.title() != "ran" and page.locator(".lm-live input[type=text]").count()


def test_two_tabs_share_answers_and_a_newer_editions_are_left_alone(page, address):
    other = page.context.new_page()
    other.goto(f"{address}{LESSON}.html")
    type_answer(other, "perplexity", "mine = 1")
    expect(page.locator("#answer-perplexity .cm-content")).to_have_text("mine = 1")
    key = "'lmcourse/answer/bits-per-byte'"
    page.evaluate(f"""localStorage[{key}] = '{{"version": 2}}'""")
    type_answer(page, "bits-per-byte", "mine = 2")
    expect(page.get_by_text("not keeping your answers")).to_be_visible()
    assert page.evaluate(f"localStorage[{key}]") == '{"version": 2}'


NEEDED = ["pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json", "numpy.zip", "course.zip"]


@pytest.mark.parametrize(
    ("name", "reply", "cause"),
    [
        *((name, {"status": 404}, f"{name} gave 404") for name in NEEDED),
        *((name, {"status": 404}, name) for name in ("pyodide.mjs", "pyodide.asm.mjs")),
        ("worker.js", {"status": 404}, "script could not be fetched"),
        ("pyodide.asm.wasm", None, "pyodide.asm.wasm could not be fetched"),
        ("pyodide.asm.wasm", {"body": "<h1>Log in</h1>", "content_type": "text/html"}, "wasm could not be used"),
        ("pyodide.asm.wasm", {"body": "\0asm", "content_type": "application/wasm"}, "wasm could not be used"),
        ("python_stdlib.zip", {"body": "<h1>Log in</h1>"}, "Python could not start"),
        ("nothing", None, "from a file"),
    ],
)
def test_without_python_a_page_says_why_and_stays_readable(browser, site, address, name, reply, cause):
    page = browser.new_page()
    page.context.route(f"**/{name}", lambda route: route.fulfill(**reply) if reply else route.abort())
    page.goto((site / f"{LESSON}.html").as_uri() if "a file" in cause else f"{address}{LESSON}.html")
    expect(page.locator(".lm-warning")).to_contain_text(cause, timeout=60_000)  # Giving up takes five minutes.
    expect(figure_called(page, "chain_rule")).to_contain_text("0.2 × 0.1 × 0.5 = 0.01")
    expect(page.get_by_role("slider")).to_have_count(0)
    assert "could not be checked" in checked(page.locator("#answer-perplexity"))
    page.close()


def test_without_npm_the_book_says_so_and_is_static(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    site = book.build_book(short_book(tmp_path), live=True)
    assert capsys.readouterr().out.startswith("npm is not installed") and not (site / "_static" / "live").exists()
    assert "live.js" not in (site / "book" / "welcome.html").read_text(encoding="utf-8")


def test_another_one_like_this_is_checked_on_its_own_numbers_and_leaves_the_answer_alone(page):
    fold = page.locator("details", has_text="Another one like this").first
    fold.locator("summary").click()
    expect(boxes := fold.locator(".lm-another")).to_have_count(3)
    a, dog, barked, slept = map(float, re.findall(r"0\.\d+", fold.locator("p", has_text="(2)").inner_text()))
    box = boxes.nth(1)
    assert "Not attempted" in checked(box)
    for answer, reply in [
        (0.05, "the book's numbers"),
        (barked + slept, "once you already"),
        (f"{a * dog} * {barked + slept}", "Passed"),
    ]:
        box.locator(".cm-content").click()
        type_code(page, f"barked_or_slept = {answer}")
        page.keyboard.press("Shift+Enter")
        expect(box.locator(".lm-result")).to_contain_text(reply)
    assert "Not attempted" in checked(page.locator("#answer-chain-rule-by-hand")) and serious_faults(page) == []
