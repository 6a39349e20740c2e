"""Which cells a page runs, and what they show. A browser's Python is the same code, so none is needed here."""

import ast
import json
import sys

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell

from lmcourse.authoring.changes import Watch
from lmcourse.capstone import yours_as_saved
from lmcourse.web import cells as requests
from lmcourse.web import checks, outputs
from lmcourse.web.kernel import Kernel
from lmcourse.web.needs import Cell
from lmcourse.web.page_cells import SECONDS, described, settings_of
from lmcourse.web.sheets import sheet_of

from support import CHAPTER, LESSONS, ROOT, lesson_id, solutions

PREDICTION = f"{CHAPTER}/1-prediction"
RECORDS = {record.id: record for record in sheet_of(PREDICTION).automatic}


def page_of(*sources):
    """A source may come with the names that it changes in place."""
    return [Cell(str(n), *([x] if isinstance(x, str) else x)) for n, x in enumerate(sources)]


def press_run(kernel, cells):
    """The ids of the cells that ran, what the last printed, and its reply."""
    ran = []
    for name in kernel.plan(cells):
        parts, place = [], [cell.id for cell in cells].index(name)
        reply = kernel.run(cells[: place + 1], parts.append)
        ran.append(name)
        if not reply["done"]:
            break
    return " ".join(ran), "".join(part.get("text", "") for part in parts), reply


@pytest.mark.parametrize(
    ("sources", "ran", "printed"),
    [
        (["a = 1", "b = 2", "a"], "0 2", "1"),
        (["a = 1", "a = 2", "a"], "1 2", "2"),
        (["a = 1", "a += 2", "a"], "0 1 2", "3"),
        (["a = 1", "a = 5\na"], "1", "5"),
        (["a = 1", "a = a + 1\na"], "0 1", "2"),
        (["a = [1]", "a[0] = 2", "a"], "0 1 2", "[2]"),
        (["a = [1]", "len(a)", "a"], "0 2", "[1]"),
        (["a = [1]", "b = a", ("b.append(2)", ["a", "b"]), "a"], "0 1 2 3", "[1, 2]"),
        (["loss = 9", "for n in [1]:\n    loss = n\n    print(loss)"], "1", "1"),
        (["total = 9", "for n in [1]:\n    total += n\ntotal"], "0 1", "10"),
        (["a = 9", "with __import__('io').StringIO() as a:\n    print(a.read() or 3)"], "1", "3"),
        (["a = 9", "try:\n    1 / 0\nexcept ZeroDivisionError:\n    print(a)"], "0 1", "9"),
        (["def f(): return g()", "def g(): return k", "k = 1", "k = 2", "f()"], "0 1 3 4", "2"),
        (["k = 1", "def f(): return k\nprint(f())\nk = 2"], "0 1", "1"),
        (["class A:\n    def f(self): return k", "k = 4", "A().f()"], "0 1 2", "4"),
        (["from math import *", "b = 2", "floor(pi)"], "0 2", "3"),
        (["a = 1\nassert a == 2", "a"], "0 1", "1"),
        (["'shown'"], "0", "'shown'"),
        (["'hidden';"], "0", ""),
    ],
)
def test_a_cell_runs_after_just_those_that_it_needs(sources, ran, printed):
    found = press_run(Kernel({}), page_of(*sources))
    assert (found[0], found[1].strip()) == (ran, printed)


def test_only_what_has_changed_runs_again():
    kernel, sources = Kernel({}), ["import math", "size = 2", "slow = [math.pi] * size", "len(slow)"]
    assert press_run(kernel, page_of(*sources))[:2] == ("0 1 2 3", "2\n")
    assert press_run(kernel, page_of(*sources))[0] == "3"
    press_run(kernel, page_of(*sources[:1]))
    assert press_run(kernel, page_of(*sources))[0] == "3"
    sources[1] = "size = 3"
    assert press_run(kernel, page_of(*sources))[:2] == ("1 2 3", "3\n")


def test_a_model_that_is_made_afresh_is_trained_again_before_it_is_used():
    kernel, cells = Kernel({}), page_of("model = []", ("model.append('trained')", ["model"]), "model")
    press_run(kernel, cells)
    press_run(kernel, cells[:1])
    assert press_run(kernel, cells)[:2] == ("1 2", "['trained']\n")


