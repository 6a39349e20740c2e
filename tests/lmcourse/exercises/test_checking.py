"""The check inside a notebook."""

import pytest

from lmcourse import timelimit
from lmcourse.errors import CourseError
from lmcourse.exercises.checking import as_html, verdict_in
from lmcourse.exercises.record import Sheet, find_record

from sums import outputs_of
from support import ROOT, TASKS, sheet_of


def verdict(exercise_id, source):
    namespace = {"__name__": "__main__"}
    exec(f"import math, numpy as np\n{source}", namespace)
    return verdict_in(namespace, find_record(exercise_id))


def test_an_unknown_mistake_gets_the_input_and_both_values():
    got = verdict("perplexity", "def perplexity(p):\n    print('here')\n    return 7")
    assert got.evidence == ">>> perplexity([0.5, 0.125])\nexpected: 4.0\nyours:    7\nit printed:\nhere"


def test_a_learner_with_two_faults_is_told_the_first():
    got = verdict("perplexity", "def perplexity(p): return -sum(map(math.log, p)) / len(p)")
    assert got.summary.startswith("You stopped at the cross-entropy")


@pytest.mark.parametrize(
    ("source", "status", "words"),
    [
        ("", "not attempted", "Run the answer cell"),
        ("def perplexity(p): print(4.0)", "failed", "`return`"),
        ("def perplexity(p): return q", "failed", "NameError: name 'q'"),
        ("def perplexity(p): return float(input())", "failed", "input()"),
        ("def perplexity(p): raise SystemExit", "failed", "SystemExit"),
        ("def perplexity(p): return perplexity(p)", "failed", "RecursionError"),
        ("perplexity = 4", "failed", "not callable"),
        ("from lmcore.probability import perplexity", "failed", "write yourself"),
        ("from lmcore.probability import perplexity as f\ndef perplexity(p): return f(p)", "failed", "write yourself"),
        ("from lmcore.probability import surprises as f\ndef perplexity(p): return np.exp(f(p).mean())", "passed", ""),
    ],
)
def test_what_goes_wrong_is_named(source, status, words):
    got = verdict("perplexity", source)
    assert got.status == status and words in got.message


@pytest.mark.parametrize(("typed", "start"), [("7.78", "That is right"), ("7.77", "Very near"), ("7.5", "That is not")])
def test_a_by_hand_answer_that_is_only_badly_rounded_is_told_so(typed, start):
    assert verdict("fading-mean-by-hand", f"plain_mean, corrected_mean = 2.8, {typed}").summary.startswith(start)


def test_an_endless_loop_is_stopped(monkeypatch):
    monkeypatch.setattr(timelimit, "SECONDS", 0.3)
    source = "def perplexity(p):\n    while True:\n        try: print(p)\n        except Exception: pass"
    got = verdict("perplexity", source)
    assert "still running after 0.3 seconds" in got.summary
    assert got.evidence == ">>> perplexity([0.5, 0.125])"


@pytest.mark.parametrize(
    ("typed", "status"),
    [
        ("0.9", "passed"),
        ("9 / 10", "passed"),
        ("0.903", "passed"),
        ("0.91", "failed"),
        ("0,9", "failed"),
        ("'0.9'", "failed"),
    ],
)
def test_a_by_hand_number_may_be_rounded_as_the_statement_says(typed, status):
    got = verdict("temperature-by-hand", f"cooled = {typed}")
    assert got.status == status
    assert ("bare number" in got.summary) == (typed in ("0,9", "'0.9'"))


def test_an_answer_that_waits_on_another_says_so():
    got = verdict("score-sentence", f"{TASKS['bigram-counter'].starter}\n{TASKS['score-sentence'].solution}")
    assert "builds on “Count bigrams”" in got.summary


def test_what_an_answer_returns_stays_text():
    assert "<script>" not in as_html(verdict("perplexity", "def perplexity(p): return '<script>'"))


def test_an_unknown_id_and_a_newer_format_are_refused():
    with pytest.raises(CourseError, match="no exercise 'perplexed'"):
        find_record("perplexed")
    sheet = sheet_of("1-prediction")
    assert Sheet.loads(sheet.dumps()) == sheet
    with pytest.raises(CourseError, match="newer version"):
        Sheet.loads(sheet.dumps().replace('"version": 2', '"version": 3'))


@pytest.mark.parametrize(
    ("exercise", "source", "name"),
    [
        ("perplexity", "def perplexity(p): return np.exp(-np.log(p).mean())", "np"),
        ("score-sentence", TASKS["score-sentence"].solution, "BigramCounter"),
    ],
)
def test_in_a_new_kernel_a_right_answer_is_told_what_to_run(exercise, source, name):
    exec(source, namespace := {"__name__": "__main__"})
    got = verdict_in(namespace, find_record(exercise))
    assert got.message.startswith(f"`{name}` comes from a cell that has not been run") and not got.evidence


@pytest.mark.parametrize(
    ("arguments", "reply"),
    [
        ("1, tomorrow=3 * 0.3 - 2 * 0.4 + 1.5", "Passed"),
        ("1, tomorrow=0.1", "left out the bias"),
        ("1, tomorrow=-0.3", "the book's numbers"),
        ("1, tomorrow=...", "Not attempted"),
        ("1, today=1.6", "put `tomorrow=...`"),
        ("4, tomorrow=1.6", "has 3 others"),
    ],
)
def test_another_one_like_this_has_its_own_answer_and_mistakes(arguments, reply, tmp_path):
    text = (ROOT / "notebooks" / "01-neurons" / "neurons.ipynb").read_text(encoding="utf-8")
    assert "(1) Tomorrow has sun 0.3 and wind 0.4. With weights 3 and −2 and bias 1.5" in text
    [shown] = outputs_of(
        f'from lmcourse import check_another\ncheck_another("neuron-by-hand", {arguments})', {}, tmp_path
    )
    assert reply in shown["data"]["text/plain"]
