"""Backups and notebooks, brought into what a browser keeps."""

import json
import tempfile
import zipfile
from pathlib import Path

import pytest

from lmcourse.exercises.record import installed_sheets
from lmcourse.grading.submission import LONGEST_CELL, digest
from lmcourse.web.bringing_in import bring_in
from lmcourse.web.checks import check
from lmcourse.web.kept_work import ANSWER, BORROWED, SET_ASIDE

from support import CHAPTER, RELEASED, TASKS, code_cell, notebook, position

NAME, ESSAY = "1-prediction", "which-model-is-better"
LESSON, CELL = f"{CHAPTER}/{NAME}", f"cell.{CHAPTER}.{NAME}."
SHEETS = {f"{sheet.chapter}/{sheet.name}": sheet for sheet in installed_sheets()}
FIRST_RELEASE = {key: json.loads(x) for key, x in json.loads((RELEASED / "browser-answers.json").read_bytes()).items()}
WORK = zipfile.ZipFile(RELEASED / "work.zip")
STARTER, BODY = TASKS["perplexity"].starter, "math.exp(-np.mean(np.log(p)))"
GOOD, WRONG = f"def perplexity(p):\n    return {BODY}", "def perplexity(p):\n    return 1"
IMPORTS = SHEETS[LESSON].lesson[0]


class Browser:
    def __init__(self, entries=()):
        self.entries = dict(entries)

    def bring(self, *files, name="work.ipynb"):
        """The words about the files."""
        with tempfile.TemporaryDirectory() as folder:
            places = {"2" * at + name: f"{folder}/{at}" for at in range(len(files))}
            for place, file in zip(places.values(), files, strict=True):
                Path(place).write_bytes(file if isinstance(file, bytes) else json.dumps(file).encode())
            reply = bring_in(places, self.entries)
        self.changes, self.refused = reply["changes"], ["refused" in report for report in reply["reports"]]
        self.entries |= self.changes
        return " ".join(report["words"] for report in reply["reports"])

    def restore(self, entries, **fields):
        return self.bring({"format": "lmcourse-backup", "version": 1, "entries": entries} | fields, name="b.json")

    @property
    def sources(self):
        return {key.removeprefix(ANSWER): x["source"] for key, x in self.entries.items() if key.startswith(ANSWER)}

    def aside(self, name):
        return self.entries.get(SET_ASIDE + name, {}).get("sources", [])

    def passes(self, exercise):
        return check(lambda printed: None, LESSON, exercise, self.sources)["status"] == "passed"


def answer(name, source, **fields):
    return {ANSWER + name: {"version": 1, "source": source, "passed": False} | fields}


def around(source, above=(), below=(), last=()):
    """A notebook with this answer for perplexity, and new cells above it, below it and at the end."""
    stored = notebook(NAME, {"perplexity": source})
    at = position(stored, "perplexity")
    stored["cells"][at : at + 1] = [*map(code_cell, above), stored["cells"][at], *map(code_cell, below)]
    stored["cells"] += map(code_cell, last)
    return stored


def stripped(stored):
    return {"cells": [{"cell_type": cell["cell_type"], "source": cell["source"]} for cell in stored["cells"]]}


def test_what_the_first_release_stored_is_restored_with_its_passes_and_only_once():
    browser = Browser()
    assert browser.restore(FIRST_RELEASE) == "b.json: restored 4 answers."
    assert browser.entries == FIRST_RELEASE
    assert "already has" in browser.restore(FIRST_RELEASE) and browser.changes == {}


def test_what_is_replaced_is_the_first_to_be_restored_and_keeps_its_pass():
    code = {"perplexity": GOOD}
    browser = Browser(answer("perplexity", GOOD, passed=True, passedWith=code))
    browser.entries[SET_ASIDE + "perplexity"] = {"version": 1, "sources": ["here = 1", WRONG]}
    backup = answer("perplexity", WRONG) | {SET_ASIDE + "perplexity": {"version": 1, "sources": ["there = 1", GOOD]}}
    assert "restored 1 answer and 1 earlier version. One replaced other work" in browser.restore(backup)
    assert browser.aside("perplexity") == ["here = 1", "there = 1", GOOD]
    assert browser.entries[ANSWER + "perplexity"] == {
        "version": 1,
        "source": WRONG,
        "passed": False,
        "passedWith": code,
    }
    assert "already has" in browser.restore(backup) and browser.changes == {}


