"""`lmcourse submit`: the notebooks of a chapter or of an assignment, checked, in one file."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from lmcourse.errors import CourseError
from lmcourse.exercises.record import Sheet, sheets_for
from lmcourse.exercises.verdict import PASSED
from lmcourse.files import write_zip
from lmcourse.grading.archives import folder_files
from lmcourse.grading.marking import Mark, mark_notebook
from lmcourse.grading.modules import with_modules_beside
from lmcourse.grading.student import Copy, best_of, survey, written_answers
from lmcourse.grading.submission import is_notebook
from lmcourse.material import chapter_named


@dataclass(frozen=True)
class Packed:
    path: Path
    checked: list[tuple[Path, Sheet, list[Mark]]]
    warnings: list[str]


def pack(asked: str, folder: Path, out: Path | None) -> Packed:
    """The copy of each notebook that the grader would choose, without its outputs and with the modules it imports."""
    if not folder.is_dir():
        raise CourseError(f"{folder} is not a folder")
    found, warnings = _copies_in(folder)
    if not found:
        raise CourseError("; ".join([f"{folder} holds no notebook of this course", *warnings]))
    if chosen := [pair for pair in found if pair[0].assignment.casefold() == Path(asked).name.casefold() != ""]:
        name = chosen[0][0].assignment
    else:
        name = chapter_named(asked, {sheet.chapter for sheet, _ in found})
        chosen = [pair for pair in found if pair[0].chapter == name]
    packed, contents = Packed(out or Path(f"{name}-answers.zip"), [], warnings), {}
    if packed.path.suffix.lower() != ".zip":
        raise CourseError(f"--out must be the name of a .zip file, not {packed.path}")
    for notebook_name in sorted({sheet.name for sheet, _ in chosen}):
        pairs = [(sheet, copy) for sheet, copy in chosen if sheet.name == notebook_name]
        if len(assignments := sorted({sheet.assignment for sheet, _ in pairs} - {""})) > 1:
            raise CourseError(f"{notebook_name} is here for {' and for '.join(assignments)}: name one, not the chapter")
        best, notes = best_of([copy for _, copy in pairs], pairs[0][0])
        sheet, copy = next(pair for pair in pairs if pair[1] is best)
        notebook = with_modules_beside(copy.notebook, path := folder / copy.file.path)
        packed.checked.append((path, sheet, marks := mark_notebook(notebook, sheet)))
        blank = [each for each, text in written_answers(notebook.cells, sheet).items() if not text]
        warnings += [*notes, *(f"the written answer {each} in {path.name} is empty" for each in blank)]
        passed = {*notebook.passed, *(mark.record.id for mark in marks if mark.verdict.status == PASSED)}
        home = sheet.assignment or sheet.chapter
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
        for key, copies in hand_in.copies.items():
            sheet = sheets[key]
            found += [(replace(sheet, assignment=sheet.assignment or x.notebook.assignment), x) for x in copies]
    return found, broken


def _stripped(copy: Copy, passed: list[str]) -> str:
    """What passed here is noted, so that the teacher is told if it fails there."""
    stored = json.loads(copy.file.read())
    for cell in stored["cells"]:
        cell |= {"outputs": []} if "outputs" in cell else {}
    metadata = stored["metadata"] if isinstance(stored.get("metadata"), dict) else {}
    ours = metadata["lmcourse"] if isinstance(metadata.get("lmcourse"), dict) else {}
    return json.dumps(stored | {"metadata": metadata | {"lmcourse": ours | {"passed": passed}}}, indent=1)
