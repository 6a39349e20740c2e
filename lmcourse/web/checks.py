"""A page's requests that leave nothing behind them: a figure's frame, and the verdict on an answer."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from importlib import import_module
from typing import Any

from lmcourse.diagnosis.inquiry import Inquiry, refined
from lmcourse.errors import CourseError
from lmcourse.exercises.checking import as_html
from lmcourse.exercises.loans import can_borrow
from lmcourse.exercises.probe import LISTENERS, crashed, quietly, too_slow
from lmcourse.exercises.record import BY_HAND, Record, Sheet
from lmcourse.exercises.statements import BROKEN, statements
from lmcourse.exercises.verdict import FAILED, NOT_ATTEMPTED, Verdict
from lmcourse.figures.widgets import HELD
from lmcourse.grading import worker
from lmcourse.grading.marking import loans_for, marks_for, questions_in
from lmcourse.grading.submission import Cell
from lmcourse.grading.trials import Question, Trials
from lmcourse.markup import linked_to_pages
from lmcourse.web.sheets import sheet_of

_INQUIRY_SECONDS = 2.2  # Python is three or four times slower here, so about as many edits are tried as on the desktop.

Answers = Mapping[str, str]  # What stands in each exercise's editor.
Sent = Sequence[Mapping[str, Any]]  # The page's cells in order, answers too, each with its `id` and its `source`.


def draw(module: str, name: str, settings: dict[str, Any], using: dict[str, Any] | None = None, held: str = "") -> str:
    """One frame. `using` gives a function's `name`, and its `lesson`, the `answers` there, and what is `borrowed`.

    A figure that a cell has shown is `held` under a key.
    """
    if held:
        if held not in HELD:
            raise CourseError("Python has started afresh since this cell ran. Run it again.")
        with quietly():
            return linked_to_pages(HELD[held](**settings))
    figure = getattr(import_module(module), name)
    if not using:
        return linked_to_pages(figure(**settings))
    questions = _questions(using["lesson"], using["answers"], using.get("borrowed", ()), using.get("cells", ()))
    question = next(x for x in questions if using["name"] in x.record.names)
    loans, _ = loans_for([x for x in questions if x.record.id in question.answer.needs], sheet_of(using["lesson"]))
    with quietly():
        namespace = worker.session_with(loans.values()).run(enumerate(question.answer.program))
    return linked_to_pages(figure(namespace[using["name"]], **settings))


def has_own_lines(source: str) -> bool:
    """Whether an answer does more than define things. If it does not parse, its check says so best."""
    return any(each.kind != BROKEN and (each.is_output or not each.plain) for each in statements(source))


def check(
    tell: Callable[[str], None],
    lesson: str,
    exercise: str,
    answers: Answers,
    borrowed: Sequence[str] = (),
    cells: Sent = (),
) -> dict[str, object]:
    """The verdict that `lmcourse check` would give, if these answers were in the notebook.

    `tell` is given what the answer prints on the cases.
    `uses` lists the cells whose code was run for it, such as one that holds a helper. `lent` lists those whose
    borrowed version was run in its place, and `offers` those that it waits on and that could be borrowed.
    `failure` is what to ask `diagnose`, if there may be more to find.
    """
    every = {question.record.id: question for question in _questions(lesson, answers, borrowed, cells)}
    questions = [each for name, each in every.items() if name in every[exercise].record.builds_on] + [every[exercise]]
    loans, _ = loans_for(list(every.values()), sheet := sheet_of(lesson))
    trials = Trials(worker.run, loans)
    verdicts = [trials.visible(question) for question in questions[:-1]]

    def first_reading(job: worker.Job) -> worker.Reply:
        trials.run = worker.run  # Another reading would print it all again.
        with _echoed(tell):
            return worker.run(job)

    trials.run = first_reading
    verdicts.append(trials.visible(every[exercise]))
    passing = trials.passing[exercise].statements if exercise in trials.passing else []
    ran = {*every[exercise].answer.program, *passing} - set(sheet.given)
    sources = {name: answers[name] for name in every if name in answers} | {x["id"]: x["source"] for x in cells}
    uses = [name for name, source in sources.items() if ran & {x.source for x in statements(source)}]
    *earlier, mark = marks_for(questions, verdicts, loans, lambda record: _how_to_borrow(record, sheet))
    lent = [name for name in every[exercise].answer.needs if name in loans and name not in trials.passing]
    waiting = [x.record for x in earlier if mark.verdict.status == FAILED and not (x.verdict.is_done or x.borrowed)]
    offers = [record.id for record in waiting if can_borrow(record, sheet)]
    inquiry = trials.inquiry(every[exercise], mark.verdict)
    failure = inquiry and {"inquiry": inquiry, "verdict": asdict(mark.verdict)}
    return {**_shown(mark.verdict), "uses": uses, "lent": lent, "offers": offers, "failure": failure}


def diagnose(tell: Callable[[str], None], inquiry: Inquiry | None = None, verdict: Mapping[str, Any] = {}) -> None:
    """`tell` is given the verdict's box again as more is found. With no inquiry, it only gets ready for one."""
    import_module("lmcourse.diagnosis.tutor")
    if inquiry:
        worker.inquire(inquiry, lambda found: tell(as_html(refined(Verdict(**verdict), found))), _INQUIRY_SECONDS)


def _how_to_borrow(record: Record, sheet: Sheet) -> str:
    if can_borrow(record, sheet):
        return "Or press Borrow, to go on with the course's version."
    where = f'`borrow("{record.id}")` does, in a notebook inside a clone of the course'
    return "" if record.kind == BY_HAND else f"This book has no copy of it to lend you: {where}."


def another(lesson: str, exercise: str, number: int, source: str) -> dict[str, str]:
    """The verdict on an answer to one of the questions for practice."""
    sheet = sheet_of(lesson)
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


def _questions(lesson: str, answers: Answers, borrowed: Sequence[str], cells: Sent = ()) -> list[Question]:
    """Of the lesson's `cells`, only those that an answer takes something from. A replay would run its experiments."""
    sheet = sheet_of(lesson)
    own = {x.id: Cell("code", answers.get(x.id, x.starter), x.id) for x in sheet.automatic}
    loans = [Cell("code", f"borrow({name!r})") for name in borrowed]
    page = [own.get(x["id"]) or Cell("code", x["source"]) for x in cells] or list(own.values())
    questions = questions_in([*page, *loans], sheet, {})
    if not cells:
        return questions
    used = {x for each in questions for x in each.answer.program} - {
        x.source for y in sheet.given for x in statements(y)
    }
    kept = [cell for cell in page if cell.grade_id or used & {x.source for x in statements(cell.source)}]
    return questions_in([*kept, *loans], sheet, {})


@contextmanager
def _echoed(tell: Callable[[str], None]) -> Iterator[None]:
    LISTENERS.append(tell)
    try:
        yield
    finally:
        LISTENERS.pop()
