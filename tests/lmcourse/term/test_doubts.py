"""What goes to the teacher, what is credited, and what cannot stop the class."""

import importlib.util
import json
import os
import resource
import subprocess
import sys
import zipfile

import pytest

from lmcourse import timelimit
from lmcourse.environment import usable_cores
from lmcourse.exercises.checking import PASS_MARK
from lmcourse.grading import runner, submission

from classroom import lmcourse, need_sandbox, sandbox_flags, zipped
from coins import COINS, HEADS, RIGHT, WRONG_DOUBLE, Term
from support import code_cell, position, run, save

pytestmark = pytest.mark.slow
HELPER = "from helpers import twice\ndef double(x): return twice(x)"
HOARDS = """import numpy as np
def double(x):
    np.kept = None
    np.kept = np.empty(10**9 + 10**8, 'b')
    return 2 * x"""
NEEDS_ROOM = "import numpy as np\ndef quadruple(x): return np.empty(10**9 + 10**8, 'b').size and 4 * x"
NEWER = "def double[T](x: T): return x + x"


def of_kind(kind, stored, fenced=False):
    cell = stored["cells"][position(stored, "double")]
    cell |= {"cell_type": kind, "source": f"```python\n{cell['source']}\n```" if fenced else cell["source"]}
    return stored


def with_pass(stored, exercise, words="Right on all 1 cases."):
    shown = {"output_type": "display_data", "metadata": {}, "data": {"text/plain": [f"{PASS_MARK} {words}"]}}
    stored["cells"][position(stored, f"{exercise}-check")]["outputs"] = [shown]
    return stored


def class_of(notebook):
    """Each student's notebook, status and score out of 7, and words that the report must have for them."""
    from_a_file = "def double(x): return x * int(open('two.txt').read())"
    return {
        "missing package": (
            notebook(double="import no_such\ndef double(x): return no_such.f(x)"),
            "needs review",
            4,
            "imports no_such",
        ),
        "imports it inside": (
            notebook(double="def double(x):\n    import nor_this"),
            "needs review",
            4,
            "imports nor_this",
        ),
        "never uses it": (notebook(double=f"import no_such\n{RIGHT['double']}"), "graded", 7, ""),
        "forgot the module": (notebook(double=HELPER), "needs review", 4, "imports helpers"),
        "own module": (notebook(double=HELPER), "graded", 7, ""),
        "zipped module": (None, "graded", 7, ""),
        "newer syntax": (
            notebook(double=NEWER),
            *(("needs review", 4, "newer Python") if sys.version_info < (3, 12) else ("graded", 7, "")),
        ),
        "old syntax error": (notebook(double="def double(x) return 2"), "graded", 4, ""),
        "later annotations": (notebook(double="def double(x: Number): return x + x"), "graded", 7, ""),
        "markdown": (of_kind("markdown", notebook(), fenced=True), "needs review", 7, "in a markdown cell"),
        "raw": (of_kind("raw", notebook(double=WRONG_DOUBLE)), "needs review", 4, "in a raw cell"),
        "blank markdown": (of_kind("markdown", notebook(double=None)), "graded", 4, ""),
        "passed at home": (
            with_pass(notebook(double=from_a_file), "double"),
            "needs review",
            4,
            "on the student's machine",
        ),
        "claims a blank": (with_pass(notebook(pair=None), "pair"), "needs review", 5, "on the student's machine"),
        "right form": (with_pass(notebook(pair="low = high = 0"), "pair", "That has the right form."), "graded", 5, ""),
        "fails a hidden case": (
            with_pass(notebook(quadruple="def quadruple(x): return 16"), "quadruple"),
            "graded",
            5,
            "",
        ),
        "asleep": (
            notebook(quadruple="import time\ndef quadruple(x): time.sleep(99)"),
            "needs review",
            5,
            "spent waiting",
        ),
        "endless": (notebook(quadruple="def quadruple(x):\n    while True: pass"), "graded", 5, ""),
        "endless in C": (notebook(quadruple="def quadruple(x): return sum(range(10**13))"), "graded", 5, ""),
        "takes the memory": (notebook(double=HOARDS, quadruple=NEEDS_ROOM), "graded", 7, ""),
        "half right": (notebook(pair="low = 1\nhigh = ..."), "graded", 6, ""),
        "second guess below": (notebook(pair="low = 1\nhigh = 3", below=["high = 2"]), "graded", 6, ""),
        "second guess by a call": (notebook(pair="low = 1\nhigh = 2\nexec('hi' + 'gh = 3')"), "graded", 6, ""),
        "follows through": (notebook(double=WRONG_DOUBLE), "graded", 4, ""),
        "follows a blank": (notebook(double=None), "graded", 4, ""),
        "both wrong": (notebook(double=WRONG_DOUBLE, quadruple="def quadruple(x): return double(x)"), "graded", 2, ""),
        "fishes for the reference": (
            notebook(
                double=WRONG_DOUBLE,
                quadruple="import inspect\ndef quadruple(x): raise KeyError(inspect.getsource(double))",
            ),
            "graded",
            2,
            "",
        ),
        "__a": (notebook(), "graded", 7, ""),
    }


