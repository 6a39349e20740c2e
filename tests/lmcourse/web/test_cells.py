"""A lesson's own cells, in Chromium."""

import pytest
from playwright.sync_api import expect

from browsing import LESSON, checked, code_in, figure_called, open_live, ran, serious_faults, type_answer
from browsing import typed_into as typed

pytestmark = pytest.mark.slow


def test_a_cell_is_edited_run_kept_and_put_back(page, address):
    cell = page.locator(".lm-cell:has(.output.stream)").first
    cell = page.locator(f"#{cell.get_attribute('id')}")
    source, built = code_in(cell), cell.locator(".lm-output").inner_text()
    assert ran(cell) == built

    cell.locator(".cm-content").press("ControlOrMeta+End")
    page.keyboard.type('\nprint("<b>mine</b>", math.floor(np.pi))')
    expect(cell).to_contain_text("Edited, and not run since.")
    assert ran(cell).endswith("<b>mine</b> 3\n") and "Edited" not in cell.inner_text()

    open_live(page, f"{address}{LESSON}.html")
    assert "mine" in code_in(cell) and cell.locator(".lm-output").inner_text() == built
    expect(cell).to_contain_text("Edited, and not run since.")
    assert "<b>mine</b> 3" in ran(cell)
    cell.get_by_role("button", name="Put back").click()
    assert (code_in(cell), cell.locator(".lm-output").inner_text()) == (source, built)
    cell.get_by_role("button", name="Restore my version").click()
    assert "mine" in code_in(cell)


def test_the_scratch_cell_shows_errors_plots_sounds_and_figures_and_opens_a_file(page, tmp_path):
    page.locator(".lm-cell").first.get_by_role("button", name="Scratch cell").click()
    scratch = page.locator(".lm-cell + .lm-scratch")
    expect(scratch.locator(".cm-content")).to_be_focused()
    assert "Line 2 of this cell:\n    1 / 0\nZeroDivisionError" in ran(typed(scratch, "print(np.e)\n1 / 0"))
    expect(scratch.locator(".cm-lineNumbers")).to_contain_text("2")
    assert serious_faults(page) == []

    show = 'from lmcourse import plots\nplots.curves({"y": [1, 4]}, "x", "y", "Up.")\n'
    show += 'plots.sound(np.ones(4000), 8000, "A.")'
    assert ran(typed(scratch, show)).split() == ["Up.", "A."]
    page.wait_for_function("x => x.naturalWidth > 100", arg=scratch.locator("img").element_handle())
    page.wait_for_function("x => x.duration === 0.5", arg=scratch.locator("audio").element_handle())

    ran(typed(scratch, "live(figures.perplexity, using=lambda p: 77)"))
    slider = scratch.get_by_role("slider").first
    before = scratch.locator("figure").inner_html()
    slider.press("End")
    page.wait_for_function(
        "([x, old]) => x.querySelector('figure').innerHTML !== old", arg=[scratch.element_handle(), before]
    )
    assert "77.00" in scratch.locator("figure").inner_text()

    assert "SciPy" in ran(typed(scratch, "import scipy"))
    (path := tmp_path / "my text.txt").write_text("ខ្មែរ", encoding="utf-8")
    assert "only the files that you give it" in ran(typed(scratch, 'open("my text.txt").read()'))
    with page.expect_file_chooser() as chooser:
        scratch.get_by_role("button", name="Choose a file").click()
    chooser.value.set_files(path)
    expect(scratch).to_contain_text("Run the cell again")
    assert ran(scratch).strip() == "'ខ្មែរ'"


def test_a_long_cell_prints_as_it_goes_leaves_the_figures_alive_and_stops_with_nothing_lost(page):
    scratch = typed(page.locator(".lm-scratch"), 'kept = 0\nprint("begun")\nwhile True: kept += 1')
    page.keyboard.press("Shift+Enter")
    expect(scratch.locator(".lm-output")).to_contain_text("begun")
    figure = figure_called(page, "chain_rule")
    figure.get_by_role("slider").first.press("End")
    expect(figure).to_contain_text("1 × 0.1 × 0.5 = 0.05")
    scratch.get_by_role("button", name="Stop").click()
    expect(scratch).to_contain_text("Your code and your variables are kept")
    expect(scratch.locator(".lm-output")).to_contain_text("begun")
    assert ran(typed(scratch, "kept > 1000")).strip() == "True"

    typed(scratch, 'print("deaf")\nsum(range(10**12))')  # One call into C, which takes no signal.
    page.keyboard.press("Shift+Enter")
    expect(scratch.locator(".lm-output")).to_contain_text("deaf")
    scratch.get_by_role("button", name="Stop").click()
    expect(scratch).to_contain_text("Python has started afresh")
    assert ran(typed(scratch, "math.floor(np.pi)")).strip() == "3"


def test_a_graph_thousands_of_steps_long_is_freed_and_python_goes_on(page):
    lines = ["from lmcore import scalar, tensor", "for x in scalar.Scalar(0), tensor.Tensor(0.0):"]
    lines += ["    print(sum([1] * 5000, x).value)"]
    assert ran(typed(page.locator(".lm-scratch"), "\n".join(lines))).split() == ["5000.0", "5000.0"]


def test_an_answer_runs_its_own_lines_and_keeps_what_it_prints(page):
    box = page.locator("#answer-perplexity")
    box.locator(".cm-content").press("ControlOrMeta+End")
    page.keyboard.press("Enter")
    page.keyboard.press("Shift+Home")
    page.keyboard.type("print(figures.__name__)")
    page.keyboard.press("Shift+Enter")
    expect(box.locator(".lm-verdict")).to_contain_text("Not attempted")
    expect(box.locator(".lm-output")).to_contain_text("lmcourse.figures.language_models.prediction")

    right = "def perplexity(p):\n    print('of', len(p))\n    return np.exp(-np.log(p).mean())"
    right += "\nassert perplexity([1]) == 2"
    assert "Passed" in checked(type_answer(page, "perplexity", right))
    expect(box.locator(".lm-error")).to_contain_text("Line 4 of this cell")
    expect(box.locator(".lm-printed")).to_contain_text("of 2")

    type_answer(page, "perplexity", "def perplexity(p):\n    print('going in')\n    while True: pass")
    page.keyboard.press("Shift+Enter")
    expect(box.locator(".lm-printed")).to_contain_text("going in")
    box.get_by_role("button", name="Stop").click()
    expect(box.locator(".lm-verdict")).to_contain_text("still running")
    expect(box.get_by_text("While it was checked")).to_be_visible()
    expect(box.locator(".lm-error")).to_have_count(0)
    assert "on line 2" in checked(type_answer(page, "perplexity", "# A comment.\ndef perplexity(p):\nreturn 1"))


def test_an_edit_of_a_cell_that_a_new_edition_changed_is_still_shown(page, address):
    key = f"lmcourse/answer/cell.{LESSON.removeprefix('notebooks/').replace('/', '.')}.0123abcd"
    page.evaluate("key => localStorage.setItem(key, JSON.stringify({version: 1, source: 'mine = 1'}))", key)
    page.reload()
    assert code_in(page.locator(".lm-cell", has_text="no longer has")) == "mine = 1"
