"""Sync, tried on the example lesson that docs/authoring.md gives."""

import json
import re

import pytest

from lmcourse.authoring.sync import sync
from lmcourse.errors import CourseError

from support import ROOT, run

EXAMPLE = re.search(r"````markdown\n(.*?)\n````", (ROOT / "docs/authoring.md").read_text(encoding="utf-8"), re.DOTALL)[
    1
]


def course_with(folder, text=EXAMPLE, name="1-mean"):
    (folder / "solutions" / "01-demo").mkdir(parents=True, exist_ok=True)
    (folder / "solutions" / "01-demo" / f"{name}.md").write_text(text, encoding="utf-8")
    return folder


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_two_runs_write_the_same_bytes(tmp_path):
    for name in ("one", "other"):
        assert run("sync", "--course", course_with(tmp_path / name)).returncode == 0
    assert contents(tmp_path / "one") == contents(tmp_path / "other")
    assert len(contents(tmp_path / "one")) == 5
    assert sync(tmp_path / "one") == []


@pytest.mark.parametrize(
    "edited", ["solutions/01-demo/1-mean.md", "solutions/01-demo/1-mean.ipynb", "notebooks/01-demo/1-mean.ipynb"]
)
def test_check_fails_on_drift_and_writes_nothing(tmp_path, edited):
    sync(course_with(tmp_path))
    (tmp_path / edited).write_bytes((tmp_path / edited).read_bytes().replace(b"one number", b"a number"))
    before = contents(tmp_path)
    done = run("sync", "--check", "--course", tmp_path)
    assert done.returncode == 1 and "out of date" in done.stdout
    assert contents(tmp_path) == before


def test_outputs_are_stored_by_execute_and_kept_while_their_cell_is_unchanged(tmp_path):
    text = "# Sums\n\n```{code-cell} ipython3\n1 + 1\n```\n\n```{code-cell} ipython3\nprint(6 * 7)\n```\n"
    sync(course_with(tmp_path, text), execute=True)
    assert sync(tmp_path, execute=True) == []
    sync(course_with(tmp_path, text.replace("1 + 1", "1 + 2")))
    cells = json.loads((tmp_path / "solutions/01-demo/1-mean.ipynb").read_bytes())["cells"]
    assert (cells[2]["outputs"], cells[3]["outputs"][0]["text"]) == ([], ["42\n"])
    with pytest.raises(CourseError, match="ZeroDivisionError"):
        sync(course_with(tmp_path, text.replace("1 + 1", "1 / 0")), execute=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tag", "claim", "passes"), [("", "True", False), ("varies", "True", True), ("varies", "first", False)]
)
def test_nbval_ignores_the_output_of_a_cell_that_varies_but_not_its_assert(tmp_path, tag, claim, passes):
    code = f"import pathlib\nran = pathlib.Path({str(tmp_path / 'ran')!r})\nfirst = not ran.exists()\nran.touch()"
    text = f"# Luck\n\n```{{code-cell}} ipython3\n:tags: [{tag}]\n{code}\nprint(first)\nassert {claim}\n```\n"
    sync(course_with(tmp_path, text), execute=True)
    done = run("--nbval", "--nbval-current-env", "solutions", cwd=tmp_path, module="pytest")
    assert ("1 passed" if passes else "1 failed") in done.stdout


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (": 2.33}", ": 2.34}", "the lesson says 2.34"),
        ('{"len(values)": "2"}', '{"len(values)": "len(values) * 1"}', "no visible case shows"),
        ('{"len(values)": "2"}', '{"size": "2"}', "not in the solution"),
        ('"mean([5])"', '"mean([])"', "must raise"),
        ('kind="build it"', 'kind="quiz"', "kind is one of"),
        ("import numpy as np", "mean = 3", "nothing else in the lesson may set it"),
        ("# exercise: mean", "# exercise: mean\n# builds on: sum", "not an earlier exercise"),
        ("# exercise: mean\n", "", "needs '# exercise: its-id'"),
        ("### Exercise: ", "### Task: ", "no '### Exercise: ' statement"),
    ],
)
def test_a_declaration_that_does_not_hold_is_refused_and_nothing_is_written(tmp_path, old, new, cause):
    assert old in EXAMPLE
    with pytest.raises(CourseError, match=cause):
        sync(course_with(tmp_path, EXAMPLE.replace(old, new)))
    assert len(contents(tmp_path)) == 1


def test_an_id_used_twice_and_a_notebook_without_a_source_are_refused(tmp_path):
    sync(course_with(tmp_path))
    with pytest.raises(CourseError, match="is in both"):
        sync(course_with(tmp_path, name="2-again"))
    (tmp_path / "solutions/01-demo/1-mean.md").unlink()
    with pytest.raises(CourseError, match="has no source"):
        sync(tmp_path)
