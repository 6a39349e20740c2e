"""Random terms, beside a model that knows nothing of notebooks: a few dictionaries, and the documented rules."""

import math
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from lmcourse.errors import CourseError

from coins import HEADS, TAILS, Edition, Term
from support import save

pytestmark = pytest.mark.slow
STUDENTS, DUE, FIRST_DAY = ["ada", "bo"], 10, 9
ANSWERS = {
    "pair": {"low = 1\nhigh = 2": (1, 2), "low = 1\nhigh = 3": (1, 3), "low = 0\nhigh = 3": (0, 3), None: ()},
    "double": {
        "def double(x): return x + x": True,
        "def double(x): return 2 * x": True,
        "def double(x): return x": False,
        None: False,
    },
    "quadruple": {"def quadruple(x): return double(double(x))": True, "def quadruple(x): return x": False},
    "why": {"Because.": True, "Just so.": True, None: False},
    "halve": {"def halve(x): return x / 2": "exact", "def halve(x): return x // 2": "whole"},
}
EXERCISES = {HEADS: ["pair", "double", "quadruple", "why"], TAILS: ["halve"]}
EDITS = [{"high": 2}, {"high": 3}, {"double_points": 1}, {"double_points": 3}, {"halve_fresh": "halve(9)"}]
CHOICES = [([HEADS], []), ([TAILS], []), ([HEADS, TAILS], []), ([HEADS], ["pair"])]


def points(exercise, edition):
    return {"double": edition.double_points, "halve": 4}.get(exercise, 2)


def earned(exercise, answer, edition):
    facts = ANSWERS[exercise][answer]
    if exercise == "pair":
        return sum(ours == theirs for ours, theirs in zip((1, edition.high), facts, strict=False))
    if exercise == "halve":
        facts = facts == "exact" or edition.halve_fresh == "halve(10)"
    return 0 if exercise == "why" else points(exercise, edition) * facts


@dataclass
class Set:
    notebooks: list
    skipped: list
    edition: Edition
    answers: dict = field(default_factory=dict)  # By student and exercise, as the next two are.
    given: dict = field(default_factory=dict)  # For each answer, and whether it passed.
    last_given: dict = field(default_factory=dict)  # The score, and whether it was less than the cases gave.
    days: dict = field(default_factory=dict)  # By student and notebook.
    extensions: dict = field(default_factory=dict)

    @property
    def exercises(self):
        return [each for name in self.notebooks for each in EXERCISES[name] if each not in self.skipped]

    @property
    def most(self):
        return sum(points(each, self.edition) for each in self.exercises)

    def terms(self, edition):
        return [
            {"pair": edition.high, "double": edition.double_points, "halve": edition.halve_fresh}.get(x)
            for x in self.exercises
        ]

    def key(self, student, exercise):
        answer = self.answers[student, exercise]
        return student, exercise, answer, earned(exercise, answer, self.edition) == points(exercise, self.edition)

    def mark(self, student, exercise):
        """The score, and what is left for the teacher to do."""
        _, _, answer, passed = key = self.key(student, exercise)
        if key in self.given:
            self.given[key] = min(self.given[key], points(exercise, self.edition))
            return self.given[key], ""
        automatic, earlier = earned(exercise, answer, self.edition), self.last_given.get((student, exercise))
        if exercise == "why":
            return 0, "needs marking" * bool(answer)
        return automatic, "needs review" * bool(earlier is not None and answer and (not passed or earlier))

    def settle(self):
        """Note, for each answer that has the teacher's mark now, whether that is less than the cases gave."""
        for student, exercise in self.answers:
            if self.key(student, exercise) in self.given:
                automatic = earned(exercise, self.answers[student, exercise], self.edition)
                self.last_given[student, exercise] = self.mark(student, exercise)[0] < automatic

    def scores(self):
        return {pair: self.mark(*pair) for pair in self.answers}

    def standing(self, student):
        marks = [mark for (whose, _), mark in self.scores().items() if whose == student]
        if not marks:
            return "missing", None, None
        score, left = sum(each for each, _ in marks), {each for _, each in marks}
        late = max(day for (whose, _), day in self.days.items() if whose == student) - self.extensions.get(student, DUE)
        status = next((each for each in ("needs review", "needs marking") if each in left), "graded")
        return status, score, max(score - 0.1 * self.most * max(late, 0), 0)


