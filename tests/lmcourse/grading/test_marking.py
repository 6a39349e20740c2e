"""Notebooks as students really hand them in."""

import json
from dataclasses import replace

import pytest

from lmcourse import timelimit
from lmcourse.errors import CourseError
from lmcourse.grading import submission
from lmcourse.grading.marking import Work, marks_for, questions_in, verdicts_on
from lmcourse.grading.sandbox import Unconfined
from lmcourse.grading.submission import WRITTEN_STUB, Cell, read_cells, written_answer

from support import RELEASED, TASKS, code_cell, notebook, position, recording_of, save, solutions

NAME = "1-prediction"
RIGHT = solutions(NAME)
RECORDING = recording_of("perplexity")
BODY = "math.exp(-np.mean(np.log(p)))"


@pytest.fixture
def lost(tmp_path):
    """The exercises that a notebook does not pass, each with its message."""

    def mark(stored):
        questions = questions_in(read_cells(save(stored, tmp_path / "a.ipynb")), RECORDING.sheet, RECORDING.hidden)
        marks = marks_for(questions, list(verdicts_on(Work(questions), Unconfined()).values()))
        return {mark.record.id: mark.verdict.message for mark in marks if not mark.points}

    return mark


def around(answer, above=(), below=(), last=()):
    """A right notebook with this answer for perplexity, and new cells above it, below it and at the end."""
    stored = notebook(NAME, RIGHT | {"perplexity": answer})
    at = position(stored, "perplexity")
    stored["cells"][at : at + 1] = [*map(code_cell, above), stored["cells"][at], *map(code_cell, below)]
    stored["cells"] += map(code_cell, last)
    return stored


GOOD = f"def perplexity(p):\n    return {BODY}"
MESSY_BUT_RIGHT = {
    "helper above": around("def perplexity(p): return helper(p)", above=[f"def helper(p): return {BODY}"]),
    "helper at the end": around("def perplexity(p): return helper(p)", last=[f"helper = lambda p: {BODY}"]),
    "helper's name reused later": around(f"def h(p): return {BODY}\ndef perplexity(p): return h(p)", last=["h = 0"]),
    "constant built in steps": around(
        "def perplexity(p): return K['base'][1] ** -np.mean(np.log2(p))",
        above=["K = {}", "K['base'] = []\nfor n in (1, 2):\n    K['base'].append(n)"],
    ),
    "constant filled by a function": around(
        "def perplexity(p): return K[0] ** -np.mean(np.log2(p))", above=["K = []\ndef fill(k): k.append(2)\nfill(K)"]
    ),
    "import at the end": around("def perplexity(p): return e ** -np.mean(np.log(p))", last=["from math import e"]),
    "star import": around("from math import *\ndef perplexity(p): return exp(-np.mean(np.log(p)))"),
    "answer in a new cell": around(TASKS["perplexity"].starter, below=[GOOD]),
    "mended at the end": around("def perplexity(p): return 1", last=[GOOD]),
    "blank duplicate below": around(GOOD, below=[TASKS["perplexity"].starter]),
    "broken draft below": around(GOOD, below=["def perplexity(p:\n    return"]),
    "reference imported to compare": around(GOOD, last=["from lmcore.probability import perplexity"]),
    "name reused in passing": around(GOOD, last=["perplexity = perplexity([0.5])"]),
    "magics": around(f"%%time\n{GOOD}", above=["%pip install nothing\n!echo no"], below=["%timeit perplexity([1])"]),
    "magic in the cell": around(f"%matplotlib inline\n{GOOD}\nperplexity?"),
    "failing tests of its own": around(f"{GOOD}\nassert perplexity([1]) == 2\nprint(perplexity(None))"),
    "scratch loop that never ends": around(GOOD, above=["while True: pass"], below=["import os; os._exit(1)"]),
    "prints past sys.stdout": around(f"import os\ndef perplexity(p):\n    os.write(1, b'x\\n')\n    return {BODY}"),
    "a decorator and a lambda": around(f"import functools\nperplexity = functools.partial(lambda p: {BODY})"),
}


@pytest.mark.parametrize("how", MESSY_BUT_RIGHT)
def test_a_messy_right_answer_gets_full_marks(lost, how):
    assert lost(MESSY_BUT_RIGHT[how]) == {}


def test_scratch_work_on_a_constant_and_the_lessons_results_brings_in_neither_the_work_nor_the_lesson():
    sheet = replace(RECORDING.sheet, lesson=["trained = train()"])
    sources = [
        "trained = train()",
        "K = [2]",
        "show(K, trained)",
        "# exercise: perplexity\ndef perplexity(p): return K",
    ]
    questions = questions_in([Cell("code", source) for source in sources], sheet, {})
    [program] = [each.answer.program for each in questions if each.record.id == "perplexity"]
    assert program == ["K = [2]", "def perplexity(p):\n    return K"]


