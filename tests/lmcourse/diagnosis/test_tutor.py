"""Slips that no author foresaw. The exercise here has no known mistake that could match them."""

from dataclasses import replace

import pytest

from lmcourse.exercises.record import Case, KnownMistake, Record, Sheet
from lmcourse.exercises.verdict import GUESS
from lmcourse.grading import runner, worker
from lmcourse.grading.marking import Work, questions_in, verdicts_by, verdicts_on
from lmcourse.grading.sandbox import Unconfined
from lmcourse.grading.submission import Cell

# spread(x, scale) is scale times the mean square of each row's distance from its own mean. The values are by pencil.
CASES = {
    "spread(np.array([1.0, 2.0, 6.0]), 3)": 14.0,
    "spread(np.array([0.5, 2.0]), 0.7)": 0.39375,
    "spread(np.array([[1.0, 2.0, 6.0], [0.0, 1.5, 3.0]]), 0.3)": [1.4, 0.45],
    "# When x is used again\nx = np.array([1.0, 3.0])\nspread(x, 1)\nx": [1.0, 3.0],
}
NEVER = KnownMistake("Never said.", [{"value": "no answer gives this"}] * len(CASES))
RECORD = Record(
    "spread",
    "Spread",
    "build it",
    1,
    "def spread(x, scale):\n    pass",
    ["spread"],
    tolerance=1e-8,
    visible=[Case(code, {"value": value}) for code, value in CASES.items()],
    mistakes=[NEVER],
)
SHEET = Sheet("0", "spread.ipynb", "Spread", ["import numpy as np"], [RECORD], ["import numpy as np", "width = 3"])
GAPS = "gaps = x - x.mean(axis=-1, keepdims=True)"
RIGHT = "return scale * np.mean(gaps**2, axis=-1)"


def work_for(*lines, record=RECORD, above=(), hidden=()):
    source = "# exercise: spread\ndef spread(x, scale):\n    " + "\n    ".join(lines)
    cells = [Cell("code", each) for each in (*above, source)]
    return Work(questions_in(cells, replace(SHEET, exercises=[record]), {"spread": hidden}), tutored=True)


def in_this_process(inquiry):
    found = []
    worker.inquire(inquiry, found.append, seconds=60)  # So that a busy machine finds what an idle one does.
    return found[-1]


def told(*lines, **options):
    return verdicts_by(worker.run, work_for(*lines, **options), in_this_process)["spread"]


def test_the_right_answer_is_told_nothing():
    verdict = told(GAPS, RIGHT)
    assert (verdict.status, verdict.diagnosis) == ("passed", "")


LOOP = ["total = 0", "for i in range(x.shape[-1]):"]
SLIPS = [
    ([GAPS, "return np.mean(gaps**2, axis=-1)"], "ignored-parameter", "never uses its parameter `scale`"),
    ([GAPS, "scale = 3", RIGHT], "shadowed-parameter", "`scale = 3` gives a new value"),
    ([GAPS, "return scale * np.mean(gaps^2, axis=-1)"], "caret", "In `gaps^2`"),
    (
        [GAPS, *LOOP, "    total += gaps[..., i] ** 2", "    return scale * total / x.shape[-1]"],
        "return-in-loop",
        "for i",
    ),
    ([GAPS, *LOOP, "    total = gaps[..., i] ** 2", "return scale * total / x.shape[-1]"], "overwrites", "`total`"),
    (["x -= x.mean(axis=-1, keepdims=True)", "return scale * np.mean(x**2, axis=-1)"], "changes-input", "changes `x`"),
    (
        ["gaps = x - x.mean(axis=-1)", RIGHT],
        "one-row-only",
        "has the shape (2, 3) and `x.mean(axis=-1)` has the shape (2,)",
    ),
    (["gaps = x - x.mean()", RIGHT], "one-row-only", "`x.mean()` names no axis"),
    (["gaps = x - x.mean(axis=-1, keepdim=True)", RIGHT], "misspelt", "Did you mean `keepdims`"),
    ([GAPS, "return scale * np.mean(gap**2, axis=-1)"], "misspelt", "Did you mean `gaps`"),
    ([GAPS, "return scale * np.sum(gaps**2, axis=-1)"], "sum-or-mean", "a total where an average"),
    ([GAPS, "return scale * np.mean(gaps**2, axis=-1) / 2"], "extra-step", "axis=-1) / 2` does"),
    ([GAPS, "return scale * np.mean(gaps**2.1, axis=-1)"], "nan", "NaN first appears in `gaps**2.1`"),
    ([GAPS, "return 0.77 * scale * np.mean(gaps**2 * 4, axis=-1)"], "number", "`0.77`"),
    ([GAPS, "return scale * np.mean(gaps, axis=-1) ** 2"], "brackets", "inside `mean`"),
    ([GAPS, "scale * np.mean(gaps**2, axis=-1)"], "discarded", "does nothing with it"),
    ([GAPS, "return [scale * np.mean(gaps**2, axis=-1)]"], "extra-step", "has the shape (1,), and should be a single"),
    (
        ["gaps = x + x.mean(axis=-1, keepdims=True)", "return scale * np.mean(gaps**2)"],
        "two-slips",
        "Two small changes",
    ),
    (
        ["gaps, x = x.copy(), len(x.T)", "for i in range(x):", "    gaps[..., i] -= gaps.mean(axis=-1)", RIGHT],
        "changed-in-loop",
        "afresh",
    ),
    (
        [GAPS, "i = total = 0", "for _ in x.T:", "    total += gaps[..., i] ** 2", "return scale * total / len(x.T)"],
        "not-updated",
        "`i`",
    ),
    ([GAPS, "return scale * np.mean(gaps**2, axis=-1"], "syntax", "never closed"),
]