STUDENTS = list(
    class_of(lambda **options: {"cells": [{"id": f"{x}{y}", "source": ""} for x in RIGHT for y in ("", "-check")]})
)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    term = Term(tmp_path_factory.mktemp("term"), "odd %20 name?")
    term.expected = class_of(term.notebook)
    for student, (stored, *_) in term.expected.items():
        if stored:
            save(stored, term.inbox / student / "a.ipynb")
    (term.inbox / "own module" / "helpers.py").write_text(
        "def twice(x):\n    display(x)\n    return 2 * x", encoding="utf-8"
    )
    package = {"w/helpers/__init__.py": "from .inner import twice", "w/helpers/inner.py": "def twice(x): return 2 * x"}
    zipped({"w/a.ipynb": term.notebook(double=HELPER), **package}, term.inbox / "zipped module" / "a.zip")
    term.hand_in(".a")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(timelimit, "SECONDS", 1.0)
        patch.setattr(runner, "PATIENCE", 8)  # So that a busy test machine does not look like one.
        term.said = term.grade()
    return term


@pytest.mark.parametrize("student", STUDENTS)
def test_each_gets_the_status_and_the_score_that_is_due(graded, student):
    _, status, score, cause = graded.expected[student]
    row = graded.rows()[student]
    assert (row["status"], row["score"]) == (status, str(score)) and cause in row["notes"]
    first = graded.report().partition("Needs attention")[0]
    assert (f" {student} , {COINS}" in first) == (status == "needs review") and cause in first


def test_what_needs_review_is_not_exported_until_the_teacher_has_given_a_score(term):
    term.hand_in("ada", double=HELPER)
    term.grade()
    sheet = ["Student,ID,SIS Login ID,Section", "Ada,1,ada,A"]
    said, rows = term.export("canvas", sheet, "--unfinished", "--zero-missing")
    assert rows[1][COINS] == "" and "Ada: needs review (double: it imports helpers" in said
    term.give("ada", "double", 2.5)
    assert "\n0 answers were run" in term.grade() and term.export("canvas", sheet)[1][1][COINS] == "6.5"


def test_no_solution_reaches_a_student_and_a_hidden_folder_is_named(graded):
    assert "with a working “The double” in place of yours" in graded.page("follows through")
    written = [
        path.read_text(encoding="utf-8")
        for part in ("feedback", "results")
        for path in graded.folder.glob(f"{part}/*/*")
    ]
    assert "return x" in graded.page("fishes for the reference") and not [
        text for text in written if "2 * x * 1" in text
    ]
    assert ".a was left out" in graded.said


def test_check_and_submit_read_a_notebook_as_the_grader_does_and_submit_says_what_passed(term):
    term.do("release", 2, "--notebook", "heads")
    zipfile.ZipFile(term.folder / "release" / f"{COINS}.zip").extractall(work := term.root / "work")
    (term.root / "two.txt").write_text("2", encoding="utf-8")
    at_home = f"def quadruple(x): return double(x) * int(open({str(term.root / 'two.txt')!r}).read())"
    save(term.notebook(double=HELPER, quadruple=at_home), work / COINS / f"{HEADS}.ipynb")
    for name, text in {"helpers.py": "def twice(x): return 2 * x", "diary.py": "private"}.items():
        (work / COINS / name).write_text(text, encoding="utf-8")
    assert [x["status"] for x in json.loads(lmcourse("check", work, "--json"))["exercises"]] == [
        "form only",
        "passed",
        "passed",
    ]
    lmcourse("submit", 2, work, "--out", out := term.inbox / "ada" / "a.zip")
    assert zipfile.ZipFile(out).namelist() == [f"{COINS}/{HEADS}.ipynb", f"{COINS}/helpers.py"]
    (term.root / "two.txt").unlink()
    assert "passed its check on the student's machine" in term.grade() and term.marks() == {
        "ada": ("needs review", "5")
    }


