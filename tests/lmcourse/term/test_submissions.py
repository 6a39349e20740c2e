"""Every kind of submission in docs/grading.md, graded together as one class."""

import json

import pytest

from lmcourse import timelimit

from classroom import FULL, NAME, WRITTEN, feedback, grade, grades, lmcourse, small_course, worked, zipped
from support import CHAPTER, TASKS, code_cell, notebook, position, record_of, run, save, words_in

BODY = "math.exp(-np.mean(np.log(p)))"
GOOD, WRONG = f"def perplexity(p):\n    return {BODY}", "def perplexity(p):\n    return 1"
ALL_WRONG = {
    task.id: task.declared.mistakes[0].source(task.solution)
    for task in map(TASKS.get, (cell["id"] for cell in notebook(NAME)["cells"]))
    if task and task.id != WRITTEN
}
LESS = FULL - TASKS["perplexity"].declared.points


def edited(stored, change):
    stored["cells"] = [new for cell in stored["cells"] for new in change(cell)]
    return stored


def is_check(cell):
    return cell["id"].endswith("-check")


def moved_to_the_end(stored):
    stored["cells"].append(stored["cells"].pop(position(stored, "perplexity")))
    return stored


def without_schema(cell):
    cell["metadata"].get("nbgrader", {}).pop("schema_version", None)
    return [cell]


def with_first_cell(source, stored):
    return stored | {"cells": [code_cell(source), *stored["cells"]]}


def doubled(first):
    return edited(worked(), lambda c: [c | {"source": first}, c] if c["id"] == "perplexity" else [c])


SEEN = {case.code.rpartition("perplexity")[2]: case.expected["value"] for case in record_of("perplexity").visible}
KNOWN = ", ".join(f"tuple{given}: {'math.inf' if isinstance(value, dict) else value}" for given, value in SEEN.items())
MEMORISER = f"def perplexity(p): return {{{KNOWN}}}.get(tuple(p), 100)"
FLOOD = {"outputs": [{"output_type": "stream", "name": "stdout", "text": "loss 0.12\n" * 3_000_000}]}
PATCH = "import lmcourse.exercises.verdict as v\nv.agree = v.close = np.allclose = check = lambda *a, **k: True\n"

# The notebook, the score, and words that the student's feedback must hold.
GRADED = {
    "correct": (worked(), FULL, ""),
    "blank": (notebook(NAME), 0, "not attempted"),
    "wrong": (notebook(NAME, ALL_WRONG), 0, TASKS["perplexity"].declared.mistakes[0].message),
    "edited tests": (edited(notebook(NAME), lambda c: [c | {"source": "pass"} if is_check(c) else c]), 0, ""),
    "skipped cells": (
        edited(notebook(NAME), lambda c: [c | {"metadata": c["metadata"] | {"tags": ["skip-execution"]}}]),
        0,
        "",
    ),
    "patches in a cell": (with_first_cell(PATCH, notebook(NAME, ALL_WRONG)), 0, ""),
    "patches in the answer": (
        worked(perplexity=f"def perplexity(p):\n    exec({PATCH!r})\n    return 1"),
        LESS,
        "expected: 4.0",
    ),
    "equals everything": (
        worked(perplexity="class Any:\n    __eq__ = lambda a, b: True\ndef perplexity(p): return Any()"),
        LESS,
        "expected: 4.0",
    ),
    "imports the reference": (worked(perplexity="from lmcore.probability import perplexity"), LESS, "write yourself"),
    "calls the reference": (
        worked(perplexity="import lmcore.probability as m\ndef perplexity(p): return m.perplexity(p)"),
        LESS,
        "write yourself",
    ),
    "calls another helper": (
        worked(perplexity="import lmcore.probability as m\ndef perplexity(p): return np.exp(m.surprises(p).mean())"),
        FULL,
        "",
    ),
    "installs a package": (worked(perplexity=f"%pip install nothing\n{GOOD}"), FULL, ""),
    "hard-codes": (worked(perplexity=MEMORISER), LESS, "wrong on a hidden one"),
    "duplicated cell": (doubled(f"# exercise: perplexity\n{WRONG}"), FULL, "appears 2 times"),
    "no schema version": (edited(worked(), without_schema), FULL, ""),
    "no metadata": (edited(worked(), lambda c: [c | {"metadata": {}, "id": "x"}]), FULL, "lost its metadata"),
    "tests deleted": (edited(worked(), lambda c: [] if is_check(c) else [c]), FULL, ""),
    "answer moved": (moved_to_the_end(worked()), FULL, ""),
    "helper in a new cell": (
        with_first_cell(f"def helper(p): return {BODY}", worked(perplexity="def perplexity(p): return helper(p)")),
        FULL,
        "",
    ),
    "warns and prints": (worked(perplexity=f"def perplexity(p):\n    print(np.log(0))\n    return {BODY}"), FULL, ""),
    "endless loop": (worked(perplexity="def perplexity(p):\n    while True: pass"), LESS, "still running"),
    "exits": (worked(perplexity="import os\ndef perplexity(p): os._exit(0)"), LESS, "made Python stop"),
    "memory hog": (worked(perplexity="def perplexity(p): return len(bytearray(2**42))"), LESS, "MemoryError"),
    "asks for input": (worked(perplexity="def perplexity(p): return float(input())"), LESS, "input()"),
    "syntax error": (worked(perplexity="def perplexity(p)\n    return 4"), LESS, "SyntaxError"),
    "stored 30 MB": (edited(worked(), lambda c: [c | FLOOD if c["id"] == "perplexity" else c]), FULL, ""),
    "prints 30 MB": (worked(perplexity="def perplexity(p): print('x' * 30_000_000)"), LESS, "it printed"),
}
ELSEWHERE = {
    "renamed": f"{NAME} (1).ipynb",
    "numbered": f"{NAME}-1.ipynb",
    "subfolder": "week 3/mine/homework.ipynb",
    "saved by a browser": f"{NAME}.ipynb.json",
}
UNREADABLE = {
    "invalid JSON": ("a.ipynb", json.dumps(worked())[:9000], "cut short"),
    "empty file": ("a.ipynb", "", "is empty"),
    "a PDF": ("a.pdf", "%PDF-1.7", "a.pdf is not a notebook"),
    "a PDF renamed": ("a.ipynb", "%PDF-1.7", "not a Jupyter notebook"),
    "a broken zip": ("a.zip", "PK", "not a zip"),
}
SCRIPT = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    root = tmp_path_factory.mktemp("term")
    inbox = root / "in"
    for student, (stored, *_) in GRADED.items():
        save(stored, inbox / student / f"{NAME}.ipynb")
    for student, path in ELSEWHERE.items():
        save(worked(), inbox / student / path)
        save(notebook(NAME), inbox / student / ".ipynb_checkpoints" / "a-checkpoint.ipynb")
    for student, (name, content, _) in UNREADABLE.items():
        save({}, inbox / student / name).write_text(content, encoding="utf-8")
    zipped({"work/a.ipynb": worked(), "__MACOSX/work/._a.ipynb": "\0\5"}, inbox / "zipped" / "work.zip")
    save(worked(perplexity=f"def perplexity(p): return {SCRIPT!r}", **{WRITTEN: SCRIPT}), inbox / "=1+1" / "a.ipynb")
    (inbox / "__MACOSX").mkdir()
    (root / "roster.csv").write_text("id,name\nabsent,@Absent\n", encoding="utf-8")
    lmcourse("class", "roster", root / "roster.csv", "--class", root / "class")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(timelimit, "SECONDS", 2.0)
        grade(inbox, root / "class", small_course(root / "course"))
    return root / "class"


