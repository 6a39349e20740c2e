"""Each plot is read back as a person would read it: against the labels of its own ticks."""

import base64
import io
import math
import re
import subprocess
import sys
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import wavfile

from lmcourse import plots
from lmcourse.figures.stills import lines
from lmcourse.figures.stills.axes import ends_for, fitted
from lmcourse.figures.svg import BLUE, GREY, INK, ORANGE, PINK, WIDTH, room_for

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
NAN, INF = math.nan, math.inf


class Picture:
    def __init__(self, image):
        self.size, self.tree = len(image), ElementTree.fromstring(image)
        self.words = list(self.tree.itertext())

    def all(self, tag, **wanted):
        found = self.tree.iterfind(f".//{{*}}{tag}")
        return [each for each in found if all(each.get(k.replace("_", "-")) == v for k, v in wanted.items())]

    def ticks(self, axis):
        texts = self.all("text", font_size="12", text_anchor={"x": "middle", "y": "end"}[axis])
        return {float(each.text.replace(",", "").replace("−", "-")): float(each.get(axis)) for each in texts}

    def read(self, places, log_up=False):
        values = []
        for axis, along, log in zip("xy", np.reshape(places, (-1, 2)).T, (False, log_up), strict=True):
            ticks = self.ticks(axis)
            law = np.polyfit([*ticks.values()], np.log([*ticks]) if log else [*ticks], 1)
            values.append(np.exp(np.polyval(law, along)) if log else np.polyval(law, along))
        return np.transpose(values)

    def points(self, colour, log_up=False, **wanted):
        steps = "".join(each.get("d") for each in self.all("path", stroke=colour, **wanted))
        return self.read(np.array(re.findall(r"[ML]([\d.]+),([\d.]+)", steps), dtype=float), log_up)

    def line(self, colour=BLUE, log_up=False):
        return self.points(colour, log_up, fill="none")

    def dots(self, colour=BLUE, log_up=False):
        return self.points(colour, log_up, stroke_linecap="round")


def starts(path):
    """Where each stroke of a path of relative moves begins."""
    moves = np.array(re.findall(r"m(-?\d+) (-?\d+)h(\d)", path.get("d")), dtype=int).reshape(-1, 3)
    return [
        (int(x - h), int(y))
        for (x, y), h in zip(np.cumsum(moves[:, :2] + moves[:, 2:] * [1, 0], 0), moves[:, 2], strict=True)
    ]


def near(expected, tolerance=0.02):
    return pytest.approx(np.array(expected, dtype=float), abs=tolerance)


@pytest.fixture
def bundles(monkeypatch):
    shown = []
    monkeypatch.setattr("IPython.display.display", lambda bundle, raw: shown.append(bundle))
    return shown


@pytest.fixture
def draw(bundles):
    def draw(plot, *arguments, **options):
        plot(*arguments, "A caption.", **options)
        return Picture(bundles[-2]["image/svg+xml"])

    return draw


def test_curves_lie_at_their_values_and_a_short_one_stops_early(draw):
    picture = draw(plots.curves, {"long": [3, 2, 1], "short": [9, 4]}, "step", "loss", xs=[10, 20, 30], log_up=True)
    for read in (picture.line, picture.dots):
        assert read(BLUE, log_up=True) == near([[10, 3], [20, 2], [30, 1]])
        assert read(ORANGE, log_up=True) == near([[10, 9], [20, 4]])
    assert {"step", "loss", "long", "short"} <= set(picture.words)


def test_six_long_curves_have_their_own_dashes_and_no_dots(draw):
    picture = draw(plots.curves, dict.fromkeys("abcdef", range(16)), "", "")
    assert len({path.get("stroke-dasharray") for path in picture.all("path")}) == len(picture.all("path")) == 6


def test_limits_cut_a_line_off_without_changing_its_slope(draw):
    picture = draw(plots.curves, {"a": [0, 4], "b": [5, 6]}, "", "", limits=(1, 2))
    assert picture.line() == near([[0.25, 1], [0.5, 2]])
    assert not picture.dots().size and "b: wholly outside the limits." in picture.words