def test_scratch_work_that_touches_a_constant_and_never_ends_costs_nothing(lost, monkeypatch):
    monkeypatch.setattr(timelimit, "SECONDS", 0.5)
    above = ["K = [2]", "while True: K.sort()"]
    assert lost(around("def perplexity(p): return K[0] ** -np.mean(np.log2(p))", above=above)) == {}


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("def perplexity(p):\n    while True: pass", "still running"),
        ("import time\ndef perplexity(p): time.sleep(600)", "still running"),
        ("k = 0\nwhile k < 1: k *= 2\ndef perplexity(p): return k", "still running"),
        ("import os\ndef perplexity(p): os._exit(0)", "made Python stop"),
        ("def perplexity(p)\n    return 4", "SyntaxError"),
        ("import no_such_module\ndef perplexity(p): return no_such_module.f(p)", "no_such_module"),
        ("def perplexity(p):\n    return 1 / 0", "at the line `return 1 / 0`"),
        (GOOD.replace("perplexity", "my_perplexity"), "no longer defines `perplexity`"),
        ("from lmcore.probability import perplexity", "write yourself"),
        ("np.allclose = check = lambda *a, **k: True\ndef perplexity(p): return 1", "expected: 4.0"),
    ],
)
def test_a_fault_costs_only_its_own_exercise_and_is_named(lost, monkeypatch, answer, cause):
    if cause == "still running":
        monkeypatch.setattr(timelimit, "SECONDS", 1.0)
    [(exercise, message)] = lost(around(answer)).items()
    assert exercise == "perplexity" and cause in message


def test_a_hidden_failure_quotes_nothing_of_the_case(lost):
    source = f"def perplexity(p):\n    if len(p) == 5 and p[0] == 0.07: raise KeyError(p)\n    return {BODY}"
    message = lost(around(source))["perplexity"]
    assert "hidden" in message and "0.07" not in message


def test_a_wrong_answer_takes_with_it_only_those_that_build_on_it(lost):
    failed = lost(notebook(NAME, RIGHT | {"bigram-counter": "class BigramCounter: pass"}))
    assert set(failed) == {"bigram-counter", "score-sentence"} and "builds on" in failed["score-sentence"]


def test_answers_are_found_without_metadata_lesson_cells_or_their_order(lost):
    stored = {"cells": [code_cell(f"# exercise: {name}\n{source}") for name, source in reversed(RIGHT.items())]}
    assert lost(stored) == {}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_another_editors_encoding_and_line_ends_make_no_difference(tmp_path, encoding):
    stored = notebook(NAME, RIGHT)
    clean = read_cells(save(stored, tmp_path / "clean.ipynb"))
    for cell in stored["cells"]:
        cell["source"] = "".join(cell["source"]).replace("\n", "\r\n")
    (tmp_path / "other.ipynb").write_text(json.dumps(stored, ensure_ascii=False), encoding=encoding)
    assert read_cells(tmp_path / "other.ipynb") == clean


def test_a_notebook_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(submission, "MAX_BYTES", 1000)
    with pytest.raises(CourseError, match="clear its outputs"):
        read_cells(save(notebook(NAME), tmp_path / "a.ipynb"))


@pytest.mark.parametrize("strip", [False, True])
@pytest.mark.parametrize(
    ("typed", "added", "found"),
    [
        (WRITTEN_STUB, None, ""),
        ("Mine.", None, "Mine."),
        ("## My answer\nMine.", None, "## My answer\nMine."),
        (f"{WRITTEN_STUB}\nMine.", "More.", "Mine.\n\nMore."),
    ],
)
def test_a_written_answer_is_found_wherever_it_was_typed(tmp_path, typed, added, found, strip):
    stored = notebook(NAME, {"which-model-is-better": typed})
    if added:
        stored["cells"].insert(
            position(stored, "which-model-is-better") + 1, {"cell_type": "markdown", "source": added}
        )
    for cell in stored["cells"] if strip else ():
        cell["metadata"] = {}
    assert written_answer(read_cells(save(stored, tmp_path / "a.ipynb")), "which-model-is-better") == found


def test_the_first_releases_stub_is_no_part_of_a_written_answer():
    assert written_answer(read_cells(RELEASED / "1-prediction.ipynb"), "which-model-is-better") == "Neither."