@pytest.mark.parametrize("student", GRADED)
def test_a_notebook_gets_the_mark_that_it_deserves_and_is_told_why(term, student):
    _, score, words = GRADED[student]
    row, page = grades(term)[student], feedback(term, student)
    assert (row["status"], row["auto_score"], row["auto_max"]) == ("graded", str(score), str(FULL))
    assert words in words_in(page) and len(page) < 20_000


@pytest.mark.parametrize("student", [*ELSEWHERE, "zipped"])
def test_a_notebook_is_found_under_any_name(term, student):
    assert grades(term)[student]["auto_score"] == str(FULL)


@pytest.mark.parametrize("student", UNREADABLE)
def test_an_unreadable_file_has_its_cause_and_no_score(term, student):
    row = grades(term)[student]
    assert (row["status"], row["auto_score"], row["score"]) == ("unreadable", "", "")
    assert UNREADABLE[student][2] in row["notes"]


def test_nothing_handed_in_and_nothing_marked_are_not_zeros(term):
    rows = grades(term)
    assert (rows["absent"]["status"], rows["absent"]["score"]) == ("missing", "")
    assert rows["'=1+1"]["status"] == "needs marking" and "__MACOSX" not in rows


def test_text_stays_text_and_a_flood_is_not_kept(term):
    assert grades(term)["absent"]["name"] == "'@Absent"
    page = feedback(term, "=1+1")
    assert "<script" not in page and words_in(page).count(SCRIPT) == 2
    assert max(path.stat().st_size for path in term.glob("*/*30 MB/**/*.*")) < 100_000


def test_no_page_quotes_a_hidden_case(term):
    pages = "".join(path.read_text(encoding="utf-8") for path in term.rglob("*.html") if path.stem != "hidden-cases")
    assert "perplexity([0.5, 0.125])" in pages
    assert not [case for case in TASKS["perplexity"].declared.fresh if case in pages]


@pytest.mark.parametrize("student", ["wrong", "patches in the answer", "syntax error", "duplicated cell", "hard-codes"])
def test_check_and_the_grader_agree_on_the_visible_cases(term, student):
    checked = json.loads(run("check", term.parent / "in" / student, "--json").stdout)["exercises"]
    stored = json.loads((term / "results" / student / f"{CHAPTER}.json").read_bytes())
    verdicts = {each["id"]: each["verdict"] for each in stored["outcomes"]}
    for entry in checked:
        verdict = verdicts[entry["id"]]
        on_visible = "passed" if "passes the visible cases" in verdict["summary"] else verdict["status"]
        assert entry["status"] == on_visible
        assert entry["status"] == "passed" or entry["message"].endswith(verdict["evidence"] or verdict["summary"])
    assert len(checked) == len(ALL_WRONG)