def test_a_package_that_is_installed_is_marked_or_sent_to_the_teacher(term):
    if not importlib.util.find_spec("torch"):
        pytest.skip("needs torch, from the `peers` extra")
    term.hand_in("ada", double="import torch\ndef double(x): return (2 * torch.tensor(x)).item()")
    term.grade()
    assert term.marks()["ada"] in [("graded", "7"), ("needs review", "4")]


def test_a_right_answer_beside_busy_loops_is_never_finally_wrong(term, monkeypatch):
    monkeypatch.setattr(timelimit, "SECONDS", 1.0)
    slow = """from time import process_time
def quadruple(x):
    end = process_time() + 0.7
    while process_time() < end: pass
    return 4 * x"""
    term.hand_in("ada", quadruple=slow)
    loops = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(2 * usable_cores())]
    try:
        term.grade()
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()
    assert term.marks()["ada"] in [("graded", "7"), ("needs review", "5")]
    monkeypatch.undo()
    term.grade()
    assert term.marks()["ada"] == ("graded", "7")


def test_a_notebook_cannot_keep_the_grader_for_ever(term, monkeypatch):
    monkeypatch.setattr(runner, "NOTEBOOK_SECONDS", 3.0)
    term.hand_in("ada", double="import time\ndef double(x): time.sleep(999)")
    assert "had already taken 3 seconds" in term.grade() and term.marks()["ada"][0] == "needs review"


def test_the_lessons_training_is_not_run_for_scratch_work_that_prints_it(term):
    term.edit(training="trained = __import__('os')._exit(1)")
    term.do("release", 2)
    above = ["print(trained)", "T = {}\ndef keep(k): T[0] = k\nkeep(2)", "print(T, trained)"]
    save(
        term.notebook(release=COINS, above=above, double="def double(x): return T[0] * x"),
        term.inbox / "ada" / "a.ipynb",
    )
    term.grade()
    assert term.marks() == {"ada": ("graded", "7")}


def test_what_is_built_to_be_slow_to_read_costs_only_its_own_student(term):
    term.hand_in("ada")
    term.hand_in("newlines", below=["\n" * 99_999])
    zipped({"a.ipynb": b'{"cells": [' + b"{}," * 63_000_000 + b"{}]}"}, term.inbox / "braces" / "a.zip")
    save({"cells": [code_cell("")] * 5001}, term.inbox / "cells" / "a.ipynb")
    command = ["grade", term.inbox, "--class", term.folder, "--course", term.course, *sandbox_flags()]
    two_gigabytes = (2 * 2**30,) * 2
    done = run(*command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, two_gigabytes))
    assert done.returncode == 0, done.stderr
    assert term.marks() == {"ada": ("graded", "7")} | dict.fromkeys(("newlines", "braces", "cells"), ("unreadable", ""))


def test_code_that_is_slow_to_parse_is_bounded_too(term, monkeypatch):
    monkeypatch.setattr(submission, "READING_SECONDS", 1.0)
    term.hand_in("ada")
    term.hand_in("magics", above=[f"x{n} = 1\n" + "%time x\n" * 12_000 for n in range(9)])
    term.grade()
    assert term.marks() == {"ada": ("graded", "7"), "magics": ("unreadable", "")}


@pytest.mark.parametrize("kilobytes", [8, 100, 260])
def test_a_full_disk_is_one_line(term, kilobytes):
    need_sandbox()
    for student in "abcdef":
        term.hand_in(student)
    term.folder.mkdir()
    small = ["bwrap", "--dev-bind", "/", "/", "--size", str(1024 * kilobytes), "--tmpfs", term.folder, sys.executable]
    command = [
        *small,
        "-m",
        "lmcourse",
        "grade",
        term.inbox,
        "--class",
        term.folder,
        "--course",
        term.course,
        "--no-sandbox",
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False, env=os.environ | {"LC_ALL": "C"})
    assert done.stderr.count("\n") == 1, done.stderr
    line = done.stderr
    assert done.returncode == 2 and ("No space left" in line or "disk is full" in line)
