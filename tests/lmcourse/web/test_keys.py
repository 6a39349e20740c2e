"""Every printable key types in every kind of input, in Chromium and in Firefox. And a whole path in Firefox."""

import json
import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from browsing import LESSON, PATIENCE, PRINTABLE, open_live, visitor
from classroom import NAME
from support import TASKS, need, run

pytestmark = pytest.mark.slow
KEYS = f"{PRINTABLE} é"
INPUTS = {
    "editor": (LESSON, "#answer-perplexity .cm-content"),
    "written answer": (LESSON, "textarea.lm-written"),
    "figure's box": (LESSON, ".lm-live input[type=text]"),
    "slide's box": (f"{LESSON}-slides", ".lm-live input[type=text]"),
    "prompt": ("book/welcome", ".lm-writer input[type=text]"),
    "search": ("search", ".bd-search-container input[type=search]"),
}
every_input = pytest.mark.parametrize(("name", "selector"), INPUTS.values(), ids=INPUTS)
TEXT_OF = "field => field.value ?? field.textContent"


def pieces(most):
    """All the keys, cut to fit a box that takes only so many."""
    size = int(most or len(KEYS))
    return [KEYS[start : start + size] for start in range(0, len(KEYS), size)]


@every_input
def test_every_key_types_in_chromium(browser, address, name, selector):
    with visitor(browser, address) as page:
        (open_live if name != "search" else type(page).goto)(page, f"{address}{name}.html")
        field = page.locator(selector).first
        for piece in pieces(field.get_attribute("maxlength")):
            field.click()
            page.keyboard.press("ControlOrMeta+a")
            page.keyboard.type(f"{piece[:-1]}?")
            page.keyboard.press("Backspace")
            page.keyboard.type(piece[-1])
            assert field.evaluate(TEXT_OF) == piece


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location = need(shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox")
    options.add_argument("--headless")
    options.set_preference("browser.download.folderList", 2)  # The folder that is named next.
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    program = need(os.environ.get("LMCOURSE_GECKODRIVER") or shutil.which("geckodriver"), "geckodriver")
    with webdriver.Firefox(options, webdriver.FirefoxService(program)) as driver:
        driver.set_window_size(1280, 900)
        yield driver


def until(firefox, condition):
    return WebDriverWait(firefox, PATIENCE / 1000, 0.1).until(lambda _: condition())


def find(firefox, selector):
    """It is brought to the middle, out from under the page's header."""
    element = until(firefox, lambda: firefox.find_element(By.CSS_SELECTOR, selector))
    scroll = "(arguments[0].closest('.slide') ?? arguments[0]).scrollIntoView({block: 'center', behavior: 'instant'})"
    firefox.execute_script(scroll, element)
    return element


def type_over(firefox, field, text):
    hands = ActionChains(firefox, duration=0).click(field)
    hands.key_down(Keys.CONTROL).send_keys("a").key_up(Keys.CONTROL).send_keys(text).perform()


@every_input
def test_every_key_types_in_firefox(firefox, address, name, selector):
    firefox.get(f"{address}{name}.html")
    if name != "search":
        find(firefox, "article[data-python=ready]")
    field = find(firefox, selector)
    for piece in pieces(field.get_dom_attribute("maxlength")):
        type_over(firefox, field, f"{piece[:-1]}?{Keys.BACKSPACE}{piece[-1]}")
        assert firefox.execute_script(f"return ({TEXT_OF})(arguments[0])", field) == piece


def test_in_firefox_a_slider_two_answers_a_cell_a_stop_a_reload_and_a_download(firefox, address, downloads):
    firefox.get(f"{address}{LESSON}.html")
    find(firefox, "article[data-python=ready]")
    figure = ".lm-live[data-figure*='\"chain_rule\"']"
    slider = find(firefox, f"{figure} input[type=range]")
    ActionChains(firefox).drag_and_drop_by_offset(slider, slider.size["width"] // 2 + 20, 0).perform()
    until(firefox, lambda: "1 × 0.1 × 0.5 = 0.05" in find(firefox, figure).text)

    def verdict_on(source):
        type_over(firefox, find(firefox, "#answer-perplexity .cm-content"), source.replace("\n", Keys.RETURN))
        find(firefox, "#answer-perplexity .lm-button").click()
        return find(firefox, "#answer-perplexity .lm-verdict").text

    mistake = TASKS["perplexity"].declared.mistakes[0]
    assert mistake.message in verdict_on("def perplexity(p):\nreturn -np.log(p).sum() / len(p)")
    assert "Passed" in verdict_on("def perplexity(p):\nreturn np.exp(-np.log(p).sum() / len(p))")

    def run_in_scratch(source):
        type_over(firefox, find(firefox, ".lm-scratch .cm-content"), source.replace("\n", Keys.RETURN))
        ActionChains(firefox).key_down(Keys.SHIFT).send_keys(Keys.RETURN).key_up(Keys.SHIFT).perform()

    run_in_scratch("mine = perplexity([0.5, 0.125])\nprint('begun')\nwhile True: pass")
    until(firefox, lambda: "begun" in find(firefox, ".lm-scratch .lm-output").text)
    find(firefox, ".lm-scratch .lm-button").click()
    until(firefox, lambda: "your variables are kept" in find(firefox, ".lm-scratch").text)
    run_in_scratch("print(round(mine, 3))")
    until(firefox, lambda: find(firefox, ".lm-scratch .lm-output").text.strip() == "4.0")

    firefox.refresh()
    assert find(firefox, "#answer-perplexity .lm-passed").is_displayed()
    find(firefox, "h1 + .lm-bar button").click()
    path = downloads / f"{NAME}.ipynb"
    until(firefox, lambda: list(downloads.iterdir()) == [path] and path.stat().st_size)
    statuses = {each["id"]: each["status"] for each in json.loads(run("check", path, "--json").stdout)["exercises"]}
    assert statuses["perplexity"] == "passed"