@pytest.mark.parametrize(("bad", "log"), [(NAN, False), (INF, False), (-INF, False), (0, True), (-1, True)])
def test_what_cannot_be_drawn_leaves_a_gap_and_is_counted(draw, bad, log):
    picture = draw(plots.curves, {"a": [1, 2, bad, 8, *[bad] * 17]}, "", "", log_up=log)
    assert picture.line(log_up=log) == near([[0, 1], [1, 2]]) and picture.dots(log_up=log) == near([[3, 8]])
    assert max(picture.ticks("x")) == 20 and picture.words[-1].startswith("a: 18 of 21 not drawn")


def test_one_point_a_constant_and_nothing_can_be_drawn(draw):
    assert draw(plots.curves, {"a": [3]}, "", "").dots() == near([[0, 3]])
    assert draw(plots.curves, {"a": [0, 0]}, "", "").line() == near([[0, 0], [1, 0]])
    assert "There are no values to draw." in draw(plots.curves, {"a": []}, "", "").words
    assert "There are no pictures to draw." in draw(plots.images, [], []).words


def test_a_very_long_curve_is_a_small_file_that_keeps_its_spikes(draw):
    values = np.random.default_rng(0).random(100_000)
    values[[30_001, 70_001]] = 5, -3
    picture = draw(plots.curves, {"a": values}, "", "")
    line = picture.line()
    assert picture.size < 25_000
    assert line[[line[:, 1].argmax(), line[:, 1].argmin()]] / [1e5, 1] == near([[0.3, 5], [0.7, -3]])


@pytest.mark.parametrize(
    ("values", "options", "expected"),
    [
        ([0.03, 0.72], {}, "0.1 0.2 0.3 0.4 0.5 0.6 0.7"),
        ([-1, 1], {}, "−1.0 −0.5 0.0 0.5 1.0"),
        ([0, 2], {"whole": True}, "0 1 2"),
        ([0, 4e9], {}, "0 10⁹ 2×10⁹ 3×10⁹ 4×10⁹"),
        ([-1e-7, 1e-7], {}, "−10⁻⁷ −5×10⁻⁸ 0 5×10⁻⁸ 10⁻⁷"),
        ([2.1, 2.9], {"log": True}, "2.2 2.4 2.6 2.8"),
        ([0.2, 5], {"log": True}, "0.2 0.5 1 2 5"),
        ([0.001, 3], {"log": True}, "0.001 0.01 0.1 1"),
        ([1e-20, 1], {"log": True}, "10⁻¹⁸ 10⁻¹⁵ 10⁻¹² 10⁻⁹ 10⁻⁶ 10⁻³ 1"),
    ],
)
def test_ticks_are_round_numbers(values, options, expected):
    ends = ends_for(np.array(values, dtype=float), options.get("log", False))
    assert " ".join(fitted("", ends, 200, upright=True, **options).labels.values()) == expected


def test_a_limit_that_a_log_axis_cannot_reach_is_left_to_the_data():
    assert ends_for(np.array([1.0, 5]), log=True, limits=(0, 10)) == pytest.approx((10**-0.04, 10))


@given(st.lists(st.tuples(st.floats(), st.floats()), max_size=4), st.booleans(), st.booleans())
def test_any_numbers_give_labels_that_differ_and_stay_on_the_card(points, log_across, log_up):
    xs, ys = np.reshape(points, (-1, 2)).T
    picture = Picture(lines.curves({"a": ys}, "", "", xs, log_across, log_up, None).image())
    assert not re.search("nan|inf", "".join(each.get("d") for each in picture.all("path")))
    for anchor, share in (("middle", 0.5), ("end", 1)):
        labels = picture.all("text", font_size="12", text_anchor=anchor)
        assert len({each.text for each in labels}) == len(labels) > 0
        for each in labels:
            room = room_for(each.text) * 12 / 13
            assert -5 <= float(each.get("x")) - share * room <= WIDTH + 5 - room


