"""The copy of an assignment's statements, points and cases that is kept in the class folder, and marks it."""

import hashlib
import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

from lmcourse.authoring.declaration import Written, tidy
from lmcourse.authoring.lesson import Lesson, Task, lesson_paths, read_lesson
from lmcourse.authoring.notebooks import build_notebook
from lmcourse.authoring.recording import Recording, record_lesson
from lmcourse.errors import CourseError
from lmcourse.exercises.record import WRITTEN, Case, Record, Sheet
from lmcourse.grading.statements import statements
from lmcourse.grading.submission import Cell
from lmcourse.material import chapter_named
from lmcourse.term.assignments import Item
from lmcourse.term.pools import code_version


@dataclass(frozen=True)
class Frozen:
    """One notebook of an assignment. Only `notebook` and the visible part of `sheet` may reach a student."""

    sheet: Sheet
    hidden: dict[str, list[Case]]
    references: dict[str, list[str]]  # The solutions as programs, and for a written exercise its model answer.
    sections: dict[str, str]  # The heading that each exercise comes under.
    notebook: dict[str, Any]
    code: str  # The version of the course's code with which the solutions gave these values.

    def cells_of(self, exercise_id: str) -> list[dict[str, Any]]:
        """Its statement and its answer cell, and then its check if it has one."""
        cells = self.notebook["cells"]
        place = [cell["id"] for cell in cells].index(exercise_id)
        return list(cells[place - 1 : place + 1 + (exercise_id in self.hidden)])

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"sheet": json.loads(self.sheet.dumps())}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        hidden = {name: [Case(**case) for case in cases] for name, cases in stored["hidden"].items()}
        return replace(cls(**stored), sheet=Sheet.loads(json.dumps(stored["sheet"])), hidden=hidden)


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:24]


def chapter_in(course: Path, name: str) -> str:
    return chapter_named(name, {path.parent.name for path in lesson_paths(course)})


def notebooks_named(course: Path, chapter: str, names: Iterable[str]) -> list[str]:
    """ "2", "tokens" and "2-tokens.ipynb" all name 2-tokens."""
    known = [path.stem for path in lesson_paths(course) if path.parent.name == chapter]
    forms = {form: stem for stem in known for form in (*stem.split("-", 1), stem, f"{stem}.ipynb")}
    for name in (names := [name.lower() for name in names]):
        if name not in forms:
            raise CourseError(f"{chapter} has no notebook {name!r}: choose from {', '.join(known)}")
    return sorted({forms[name] for name in names})


def record_chapter(course: Path, chapter: str, notebooks: Collection[str]) -> list[Recording]:
    """These notebooks as the course has them today, or all of the chapter's if none is named."""
    paths = {path.stem: path for path in lesson_paths(course) if path.parent.name == chapter}
    if gone := set(notebooks) - paths.keys():
        raise CourseError(f"{course.resolve()} no longer has {chapter}/{min(gone)}")
    return [record_lesson(read_lesson(path)) for name, path in paths.items() if name in notebooks or not notebooks]


def exercises_named(sheets: Sequence[Sheet], names: Iterable[str]) -> list[str]:
    """Each by its id or its title or, where there is one notebook, by its number."""
    forms = {
        form.casefold(): record.id
        for sheet in sheets
        for record in sheet.exercises
        for form in (record.id, record.title, str(sheet.number_of(record)) if len(sheets) == 1 else record.id)
    }
    wanted = [part.strip() for name in names for part in ([name] if name.casefold() in forms else name.split(","))]
    for name in wanted:
        if name.casefold() not in forms:
            raise CourseError(f"there is no exercise {name!r}: choose from {', '.join(dict.fromkeys(forms.values()))}")
    return sorted({forms[name.casefold()] for name in wanted})


def freeze(recordings: Sequence[Recording], name: str, skipped: Collection[str]) -> list[Frozen]:
    kept = [record for each in recordings for record in each.sheet.exercises if record.id not in skipped]
    if not kept:
        raise CourseError(f"that leaves {name} with no exercise")
    for record in kept:
        if needed := [earlier for earlier in record.builds_on if earlier in skipped]:
            raise CourseError(f"{record.id} builds on {needed[0]}: skip both, or neither")
    return [_frozen(each, name, skipped) for each in recordings]


def items_of(frozen: Sequence[Frozen]) -> list[Item]:
    return [
        Item(x.id, sheet.number_of(x), x.title, x.points, x.kind == WRITTEN, sheet.name, sheet.title, sections[x.id])
        for sheet, sections in ((each.sheet, each.sections) for each in frozen)
        for x in sheet.exercises
    ]


def differences(one: Sequence[Frozen], other: Sequence[Frozen], hidden_too: bool = True) -> list[str]:
    """The exercises that are not set and marked in the same way in both."""

    def terms(each: Frozen, record: Record) -> object:
        unseen = (record.points, each.cells_of(record.id)[0]["source"], each.hidden.get(record.id))
        return replace(record, mistakes=[], title="", points=0), unseen if hidden_too else None

    ours, theirs = ({x.id: terms(each, x) for each in some for x in each.sheet.exercises} for some in (one, other))
    return [name for name in ours | theirs if ours.get(name) != theirs.get(name)]


def _frozen(recording: Recording, name: str, skipped: Collection[str]) -> Frozen:
    whole, tasks = recording.sheet, [task for task in recording.lesson.tasks if task.id not in skipped]
    lesson = replace(recording.lesson, parts=list(_without(recording, skipped)))
    sheet = replace(
        whole,
        exercises=[record for record in whole.exercises if record.id not in skipped],
        lesson=[part.source for part in lesson.parts if isinstance(part, Cell) and part.kind == "code"],
        assignment=name,
        left_out=[task.number for task in recording.lesson.tasks if task.id in skipped],
    )
    notebook = json.loads(json.dumps(build_notebook(replace(recording, lesson=lesson), instructor=False)))
    notebook["metadata"]["lmcourse"]["assignment"] = name
    references = {
        task.id: [tidy(task.declared.answer)] if isinstance(task.declared, Written) else recording.references[task.id]
        for task in tasks
    }
    hidden = {record.id: recording.hidden[record.id] for record in sheet.automatic}
    return Frozen(sheet, hidden, references, dict(_sections(lesson)), notebook, code_version())


def _without(recording: Recording, skipped: Collection[str]) -> Iterator[Cell | Task]:
    """A skipped exercise keeps its heading, and the others their numbers, since the prose may speak of them."""
    read = {name for source in recording.sheet.lesson for each in statements(source) for name in each.reads}
    names = {record.id: record.names for record in recording.sheet.exercises}
    for part in recording.lesson.parts:
        if not isinstance(part, Task) or part.id not in skipped:
            yield part
            continue
        yield Cell("markdown", f"### Exercise {part.number} is not part of this assignment")
        if read.intersection(names[part.id]):
            yield Cell(
                "code", re.sub("# exercise: .*", "# Leave this as it is. A figure below needs the name.", part.starter)
            )


def _sections(lesson: Lesson) -> Iterator[tuple[str, str]]:
    section = lesson.title
    for part in lesson.parts:
        if isinstance(part, Task):
            yield part.id, section
        elif part.kind == "markdown" and (heading := re.match("## (.+)", part.source)):
            section = heading[1]
