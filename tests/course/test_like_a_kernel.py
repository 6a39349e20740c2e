"""A real kernel's verdict is the grader's: for every exercise, and for untidy ways of writing an answer."""

from textwrap import indent

import pytest
from jupyter_client.manager import start_new_kernel

from lmcourse.authoring.declaration import Exercise
from lmcourse.authoring.lesson import Task
from lmcourse.exercises.record import BY_HAND
from lmcourse.exercises.statements import statements
from lmcourse.grading import worker
from lmcourse.grading.marking import Work, questions_in, verdicts_by, verdicts_on
from lmcourse.grading.sandbox import Bubblewrap, Unconfined
from lmcourse.grading.submission import Cell

from classroom import HAS_SANDBOX
from support import LESSONS, lesson_id, recording_at, recording_of

pytestmark = pytest.mark.slow
SIGNS = {"✓": "passed", "✗": "failed", "○": "not attempted"}

# From a solution and its names: the cells above the answer's own, that cell, and the cells below its check.
WAYS = {
    "tidy": lambda code, names: ([], code, []),
    "magics": lambda code, names: (["%who\nlen?"], f"%%time\n{code}\ndisplay({names})\n%pwd", []),
    "experiments below": lambda code, names: ([], code, [f"def {x}(*things): return 0" for x in names.split(",")[:-1]]),
    "kept by a call": lambda code, names: (
        ["KEPT = {}\ndef keep(things): KEPT['now'] = things", f"{code}\nkeep(({names}))"],
        f"{names} = KEPT['now']",
        ["keep(None)"],
    ),
    "global": lambda code, names: ([], f"def set_up():\n    global {names[:-1]}\n{indent(code, '    ')}\nset_up()", []),
    "underscore": lambda code, names: ([f"{code}\n{names}"], f"{names} = _", ["'a later output'"]),
}


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    """Runs cells in an empty namespace, and gives what each check among them showed."""
    folder = tmp_path_factory.mktemp("kernel")
    manager, client = start_new_kernel(cwd=str(folder))

    def run(sources):
        shown = []

        def look(message):
            text = message["content"].get("data", {}).get("text/plain", "")
            if message["msg_type"] == "display_data" and text[:1] in SIGNS:
                shown.append((SIGNS[text[0]], text.partition(". ")[2]))

        for source in ["%reset -f", *sources]:
            client.execute_interactive(source, output_hook=look, timeout=120, stop_on_error=False)
        return shown

    run.folder = folder
    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def cells_of(recording, write):
    """The whole notebook, and the part of it that the kernel runs: all but the lesson's experiments."""
    names = {record.id: "".join(f"{name}," for name in record.names) for record in recording.sheet.automatic}
    cells, quick, last = [], list(recording.sheet.given), []
    for part in recording.lesson.parts:
        if not isinstance(part, Task):
            cells.append(part)
        elif isinstance(part.declared, Exercise):
            above, own, below = write(part, names[part.id])
            check = f'from lmcourse import check\ncheck("{part.id}")'
            cells += [*(Cell("code", each) for each in above), Cell("code", own, part.id), Cell("code", check)]
            quick += [*above, own, check]
            last += below
    return cells + [Cell("code", source) for source in last], quick


def each_lesson_and_way():
    """The ways take turns, so that every exercise meets one. The sweep has the rest."""
    for place, lesson in enumerate(LESSONS):
        for turn, way in enumerate([*WAYS, "wrong"]):
            marks = () if way == "wrong" or turn == place % len(WAYS) else pytest.mark.sweep
            yield pytest.param(lesson, way, id=f"{lesson_id(lesson)}-{way}", marks=marks)


