"""What must hold of every lesson, and of the notebooks made from it."""

import json
import os
import platform
import re
import shutil
from collections import Counter
from importlib.util import find_spec

import pytest

from lmcourse.authoring.lesson import Task
from lmcourse.authoring.lesson_pages import as_in_the_book
from lmcourse.authoring.sync import sync
from lmcourse.exercises.record import KINDS, WRITTEN
from lmcourse.web.page_cells import settings_of

from support import CHAPTERS, GPT2, LESSONS, MIMI, ROOT, SMOL, hub_model, lesson_id, need, recording_at, run

QUICK = ("02-loss/loss", "15-language-models/1-prediction")
every_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lesson_id)


def lesson_cells(lesson, kind):
    return [part.source for part in lesson.parts if not isinstance(part, Task) and part.kind == kind]


def nbval(path):
    quiet = os.environ | {"HF_HUB_DISABLE_PROGRESS_BARS": "1"}  # A lab may be the first to fetch a model's small files.
    options = "--nbval", "--nbval-current-env", "-q", "-n0", "-p", "no:cacheprovider"
    return run(*options, path, module="pytest", env=quiet)


def test_the_generated_files_are_up_to_date():
    assert sync(ROOT, write=False) == []


@pytest.mark.slow
@pytest.mark.sweep
@pytest.mark.skipif(platform.machine() != "x86_64", reason="the settings name an x86 processor's routines")
def test_they_are_the_same_on_an_older_processor():
    """A case that computes in float32 is not, and a clone would then seem out of date."""
    older = {"OPENBLAS_CORETYPE": "Nehalem", "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR"}
    done = run("sync", "--check", env=os.environ | older)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_chapter_meets_the_floors_of_the_standard(chapter):
    lessons = [lesson for lesson in LESSONS if lesson.path.parent.name == chapter]
    kinds = Counter(record.kind for lesson in lessons for record in recording_at(lesson.path).sheet.exercises)
    assert set(kinds) == {*KINDS, WRITTEN}
    assert kinds["transfer"] >= 2 and kinds.total() - kinds[WRITTEN] >= 10
    assert sum(code.count("live(") for lesson in lessons for code in lesson_cells(lesson, "code")) >= 4


@every_lesson
def test_a_lesson_ends_properly_and_is_in_the_book(lesson):
    assert [cell.splitlines()[0] for cell in lesson_cells(lesson, "markdown")[-2:]] == [
        "## What to remember",
        "## Sources",
    ]
    assert f"notebooks/{lesson_id(lesson)}\n" in (ROOT / "_toc.yml").read_text(encoding="utf-8")


@every_lesson
def test_the_instructors_notebook_has_been_run_and_passed_every_check(lesson):
    path = lesson.path.with_suffix(".ipynb")
    cells = [cell for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == "code"]
    assert all(cell["execution_count"] for cell in cells), "run `lmcourse sync --execute`"
    for cell in cells:
        if cell["id"].endswith("-check"):
            assert {output["data"]["text/plain"][0][:8] for output in cell["outputs"]} == {"✓ Passed"}
        varies = "nbval-ignore-output" in cell["metadata"].get("tags", [])
        assert varies or "<audio" not in str(cell["outputs"]), "a sound's last bits depend on the processor: tag it"
        printed = "".join(line for output in cell["outputs"] for line in output.get("text", []))
        assert "\r" not in printed, "print something after `train`, to rub out the last of its progress bar"


def marks_of(lesson):
    """Building the book runs the sequel's lessons too, with their asserts."""
    if lesson_id(lesson) in QUICK:
        return []
    return [pytest.mark.slow, pytest.mark.sweep] if lesson.chapter == "sequel" else [pytest.mark.slow]


@pytest.mark.parametrize("lesson", [pytest.param(x, marks=marks_of(x), id=lesson_id(x)) for x in LESSONS])
def test_the_instructors_notebook_passes_strict_nbval(lesson):
    done = nbval(path := lesson.path.with_suffix(".ipynb"))
    assert done.returncode == 0, done.stdout[-4000:]
    assert (
        f"{sum(cell['cell_type'] == 'code' for cell in json.loads(path.read_bytes())['cells'])} passed" in done.stdout
    )


@pytest.mark.parametrize(
    "path", [*(x.path for x in LESSONS), *ROOT.glob("book/labs/sources/*.md")], ids=lambda x: x.stem
)
def test_the_book_sends_its_reader_to_a_notebook_only_for_what_a_page_cannot_do(path):
    prose = as_in_the_book(re.sub(r"```.*?```", "", path.read_text(encoding="utf-8"), flags=re.DOTALL))
    if path.parent.name != "sources" or path.stem in settings_of(ROOT)["labs"]:
        orders = r"in (a|the) notebook|save (the|that|your)( other)? notebook|`check` cell|folder above"
        assert [each for each in prose.split("\n\n") if re.search(orders, each, re.IGNORECASE)] == []
    assert "data-book" not in prose


LABS = [
    pytest.param(path, marks=pytest.mark.sweep if path.stem == "lora" else (), id=path.stem)
    for path in sorted(ROOT.glob("book/labs/*.ipynb"))
]


@pytest.mark.slow
@pytest.mark.parametrize("path", LABS)
def test_a_lab_still_gives_its_stored_outputs(path, tmp_path):
    for model in (GPT2, SMOL, MIMI):
        if model in path.read_text(encoding="utf-8"):
            hub_model(model)
    if path.stem == "pytorch":
        need(find_spec("torch"), "torch, from the `pytorch` extra")
    done = nbval(shutil.copy(path, tmp_path))  # A lab may write beside itself.
    assert done.returncode == 0, done.stdout[-4000:]


@pytest.mark.slow
@pytest.mark.parametrize("lesson", [x for x in LESSONS if "my_file" in "".join(lesson_cells(x, "code"))], ids=lesson_id)
def test_a_project_runs_on_the_learners_own_file(lesson, tmp_path, capsys):
    mine = tmp_path / "mine.txt"
    mine.write_text("Mañana llueve.\r\nឆ្មាផឹកទឹក។ Hoy no llueve!\r\n" * 30, encoding="utf-8-sig")
    cells = lesson_cells(lesson, "code")
    project = next(cell for cell in cells if "my_file = None" in cell)
    namespace = {}
    exec(cells[0], namespace)
    exec(project, namespace)
    ours = capsys.readouterr().out
    exec(project.replace("my_file = None", f"my_file = {str(mine)!r}"), namespace)
    theirs = capsys.readouterr().out
    assert theirs != ours and theirs.count("\n") == ours.count("\n")
