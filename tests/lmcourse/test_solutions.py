"""A learner asks to see a solution: by the command, and from a notebook."""

import json
import re
import shutil
import subprocess
import sys

import pytest
from IPython.core.formatters import DisplayFormatter

from lmcourse import material, solution
from lmcourse.authoring.lesson import read_lesson
from lmcourse.authoring.sync import sync
from lmcourse.errors import CourseError
from lmcourse.exercises.record import installed_sheets
from lmcourse.solutions import find_solution, solutions_in

from coins import COINS, HEADS, TAILS
from support import ROOT, TASKS, run


@pytest.fixture
def shown(monkeypatch):
    """What a kernel would send to the notebook for a call."""

    def call(*arguments, **options):
        outputs = []
        monkeypatch.setattr("IPython.display.display", outputs.append)
        assert solution(*arguments, **options) is None
        return DisplayFormatter().format(*outputs)[0]

    return call


@pytest.fixture
def from_a_wheel(tmp_path, monkeypatch):
    monkeypatch.setattr(material, "CODE_ROOT", tmp_path / "site-packages")
    monkeypatch.chdir(tmp_path)


def test_every_exercise_offers_its_own_solution_and_has_one():
    notebooks = [json.loads(path.read_bytes()) for path in sorted(ROOT.glob("notebooks/*/*.ipynb"))]
    prose = "".join(line for each in notebooks for cell in each["cells"] for line in cell["source"])
    assert re.findall(r'solution\("(.+?)"\)', prose) == list(solutions_in(ROOT)) == list(TASKS)


def test_a_solution_as_shown_passes_its_check_when_it_is_pasted(tmp_path, shown):
    [sheet] = [sheet for sheet in installed_sheets() if sheet.name == "1-prediction"]
    stored = json.loads((ROOT / "notebooks" / sheet.chapter / f"{sheet.name}.ipynb").read_bytes())
    for cell in stored["cells"]:
        if cell["id"] in [record.id for record in sheet.automatic]:
            cell["source"] = re.search(r"```python\n(.*?)\n```", shown(cell["id"])["text/markdown"], re.DOTALL)[1]
    (tmp_path / "mine.ipynb").write_text(json.dumps(stored), encoding="utf-8")
    done = run("check", tmp_path / "mine.ipynb")
    assert done.returncode == 0, done.stdout


def test_the_command_needs_none_of_the_teachers_libraries_and_works_from_any_folder(tmp_path):
    script = (
        "import sys; sys.modules.update(jupytext=None, yaml=None, nbgrader=None); import lmcourse.cli as c; c.main()"
    )
    command = [sys.executable, "-c", script, "solution", "neuron-layer"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=True)
    assert "\n\ndef relu_layer(x, weights, biases):\n" in done.stdout and "BEGIN SOLUTION" not in done.stdout


def test_a_by_hand_solution_has_its_working_and_its_value(shown):
    text = shown("perplexity-by-hand")["text/plain"]
    assert "bits_a_token = (1 + 3 + 2) / 3" in text and "`bits_a_token = 2.0` and `its_perplexity = 4.0`" in text


def test_a_written_question_has_a_model_answer(shown):
    markdown = shown("loss-against-accuracy")["text/markdown"]
    assert markdown.startswith("**A model answer: ") and "\n\nThe second network has the higher" in markdown


def test_why_is_filled_with_the_books_numbers_and_may_be_left_out(tmp_path, shown):
    mean, by_hand = re.findall(r"````markdown\n(.*?)\n````", (ROOT / "docs/authoring.md").read_text("utf-8"), re.S)[:2]
    (path := tmp_path / "solutions" / "01-demo" / "demo.md").parent.mkdir(parents=True)
    mean = re.sub(r"    why=.*\n", "", mean)
    by_hand = by_hand.replace("points=1,", 'points=1, why="Half of $<<first>> <<second:+>>$ each.",')
    path.write_text(f"{mean}\n\n{by_hand}", encoding="utf-8")
    sync(tmp_path)
    assert shown("mean-by-hand", tmp_path)["text/markdown"].endswith("*Why it works.* Half of $7 -2$ each.")
    assert shown("mean", course=str(tmp_path))["text/plain"].endswith("return sum(values) / len(values)")
    assert read_lesson(path).tasks[0].declared.why == ""


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("sofmax", "did you mean `softmax`"),
        ("Neuron_Layer", "did you mean `neuron-layer`"),
        ("A steeper bowl", "did you mean `loss-step-size`?"),
        ("3", "answer cell's first line"),
        ("", "answer cell's first line"),
        (len, "in quotation marks"),
    ],
)
def test_a_wrong_id_gets_advice_and_no_traceback(shown, typed, advice):
    assert advice in shown(typed)["text/plain"]


def test_a_wheel_says_what_to_do_and_then_finds_the_clone_around_the_work_folder(from_a_wheel, tmp_path, monkeypatch):
    with pytest.raises(CourseError, match="holds no solutions: clone or download"):
        find_solution("softmax")
    with pytest.raises(CourseError, match="give a clone"):
        find_solution("softmax", tmp_path)
    shutil.copytree(ROOT / "solutions" / "02-loss", tmp_path / "clone" / "solutions" / "02-loss")
    (chapter := tmp_path / "clone" / "my-course" / "02-loss").mkdir(parents=True)
    monkeypatch.chdir(chapter)
    assert "def softmax" in find_solution("softmax").code


@pytest.mark.parametrize(("text", "cause"), [("{", "is damaged"), ("[]", "is damaged"), ('{"version": 2}', "newer")])
def test_a_file_that_cannot_be_read_is_named(tmp_path, text, cause):
    (path := tmp_path / "solutions" / "01-demo" / "demo.solutions.json").parent.mkdir(parents=True)
    path.write_text(text, encoding="utf-8")
    with pytest.raises(CourseError, match=rf"demo\.solutions\.json .*{cause}"):
        find_solution("softmax", tmp_path)


def test_a_private_lesson_shows_none_and_a_release_offers_none(term):
    (term.course / "_toc.yml").write_text(f"root: notebooks/{COINS}/{HEADS}", encoding="utf-8")
    sync(term.course)
    assert list(solutions_in(term.course)) == ["pair", "double", "quadruple", "why"]  # Not halve.
    term.do("release", COINS, "--notebook", HEADS, "--notebook", TAILS)
    for name in (HEADS, TAILS):
        released = (term.folder / "release" / COINS / f"{name}.ipynb").read_text(encoding="utf-8")
        assert "Hint 3" in released and "import solution" not in released and "lmcourse solution" not in released