class RandomTerm(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.term, self.sets, self.day = Term(Path(tempfile.mkdtemp())), {}, FIRST_DAY
        self.term.roster("username", *STUDENTS)
        self.term.do("late", "--percent", 10)

    def teardown(self):
        shutil.rmtree(self.term.root)

    def graded(self):
        return sorted(name for name, each in self.sets.items() if each.answers)

    def falls_are_listed(self, name, before, said):
        for (student, exercise), (now, left) in self.sets[name].scores().items():
            if now < before.get((student, exercise), (0, ""))[0] and left != "needs marking":
                assert f"{exercise} fell from" in self.term.rows(name)[student]["notes"]
                assert exercise in said

    @initialize(choice=st.sampled_from(CHOICES), data=st.data())
    def begin(self, choice, data):
        self.release("one", choice)
        self.hand_in(data)

    @rule(name=st.sampled_from(["one", "two"]), choice=st.sampled_from(CHOICES))
    def release(self, name, choice):
        old, (notebooks, skipped) = self.sets.get(name), choice
        new = Set(notebooks, skipped or (old.skipped if old else []), self.term.edition)
        options = [
            word
            for option, some in zip(("--notebook", "--skip"), choice, strict=True)
            for x in some
            for word in (option, x)
        ]
        command = ["release", 2, "--name", name, *options, "--due", f"2027-01-{DUE} 17:00Z"]
        if old and old.answers and (old.notebooks, old.skipped) != (new.notebooks, new.skipped):
            with pytest.raises(CourseError, match="has been graded"):
                self.term.do(*command)
            return
        self.term.do(*command)
        if not (old and old.answers):
            new.extensions, self.sets[name] = old.extensions if old else {}, new

    @rule(data=st.data())
    def hand_in(self, data):
        name, student = data.draw(st.sampled_from(sorted(self.sets))), data.draw(st.sampled_from(STUDENTS))
        assignment, self.day = self.sets[name], min(self.day + data.draw(st.integers(0, 1)), 28)
        before, notebook = assignment.scores(), data.draw(st.sampled_from(assignment.notebooks))
        answers = {
            x: data.draw(st.sampled_from(list(ANSWERS[x]))) for x in EXERCISES[notebook] if x in assignment.exercises
        }
        shutil.rmtree(self.term.inbox, ignore_errors=True)
        self.term.hand_in(student, notebook, at=f"2027-01-{self.day:02} 09:00 UTC", release=name, **answers)
        if any(each[0] == student for each in assignment.answers):
            for other in set(assignment.notebooks) - {notebook}:
                if (student, other) in assignment.days and data.draw(st.booleans()):
                    save("cut short", self.term.inbox / student / f"{other}.ipynb")
        assignment.settle()
        if any(assignment.answers.get((student, x), "") != answer for x, answer in answers.items()):
            assignment.days[student, notebook] = self.day
        assignment.answers |= {(student, x): answer for x, answer in answers.items()}
        said = self.term.grade(*data.draw(st.sampled_from([(), ("--afresh",), ("--assignment", name)])))
        assert ("now differ" in said) == (assignment.terms(assignment.edition) != assignment.terms(self.term.edition))
        self.falls_are_listed(name, before, said)

    @rule(data=st.data())
    def hand_in_again(self, data):
        self.hand_in(data)

    @rule(data=st.data(), score=st.sampled_from([0, 0.5, 1, 2]))
    def overrule(self, data, score):
        assignment = self.sets[name := data.draw(st.sampled_from(self.graded()))]
        student, exercise = data.draw(st.sampled_from(sorted(assignment.answers)))
        assignment.given[assignment.key(student, exercise)] = score = min(score, points(exercise, assignment.edition))
        self.term.give(student, exercise, score, name=name)

    @rule(data=st.data(), student=st.sampled_from(STUDENTS), day=st.integers(DUE, DUE + 3))
    def extend(self, data, student, day):
        self.sets[name := data.draw(st.sampled_from(sorted(self.sets)))].extensions[student] = day
        self.term.do("extend", name, student, f"2027-01-{day} 17:00Z")

    @rule(change=st.sampled_from(EDITS))
    def edit(self, change):
        self.term.edit(**change)

    @precondition(lambda self: any(each.edition != self.term.edition for each in self.sets.values()))
    @rule(data=st.data(), dry=st.sampled_from([False, False, True]))
    def amend(self, data, dry):
        name = data.draw(
            st.sampled_from(sorted(x for x, each in self.sets.items() if each.edition != self.term.edition))
        )
        said, assignment = self.term.do("amend", name, *["--dry-run"] * dry), self.sets[name]
        if not dry:
            before, totals = assignment.scores(), {x: assignment.standing(x)[1] for x in STUDENTS}
            assignment.settle()
            assignment.edition = self.term.edition
            self.falls_are_listed(name, before, said)
            for student, total in totals.items():
                if (now := assignment.standing(student)[1]) != total:
                    assert f"{student}: {total:g} to {now:g} " in said

    @rule(data=st.data())
    def export(self, data):
        assignment = self.sets[name := data.draw(st.sampled_from(self.graded()))]
        lines = ["Student,ID,SIS Login ID,Section,Week (5)", "Points Possible,,,,50"]
        lines += [f"{student},{n},{student},A," for n, student in enumerate(STUDENTS)]
        rows = self.term.export("canvas", lines, "--column", "Week", "--zero-missing", name=name)[1]
        for student, row in zip(STUDENTS, rows[1:], strict=True):
            status, _, final = assignment.standing(student)
            if status in ("graded", "missing"):
                assert math.isclose(float(row["Week (5)"]), 50 * (final or 0) / assignment.most, abs_tol=0.0051)
            else:
                assert row["Week (5)"] == ""

    @invariant()
    def every_mark_is_the_models(self):
        for name in self.graded():
            for student in STUDENTS:
                row = self.term.rows(name)[student]
                ours = row["status"], *(float(row[x]) if row[x] else None for x in ("score", "final_score"))
                assert (*ours, int(row["max_score"])) == pytest.approx(
                    (*self.sets[name].standing(student), self.sets[name].most), abs=0.0051
                )


@pytest.mark.parametrize("terms", [4, pytest.param(12, marks=pytest.mark.sweep)])
def test_the_course_and_the_model_always_agree(term, terms):
    limits = settings(
        max_examples=terms, stateful_step_count=25, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
    )
    run_state_machine_as_test(RandomTerm, settings=limits)