def test_a_cell_never_sees_what_a_cell_below_put_in_its_variable():
    kernel, cells = Kernel({}), page_of("x = 'early'", "x", "x = 'late'", "x")
    assert [press_run(kernel, cells[:end])[:2] for end in (2, 4, 2, 4)] == [
        ("0 1", "'early'\n"),
        ("2 3", "'late'\n"),
        ("1", "'early'\n"),
        ("3", "'late'\n"),
    ]


@pytest.mark.parametrize("seed", range(20))
def test_in_any_order_and_after_any_edits_a_cell_prints_what_run_all_would(seed):
    rng, kernel = np.random.default_rng(seed), Kernel({})

    def any_source():
        a, b, c = rng.choice(list("pqrs"), 3)
        forms = [f"{a} = {b} + 2 * {c}", f"{a} += {b}", f"def f(): return {a}", f"{a} = f() + 1", f"{a} = {seed}"]
        return f"{rng.choice(forms)}\nprint({c}, f())"

    sources = ["p, q, r, s = 1, 2, 3, 4\ndef f(): return 0", *(any_source() for _ in range(8))]
    for _ in range(15):
        sources[rng.integers(1, 9)] = any_source()
        end, lines = rng.integers(2, 10), []
        exec("\n".join(sources[:end]), {"print": lambda *xs, lines=lines: lines.append(" ".join(map(str, xs)))})
        assert press_run(kernel, page_of(*sources[:end]))[1].strip() == lines[-1]


def test_an_error_gives_the_lines_of_the_editors_and_stops_the_cells_that_wait_for_it():
    cells = page_of("\n# A comment.\ndef f(n):\n    return 1 / n", "print('before')\n\nx = f(0)", "x")
    ran, printed, reply = press_run(Kernel({}), cells)
    assert (ran, printed, reply["error"]) == ("0 1", "before\n", "ZeroDivisionError: division by zero")
    assert reply["where"] == "Line 3 of this cell:\n    x = f(0)\nLine 4 of an earlier cell:\n    return 1 / n"


@pytest.mark.parametrize(
    ("source", "key", "words"),
    [
        ("print(1)\nprint(2", "where", "Line 2 of this cell"),
        ("%time 1", "advice", "command of Jupyter's"),
        ("input()", "error", "put the value in the code"),
        ("raise MemoryError", "advice", "no more memory"),
        ("import sys; sys.exit(3)", "error", "SystemExit: 3"),
        ("from scipy.optimize import least_squares", "lacking", "SciPy"),
    ],
)
def test_a_usual_slip_is_named(source, key, words, monkeypatch):
    for name in ("scipy", "scipy.optimize"):
        monkeypatch.setitem(sys.modules, name, None)
    _, printed, reply = press_run(Kernel({}), page_of(source))
    assert words in reply[key] and not printed and not reply["done"]


def test_of_a_flood_the_start_and_the_end_are_shown():
    _, printed, _ = press_run(Kernel({}), page_of("for n in range(50_000): print(n)"))
    assert printed.startswith("0\n1\n") and printed.endswith("49999\n") and len(printed) < 1.1 * outputs.MOST_CHARACTERS


def test_a_project_follows_its_answer_and_never_waits_for_a_broken_one():
    chapter, name, stage = "11-transformer", "your-own-gpt", "gpt-write"
    records = {record.id: record for record in sheet_of(f"{chapter}/{name}").automatic}
    kernel, right = Kernel(records), solutions(name, chapter)[stage]
    first = Cell("first", "\n".join(sheet_of(f"{chapter}/{name}").given) + "\nfrom lmcourse import yours")
    project = Cell("project", f"my = yours({stage!r})\nprint(my.write.__module__)")

    def whose(source):
        ran, printed, _ = press_run(kernel, [first, Cell(stage, source, answers=records[stage]), project])
        return ran, printed.split()[-1] == "__main__"

    assert whose("def write(:") == (f"first {stage} project", False)
    assert whose(f"{right}\nprint(1 / 0)") == (f"{stage} project", True)
    assert whose(right.replace("def write", "def renamed")) == (f"{stage} project", False)


