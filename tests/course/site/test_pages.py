"""Every page of the book in Chromium: how it looks, and whether it can be used without a mouse."""

import re

import pytest
from playwright.sync_api import expect

from browsing import PAGES, need_runtime, open_live, serious_faults, settled, visitor
from support import LESSONS, lesson_id

pytestmark = pytest.mark.slow
CUT_OFF = """() => {
  const sticksOut = text => {
    const inner = text.getBoundingClientRect(), outer = text.ownerSVGElement.getBoundingClientRect();
    return inner.left < outer.left - 1 || inner.right > outer.right + 1;
  };
  return [
    ...[...document.querySelectorAll('.lm-figure svg text')].filter(sticksOut),
    ...[...document.querySelectorAll('.bd-article pre')].filter(pre => pre.scrollWidth > pre.clientWidth + 1),
  ].map(element => element.textContent.slice(0, 60));
}"""


@pytest.mark.parametrize("name", PAGES)
def test_a_page_sets_its_maths_cuts_nothing_off_and_fits_a_phone(browser, address, name):
    with visitor(browser, address, viewport={"width": 1100, "height": 800}) as page:
        page.route("**/live.js", lambda route: route.fulfill(body=""))
        page.goto(f"{address}{name}.html")
        if formulas := page.locator(".math").count():
            page.wait_for_function("n => document.querySelectorAll('.math mjx-container').length === n", arg=formulas)
        assert page.locator("mjx-merror").count() == 0
        if name.startswith("notebooks/"):
            assert page.locator(".lm-figure svg text").count() and page.evaluate(CUT_OFF) == []
        page.set_viewport_size({"width": 390, "height": 800})
        page.wait_for_function("document.documentElement.scrollWidth <= 390", timeout=10_000)


WATCH_FOCUS = """() => {
  const stops = 'a[href], button:enabled, input, select, textarea, summary, .cm-content';
  const inside = [...document.querySelectorAll(`article :is(${stops})`)];
  window.unvisited = new Set(inside.filter(each => each.checkVisibility({visibilityProperty: true})));
  addEventListener('focusin', event => unvisited.delete(event.target));
  return document.querySelectorAll(`${stops}, [tabindex], audio`).length;
}"""


def tab_through(page):
    """What is left unvisited in the article. In an editor, Tab moves on only after Escape, as the page says."""
    for _ in range(2 * page.evaluate(WATCH_FOCUS)):
        left, in_editor = page.evaluate("[unvisited.size, document.activeElement.matches('.cm-content')]")
        if not left:
            break
        for key in ["Escape"] * in_editor + ["Tab"]:
            page.keyboard.press(key)
    return page.evaluate("[...unvisited].map(each => each.outerHTML.slice(0, 100))")


def open_while_python_loads(page, address):
    """The controls are all there by then. test_lessons_live.py waits for Python."""
    need_runtime()
    page.context.route("**/worker.js", lambda route: route.fulfill(body="", content_type="text/javascript"))
    page.goto(address)


THREE_OR_ALL = [
    pytest.param(x, marks=() if re.search("welcome|lmcore|speech", x) else pytest.mark.sweep) for x in PAGES
]


@pytest.mark.parametrize("name", THREE_OR_ALL)
def test_tab_reaches_every_link_and_control(browser, address, name):
    with visitor(browser, address) as page:
        open_while_python_loads(page, f"{address}{name}.html")
        assert tab_through(page) == []


@pytest.mark.parametrize(("theme", "width"), [("light", 390), ("dark", 1280)])
@pytest.mark.parametrize("name", THREE_OR_ALL)
def test_axe_finds_no_serious_fault(browser, address, name, theme, width):
    with visitor(browser, address, color_scheme=theme, viewport={"width": width, "height": 800}) as page:
        open_while_python_loads(page, f"{address}{name}.html")
        assert serious_faults(page) == []


SLIDES_FIT = """[...document.querySelectorAll('.room')].every(room => room.scrollHeight <= room.clientHeight + 1)
  && [...document.querySelectorAll('.lm-figure')].every(figure => figure.scrollHeight <= figure.clientHeight + 1)"""


@pytest.mark.parametrize("lesson", LESSONS, ids=lesson_id)
def test_a_lessons_slides_hold_its_figures_and_each_fits(browser, address, lesson):
    with visitor(browser, address, viewport={"width": 1280, "height": 720}) as page:
        page.route("**/live.js", lambda route: route.fulfill(body=""))
        page.goto(f"{address}notebooks/{lesson_id(lesson)}-slides.html")
        page.evaluate("MathJax.startup.promise")
        calls = re.findall(r"^live\(.*", lesson.path.read_text(encoding="utf-8"), re.MULTILINE)
        assert page.locator(".lm-figure").count() == len({re.sub(r", using=\w+", "", call) for call in calls})
        assert page.locator("mjx-merror").count() == 0
        expect(page.locator("h2").last).to_have_text("What to remember")
        page.wait_for_function(SLIDES_FIT, timeout=10_000)
        page.keyboard.press("ArrowRight")
        expect(page.locator(".slide").nth(1)).to_be_in_viewport(ratio=0.9)
        its_page = page.request.get(page.locator("footer a").first.evaluate("link => link.href")).text()
        assert f'</h1><p class="lm-slides"><a href="{lesson.path.stem}-slides.html">' in its_page


def test_a_presenter_moves_a_slider_and_goes_on(browser, address):
    need_runtime()
    with visitor(browser, address, viewport={"width": 1280, "height": 720}) as page:
        open_live(page, f"{address}notebooks/15-language-models/9-whole-picture-slides.html")
        slide = page.locator(".slide:has([type=range])")
        following, box, slider = slide.locator("+ .slide"), slide.locator(".lm-live"), slide.get_by_role("slider")
        settled(box)

        def scale():
            return slider.bounding_box(), slide.evaluate("x => x.querySelector('figure').getBoundingClientRect().width")

        track, _ = before = scale()
        slider.hover()
        page.mouse.down()
        page.add_style_tag(content=".lm-figure::after { content: ''; display: block; height: 400px }")  # It outgrows.
        for step in range(8):
            page.mouse.move(track["x"] + track["width"] * (step + 0.5) / 8, track["y"] + track["height"] / 2)
            settled(box)
            assert scale() == before
        page.mouse.up()
        page.wait_for_function(SLIDES_FIT, timeout=10_000)
        assert scale()[0] == track and scale()[1] < before[1]

        def press(*keys, shows, value):
            for key in keys:
                page.keyboard.press(key)
            expect(shows).to_be_in_viewport(ratio=0.9)
            expect(slider).to_have_value(value)

        press("ArrowRight", shows=following, value="8")
        press("ArrowLeft", "Tab", "ArrowLeft", shows=slide, value="7")
        expect(slide.get_by_text("Escape gives the arrow keys back")).to_be_visible()
        press("PageDown", shows=following, value="7")
        press("ArrowUp", "Tab", "ArrowLeft", "Escape", "ArrowRight", shows=following, value="6")
