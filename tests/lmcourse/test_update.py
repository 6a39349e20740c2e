"""`lmcourse update`, on a work folder that release 0.1.0 made: see tests/released/make_work.py."""

import json
import random
import zipfile

import nbformat
import pytest
from typer.testing import CliRunner

from lmcourse.cli import app
from lmcourse.exercises.record import installed_sheets
from lmcourse.grading.editions import course_cells, edition_of, text_of
from lmcourse.grading.marking import mark_notebook
from lmcourse.grading.student_files import written_answers
from lmcourse.grading.submission import EARLIER, digest, read_notebook
from lmcourse.learner.carrying import SET_ASIDE, carry

from support import CHAPTER, RELEASED, ROOT, TASKS, code_cell, notebook, position, run, save

NAME = f"{CHAPTER}/1-prediction"
WRITTEN = "which-model-is-better"
SHEETS = {f"{sheet.chapter}/{sheet.name}": sheet for sheet in installed_sheets()}
WORK = zipfile.ZipFile(RELEASED / "work.zip")
OLD = sorted(name.removeprefix("my-course/").removesuffix(".ipynb") for name in WORK.namelist() if ".ipynb" in name)


def released(name=NAME):
    return json.loads(WORK.read(f"my-course/{name}.ipynb"))


def newest(name=NAME):
    return json.loads((ROOT / "notebooks" / f"{name}.ipynb").read_bytes())


def prose(source):
    return {"cell_type": "markdown", "source": source, "metadata": {}}


def texts(stored):
    return [text_of(cell) for cell in stored["cells"]]


def stripped(stored):
    """As an editor that keeps only the cells' text saves it."""
    return {"cells": [{"cell_type": cell["cell_type"], "source": cell["source"]} for cell in stored["cells"]]}


def lmcourse(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return " ".join(done.output.split())


class Folder:
    def __init__(self, root):
        self.root, self.path = root, root / f"{NAME}.ipynb"

    def updated(self, stored, *copies):
        save(stored, self.path)
        self.said = lmcourse("update", self.root, *copies)
        nbformat.validate(now := json.loads(self.path.read_bytes()))
        return now

    def passed(self, name=NAME):
        marks = mark_notebook(read_notebook(self.root / f"{name}.ipynb"), SHEETS[name])
        return {mark.record.id for mark in marks if mark.verdict.status == "passed"}

    def written(self, name=NAME):
        return written_answers(read_notebook(self.root / f"{name}.ipynb").cells, SHEETS[name])


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "my-course")


def answers_in(stored):
    return {cell["id"]: cell for cell in stored["cells"] if cell["id"] in TASKS}


@pytest.mark.slow
def test_a_released_work_folder_keeps_every_answer_and_every_mark(folder):
    WORK.extractall(folder.root.parent)
    assert f"a new edition of {len(OLD)} of your notebooks" in lmcourse("start", folder.root, "--copy-only")
    assert f"Updated {len(OLD)} notebooks." in lmcourse("update", folder.root)
    for name in OLD:
        old, now = answers_in(released(name)), json.loads((folder.root / f"{name}.ipynb").read_bytes())
        assert texts(now) == [text_of(old.get(cell["id"], cell)) for cell in newest(name)["cells"]], name
        assert folder.passed(name) == {each for each, cell in old.items() if cell["cell_type"] == "code"}
        assert all(text == f"My answer to {each}." for each, text in folder.written(name).items())
        [kept] = (folder.root / EARLIER).glob(f"{name}-2*.ipynb")
        assert kept.read_bytes() == WORK.read(f"my-course/{name}.ipynb")
    assert "new edition" not in lmcourse("start", folder.root, "--copy-only")


@pytest.mark.parametrize("saved_by", [dict, stripped])
@pytest.mark.parametrize("name", OLD)
def test_cells_added_anywhere_all_arrive_and_nothing_of_the_old_lesson_does(name, saved_by):
    old, new, rng = released(name), newest(name), random.Random(name)
    theirs = [text_of(cell) for cell in answers_in(old).values()]
    for number in range(12):
        cell = rng.choice([code_cell, prose])(f"note_{number} = {number}")
        old["cells"].insert(
            rng.choice([x for x in range(len(old["cells"])) if "My answer" not in text_of(old["cells"][x])]), cell
        )
        theirs.append(cell["source"])
    old = saved_by(old)
    now = carry(old["cells"], new["cells"], course_cells(old, new, name), SHEETS[name])
    assert sorted(text for text in map(text_of, now.cells) if digest(text) not in edition_of(new)) == sorted(theirs)
    assert (now.answers, now.others, now.set_aside) == (len(theirs) - 12, 12, 0)
    nbformat.validate(new | {"cells": now.cells})


def test_a_second_update_changes_nothing_and_the_old_file_is_counted_nowhere(folder):
    folder.updated(released())
    assert "answers carried over" in folder.said and "Updated 1 notebook. Added" in folder.said
    before = {path: path.read_bytes() for path in folder.root.rglob("*.ipynb")}
    assert lmcourse("update", folder.root) == "Your notebooks are up to date."
    assert {path: path.read_bytes() for path in folder.root.rglob("*.ipynb")} == before
    save(newest(), folder.path)
    assert json.loads(lmcourse("check", folder.root / CHAPTER, "--json"))["score"] == 0
    assert list(folder.root.rglob("*.ipynb")) and EARLIER not in lmcourse("progress", folder.root)


