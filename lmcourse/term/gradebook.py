"""Marks in nbgrader's gradebook, under the same names that stock nbgrader would give them."""

import json
import logging
import uuid
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from nbgrader import api
from nbgrader.api import BaseCell, Comment, Grade, Gradebook, InvalidEntry, SubmittedAssignment, SubmittedNotebook
from sqlalchemy import URL, text
from sqlalchemy.exc import DatabaseError

from lmcourse.authoring.notebooks import check_id
from lmcourse.environment import put_programs_on_path
from lmcourse.errors import CourseError
from lmcourse.term.assignments import Assignment
from lmcourse.term.frozen import Frozen
from lmcourse.term.marks import History, Mark, carried
from lmcourse.term.people import Student, safe_name
from lmcourse.term.results import Result

Marks = dict[tuple[str, str], dict[str, Mark]]  # By author and assignment, and then by exercise.

# nbgrader looks rows up by these and has no index on them, so storing a class would take time in its size squared.
_INDEXES = [
    ("grade", "notebook_id"),
    ("comment", "notebook_id"),
    ("submitted_notebook", "assignment_id"),
    ("submitted_assignment", "student_id"),
]
# In the same file as the marks, so that a kill cannot come between a mark and what it was given for.
_HISTORY = "CREATE TABLE IF NOT EXISTS lmcourse_history (author, assignment, json, PRIMARY KEY (author, assignment))"


@contextmanager
def open_gradebook(path: Path) -> Iterator[Gradebook]:
    put_programs_on_path()
    logging.getLogger("tornado.application").disabled = True  # nbgrader logs a traceback for each error that it raises.
    opened = False
    try:
        if not path.exists():  # Made aside, so that a kill cannot leave half of one.
            (draft := path.with_name(f".{path.name}.part")).unlink(missing_ok=True)
            _connect(draft).close()
            draft.replace(path)
        with _connect(path) as gradebook:
            for table, column in _INDEXES:
                gradebook.db.execute(text(f"CREATE INDEX IF NOT EXISTS {table}_by_{column} ON {table} ({column})"))
            gradebook.db.execute(text(_HISTORY))
            gradebook.db.commit()
            opened = True
            yield gradebook
    except (DatabaseError, InvalidEntry) as error:
        cause = getattr(error.__context__ if isinstance(error, InvalidEntry) else error, "orig", error)
        raise CourseError(f"{path} cannot be {'written' if opened else 'opened as a gradebook'} ({cause})") from error


def _connect(path: Path) -> Gradebook:
    address: Any = URL.create("sqlite", database=str(path.resolve()))  # In a string, % and ? would mean something.
    return Gradebook(address)


def add_assignment(gradebook: Gradebook, name: str, frozen: Sequence[Frozen]) -> None:
    """Make the gradebook's assignment match ours, keeping all marks already given."""
    gradebook.update_or_create_assignment(name)
    for each in frozen:
        place = (each.sheet.name, name)
        notebook = gradebook.update_or_create_notebook(
            *place, kernelspec=json.dumps(each.notebook["metadata"]["kernelspec"])
        )
        points = {key: x.points for x in each.sheet.exercises for key in (x.id, check_id(x.id))}
        for cell in each.notebook["cells"]:
            if not (role := cell["metadata"].get("nbgrader")):
                continue
            cell_id, kind = role["grade_id"], cell["cell_type"]
            if role["grade"]:
                gradebook.update_or_create_grade_cell(cell_id, *place, max_score=points[cell_id], cell_type=kind)
            if role["solution"]:
                gradebook.update_or_create_solution_cell(cell_id, *place)
            gradebook.update_or_create_source_cell(
                cell_id, *place, cell_type=kind, locked=role["locked"], source=cell["source"], checksum=role["checksum"]
            )
        for dropped in (cell for cell in notebook.grade_cells if cell.name not in points):
            dropped.max_score = 0
    gradebook.db.commit()


def name_student(gradebook: Gradebook, student: Student) -> None:
    """Formgrader shows two fields with a comma between. No rule splits every name, so they are the name and the id."""
    is_named = student.name not in ("", student.id)
    first, second = (student.name, student.id) if is_named else (student.id, "no name given")
    gradebook.update_or_create_student(student.id, last_name=safe_name(first), first_name=safe_name(second))