@pytest.mark.parametrize(("lesson", "way"), list(each_lesson_and_way()))
def test_every_exercise(kernel, lesson, way):
    recording = recording_at(lesson.path)
    experiments = {x.source for cell in recording.sheet.lesson for x in statements(cell) if not x.plain}
    experiments -= {*recording.sheet.given, *(x.source for task in lesson.tasks for x in statements(task.solution))}

    def both(write):
        cells, quick = cells_of(recording, write)
        questions = questions_in(cells, recording.sheet, {})
        assert experiments.isdisjoint(x for each in questions for program in each.readings for x in program.statements)
        verdicts = verdicts_by(worker.run, Work(questions))
        return kernel(quick), [(verdict.status, verdict.message) for verdict in verdicts.values()]

    if way in WAYS:
        in_kernel, in_grader = both(lambda task, names: WAYS[way](task.solution, names))
        assert in_kernel == in_grader and {status for status, _ in in_grader} == {"passed"}
        return
    # Wrong, with a second guess at each by-hand answer further down.
    in_kernel, in_grader = both(
        lambda task, _: (
            [],
            task.declared.mistakes[0].source(task.solution),
            [task.solution] * (task.declared.kind == BY_HAND),
        )
    )
    assert [status for status, _ in in_kernel] == [status for status, _ in in_grader]
    assert [status for status, _ in in_grader].count("passed") <= 1  # In chapter 11, two wrong signs make a right.


BODY = "math.exp(-np.mean(np.log(p)))"
DEEP = "def down(n): return n and down(n - 1)\n"
MODULE = "import math\nimport numpy as np\ndef measure(p):\n    display(p)\n    return " + BODY
# These change the process or need files, so they are graded in a process of their own, and on the hidden cases too.
ONE_OFFS = {
    "display": ([], f"def perplexity(p):\n    display(p)\n    return {BODY}"),
    "recursion limit": (
        ["import sys\nsys.setrecursionlimit(20000)"],
        f"{DEEP}def perplexity(p): return down(5000) + {BODY}",
    ),
    "a table filled by calls": (
        ["T = {}\ndef register(name, f): T[name] = f", 'register("log", np.log)'],
        'def perplexity(p): return math.exp(-np.mean(T["log"](p)))',
    ),
    "a table filled by a decorator": (
        ["T = {}\ndef register(f): T[f.__name__] = f", "@register\ndef log(p): return np.log(p)"],
        'def perplexity(p): return math.exp(-np.mean(T["log"](p)))',
    ),
    "a constant set with global": (
        ["def set_up():\n    global BASE\n    BASE = 2", "set_up()"],
        "def perplexity(p): return BASE ** -np.mean(np.log2(p))",
    ),
    "a patched module": (["np.my_log = np.log"], "def perplexity(p): return math.exp(-np.mean(np.my_log(p)))"),
    "an output two back": (["1 + 1", "5;", "7"], "base = __\ndef perplexity(p): return base ** -np.mean(np.log2(p))"),
    "a timed assignment": (["%time base = 1 + 1"], "def perplexity(p): return base ** -np.mean(np.log2(p))"),
    "their own module": ([], "import mine\ndef perplexity(p): return mine.measure(p)"),
    "%run": (["%run mine.py"], "def perplexity(p): return measure(p)"),
    "a star import": ([f"%%writefile more.py\n{MODULE.replace('measure', 'perplexity')}"], "from more import *"),
    "a file that a cell wrote": (
        ["with open('base.txt', 'w') as file: file.write('2')"],
        "def perplexity(p): return int(open('base.txt').read()) ** -np.mean(np.log2(p))",
    ),
    "a cell above that fails": (
        ["T = [2]\nT.reverse()", "1 / 0"],
        "def perplexity(p): return T[0] ** -np.mean(np.log2(p))",
    ),
}


@pytest.mark.parametrize("how", ONE_OFFS)
def test_one_answer_in_a_process_of_its_own(kernel, how):
    recording, (above, own) = recording_of("perplexity"), ONE_OFFS[how]
    below = ["np.log = np.log2 = None", "import sys\nsys.setrecursionlimit(100)"]
    cells, quick = cells_of(
        recording, lambda x, _: (above, own, below) if x.id == "perplexity" else ([], x.solution, [])
    )
    (kernel.folder / "mine.py").write_text(MODULE, encoding="utf-8")
    work = Work(questions_in(cells, recording.sheet, recording.hidden), {"mine.py": MODULE})
    verdicts = verdicts_on(work, Bubblewrap() if HAS_SANDBOX else Unconfined())
    assert (
        [status for status, _ in kernel(quick)] == [x.status for x in verdicts.values()] == ["passed"] * len(verdicts)
    )