@pytest.mark.parametrize(("lines", "diagnosis", "words"), SLIPS, ids=[f"{x[1]} {x[2][:12]}" for x in SLIPS])
def test_a_slip_is_named_and_its_mend_is_not_given(lines, diagnosis, words):
    verdict = told(*lines)
    assert (verdict.status, verdict.diagnosis) == ("failed", diagnosis), verdict.summary
    assert words in verdict.summary
    assert all(
        line in lines or f"`{line}`".replace(" ", "") not in verdict.summary.replace(" ", "") for line in (GAPS, RIGHT)
    )


@pytest.mark.parametrize("above", [["width = 3"], []], ids=["in a notebook", "in a page, where no lesson cell has run"])
def test_a_variable_of_the_lesson_is_named_whether_or_not_it_is_there(above):
    verdict = told(GAPS, "return scale * np.sum(gaps**2, axis=-1) / width", above=above)
    assert verdict.diagnosis == "notebook-variable"
    assert verdict.summary.count("`spread` reads `width` from elsewhere in the notebook") == 1


def test_a_constant_that_is_not_the_fault_is_not_blamed():
    verdict = told(GAPS, "return scale * np.sum(gaps**POWER, axis=-1)", above=["POWER = 2"])
    assert verdict.diagnosis == "sum-or-mean" and "elsewhere" not in verdict.summary


def test_a_guess_from_an_error_alone_says_so_and_gives_way_to_a_mend():
    gist = "broadcasting 2 3 2"
    outcomes = [case.expected for case in RECORD.visible]
    outcomes[2] = {"error": "ValueError", "gist": gist}
    record = replace(RECORD, mistakes=[KnownMistake("Foreseen.", outcomes)])
    alike, unlike = ["gaps = x - x.mean(axis=-1)", RIGHT], ["assert x.ndim == 1 or int('one')", GAPS, RIGHT]
    plain = verdicts_by(worker.run, work_for(*alike, record=record))["spread"]
    assert plain.summary.endswith(f"{GUESS} Foreseen.") and "Foreseen" not in told(*alike, record=record).summary
    assert "Foreseen" not in told(*unlike, record=record).summary


def test_only_the_words_change_and_no_hidden_case_is_sent():
    hidden = [Case("spread(np.array([11.5, 13.25]), 17)", {"value": 13.015625})]
    asked = []
    for lines, *_ in SLIPS:
        work = work_for(*lines, hidden=hidden)
        plain = verdicts_by(worker.run, work)["spread"]
        tutored = verdicts_by(worker.run, work, lambda x: asked.append(x) or in_this_process(x))
        assert replace(tutored["spread"], summary="", diagnosis="") == replace(plain, summary="", diagnosis="")
    assert len(asked) == len(SLIPS) - 1 and "13.25" not in repr(asked) and "13.015625" not in repr(asked)


def test_nothing_is_tried_in_an_exam_or_on_a_by_hand_answer():
    def refuse(inquiry):
        raise AssertionError("an edit was about to be tried")

    exam = work_for(GAPS, "return scale * np.sum(gaps**2, axis=-1)", record=replace(RECORD, mistakes=[]))
    assert verdicts_by(worker.run, exam, refuse)["spread"].status == "failed"
    record = Record("n", "N", "by hand", 1, "n = ...", ["n"], visible=[Case("n", {"value": 162})])
    questions = questions_in([Cell("code", "n = 2 * 3^4")], replace(SHEET, exercises=[record]), {})
    verdict = verdicts_by(worker.run, Work(questions), refuse)["n"]
    assert verdict.diagnosis == "caret" and "162" not in verdict.message


def test_an_edit_that_is_stuck_in_c_is_killed_and_what_was_found_before_it_stands(monkeypatch):
    """With `**` for `*`, the first line is one multiplication that takes hours."""
    monkeypatch.setattr(runner, "_INQUIRY_WAIT", 30)
    work = work_for("size = 7 * 10**10 % 9", "gaps = x - x.mean(axis=-1).reshape(size)", RIGHT)
    ended, close = [], runner._Process.close
    monkeypatch.setattr(runner._Process, "close", lambda process: (ended.append(process.has_failed), close(process)))
    verdict = verdicts_on(work, Unconfined())["spread"]
    assert ended == [True, False]  # The process that tried edits, and then the one that marked.
    assert verdict.diagnosis == "reshape" and "In `x.mean(axis=-1).reshape(size)`" in verdict.summary