def test_what_is_untouched_neither_replaces_work_nor_is_set_aside():
    cell = CELL + digest(IMPORTS)
    untouched = answer("perplexity", STARTER) | answer(cell, IMPORTS) | answer(ESSAY, "") | answer(CELL + "scratch", "")
    work = {key: {"version": 1, "source": "mine = 1", "passed": False} for key in untouched}
    browser = Browser(work)
    assert "no work" in browser.restore(untouched) and "no work" in browser.bring(notebook(NAME))
    assert browser.entries == work
    browser = Browser(untouched)
    assert browser.restore(work) == "b.json: restored 2 answers, 1 edited cell and 1 scratch cell."
    assert browser.entries == work


def test_a_loan_is_restored_unless_the_learners_own_has_passed():
    loan = {BORROWED + "bigram-counter": {"version": 1, "borrowed": True}}
    assert Browser().restore(loan) == "b.json: restored 1 borrowed exercise."
    (browser := Browser(FIRST_RELEASE)).restore(loan)
    assert browser.changes == {}


def test_an_entry_that_is_newer_damaged_or_not_ours_is_named_and_costs_no_other():
    browser = Browser({ANSWER + "here": {"version": 2}})
    odd = {ANSWER + "there": {"version": 2}, ANSWER + "odd": {"version": 1, "source": 3}, "theme": "dark"}
    words = browser.restore(odd | answer("here", "x") | answer("perplexity", GOOD))
    assert browser.changes == answer("perplexity", GOOD)
    assert "saved them: here and there." in words and "damaged: odd and theme." in words


BACKUP = json.dumps({"format": "lmcourse-backup", "version": 1, "entries": FIRST_RELEASE}).encode()
REFUSED = {
    "is a backup of version 7": ("b.json", BACKUP.replace(b'"version": 1', b'"version": 7', 1)),
    "b.json is cut short": ("b.json", BACKUP[:-40]),
    "b.json is empty": ("b.json", b""),
    "a.png is neither a backup": ("a.png", b"\x89PNG\r\n\x1a\n\xff"),
    "b.json is neither a backup": ("b.json", b'{"version": 1, "entries": {}}'),
    "a.ipynb is cut short": ("a.ipynb", json.dumps(around(GOOD)).encode()[:9000]),
    "holds no exercises": (f"{NAME}.ipynb", {"cells": [code_cell("x = 1")]}),
    "several lessons": ("a.ipynb", {"cells": notebook(NAME)["cells"] + notebook("2-tokens")["cells"]}),
    "shorten it": ("a.ipynb", around(GOOD + "#" * LONGEST_CELL)),
}


@pytest.mark.parametrize("words", REFUSED)
def test_a_file_that_cannot_be_used_changes_nothing(words):
    browser, (name, content) = Browser(answer("perplexity", "mine = 1")), REFUSED[words]
    assert words in browser.bring(content, name=name)
    assert browser.refused == [True] and browser.changes == {}


def test_of_several_files_the_last_wins_and_a_bad_one_costs_only_itself():
    files = (around(WRONG), b"{", json.dumps(around(GOOD)).encode("utf-16"))
    (browser := Browser()).bring(*files, name="renamed (1).txt")
    assert browser.refused == [False, True, False] and browser.passes("perplexity")
    assert browser.aside("perplexity") == [f"# exercise: perplexity\n{WRONG}"]
    browser.bring(*files)
    assert browser.changes == {}


@pytest.mark.parametrize("path", [name for name in WORK.namelist() if name.endswith(".ipynb")])
def test_a_notebook_of_the_first_release_gives_its_answers_and_none_of_its_lesson(path):
    stored, sheet = json.loads(WORK.read(path)), SHEETS[path.removeprefix("my-course/").removesuffix(".ipynb")]
    typed = {cell["id"]: "".join(cell["source"]) for cell in stored["cells"]}
    (browser := Browser()).bring(stripped(stored))
    assert browser.sources == {record.id: typed[record.id] for record in sheet.exercises if record.id in typed}


def test_a_stripped_notebook_leaves_the_lessons_text_out_and_says_so():
    browser = Browser()
    words = browser.bring(stripped(notebook("1-instructions", chapter="sequel")))
    assert browser.changes == {} and "text cells were left out" in words