@pytest.mark.parametrize(("letters", "length"), [("abc", 3), ("abc", 22), ("abc", 90), ("损失值", 12)])
def test_the_names_in_a_key_stay_apart_and_on_the_card(draw, letters, length):
    picture = draw(plots.curves, {letter * length: [1, 2] for letter in letters}, "", "")
    names = [each for each in picture.all("text") if (each.text or " ")[0] in letters]
    spans = [(float(each.get("y")), x := float(each.get("x")), x + room_for(each.text)) for each in names]
    assert len(spans) == 3 and max(end for *_, end in spans) <= WIDTH
    assert all(a[0] < b[0] or a[2] < b[1] - 30 for a, b in pairwise(spans))


def test_images_share_one_scale_with_zero_in_the_middle(draw):
    pictures = np.zeros((3, 8, 8))
    pictures[0, 1, 2], pictures[1, 0, 7], pictures[2, 7, 0] = 4, -1, NAN
    picture = draw(plots.images, pictures.reshape(3, 64), "abc", columns=2)
    cells = {(path.get("stroke"), path.get("opacity")): starts(path) for path in picture.all("path")}
    assert cells == {(ORANGE, "1"): [(2, 2)], (BLUE, "0.25"): [(16, 1)], (PINK, "1"): [(0, 18)]}
    assert picture.words == [*"abc", "Pink marks NaN or infinity: 1 of 192 entries."]


def test_a_large_picture_is_averaged_and_keeps_its_shape(draw):
    picture = draw(plots.images, [np.tile([1, 0], (84, 210))], [""])
    (path,), (_, frame) = picture.all("path"), picture.all("rect")
    assert (path.get("stroke"), path.get("opacity"), len(starts(path))) == (INK, "0.5", 8 * 42)
    assert float(frame.get("width")) / float(frame.get("height")) == pytest.approx(5, rel=0.06)


def test_a_title_wraps_unless_it_can_run_on_over_untitled_pictures(draw):
    assert draw(plots.images, np.ones((4, 4)), ["one two", "one two", "", ""]).words == ["two", "one", "one two"]


def test_the_boundary_is_drawn_where_the_score_is_zero_and_known(draw):
    picture = draw(plots.regions, lambda p: np.where(p[:, 1] > 0.5, NAN, p[:, 0] - 0.25), [[0, 0], [2, 1]], [0, 1])
    xs, ys = picture.line(INK).T
    assert xs == pytest.approx(0.25, abs=0.005) and (ys.min(), ys.max()) == near([-0.4, 0.5], 0.05)
    dot, square = picture.all("circle", fill=BLUE)[0], picture.all("rect", fill=ORANGE)[0]
    centres = [float(dot.get("cx")), float(dot.get("cy")), float(square.get("x")) + 3, float(square.get("y")) + 3]
    assert picture.read(centres) == near([[0, 0], [2, 1]])
    assert centres[2] - centres[0] == pytest.approx(2 * (centres[1] - centres[3]), abs=0.5)


def test_samples_stand_beside_the_real_points_on_axes_that_a_stray_does_not_stretch(draw):
    picture = draw(plots.scatter, {"made": [[1, 0], [90, 9]]}, [[0, 2], [-1, 1]])
    frames = picture.all("rect", fill="none")
    for frame, colour, expected in zip(frames, (GREY, BLUE), ([[0, 2], [-1, 1]], [[1, 0]]), strict=True):
        places = np.array([place for path in picture.all("g", stroke=colour)[0] for place in starts(path)]) / 3
        shares = (places - [float(frame.get("x")), float(frame.get("y"))]) / float(frame.get("width"))
        assert (2 * shares - 1) * [2.7, -2.7] == near(expected)
    assert [*picture.ticks("x")] == [-2, 0, 2] and picture.words[-1] == "Points off the axes: 1 of 2 in “made”."


