"""Opening a class folder of version 1, as release 0.1 wrote it, with every mark unchanged.

Each of its chapters becomes an assignment of the same name. It has exercises, points, answers and verdicts, but
neither the cases nor the notebooks.
"""

import json
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from lmcourse.authoring.recording import Recording
from lmcourse.errors import CourseError
from lmcourse.exercises.verdict import NOT_ATTEMPTED, Verdict
from lmcourse.grading.submission import Cell, Notebook
from lmcourse.term.answers import identity_of
from lmcourse.term.assignments import Assignment, FromSheet, Item
from lmcourse.term.attempts import digest_of
from lmcourse.term.folder import ClassFolder, undamaged
from lmcourse.term.formgrader import prepare
from lmcourse.term.frozen import Frozen, fingerprint, freeze
from lmcourse.term.gradebook import every_mark, keep_histories, open_gradebook
from lmcourse.term.marks import History, answer_of
from lmcourse.term.people import lms_key
from lmcourse.term.results import PARTLY_UNREADABLE, UNREADABLE, Attempt, ExerciseOutcome, Result
from lmcourse.term.roster import TEST_STUDENT

BACKUP = "version-1"


def from_version_1(folder: ClassFolder, stored: dict[str, Any]) -> None:
    """It reads from a copy and saves class.json last, so after a kill it simply starts again."""
    backup = _backed_up(folder.path)
    for person in folder.people.students.values():
        person.on_roster &= person.name != TEST_STUDENT or "number" in person.keys
    with open_gradebook(folder.gradebook) as gradebook:
        by_teacher = {key for key, mark in every_mark(gradebook).items() if mark.given or mark.extra or mark.comment}
        for name, chapter in stored.get("chapters", {}).items():
            assignment = folder.assignments[name] = _assignment(name, chapter)
            points = {item.id: item.points for item in assignment.items}
            for student in folder.people.students:
                if (path := backup / "results" / student / f"{name}.json").exists():
                    with undamaged(folder.path / path.relative_to(backup), "delete it, and grade that student again"):
                        result = _result(folder, assignment, student, json.loads(path.read_bytes()))
                    marked = [item for item in assignment.items if (student, name, item.id) in by_teacher]
                    result = _with_blanks(result, marked)
                    folder.keep(result)
                    histories = {x.id: History(points[x.id], answer_of(x)) for x in result.outcomes}
                    keep_histories(gradebook, student, name, histories)
        gradebook.db.commit()
    prepare(folder)
    folder.save()


def cases_for(assignment: Assignment, recordings: Sequence[Recording]) -> list[Frozen]:
    """For new answers to an inherited assignment: the course's cases of today, with the stored exercises and points."""
    points = {item.id: item.points for item in assignment.items}
    records = [(each, record) for each in recordings for record in each.sheet.exercises]
    if gone := points.keys() - {record.id for _, record in records}:
        advice = f"give a --course that has it, or drop it with `lmcourse class amend {assignment.name}`"
        raise CourseError(f"{assignment.name} was marked on {min(gone)}, which the course no longer has: {advice}")
    cases = [(x.id, x.points, x.visible, each.hidden.get(x.id)) for each, x in records]
    assignment.unsure = fingerprint(cases) != assignment.version
    frozen = freeze(recordings, assignment.name, [record.id for _, record in records if record.id not in points], {})
    sheets = [[replace(x, points=points[x.id]) for x in each.sheet.exercises] for each in frozen]
    return [replace(each, sheet=replace(each.sheet, exercises=some)) for each, some in zip(frozen, sheets, strict=True)]


def _backed_up(path: Path) -> Path:
    """A result that is still of version 1 is copied every time: the teacher may have mended or deleted it."""
    (backup := path / BACKUP).mkdir(exist_ok=True)
    for file in [path / "class.json", path / "gradebook.db", *path.glob("results/*/*.json")]:
        if file.exists() and not (file.suffix == ".json" and file.read_bytes().startswith(b'{"author"')):
            (copy := backup / file.relative_to(path)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    for copy in backup.glob("results/*/*.json"):
        if not (path / copy.relative_to(backup)).exists():
            copy.unlink()
    return backup


def _assignment(name: str, chapter: dict[str, Any]) -> Assignment:
    items = [Item(**item) for item in chapter["items"]]
    return Assignment(
        name,
        name,
        list(dict.fromkeys(item.notebook for item in items)) or chapter["released"],
        items=items,
        version=chapter["version"],
        graded=bool(items),
        credit=not items,
        inherited=bool(items),
        due=chapter["due"],
        extensions=chapter["extensions"],
        handed_in=chapter["handed_in"],
    )


def _result(folder: ClassFolder, assignment: Assignment, student: str, old: dict[str, Any]) -> Result:
    items, stamp = {item.id: item for item in assignment.items}, old["handed_in"] or ""
    if stamp and lms_key("moodle", assignment.name) in folder.people.students[student].keys:
        assignment.from_sheet[student], stamp = FromSheet(stamp), ""  # So the next export can put its zone right.
    outcomes = [_outcome(each) for each in old["outcomes"] if each["id"] in items]
    notes = old["notes"] + ([] if old["version"] == assignment.version else ["graded before the chapter last changed"])
    unread = list(notes) if old["status"] in (UNREADABLE, PARTLY_UNREADABLE) else []
    result = Result(student, assignment.name, assignment.version, [], outcomes, unread, notes)
    for name in dict.fromkeys(items[each.id].notebook for each in outcomes):
        theirs = [each for each in outcomes if items[each.id].notebook == name]
        cells = [[Cell("code" if x.verdict else "markdown", x.answer, x.id), Cell("markdown", "## ")] for x in theirs]
        notebook = Notebook([cell for pair in cells for cell in pair])
        result.attempts.append(Attempt(name, digest_of(notebook), stamp=stamp, late=old["flagged_late"], rebuilt=True))
        folder.keep_notebook(result, result.attempts[-1], notebook)
    return result


def _with_blanks(result: Result, marked: Sequence[Item]) -> Result:
    """A later hand-in that lacked a notebook wiped its answers, but the teacher's marks for them still counted."""
    answered, lost = {each.id for each in result.outcomes}, Verdict(NOT_ATTEMPTED, "The answer was not kept.")
    blanks = [
        ExerciseOutcome(x.id, verdict=None if x.written else lost) for x in marked if answered and x.id not in answered
    ]
    return replace(result, outcomes=[*result.outcomes, *blanks])


def _outcome(old: dict[str, Any]) -> ExerciseOutcome:
    verdict = old["verdict"] and Verdict(*map(old["verdict"].get, ("status", "summary", "evidence", "spoiler")))
    identity = identity_of(old["answer"], is_code=bool(verdict))
    return ExerciseOutcome(old["id"], old["answer"], verdict, old["waits_for"], old["named_mistake"], identity=identity)
