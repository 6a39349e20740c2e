"""The verdicts on one notebook. `check` and `grade` differ only in the hidden cases and the credit."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from lmcourse.diagnosis.inquiry import Inquiry, refined
from lmcourse.errors import CourseError
from lmcourse.exercises.checking import waiting_for
from lmcourse.exercises.finding import Finding
from lmcourse.exercises.loans import how_to_borrow, program_for, while_borrowed, with_loans
from lmcourse.exercises.record import BY_HAND, Case, Record, Sheet
from lmcourse.exercises.verdict import FAILED, PASSED, Verdict
from lmcourse.grading.extract import Extractor
from lmcourse.grading.runner import Runner
from lmcourse.grading.sandbox import Confinement, Unconfined
from lmcourse.grading.submission import Cell, Notebook, in_good_time
from lmcourse.grading.trials import Loans, Question, Run, Trials


@dataclass(frozen=True)
class Work:
    """One notebook, with all that is needed to mark it on any machine."""

    questions: Sequence[Question]
    modules: Mapping[str, str] = field(default_factory=dict)
    references: Mapping[str, list[str]] = field(default_factory=dict)  # To lend. With none, there is no such credit.
    known: Mapping[str, Verdict] = field(default_factory=dict)  # These exercises are not run again.
    loans: Loans = field(default_factory=dict)  # Never in a class, since what is run with these is shown.
    tutored: bool = False  # Its failures are looked into, which takes time and changes only their words.

    @property
    def waiting(self) -> list[Question]:
        return [question for question in self.questions if question.record.id not in self.known]


@dataclass(frozen=True)
class AutomaticMark:
    record: Record
    verdict: Verdict
    notes: list[str]
    borrowed: bool = False  # It is not done, and the course's version stands in for it.

    @property
    def points(self) -> int:
        return self.record.points if self.verdict.status == PASSED else 0


def mark_notebook(notebook: Notebook, sheet: Sheet, tutored: bool = False) -> list[AutomaticMark]:
    """On the visible cases, for its own author."""
    questions = questions_in(notebook.cells, sheet, {})
    loans, refusals = loans_for(questions, sheet)
    work = Work(questions, notebook.modules, loans=loans, tutored=tutored)
    verdicts = list(verdicts_on(work, Unconfined()).values())
    marks = marks_for(questions, verdicts, loans, lambda earlier: how_to_borrow(earlier, sheet))
    return [replace(mark, notes=[*mark.notes, *refusals.get(mark.record.id, [])]) for mark in marks]


def loans_for(questions: Sequence[Question], sheet: Sheet) -> tuple[Loans, dict[str, list[str]]]:
    """What the notebook borrows, and a note on each exercise that it asks for and cannot have."""
    loans, refusals = {}, {}
    for record in (question.record for question in questions if question.answer.borrowed):
        try:
            loans[record.id] = program_for(record, sheet), record.names
        except CourseError as error:
            refusals[record.id] = [str(error)]
    return loans, refusals


def questions_in(cells: Sequence[Cell], sheet: Sheet, hidden: Mapping[str, Sequence[Case]]) -> list[Question]:
    with in_good_time(f"the code of {sheet.name}"):
        extractor = Extractor(cells, sheet)
        return [Question(record, extractor.answer(record), hidden.get(record.id, ())) for record in sheet.automatic]


def verdicts_on(work: Work, sandbox: Confinement) -> dict[str, Verdict]:
    with Runner(sandbox, work.modules) as runner:
        return verdicts_by(runner.run, work, runner.inquire if work.tutored else None)


def verdicts_by(run: Run, work: Work, inquire: Callable[[Inquiry], Finding | None] | None = None) -> dict[str, Verdict]:
    """All that a student will be shown is settled before their code meets a hidden case or a reference."""
    trials, records = Trials(run, work.loans), {question.record.id: question.record for question in work.questions}
    visible = [(question, trials.visible(question)) for question in work.waiting]
    sound = {*trials.passing, *work.loans, *(name for name, verdict in work.known.items() if verdict.is_done)}
    for place, (question, seen) in enumerate(visible):
        if inquire and sound.issuperset(question.record.builds_on) and (inquiry := trials.inquiry(question, seen)):
            visible[place] = question, refined(seen, inquire(inquiry))
    verdicts = {**work.known, **{question.record.id: trials.hidden(question, seen) for question, seen in visible}}
    for question in work.waiting:
        record, verdict = question.record, verdicts[question.record.id]
        faulty = [name for name in question.answer.needs if name in work.references and not verdicts[name].stands_alone]
        if faulty and verdict.status == FAILED and record.kind != BY_HAND:  # A by-hand answer has one value.
            passes, doubt = trials.passes_with(question, [(work.references[x], records[x].names) for x in faulty])
            lent = [records[name].title for name in faulty]
            verdicts[record.id] = _with_credit(lent) if passes else replace(verdict, doubt=verdict.doubt or doubt)
    return {name: verdicts[name] for name in records}


def marks_for(
    questions: Sequence[Question],
    verdicts: Sequence[Verdict],
    loans: Collection[str] = (),
    advice: Callable[[Record], str] = lambda earlier: "",
) -> list[AutomaticMark]:
    """`advice` says how to go on without an earlier exercise."""
    marks: dict[str, AutomaticMark] = {}
    for question, verdict in zip(questions, verdicts, strict=True):
        record, answer = question.record, question.answer
        unfinished = [marks[earlier].record for earlier in record.builds_on if not marks[earlier].verdict.is_done]
        if verdict.status == FAILED and (waiting := [each for each in unfinished if each.id not in loans]):
            verdict = waiting_for(waiting[0], verdict, advice(waiting[0]))
        verdict = with_loans(verdict, [x.record for x in marks.values() if x.borrowed and x.record.id in answer.needs])
        borrowed = record.id in loans and not verdict.is_done
        marks[record.id] = AutomaticMark(
            record, while_borrowed(verdict) if borrowed else verdict, answer.notes, borrowed
        )
    return list(marks.values())


def _with_credit(titles: Sequence[str]) -> Verdict:
    named = " and ".join(f"“{title}”" for title in titles)
    return Verdict(PASSED, f"This is right. It was marked with a working {named} in place of yours.", lent=True)