def test_the_build_sees_what_each_cell_changes_in_place():
    shell = InteractiveShell()
    watch = Watch(shell)
    first = """
import numpy as np
from lmcore.layers import Linear
from lmcore.optimisers import Adam
rng, data = np.random.default_rng(0), np.ones((4, 2))
model = Linear(2, 1, rng)
optimiser, batches = Adam(model.parameters(), 0.1), (row for row in data)
def counter():
    seen = []
    return lambda: seen.append(1)
count = counter()
"""
    later = {
        "noise = rng.normal()": ["rng"],
        "print(data.sum(), rng, count)": [],
        "data *= 2": ["data"],
        "model(data).sum().backward()": ["model", "optimiser"],
        "optimiser.step()": ["model", "optimiser"],
        "next(batches)": ["batches"],
        "count()": ["count"],
    }
    assert all(shell.run_cell(source).success for source in (first, *later))
    assert [sorted(names) for names in watch.changes[1:]] == list(later.values())


def checked(exercise, answer, *lesson_cells):
    cells = [{"id": f"cell.{n}", "source": source} for n, source in enumerate(lesson_cells)]
    cells, printed = [*cells, {"id": exercise, "source": answer}], []
    return checks.check(printed.append, PREDICTION, exercise, {exercise: answer}, cells=cells), "".join(printed)


def test_a_check_has_the_cells_that_the_answer_uses_and_no_others():
    answer = "def perplexity(p):\n    print('at', len(p))\n    return my.exp(-my.log(p).mean())\nprint('own')"
    verdict, printed = checked("perplexity", answer, "import numpy as my", "while True: pass")
    assert (verdict["status"], sorted(verdict["uses"])) == ("passed", ["cell.0", "perplexity"])
    assert len(printed.splitlines()) == printed.count("at ") == len(RECORDS["perplexity"].visible)
    assert checked("perplexity", answer, "import os")[0]["status"] == "failed"


def test_the_answers_of_other_pages_are_read_as_saved_notebooks(tmp_path):
    right = solutions("your-own-gpt", "11-transformer")["gpt-write"].replace("np.", "added.")
    assert "added." in right
    stored = {"gpt-write": right, "cell.11-transformer.your-own-gpt.b8dd995e": "import numpy as added"}
    requests.save_notebooks(tmp_path, stored)
    assert yours_as_saved("gpt-write", folder=tmp_path).write.__module__ == "__main__"


RUNNING = [f"notebooks/{lesson_id(x)}" for x in LESSONS] + [f"book/labs/{x}" for x in settings_of(ROOT)["labs"]]


@pytest.mark.parametrize("notebook", RUNNING)
def test_the_times_are_of_cells_that_exist_and_a_machine_half_as_fast_can_run_any_page_in_three_minutes(notebook):
    """If this fails, `python benchmarks/cells.py --record NAME` measures that page again."""
    cells = [cell for cell in described(ROOT, notebook) if "starter" in cell]
    times = json.loads((ROOT / SECONDS).read_bytes())[notebook.partition("/")[2]]
    assert {name.split()[0] for name in times} <= {cell["id"] for cell in cells}
    assert sum(cell.get("smaller", cell)["seconds"] for cell in cells) <= 90
    for cell in (cell for cell in cells if "smaller" in cell):
        assert 0 < cell["smaller"]["seconds"] < 0.7 * cell["seconds"]
        assert not any(isinstance(node, ast.Assert) for node in ast.parse(cell["smaller"]["source"]).body)


@pytest.mark.slow
@pytest.mark.sweep
@pytest.mark.parametrize("lesson", [lesson_id(x) for x in LESSONS])
def test_each_cell_of_a_lesson_runs_with_only_the_variables_of_those_that_it_is_said_to_need(lesson, monkeypatch):
    monkeypatch.setenv("LMCOURSE_BOOK", "1")
    records, right = {x.id: x for x in sheet_of(lesson).automatic}, solutions(*reversed(lesson.split("/")))
    facts = [each for each in described(ROOT, f"notebooks/{lesson}") if not each.get("isCheck")]
    cells = [Cell(x["id"], right.get(x["id"]) or x["starter"], answers=records.get(x["id"])) for x in facts]
    kernel = Kernel(records)
    for end in range(1, len(cells) + 1):
        kernel.namespace.clear()
        _, printed, reply = press_run(kernel, cells[:end])
        assert reply == {"done": True} and "A stand-in runs here" not in printed, cells[end - 1].source
