"""`lmcourse submit`: the notebooks of a chapter or of an assignment, checked, in one file."""

import json
from dataclasses import dataclass
from pathlib import Path

from lmcourse.errors import CourseError
from lmcourse.exercises.questions import ID_NAME, place_for
from lmcourse.exercises.record import SUFFIX, Sheet, sheets_for, without_checks
from lmcourse.files import write_zip
from lmcourse.grading.archives import folder_files
from lmcourse.grading.marking import AutomaticMark, mark_notebook
from lmcourse.grading.modules import with_modules_beside
from lmcourse.grading.own_numbers import typed_id, was_shown_other
from lmcourse.grading.student_files import Copy, best_of, survey, written_answers
from lmcourse.grading.submission import Notebook, is_notebook
from lmcourse.material import chapter_named


@dataclass(frozen=True)
class Packed:
    path: Path
    checked: list[tuple[Path, Sheet, list[AutomaticMark]]]
    warnings: list[str]


def pack(asked: str, folder: Path, out: Path | None) -> Packed:
    """The copy of each notebook that the grader would choose, without its outputs and with the modules it imports."""
    if not folder.is_dir():
        raise CourseError(f"{folder} is not a folder")
    found, warnings = _copies_in(folder)
    if not found:
        lack = f"{folder} holds no notebook of this course, nor one of your teacher's with its {SUFFIX} file"
        raise CourseError("; ".join([lack, *warnings]))
    if chosen := [pair for pair in found if _set_as(*pair).casefold() == Path(asked).name.casefold() != ""]:
        name = _set_as(*chosen[0])
    else:
        name = chapter_named(asked, {sheet.chapter for sheet, _ in found})
        chosen = [pair for pair in found if pair[0].chapter == name]
    packed, contents = Packed(out or Path(f"{name}-answers.zip"), [], warnings), {}
    if packed.path.suffix.lower() != ".zip":
        raise CourseError(f"--out must be the name of a .zip file, not {packed.path}")
    for notebook_name in sorted({sheet.name for sheet, _ in chosen}):
        pairs = [(sheet, copy) for sheet, copy in chosen if sheet.name == notebook_name]
        if len(assignments := sorted({_set_as(*pair) for pair in pairs} - {""})) > 1:
            raise CourseError(f"{notebook_name} is here for {' and for '.join(assignments)}: name one, not the chapter")
        best, notes = best_of([copy for _, copy in pairs], pairs[0][0])
        sheet, copy = next(pair for pair in pairs if pair[1] is best)
        notebook = with_modules_beside(copy.notebook, path := folder / copy.file.path)
        marks = []
        if notebook.assignment in ("", sheet.assignment):
            packed.checked.append((path, sheet, marks := mark_notebook(notebook, sheet)))
        else:
            warnings.append(f"{without_checks(path.name, notebook.assignment)}. It is packed, but not checked")
        warnings += _on_the_id(notebook, sheet, path.name)
        blank = [each for each, text in written_answers(notebook.cells, sheet).items() if not text]
        warnings += [*notes, *(f"the written answer {each} in {path.name} is empty" for each in blank)]
        passed = {*notebook.passed, *(mark.record.id for mark in marks if mark.verdict.stands_alone)}
        home = _set_as(sheet, copy) or sheet.chapter
        contents[f"{home}/{sheet.name}.ipynb"] = _stripped(copy, sorted(passed))
        contents |= {f"{home}/{module}": text for module, text in notebook.modules.items()}
    write_zip(packed.path, contents)
    return packed


def _copies_in(folder: Path) -> tuple[list[tuple[Sheet, Copy]], list[str]]:
    """Each with the checks that stand beside it. Also what could not be read, which stops nothing else."""
    files, found, broken = [file for file in folder_files(folder) if is_notebook(file.path)], [], []
    for home in sorted({file.path.parent for file in files}):
        try:
            sheets = {(sheet.chapter, sheet.name): sheet for sheet in sheets_for(folder / home)}
        except CourseError as error:
            broken.append(str(error))
            continue
        hand_in = survey([file for file in files if file.path.parent == home], list(sheets.values()))
        broken += hand_in.broken.values()
        found += [(sheets[key], copy) for key, copies in hand_in.copies.items() for copy in copies]
    return found, broken


def _set_as(sheet: Sheet, copy: Copy) -> str:
    return copy.notebook.assignment or sheet.assignment


def _on_the_id(notebook: Notebook, sheet: Sheet, name: str) -> list[str]:
    """No bundle lists the class, so whether an id is the student's own is only known once it is handed in."""
    varied = [record for record in sheet.automatic if record.wordings]
    if not varied and not notebook.own_questions:
        return []
    if not (typed := typed_id(notebook)):
        advice = f"type it in `{ID_NAME}` at the top of your teacher's notebook, and answer the questions that it shows"
        return [
            f"{name} has no id, so its by-hand answers will earn nothing unless your teacher accepts them: {advice}"
        ]
    lines = [f"the by-hand answers in {name} will be marked on the numbers of the id {typed!r}, which must be yours"]
    for record in varied:
        wording = record.wordings[place_for(typed, sheet.assignment, record.id, len(record.wordings))]
        if was_shown_other(notebook, record.id, wording):
            advice = "run its question's cell again, and check your answer"
            lines.append(f"exercise {sheet.number_of(record)} shows numbers that are not those of {typed!r}: {advice}")
    return lines


def _stripped(copy: Copy, passed: list[str]) -> str:
    """What passed here is noted, so that the teacher is told if it fails there."""
    stored = json.loads(copy.file.read())
    for cell in stored["cells"]:
        cell |= {"outputs": []} if "outputs" in cell else {}
    metadata = stored["metadata"] if isinstance(stored.get("metadata"), dict) else {}
    ours = metadata["lmcourse"] if isinstance(metadata.get("lmcourse"), dict) else {}
    noted = {"passed": passed, "asked": copy.notebook.asked}
    return json.dumps(stored | {"metadata": metadata | {"lmcourse": ours | noted}}, indent=1)
