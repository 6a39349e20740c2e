"""Every lesson with Python running: each figure, each exercise and each link."""

import json
import re
import runpy
from functools import partial
from itertools import takewhile

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from browsing import (
    checked,
    figure_called,
    need_runtime,
    open_live,
    paste_answer,
    ran,
    set_controls,
    settled,
    type_answer,
    visitor,
)
from support import CHAPTER, LESSONS, ROOT, lesson_id, solutions, words_in

pytestmark = pytest.mark.slow
READINGS = [
    reading
    for path in sorted(ROOT.glob("tests/lmcourse/figures/test_*.py"))
    if "figures.language_models" in path.read_text(encoding="utf-8")
    for reading in runpy.run_path(str(path)).get("READINGS", [])
]


def another_setting(control):
    if control["kind"] == "Slider":
        return control["low"] if control["value"] == control["high"] else control["high"]
    if control["kind"] == "Choice":
        return control["options"][-1 if control["value"] == control["options"][0] else 0]
    return "the dog sat" if control["kind"] == "Text" else 9


def move_every_figure(page):
    for box in page.locator(".lm-live").all():
        facts = json.loads(box.get_attribute("data-figure"))
        frames = {set_controls(box, **{name: each["value"] for name, each in facts["controls"].items()})}
        frames |= {set_controls(box, **{name: another_setting(each)}) for name, each in facts["controls"].items()}
        assert len(frames) > 1, facts["name"]


def read_the_must_reads(page):
    """Returns how many there were."""
    count = 0
    for figure, settings, reading in READINGS:
        if not (box := figure_called(page, figure.draw.__name__, figure.draw.__module__)).count():
            continue
        start = {name: control.value for name, control in figure.controls.items()}
        assert reading in words_in(set_controls(box, **start | settings)), (figure.draw.__name__, settings)
        count += 1
    return count


def pass_every_exercise(page, answers):
    """The shortest answer that divides is typed, and the rest are pasted."""
    typed = min(answers, key=lambda name: ("/" not in answers[name], len(answers[name])))
    for exercise, source in answers.items():
        box = (type_answer if exercise == typed else paste_answer)(page, exercise, source)
        assert "Passed" in (verdict := checked(box)), (exercise, verdict)
    expect(page.locator(".lm-bar").first).to_contain_text(f"{len(answers)} of {len(answers)} exercises passed")


def dead_links(page, address):
    links = page.locator("article a[href]").evaluate_all(
        "all => all.map(a => new URL(a.getAttribute('href'), location).href)"
    )
    inside = {link.partition("#")[0] for link in links if link.startswith(address)}
    return [link for link in inside if not page.request.head(link).ok]


KEEP_THE_WORKER = """{
  const post = Worker.prototype.postMessage;
  Worker.prototype.postMessage = function (message) { window.worker ??= this; post.call(this, message); };
}"""
ASK = """request => new Promise(resolve => {
  worker.onmessage = ({ data }) => "part" in data || resolve(data);
  worker.postMessage(request);
})"""


def reply_to(page, **request):
    """From the page's Python, as its controls would ask."""
    found = page.evaluate(ASK, request)
    assert "reply" in found, (request.get("name") or request["exercise"], found)
    return found["reply"]


def edit_and_run_a_cell(page):
    """The first that prints, and that comes before anything slow. It must give what it gave on the desktop."""
    cells = [x for x in json.loads(page.locator("#lm-page").text_content())["cells"] if "starter" in x]
    quick = [cells[0], *takewhile(lambda cell: cell["seconds"] < 5, cells[1:])]
    may_differ = re.compile("Assembly|gap")  # One finds a work folder only in the page, and the other is rounding.
    printing = [x for x in quick if "print(" in x["starter"] and not may_differ.search(x["starter"])]
    cell = page.locator(f"#cell-{(printing or quick)[0]['id']}")
    built = cell.locator(".lm-output").inner_text()
    cell.locator(".cm-content").press("ControlOrMeta+End")
    for key in ("Enter", "Shift+Home"):
        page.keyboard.press(key)
    page.keyboard.type("np.arange(4).sum() * 7")
    assert ran(cell).split() == [*built.split(), "np.int32(42)"]


