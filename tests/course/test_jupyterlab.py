"""A learner's first two days in JupyterLab, in a real browser."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from lmcourse.grading.submission import WRITTEN_STUB, read_cells, written_answer

from browsing import PRINTABLE
from classroom import NAME, WRITTEN
from notebook_use import at, cell_with, idle, jupyter, private_jupyter, run_cell, run_from_menu, save_notebook, tab
from support import CHAPTER, RELEASED, TASKS, notebook, run, save

pytestmark = pytest.mark.slow
START, LESSON = ["lmcourse", "start", "work"], f"{CHAPTER}/{NAME}"


def test_start_opens_the_first_lesson_with_no_news_and_no_validate_button(browser, tmp_path):
    with jupyter(START, tmp_path) as address, tab(browser, address, 900) as page:
        expect(page.locator(".jp-Notebook h1").first).to_contain_text("Neurons")
        expect(page.locator(".jp-RenderedMarkdown").first).to_contain_text("press Shift+Enter to run it")
        idle(page)
        run_cell(cell_with(page, "figures.picnic"))
        expect(page.locator(".lm-figure")).to_contain_text("5 of 8")
        assert page.locator(".Toastify__toast").count() == 0
        assert page.get_by_text("Validate").count() == page.get_by_role("menuitem", name="Nbgrader").count() == 0


def test_a_lesson_is_worked_saved_and_taken_up_the_next_day(browser, tmp_path):
    with jupyter(START, tmp_path) as address, tab(browser, at(address, LESSON)) as page:
        run_from_menu(page, "Run All Cells")
        figure, verdict = cell_with(page, "figures.chain_rule"), cell_with(page, 'check("chain-rule-by-hand")')
        expect(figure.locator(".lm-figure")).to_contain_text("0.2 × 0.1 × 0.5 = 0.01")
        figure.locator(".noUi-handle").nth(1).click()
        for _ in range(2):
            page.keyboard.press("ArrowRight")
        expect(figure.locator(".lm-figure")).to_contain_text("0.2 × 0.2 × 0.5 = 0.02")
        expect(verdict).to_contain_text("Not attempted. Put your answer in place of the three dots. Run that cell")
        for answer, reply in (("0.03", "'a dog barked' alone"), ("1/20", "Passed")):
            run_cell(cell_with(page, "barked_or_slept ="), f"barked_or_slept = {answer}")
            run_cell(verdict)
            expect(verdict).to_contain_text(reply)
        idle(page)
        save_notebook(page)
    saved = (tmp_path / "work" / f"{LESSON}.ipynb").read_text(encoding="utf-8")
    assert "lm-figure" in saved and "widget-view" not in saved  # So it shows its figures in any viewer.

    with jupyter(START, tmp_path) as address, tab(browser, at(address, LESSON)) as page:
        idle(page)
        figure, verdict = cell_with(page, "figures.chain_rule"), cell_with(page, 'check("chain-rule-by-hand")')
        expect(figure.locator(".lm-figure svg").first).to_be_visible()
        expect(figure).to_contain_text("To move this figure, run its cell.")
        assert page.get_by_text("model not found").count() == 0
        run_cell(verdict)
        expect(verdict).to_contain_text("Run the answer cell above")
        run_cell(cell_with(page, "barked_or_slept ="))
        run_cell(verdict)
        expect(verdict).to_contain_text("Passed")
        run_cell(figure)
        expect(figure).to_contain_text("live comes from a cell that has not been run")
        assert "NameError" not in figure.inner_text()
        run_from_menu(page, "Run All Above Selected Cell")
        run_cell(figure)
        expect(figure.locator(".noUi-handle")).to_have_count(3)
        run_cell(figure, "lvie(figures.chain_rule)")  # A slip is still shown as one.
        expect(figure).to_contain_text("NameError: name 'lvie' is not defined")


def test_a_notebook_that_the_first_release_saved_shows_its_stills_and_says_what_to_run(browser, tmp_path):
    (tmp_path / "work" / CHAPTER).mkdir(parents=True)
    path = shutil.copy(RELEASED / f"{NAME}.ipynb", tmp_path / "work" / CHAPTER)
    assert run("trust", path, module="jupyter", env=private_jupyter(tmp_path)).returncode == 0  # As saving does.
    with jupyter(START, tmp_path) as address, tab(browser, at(address, LESSON)) as page:
        idle(page)
        expect(cell_with(page, "figures.chain_rule").locator(".lm-figure svg").first).to_be_visible()
        assert page.get_by_text("model not found").count() == 0
        run_cell(verdict := cell_with(page, 'check("chain-rule-by-hand")'))
        expect(verdict).to_contain_text("check comes from a cell that has not been run")
        run_from_menu(page, "Run All Above Selected Cell")
        run_cell(verdict)
        expect(verdict).to_contain_text("Passed")


@pytest.mark.sweep
def test_an_updated_notebook_keeps_its_answer_and_runs_a_project_that_is_typed_into_a_blank_cell(browser, tmp_path):
    (tmp_path / "work" / CHAPTER).mkdir(parents=True)
    shutil.copy(RELEASED / f"{NAME}.ipynb", tmp_path / "work" / CHAPTER)
    assert run("update", "work", cwd=tmp_path).returncode == 0
    first_line = f"# exercise: {(stage := 'prediction-character-model')}"
    right = f"{first_line}\n{TASKS[stage].solution}"
    with jupyter(START, tmp_path) as address, tab(browser, at(address, LESSON), 30_000) as page:
        run_from_menu(page, "Run All Cells")
        verdict, project = cell_with(page, f'check("{stage}")'), cell_with(page, f'yours("{stage}")')
        expect(project).to_contain_text("A stand-in runs here")
        expect(cell_with(page, 'check("chain-rule-by-hand")')).to_contain_text("Passed")
        expect(verdict).to_contain_text("Not attempted")
        for source, reply, whose in (
            (right.replace("len(alphabet) + 1", "len(alphabet)"), "one too small", "Not passing yet"),
            (right, "Passed", "This is your code"),
        ):
            run_cell(cell_with(page, first_line), source)
            run_cell(verdict)
            expect(verdict).to_contain_text(reply)
            run_cell(project)
            expect(project).to_contain_text(whose)


def test_the_written_answer_is_typed_as_its_cell_says(browser, tmp_path):
    assert "click this line once, press Enter, and type" in WRITTEN_STUB
    words = f"Because added mass {PRINTABLE}"  # In command mode, those letters would add, cut and change cells.
    with jupyter(START, tmp_path) as address, tab(browser, at(address, LESSON), 30_000) as page:
        idle(page)
        page.locator(".jp-RenderedMarkdown").get_by_text(WRITTEN_STUB.strip("*")).click()
        page.keyboard.press("Enter")
        expect(page.locator(".jp-MarkdownCell .cm-focused")).to_be_visible()
        page.keyboard.type(words)
        save_notebook(page)
    path = tmp_path / "work" / f"{LESSON}.ipynb"
    assert written_answer(read_cells(path), WRITTEN) == words
    assert [cell["id"] for cell in json.loads(path.read_bytes())["cells"]] == [x["id"] for x in notebook(NAME)["cells"]]


def test_the_map_opens_a_chapter_and_the_capstone_finds_a_saved_answer(browser, tmp_path):
    answer = {"gelu": TASKS["gelu"].solution}
    save(notebook("transformer", answer, "11-transformer"), tmp_path / "work" / "11-transformer" / "transformer.ipynb")
    with jupyter(START, tmp_path) as address, tab(browser, at(address, f"{CHAPTER}/9-whole-picture"), 6000) as page:
        run_from_menu(page, "Run All Cells")
        expect(page.locator(".jp-CodeCell", has_text="print(mine)")).to_contain_text("Parts of yours at work: 1 of 15")
        with page.expect_popup() as opened:
            page.locator(".lm-figure a", has_text="2 Loss").click()
        expect(opened.value.locator(".jp-Notebook h1:visible")).to_contain_text("Loss")
