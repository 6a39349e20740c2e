"""Python's replies to what a page asks. book/web/worker.js sends each request here, as JSON."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from importlib import import_module
from typing import Any

from lmcourse import material
from lmcourse.exercises.checking import as_html
from lmcourse.exercises.probe import crashed, quietly, too_slow
from lmcourse.exercises.record import SUFFIX, Sheet
from lmcourse.exercises.statements import statements
from lmcourse.exercises.verdict import FAILED, NOT_ATTEMPTED, Verdict
from lmcourse.grading import worker
from lmcourse.grading.marking import marks_for, questions_in
from lmcourse.grading.submission import Cell
from lmcourse.grading.trials import Question, Trials
from lmcourse.markup import linked_to_pages

Answers = Mapping[str, str]  # What stands in each exercise's editor.


def answer(request: str, tell: Callable[[str], None]) -> str:
    """`tell` takes the parts of a reply that comes a part at a time."""
    arguments = json.loads(request)
    if (name := arguments.pop("do")) == "write":
        from lmcourse.web.writer import write

        for token in write(**arguments):
            tell(json.dumps(token))
        return "null"
    tasks: dict[str, Callable[..., object]] = {"draw": draw, "check": check, "another": another, "stopped": stopped}
    return json.dumps(tasks[name](**arguments))


def draw(module: str, name: str, settings: dict[str, Any], using: dict[str, Any] | None = None) -> str:
    """One frame. `using` gives a function's `name`, and the `lesson` and the `answers` that it is defined in."""
    figure = getattr(import_module(module), name)
    if not using:
        return linked_to_pages(figure(**settings))
    question = next(x for x in _questions(using["lesson"], using["answers"]) if using["name"] in x.record.names)
    with quietly():
        namespace = worker.define(question.answer.program)
    return linked_to_pages(figure(namespace[using["name"]], **settings))


def check(lesson: str, exercise: str, answers: Answers) -> dict[str, object]:
    """The verdict that `lmcourse check` would give, if these answers were in the notebook.

    `uses` lists the exercises whose code was run for it, such as one that holds a helper.
    """
    every = {question.record.id: question for question in _questions(lesson, answers)}
    questions = [each for name, each in every.items() if name in every[exercise].record.builds_on] + [every[exercise]]
    trials = Trials(worker.run)
    verdicts = [trials.visible(question) for question in questions]
    passing = trials.passing[exercise].statements if exercise in trials.passing else []
    ran = {*every[exercise].answer.program, *passing} - set(_sheet(lesson).given)
    uses = [name for name, source in answers.items() if name in every and ran & {x.source for x in statements(source)}]
    return {**_shown(marks_for(questions, verdicts)[-1].verdict), "uses": uses}


def another(lesson: str, exercise: str, number: int, source: str) -> dict[str, str]:
    """The verdict on an answer to one of the questions for practice."""
    sheet = _sheet(lesson)
    record = next(each for each in sheet.automatic if each.id == exercise).others[number - 1]
    [question] = questions_in([Cell("code", source, exercise)], replace(sheet, exercises=[record]), {})
    return _shown(Trials(worker.run).visible(question))


def stopped(seconds: float | None) -> dict[str, str]:
    """The verdict on an answer that the page had to stop after this long, or that stopped Python itself."""
    return _shown(Verdict(FAILED, (crashed() if seconds is None else too_slow(seconds))["stopped"]))


def _shown(verdict: Verdict) -> dict[str, str]:
    if verdict.status == NOT_ATTEMPTED:
        verdict = Verdict(NOT_ATTEMPTED, f"{verdict.summary} Then press Check.")
    return {"status": verdict.status, "html": as_html(verdict)}


def _questions(lesson: str, answers: Answers) -> list[Question]:
    sheet = _sheet(lesson)
    return questions_in([Cell("code", answers.get(x.id, x.starter), x.id) for x in sheet.automatic], sheet, {})


@cache
def _sheet(lesson: str) -> Sheet:
    return Sheet.loads((material.NOTEBOOKS / f"{lesson}{SUFFIX}").read_bytes())