def store(gradebook: Gradebook, author: Student, assignment: Assignment, result: Result) -> None:
    """Record the automatic marks, and see that each of the teacher's stays with the answer that it was given for."""
    name_student(gradebook, author)
    if not result.outcomes:
        return
    with gradebook.db.no_autoflush:  # nbgrader builds the submission before adding it, and SQLAlchemy would warn.
        submission = gradebook.update_or_create_submission(assignment.name, author.id)
    _add_new_cells(gradebook, submission)
    outcomes, points = {each.id: each for each in result.outcomes}, {x.id: x.points for x in assignment.items}
    names = {
        cell.id: cell.name.removesuffix(check_id(""))
        for notebook in submission.assignment.notebooks
        for cell in (*notebook.grade_cells, *notebook.solution_cells)
    }
    comments = {names[each.cell_id]: each for notebook in submission.notebooks for each in notebook.comments}
    query = text("SELECT json FROM lmcourse_history WHERE author = :author AND assignment = :assignment")
    histories = _histories(gradebook.db.scalar(query, {"author": author.id, "assignment": assignment.name}))
    for grade in (grade for notebook in submission.notebooks for grade in notebook.grades):
        if (name := names[grade.cell_id]) not in outcomes:
            grade.auto_score, grade.needs_manual_grade = 0, False
            continue
        comment = comments[name]
        columns = (grade.auto_score, grade.manual_score, grade.extra_credit, comment.manual_comment or "")
        old = Mark(*columns, grade.needs_manual_grade, histories.get(name, History()))
        new = carried(old, outcomes[name], points[name], assignment.credit)
        grade.auto_score, grade.manual_score, grade.extra_credit = new.automatic, new.given, new.extra
        grade.needs_manual_grade, comment.manual_comment, histories[name] = (
            new.flagged,
            new.comment or None,
            new.history,
        )
        if old.history.answer not in ("", new.history.answer):  # A page that still shows the old one cannot mark this.
            grade.id, comment.id = uuid.uuid4().hex, uuid.uuid4().hex
    keep_histories(gradebook, author.id, assignment.name, histories)
    gradebook.db.commit()


def keep_histories(gradebook: Gradebook, author: str, assignment: str, histories: Mapping[str, History]) -> None:
    stored = json.dumps({name: asdict(history) for name, history in histories.items()})
    row = {"author": author, "assignment": assignment, "json": stored}
    gradebook.db.execute(text("REPLACE INTO lmcourse_history VALUES (:author, :assignment, :json)"), row)


def _histories(stored: str | None) -> dict[str, History]:
    return {name: History(**each) for name, each in json.loads(stored or "{}").items()}


def _add_new_cells(gradebook: Gradebook, submission: SubmittedAssignment) -> None:
    """nbgrader fixes a submission's cells when it is first stored; the assignment may have grown since."""
    stored = {notebook.name: notebook for notebook in submission.notebooks}
    for notebook in submission.assignment.notebooks:
        theirs = stored.get(notebook.name) or SubmittedNotebook(notebook=notebook, assignment=submission)
        gradebook.db.add(theirs)
        known = {entry.cell_id for entry in (*theirs.grades, *theirs.comments)}
        for kind, cells in ((Grade, notebook.grade_cells), (Comment, notebook.solution_cells)):
            gradebook.db.add_all([kind(cell_id=cell.id, notebook=theirs) for cell in cells if cell.id not in known])
    gradebook.db.commit()


def marks_in(gradebook: Gradebook) -> Marks:
    """Of each exercise that has had an outcome."""
    marks: Marks = defaultdict(dict)
    for (author, assignment, exercise), mark in every_mark(gradebook).items():
        if mark.history.answer:
            marks[author, assignment][exercise] = mark
    return marks


def every_mark(gradebook: Gradebook) -> dict[tuple[str, str, str], Mark]:
    """By author, assignment and exercise."""

    def rows(kind: type[Grade] | type[Comment], *columns: object) -> list[tuple[Any, ...]]:
        query = gradebook.db.query(SubmittedAssignment.student_id, api.Assignment.name, BaseCell.name, *columns)
        query = query.select_from(kind).join(BaseCell, BaseCell.id == kind.cell_id)
        query = query.join(SubmittedNotebook, SubmittedNotebook.id == kind.notebook_id)
        query = query.join(SubmittedAssignment, SubmittedAssignment.id == SubmittedNotebook.assignment_id)
        return list(query.join(api.Assignment, api.Assignment.id == SubmittedAssignment.assignment_id))

    comments = {tuple(key): comment for *key, comment in rows(Comment, Comment.manual_comment) if comment}
    kept = gradebook.db.execute(text("SELECT author, assignment, json FROM lmcourse_history"))
    histories = {(author, name): _histories(stored) for author, name, stored in kept}
    marks, columns = {}, (Grade.auto_score, Grade.manual_score, Grade.extra_credit, Grade.needs_manual_grade)
    for author, name, cell, automatic, given, extra, flagged in rows(Grade, *columns):
        key = (author, name, exercise := cell.removesuffix(check_id("")))
        history = histories.get((author, name), {}).get(exercise, History())
        marks[key] = Mark(automatic, given, extra, comments.get(key, ""), flagged, history)
    return marks