@pytest.mark.parametrize("lesson", [lesson_id(x) for x in LESSONS])
def test_on_its_page_a_cell_is_edited_and_run_and_python_draws_every_figure_and_passes_every_solution(
    browser, site, address, lesson
):
    need_runtime()
    with visitor(browser, address) as page:
        page.add_init_script(KEEP_THE_WORKER)
        page.route(re.compile("mathjax", re.IGNORECASE), lambda route: route.fulfill(body=""))  # See test_pages.py.
        open_live(page, f"{address}notebooks/{lesson}.html")
        edit_and_run_a_cell(page)
        expect(page.locator(".lm-live[aria-busy=true]")).to_have_count(0)
        draw_and_check_everything(partial(reply_to, page), site, lesson)


def draw_and_check_everything(ask, site, lesson):
    chapter, name = lesson.split("/")
    answers = solutions(name, chapter)
    for exercise in answers:
        verdict = ask(do="check", lesson=lesson, exercise=exercise, answers=answers)
        assert verdict["status"] == "passed", (exercise, verdict["html"])
    boxes = BeautifulSoup((site / "notebooks" / f"{lesson}.html").read_bytes(), "html.parser").select(".lm-live")
    assert boxes
    for facts in (json.loads(box["data-figure"]) for box in boxes):
        draw = partial(ask, do="draw", module=facts["module"], name=facts["name"])
        start = {key: each["value"] for key, each in facts["controls"].items()}
        moves = [{}, *({key: another_setting(each)} for key, each in facts["controls"].items())]
        assert len({draw(settings=start | move) for move in moves}) > 1, facts["name"]
        if facts["using"]:
            theirs = {"name": facts["using"], "lesson": lesson, "answers": answers}
            assert "Drawn with your function" in draw(settings=start, using=theirs)
        for figure, settings, reading in READINGS:
            if (figure.draw.__module__, figure.draw.__name__) == (facts["module"], facts["name"]):
                usual = {key: control.value for key, control in figure.controls.items()}
                assert reading in words_in(draw(settings=usual | settings)), (facts["name"], settings)


ONE_OR_ALL = [pytest.param(x, marks=() if re.search("decoding", lesson_id(x)) else pytest.mark.sweep) for x in LESSONS]


@pytest.mark.parametrize("lesson", ONE_OR_ALL, ids=lesson_id)
def test_in_the_browser_every_figure_moves_and_every_solution_passes(browser, address, lesson):
    need_runtime()
    chapter, name = lesson_id(lesson).split("/")
    with visitor(browser, address, viewport={"width": 390, "height": 800}) as page:
        open_live(page, f"{address}notebooks/{chapter}/{name}.html")
        assert read_the_must_reads(page) or chapter != CHAPTER
        move_every_figure(page)
        pass_every_exercise(page, solutions(name, chapter))
        for box in page.locator(".lm-live:not([data-figure*='\"using\": null'])").all():
            assert "Drawn with your function" in settled(box)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert dead_links(page, address) == []


@pytest.mark.parametrize("suffix", ["", "-slides"])
def test_a_box_on_the_map_opens_its_lesson_after_python_has_redrawn_it(browser, address, suffix):
    need_runtime()
    with visitor(browser, address) as page:
        open_live(page, f"{address}notebooks/{CHAPTER}/9-whole-picture{suffix}.html")
        box = page.locator(".lm-live:has(svg a)").first
        controls = json.loads(box.get_attribute("data-figure"))["controls"]
        set_controls(box, **{name: another_setting(each) for name, each in controls.items()})
        assert box.locator("a").count() >= 15 and dead_links(page, address) == []
        with page.expect_popup() as opened:
            box.locator("a", has_text="2 Loss").click()
        expect(opened.value.locator("article h1")).to_contain_text("Loss")