def test_a_crowd_of_points_is_sampled_and_says_so(draw):
    points = np.random.default_rng(0).normal(size=(100_000, 2))
    for picture in (draw(plots.scatter, {}, points), draw(plots.regions, lambda p: p[:, 0], points, points[:, 0] > 0)):
        assert picture.size < 150_000 and picture.words[-1].startswith("A sample of")


@pytest.mark.parametrize(
    ("plot", "arguments", "options", "cause"),
    [
        (plots.curves, (dict.fromkeys("abcdefg", (1, 2)), "", ""), {}, "at most 6 lines"),
        (plots.curves, ({"a": np.ones((2, 2))}, "", ""), {}, "'a' must be one row"),
        (plots.curves, ({"a": [1, 2]}, "", ""), {"xs": [1]}, "2 values, but xs has only 1"),
        (plots.curves, ({"a": [1, 2]}, "", ""), {"limits": (2, 1)}, "a lower number and then"),
        (plots.images, (np.ones((2, 4)), "a"), {}, "needs a title"),
        (plots.images, (np.ones((1, 5)), "a"), {}, "shape such as"),
        (plots.images, (np.ones((1, 4)), "a"), {"columns": 0}, "1 or more"),
        (plots.scatter, ({"a": [[1, 2, 3]]}, [[1, 2]]), {}, "'a' must have the shape"),
        (plots.regions, (np.sum, [[1, 2]], [0]), {}, "one number for each row"),
        (plots.regions, (np.sum, [[1, 2]], [-1]), {}, "a 0 or a 1"),
        (plots.sound, (np.ones((4, 100)), 8000), {}, "a wave must have"),
        (plots.sound, ([0], 0), {}, "samples a second"),
    ],
)
def test_bad_input_is_named(plot, arguments, options, cause):
    with pytest.raises(ValueError, match=cause):
        plot(*arguments, "", **options)


def test_a_plot_is_one_picture_in_two_forms_and_then_its_caption_with_all_words_as_text(bundles):
    plots.images([[0, 1, 2, 3]], ['"<b>$&\0\ud800'], "<b> & more", columns=1)
    plot, caption = bundles
    assert Picture(plot["image/svg+xml"]).words == ['"<b>$&  ']
    (tag,) = BeautifulSoup(plot["text/markdown"], "html.parser")
    assert '"<b>$&' in tag["alt"] and "$" not in plot["text/markdown"]
    assert base64.b64decode(tag["src"].removeprefix("data:image/svg+xml;base64,")).decode() == plot["image/svg+xml"]
    assert "&lt;b&gt; &amp; more" in caption["text/html"]


@pytest.mark.parametrize(
    ("wave", "samples"),
    [([0, 0.5, -3, NAN], [0, 16384, -32767, 0]), ([[1, 0], [0, -1]], [[32767, 0], [0, -32767]]), ([], [])],
)
def test_a_sound_is_a_wav_file_at_its_own_loudness(bundles, wave, samples):
    plots.sound(wave, 8000, "")
    source = BeautifulSoup(bundles[0]["text/html"], "html.parser").audio["src"]
    rate, heard = wavfile.read(io.BytesIO(base64.b64decode(source.removeprefix("data:audio/wav;base64,"))))
    assert (rate, heard.tolist()) == (8000, samples)


def test_they_need_only_numpy_and_a_display():
    code = """
import sys, types
sys.modules.update(dict.fromkeys(["matplotlib", "scipy", "PIL", "IPython"]))
sys.modules["IPython.display"] = types.SimpleNamespace(display=lambda bundle, raw: print(bundle["text/plain"]))
from lmcourse import plots
plots.curves({"a": [1]}, "", "", "a")
plots.images([[1]], [""], "b")
plots.regions(lambda points: points[:, 0], [[0, 0]], [0], "c")
plots.scatter({}, [[1, 1]], "d")
plots.sound([0], 8000, "e")
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert done.stdout.split() == ["Plot", "a", "Plot", "b", "Plot", "c", "Plot", "d", "Sound:", "e"], done.stderr