FILLED = "def perplexity(p): return K[0] ** -np.mean(np.log2(p))"
MESSY = {
    "helper at the end": around("def perplexity(p): return helper(p)", last=[f"helper = lambda p: {BODY}"]),
    "helper's name reused": around("def perplexity(p): return h(p)", [f"def h(p): return {BODY}"], last=["h = 0"]),
    "constant built in steps": around(FILLED, above=["K = []; n = 1", "for _ in range(n):\n    K.append(2)"]),
    "constant changed below": around(f"K = []\n{FILLED}", below=["K.append(2)"]),
    "table filled by a call": around(FILLED, above=["K = {}\ndef register(x): K[0] = x", "register(2)"]),
    "global": around(FILLED, above=["def prepare():\n    global K\n    K = [2]\nprepare()"]),
    "import at the end": around("def perplexity(p): return e ** -np.mean(np.log(p))", last=["from math import e"]),
    "star import": around("def perplexity(p): return exp(-np.mean(np.log(p)))", above=["from math import *"]),
    "last output": around(f"K = _\n{FILLED}", above=["[1 + 1]"]),
    "answer in a new cell": around(STARTER, below=[GOOD]),
    "blank duplicate below": around(GOOD, below=[STARTER]),
    "broken draft below": around(GOOD, below=["def perplexity(p:\n    return"]),
    "broken, and mended at the end": around("def perplexity(p:", last=[GOOD]),
    "experiment at the end": around(GOOD, last=[WRONG]),
    "reference imported": around(GOOD, last=["from lmcore.probability import perplexity"]),
    "magics": around(f"%%time\n{FILLED}", above=["%pip install nothing\nK = [2]"]),
}


@pytest.mark.parametrize("how", MESSY)
def test_a_messy_right_answer_passes_in_the_page(how):
    (browser := Browser()).bring(MESSY[how])
    assert browser.passes("perplexity"), browser.sources
    browser.bring(MESSY[how])
    assert browser.changes == {}


def test_of_two_versions_the_one_that_passed_in_the_notebook_is_taken_and_the_other_set_aside():
    stored = around(WRONG, last=[GOOD])
    passed = {"execution_count": 3, "outputs": [{"data": {"text/plain": "✓ Passed."}}]}
    stored["cells"][position(stored, "perplexity")]["execution_count"] = 1
    stored["cells"][-1]["execution_count"] = 2
    stored["cells"][position(stored, "perplexity-check")] |= passed
    assert "more than one version" in (browser := Browser()).bring(stored)
    assert browser.passes("perplexity") and browser.aside("perplexity") == [f"# exercise: perplexity\n{WRONG}"]


def test_the_learners_text_is_kept_their_other_cells_are_scratch_and_none_is_run(tmp_path):
    helper = "# Natural logs.\ndef mean_log( p ):\n    return np.log(p).mean()  # not the sum"
    scratch = f"import statistics as s\nopen({str(tmp_path / 'ran')!r}, 'w')"
    own = "def perplexity(p):\n    return s.fmean([np.exp(-mean_log(p))])  # ក"
    stored = around(own, above=[helper, scratch], last=['check("perplexity")', ""])
    stored["cells"].insert(5, {"cell_type": "markdown", "source": "Ask about\nthis."})
    stored["cells"][position(stored, digest(IMPORTS))]["source"] = f"{IMPORTS}\nimport re"
    stored["cells"][position(stored, ESSAY)]["source"] = "Neither.\n"
    (browser := Browser()).bring(stored)
    assert browser.sources == {
        "perplexity": f"# exercise: perplexity\nimport statistics as s\n\n{helper}\n\n{own}",
        ESSAY: "Neither.\n",
        CELL + digest(IMPORTS): f"{IMPORTS}\nimport re",
        CELL + "scratch": f"# Ask about\n# this.\n\n{scratch}",
    }
    assert list(tmp_path.iterdir()) == []


def test_a_raised_limit_comes_with_the_answer():
    (browser := Browser()).bring(around(GOOD, above=["import sys\nsys.setrecursionlimit(5000)"]))
    assert browser.sources == {
        "perplexity": f"# exercise: perplexity\nimport sys\n\nsys.setrecursionlimit(5000)\n\n{GOOD}"
    }


@pytest.mark.parametrize("between", ["; ", "\n", "\n\n"])
def test_a_borrow_line_becomes_a_loan_and_is_in_no_editor(between):
    line = f'from lmcourse import borrow{between}borrow("bigram-counter")'
    (browser := Browser()).bring(around(f"{GOOD}\n{line}", last=[line]))
    assert browser.entries[BORROWED + "bigram-counter"]["borrowed"]
    assert [*browser.sources] == ["perplexity"] and "borrow" not in browser.sources["perplexity"]


def test_an_answer_for_a_teachers_numbers_replaces_nothing():
    stored = notebook(NAME, {"chain-rule-by-hand": "barked_or_slept = 0.3", "perplexity": GOOD})
    stored["cells"].append(code_cell('show_question("chain-rule-by-hand", assignment="week-1")'))
    assert "teacher's numbers" in (browser := Browser()).bring(stored)
    assert [*browser.sources] == ["perplexity"]
