"""`lmcourse class release`: freezing an assignment, and the bundle that students are given."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import nbformat

from lmcourse.errors import CourseError
from lmcourse.exercises.plain import form_of
from lmcourse.exercises.record import BY_HAND, SUFFIX, Case, Record
from lmcourse.files import write_file, write_zip
from lmcourse.term import migration
from lmcourse.term.assignments import Assignment, new_name
from lmcourse.term.folder import ClassFolder
from lmcourse.term.frozen import (
    Frozen,
    chapter_in,
    differences,
    exercises_named,
    freeze,
    notebooks_named,
    record_chapter,
)


@dataclass(frozen=True)
class Choice:
    """What is left out stays as it was."""

    chapter: str
    name: str | None
    notebooks: Sequence[str]
    skip: Sequence[str]
    changes_settings: bool  # The command has something else to do, such as setting the date.


def release(folder: ClassFolder, course: Path, choice: Choice) -> tuple[Assignment, list[str]]:
    """Also returns what there is to remark on."""
    chapter = chapter_in(course, choice.chapter)
    name = new_name(choice.name or chapter, folder.assignments)
    assignment = folder.assignments.get(name) or Assignment(name, chapter)
    another = "give the new one another name with --name"
    if assignment.chapter != chapter:
        raise CourseError(f"{name} is already an assignment from {assignment.chapter}: {another}")
    if name != chapter and name in {path.name for path in (course / "solutions").iterdir()}:
        raise CourseError(f"{name} is the name of another chapter: choose another with --name")
    notebooks = notebooks_named(course, chapter, choice.notebooks) or assignment.notebooks
    recordings = record_chapter(course, chapter, notebooks)
    skipped = exercises_named([each.sheet for each in recordings], choice.skip)
    skipped = skipped or assignment.skipped
    frozen, remarks = freeze(recordings, name, skipped), []
    if not any(result.outcomes for result in folder.results(name).values()):
        if dropped := [each for each in assignment.notebooks if each not in notebooks]:
            remarks.append(f"{name} no longer holds {', '.join(dropped)}. To set both, give each its own --name.")
        assignment.skipped, assignment.inherited, assignment.unsure, assignment.credit = skipped, False, False, True
        folder.freeze(assignment, frozen)
    else:
        refusal = f"{name} has been graded, and this release would replace it"
        if (notebooks, skipped) != (assignment.notebooks, assignment.skipped):
            raise CourseError(f"{refusal}: {another}")
        if not assignment.frozen:
            folder.freeze(assignment, migration.cases_for(assignment, recordings))
        if differences(folder.frozen(assignment), frozen) or assignment.unsure:
            advice = f"`lmcourse class amend {name}` takes in the course's changes"
            if not choice.changes_settings:
                raise CourseError(f"{refusal} with the course as it is now: {advice}, or {another}")
            remarks.append(f"The course and {name} now differ, and its exercises stay as they were: {advice}.")
    write_bundle(folder, assignment, folder.frozen(assignment))
    return assignment, remarks


def bundle_path(folder: ClassFolder, assignment: Assignment) -> Path:
    return folder.path / "release" / f"{assignment.name}.zip"


def write_bundle(folder: ClassFolder, assignment: Assignment, frozen: Sequence[Frozen]) -> None:
    """As release/NAME/, and the same as a zip."""
    files = {}
    for each in frozen:
        sheet = replace(each.sheet, exercises=[_without_answer(record) for record in each.sheet.exercises])
        files[f"{sheet.name}.ipynb"] = nbformat.writes(nbformat.from_dict(each.notebook))
        files[f"{sheet.name}{SUFFIX}"] = sheet.dumps()
    unzipped = folder.path / "release" / assignment.name
    for name, text in files.items():
        write_file(unzipped / name, text)
    for path in [*unzipped.glob("*.ipynb"), *unzipped.glob(f"*{SUFFIX}")]:
        if path.name not in files:
            path.unlink()
    write_zip(bundle_path(folder, assignment), {f"{assignment.name}/{name}": text for name, text in files.items()})


def _without_answer(record: Record) -> Record:
    """A by-hand answer is its own only case, so a graded release can check nothing but its form."""
    if record.kind != BY_HAND:
        return record
    forms = [Case(case.code, {"form": form_of(case.expected["value"])}) for case in record.visible]
    return replace(record, visible=forms, mistakes=[])
