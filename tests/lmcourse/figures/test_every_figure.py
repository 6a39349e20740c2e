"""What must hold of every figure in the course. A new one is picked up with no change here."""

import importlib
import pkgutil
import re
from itertools import product
from xml.etree import ElementTree

import pytest

import lmcourse.figures
from lmcourse.figures.controls import Choice, Slider, Text
from lmcourse.figures.figure import Figure
from lmcourse.figures.story_model import story_model

from support import LESSONS, words_in

MODULES = [
    importlib.import_module(m.name) for m in pkgutil.walk_packages(lmcourse.figures.__path__, "lmcourse.figures.")
]
FIGURES = {
    f"{module.__name__.split('.')[-1]}.{name}": item
    for module in MODULES
    for name, item in vars(module).items()
    if isinstance(item, Figure)
}
every_figure = pytest.mark.parametrize("figure", FIGURES.values(), ids=FIGURES)


def ends(control):
    if isinstance(control, Slider):
        return [control.low, control.high]
    if isinstance(control, Choice):
        return list(control.options)
    if isinstance(control, Text):
        return ["", "  ", '"><script>x</script>', "ខ្មែរ 🌊 $x$", "the " * 5000]
    return [0, 3]


def test_every_figure_that_a_lesson_shows_is_among_them():
    shown = {name for lesson in LESSONS for name in re.findall(r"live\(figures\.(\w+)", lesson.path.read_text("utf-8"))}
    assert shown == {name.split(".")[1] for name in FIGURES}


@every_figure
@pytest.mark.filterwarnings("error")
def test_every_corner_of_the_controls_draws_a_sound_picture(figure):
    for corner in product(*map(ends, figure.controls.values())):
        drawn = figure(**dict(zip(figure.controls, corner, strict=True)))
        tree = ElementTree.fromstring(drawn)
        assert "<script" not in drawn and not re.search(r"\bnan\b", drawn) and len(drawn) < 200_000, corner
        for picture in tree.iter("{http://www.w3.org/2000/svg}svg"):
            assert len(picture.get("aria-label")) > 20
            _, _, width, height = map(float, picture.get("viewBox").split())
            for shape in picture:
                x, y = (float(shape.get(name, shape.get(f"c{name}", 0))) for name in "xy")
                assert 0 <= x <= width and 0 <= y <= height, (corner, shape.attrib)


STICKING_OUT = """figure => {
  const {left, right} = figure.getBoundingClientRect();
  const boxes = [...figure.querySelectorAll('*')].map(part => part.getBoundingClientRect()).filter(box => box.width);
  return figure.scrollWidth > figure.clientWidth || boxes.some(box => box.left < left - 1 || box.right > right + 1);
}"""


@pytest.mark.slow
def test_no_typed_text_overflows_a_figure_on_a_phone(browser):
    page, tried = browser.new_page(viewport={"width": 358, "height": 800}), 0
    longest_token = max(story_model()[1].tokens[:-1], key=len).decode()
    for (name, figure), text in product(FIGURES.items(), ["W" * 500, "🌊" * 60, longest_token * 40]):
        if typed := {key: text for key, control in figure.controls.items() if isinstance(control, Text)}:
            page.set_content(f'<body style="margin:0;font-family:sans-serif">{figure(**typed)}')
            assert not page.locator("figure").evaluate(STICKING_OUT), (name, text[:20])
            tried += 1
    assert tried >= 36
    page.close()


@every_figure
def test_a_figure_is_pure_and_each_control_changes_it(figure):
    first = figure()
    assert figure.caption in words_in(first)
    for name, control in figure.controls.items():
        assert any(figure(**{name: value}) != first for value in ends(control)), name
        if isinstance(control, Slider):
            steps = (control.value - control.low) / control.step
            assert control.low <= control.value <= control.high and steps == pytest.approx(round(steps))
    assert figure() == first