def test_two_updates_in_one_day_keep_both_old_files(folder):
    folder.updated(released())
    folder.updated(stripped(released()))
    assert len(list((folder.root / EARLIER).rglob("*.ipynb"))) == 2


def test_a_written_answer_in_several_cells_reads_as_it_did(folder):
    old = released()
    at = position(old, WRITTEN)
    old["cells"][at + 1 : at + 2] = [prose("And more."), old["cells"][at + 1], prose("A note on the next section.")]
    folder.updated(old)
    assert folder.written()[WRITTEN] == f"My answer to {WRITTEN}.\n\nAnd more."


def test_an_import_typed_into_a_lesson_cell_that_has_changed_still_serves_its_answer(folder):
    old = released()
    first = next(cell for cell in old["cells"] if cell["cell_type"] == "code")
    first["source"] = f"import statistics\n{text_of(first)}\nprint('my own line')"
    body = "math.inf if 0 in p else 1 / statistics.geometric_mean(p)"
    answer = f"# exercise: perplexity\ndef perplexity(p):\n    return {body}"
    old["cells"][position(old, "perplexity")]["source"] = answer
    now = texts(folder.updated(old))
    assert "perplexity" in folder.passed() and "1 cell set aside" in folder.said
    assert next(at for at, text in enumerate(now) if text.endswith("\nimport statistics")) < now.index(answer)
    assert now[-2].startswith(SET_ASIDE) and "> print('my own line')" in now[-1]


def test_an_edit_to_a_cell_that_the_edition_left_alone_stays_where_it_is(folder):
    old = released()
    cell = next(
        x
        for x in old["cells"]
        if x["cell_type"] == "code" and text_of(x).startswith("live(") and text_of(x) in texts(newest())
    )
    cell["source"] = f"{text_of(cell)}  # my favourite"
    now = folder.updated(old)
    assert text_of(now["cells"][position(newest(), cell["id"])]) == cell["source"]
    assert len(now["cells"]) == len(newest()["cells"])


def test_a_helper_stays_above_its_answer_when_the_sections_change_places():
    new, helper = newest(), code_cell("def helper(p):\n    return 1")
    old = notebook("1-prediction", {"perplexity": "def perplexity(p):\n    return helper(p)"})
    old["cells"][:0] = [old["cells"].pop(), helper]
    now = [text_of(cell) for cell in carry(old["cells"], new["cells"], edition_of(new), SHEETS[NAME]).cells]
    assert now[now.index(helper["source"]) + 1].startswith("# exercise: perplexity\n")


def test_a_download_from_the_book_is_merged_with_the_work_that_is_there(folder, tmp_path):
    right, wrong = TASKS["perplexity"].solution, "def perplexity(p):\n    return 7"
    counter = TASKS["bigram-counter"].solution
    work = notebook("1-prediction", {"perplexity": right, "bigram-counter": "class BigramCounter: pass"})
    work["cells"].insert(3, prose("My note."))
    download = notebook("1-prediction", {"perplexity": wrong, "bigram-counter": counter, WRITTEN: "From the book."})
    copy = save(download, tmp_path / "Downloads" / "1-prediction (2).ipynb")
    now = folder.updated(work, copy)
    assert folder.passed() == {"perplexity", "bigram-counter"} and folder.written()[WRITTEN] == "From the book."
    assert texts(now)[3] == "My note." and "perplexity differently. The one that was there stays" in folder.said
    assert "return 7" in "".join(texts(now)[-2:]) and "class BigramCounter: pass" in "".join(texts(now)[-2:])
    assert folder.updated(now, copy) == now and "nothing new" in folder.said


def test_a_download_from_the_released_book_arrives_too(folder, tmp_path):
    now = folder.updated(newest(), save(released(), tmp_path / "download.ipynb"))
    assert len(now["cells"]) == len(newest()["cells"]) and folder.passed() == answers_in(released()).keys() - {WRITTEN}


def test_a_teachers_assignment_is_left_as_it_was_released(folder):
    folder.path.parent.mkdir(parents=True)
    folder.path.with_suffix(".checks.json").write_text(SHEETS[NAME].dumps(), encoding="utf-8")
    assert folder.updated(released()) == released()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("update nowhere", "is not a work folder"),
        ("update my-course missing.ipynb", "missing.ipynb does not exist"),
        ("update essay.ipynb", "holds no exercises of this course"),
        ("update assigned.ipynb", "part of a teacher's assignment"),
        ("update my-course .", "give one work folder"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(folder, tmp_path, arguments, cause):
    save(released(), folder.path)
    save({"cells": [prose("An essay.")]}, tmp_path / "essay.ipynb")
    save(newest() | {"metadata": {"lmcourse": {"assignment": "week-1"}}}, tmp_path / "assigned.ipynb")
    done = run(*arguments.split(), cwd=tmp_path)
    assert done.returncode == 2 and cause in done.stderr
    assert list(folder.root.rglob("*.ipynb")) == [folder.path] and json.loads(folder.path.read_bytes()) == released()


def test_a_damaged_notebook_is_named_and_left_and_the_rest_are_updated(folder, tmp_path):
    save(released(), folder.path)
    (damaged := folder.path.with_name("2-tokens.ipynb")).write_bytes(b'{"cells": [')
    done = run("update", cwd=tmp_path)
    assert done.returncode == 1 and "2-tokens.ipynb is cut short" in done.stderr and "Updated 1 notebook" in done.stdout
    assert damaged.read_bytes() == b'{"cells": ['
