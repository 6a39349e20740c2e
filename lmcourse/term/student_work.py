"""One author's work on one assignment, on its way from their attempts to a result."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from lmcourse.errors import CourseError
from lmcourse.exercises.verdict import FAILED, Verdict
from lmcourse.grading.extract import Answer
from lmcourse.grading.marking import Work, questions_in
from lmcourse.grading.own_numbers import BOOK, numbers_for, typed_id, with_numbers
from lmcourse.grading.student_files import written_answers
from lmcourse.grading.submission import Notebook
from lmcourse.grading.trials import Question
from lmcourse.term.answers import LONGEST_ANSWER, identity_of, shown, was_stored_as
from lmcourse.term.assignments import Assignment
from lmcourse.term.attempts import admitted, as_early_as
from lmcourse.term.doubts import doubt_about, other_numbers
from lmcourse.term.folder import ClassFolder
from lmcourse.term.frozen import Frozen, fingerprint
from lmcourse.term.notebook_ids import IdChecker
from lmcourse.term.results import Attempt, ExerciseOutcome, Result


@dataclass(frozen=True)
class MarkingScheme:
    """What marks all the work on one assignment."""

    assignment: Assignment
    frozen: Sequence[Frozen]
    id_checker: IdChecker
    unsound: Collection[str] = ()  # Exercises whose own solutions no longer pass.


@dataclass
class Delivery:
    """What one download holds for one author and one assignment."""

    notebooks: dict[str, tuple[Attempt, Notebook]] = field(default_factory=dict)
    unread: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    sent_as: str = ""
    system: str = ""
    entries: list[str] = field(default_factory=list)


class StudentWork:
    """`to_run` are the notebooks with something to run. `again` names answers to run even if they are unchanged."""

    def __init__(
        self,
        folder: ClassFolder,
        scheme: MarkingScheme,
        earlier: Result,
        delivery: Delivery | None,
        again: Collection[str],
    ) -> None:
        self._zone, self._earlier, self._result = (
            folder.zone,
            earlier,
            replace(earlier, version=scheme.assignment.version),
        )
        self.arrived: list[tuple[Attempt, Notebook]] = []  # To be kept.
        if delivery:
            sent_as = delivery.sent_as or earlier.sent_as
            self._result = replace(self._result, unread=[*delivery.unread], notes=[*delivery.notes], sent_as=sent_as)
            if delivery.system:
                self._result = replace(self._result, system=delivery.system, entries=delivery.entries)
        if earlier.version != scheme.assignment.version:
            again = [item.id for item in scheme.assignment.items]
        self._parts: dict[str, _Part] = {}
        for frozen in scheme.frozen:
            name = frozen.sheet.name
            read = self._admit(frozen, *delivery.notebooks[name]) if delivery and name in delivery.notebooks else None
            attempt, before = self._result.counting.get(name), earlier.counting.get(name)
            if attempt and not read and any(record.id in again for record in frozen.sheet.exercises):
                notebook = folder.notebook(earlier, attempt)
                read = notebook, questions_in(notebook.cells, frozen.sheet, frozen.hidden)
            if attempt and read:
                old = {outcome.id: outcome for outcome in earlier.outcomes}
                notebook, questions = read
                ids = [typed] if (typed := typed_id(notebook)) else [*scheme.id_checker.ids_for(earlier.author), BOOK]
                questions = with_numbers(questions, frozen.varied, scheme.assignment.name, ids)
                self._parts[name] = _Part(scheme, frozen, notebook, questions, attempt, before, old, again)
        self._scheme = scheme
        self.to_run = [part.work for part in self._parts.values() if part.work.waiting]

    def result(self, verdicts: Iterable[Mapping[str, Verdict]]) -> Result:
        """`verdicts` are those on `to_run`."""
        found = {name: verdict for some in verdicts for name, verdict in some.items()}
        outcomes, attempts = {outcome.id: outcome for outcome in self._earlier.outcomes}, self._result.attempts
        for part in self._parts.values():
            new = list(part.outcomes({**part.work.known, **found}))
            if part.before and all(x.id in outcomes and x.identity == outcomes[x.id].identity for x in new):
                early = as_early_as(part.attempt, part.before, self._zone)
                attempts = [early if each is part.attempt else each for each in attempts]
            outcomes |= {outcome.id: outcome for outcome in new}
        counted = [outcomes[item.id] for item in self._scheme.assignment.items if item.id in outcomes]
        return self._scheme.id_checker.settled(replace(self._result, attempts=attempts, outcomes=counted))

    def _admit(self, frozen: Frozen, attempt: Attempt, notebook: Notebook) -> tuple[Notebook, list[Question]] | None:
        """The notebook and its questions, if it is the one that now counts."""
        try:
            questions = questions_in(notebook.cells, frozen.sheet, frozen.hidden)
        except CourseError as error:
            self._result.unread.append(str(error))
            return None
        self.arrived.append((attempt, notebook))
        self._result = replace(self._result, attempts=admitted(self._result.attempts, attempt, self._zone))
        if self._result.counting[attempt.notebook].digest == attempt.digest:
            return notebook, questions
        self._result.notes.append(f"this {attempt.notebook} is older than one already graded, which still counts")
        return None


@dataclass
class _Part:
    """One notebook of a student's work."""

    scheme: MarkingScheme
    frozen: Frozen
    notebook: Notebook
    questions: list[Question]
    attempt: Attempt
    before: Attempt | None  # The attempt that `old` is of.
    old: Mapping[str, ExerciseOutcome]
    again: Collection[str]

    def __post_init__(self) -> None:
        self._is_repeat = self.before is not None and self.before.digest == self.attempt.digest
        self._same = {each.record.id for each in self.questions if self._is_same(each)}
        self._kept_whole = {each.record.id for each in self.questions if self._stands(each)}
        known, questions = {}, []
        for question in self.questions:
            name = question.record.id
            old = self.old.get(name, ExerciseOutcome(name))
            if name in self._kept_whole and self._helpers_are_unknown(question):
                question = replace(question, answer=Answer(question.answer.program, []))  # Read as 0.1 read it.
            elif old.verdict and (
                name in self._kept_whole or (name not in self.again and old.fingerprint == self._key(question))
            ):
                known[name] = old.verdict
            questions.append(question)
        references = self.frozen.references if self.scheme.assignment.credit else {}
        lendable = {name: references[name] for each in questions for name in each.answer.needs if name in references}
        self.work = Work(questions, self.notebook.modules, lendable, known, tutored=not self.scheme.assignment.exam)

    def outcomes(self, verdicts: Mapping[str, Verdict]) -> Iterator[ExerciseOutcome]:
        failed = {x.record.id: x.record.title for x in self.questions if not verdicts[x.record.id].is_done}
        for question in self.questions:
            yield self._outcome(question, verdicts[question.record.id], failed)
        for name, text in written_answers(self.notebook.cells, self.frozen.sheet).items():
            old, text = self.old.get(name), text[:LONGEST_ANSWER]
            is_same = old and (self._is_repeat or old.answer.split() == text.split())
            yield ExerciseOutcome(
                name, text, identity=old.identity if old and is_same else identity_of(text, is_code=False)
            )

    def _outcome(self, question: Question, verdict: Verdict, failed: Mapping[str, str]) -> ExerciseOutcome:
        record, text = question.record, shown(question, self.notebook)
        old = self.old.get(record.id, ExerciseOutcome(record.id))
        if record.id in self._kept_whole and old.verdict and old.verdict.status == verdict.status:
            return old if self._is_repeat else replace(old, answer=text, fingerprint=self._key(question))
        if self.attempt.rebuilt and old.verdict and "NameError" in verdict.evidence:
            return old  # It needs a cell that was not kept.
        waits_for = next((failed[earlier] for earlier in record.builds_on if earlier in failed), "")
        wording, assignment = self._wording(question, verdict), self.scheme.assignment
        doubt = doubt_about(question, verdict, self.notebook, assignment, self.scheme.unsound)
        return ExerciseOutcome(
            record.id,
            old.answer if self._is_repeat and old.answer else text,
            verdict,
            waits_for if verdict.status == FAILED else "",
            bool(verdict.mistake),
            self._key(question),
            old.identity if record.id in self._same else identity_of(text, is_code=True),
            other_numbers(record.id, verdict, wording, self.notebook, assignment) or doubt,
            [] if self.attempt.rebuilt else question.answer.notes,
            wording,
            typed_id(self.notebook) if wording else "",
        )

    def _wording(self, question: Question, verdict: Verdict) -> str:
        """With the numbers that it was marked on, where each student has their own."""
        if not (variation := self.frozen.varied.get(name := question.record.id)):
            return ""
        whose = verdict.numbers_of if question.answer.program else next(iter(question.versions))
        return variation.wording(numbers_for(variation, whose, self.scheme.assignment.name, name))

    def _key(self, question: Question) -> str:
        return fingerprint(question.readings, question.answer.renamed, self.notebook.modules, *question.versions)

    def _is_same(self, question: Question) -> bool:
        if not (self.before and (old := self.old.get(question.record.id))):
            return False
        if self._is_repeat:
            return True
        if self.before.rebuilt:
            return was_stored_as(old.answer, question, self.notebook)
        return identity_of(old.answer, is_code=True) == identity_of(shown(question, self.notebook), is_code=True)

    def _stands(self, question: Question) -> bool:
        """Whether it keeps its outcome whole, however the course or its code has changed."""
        name = question.record.id
        if not self.before or name not in self._same or name in self.again:
            return False
        old = self.old[name]
        is_settled = self.before.rebuilt or old.passed or old.fingerprint == self._key(question)
        inherited = self.scheme.assignment.inherited and is_settled and self._same.issuperset(question.answer.needs)
        return self._is_repeat or inherited

    def _helpers_are_unknown(self, question: Question) -> bool:
        """A failing answer's own cell is as 0.1 kept it, but the student may have mended a helper in another."""
        is_first_sight = self.before is not None and self.before.rebuilt and not self._is_repeat
        old = self.old[question.record.id]
        return is_first_sight and not old.passed and any(each not in old.answer for each in question.answer.helpers)
