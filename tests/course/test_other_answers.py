"""Model-written answers, made without sight of the declarations: right ones in unusual styles, and beginners' slips."""

import json
from pathlib import Path

import pytest

from lmcourse.authoring.recording import answered_with
from lmcourse.grading import worker
from lmcourse.grading.marking import Work, verdicts_by
from lmcourse.grading.trials import Question

from support import record_of, recording_of


def each_of(name):
    answers = list(map(json.loads, (Path(__file__).parent / "answers" / name).read_text("utf-8").splitlines()))
    return pytest.mark.parametrize("answer", answers, ids=lambda answer: answer["exercise"])


def verdict_on(answer, with_hidden):
    recording, record = recording_of(answer["exercise"]), record_of(answer["exercise"])
    extracted = answered_with(recording.lesson, recording.sheet, record, answer["source"])
    question = Question(record, extracted, recording.hidden[record.id] if with_hidden else ())
    return verdicts_by(worker.run, Work([question]))[record.id]


@each_of("right.jsonl")
def test_a_right_answer_passes_in_any_style(answer):
    verdict = verdict_on(answer, with_hidden=True)
    assert verdict.status == "passed", verdict.message


@each_of("wrong.jsonl")
def test_a_wrong_answer_fails_on_the_visible_cases_alone(answer):
    assert verdict_on(answer, with_hidden=False).status == "failed", answer["mistake"]
