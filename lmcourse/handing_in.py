"""`lmcourse submit`: a chapter's notebooks, checked, in one file."""

import json
from dataclasses import dataclass
from pathlib import Path

from lmcourse.errors import CourseError
from lmcourse.exercises.record import Sheet, installed_sheets, sheets_for
from lmcourse.files import write_zip
from lmcourse.grading.archives import folder_files
from lmcourse.grading.marking import Mark, mark_notebook
from lmcourse.grading.student import survey, written_answers
from lmcourse.grading.submission import is_notebook
from lmcourse.material import chapter_named


@dataclass(frozen=True)
class Packed:
    path: Path
    checked: list[tuple[Path, Sheet, list[Mark]]]
    warnings: list[str]


def pack(chapter: str, folder: Path, out: Path | None) -> Packed:
    """The copy of each notebook that the grader would choose, without its outputs."""
    if not folder.is_dir():
        raise CourseError(f"{folder} is not a folder")
    files = [file for file in folder_files(folder) if is_notebook(file.path)]
    sheets, damaged = {(sheet.chapter, sheet.name): sheet for sheet in installed_sheets()}, {}
    for home in sorted({(folder / file.path).parent for file in files}):
        try:
            sheets |= {(sheet.chapter, sheet.name): sheet for sheet in sheets_for(home)}
        except CourseError as error:  # It stops only the handing in of the notebooks beside it.
            damaged[str(home)] = str(error)
    hand_in = survey(files, list(sheets.values()))
    hand_in.broken |= damaged
    if not hand_in.chapters:
        raise CourseError("; ".join([f"{folder} holds no notebook of this course", *hand_in.broken.values()]))
    name, contents = chapter_named(chapter, hand_in.chapters), {}
    packed = Packed(out or Path(f"{name}-answers.zip"), [], list(hand_in.broken.values()))
    if packed.path.suffix.lower() != ".zip":
        raise CourseError(f"--out must be the name of a .zip file, not {packed.path}")
    for key in sorted(key for key in hand_in.copies if key[0] == name):
        copy, notes = hand_in.best_copy(sheets[key])
        assert copy
        path = folder / copy.file.path
        sheet = next((each for each in sheets_for(path.parent) if (each.chapter, each.name) == key), sheets[key])
        packed.checked.append((path, sheet, mark_notebook(copy.cells, sheet, hidden={})))
        blank = [name for name, text in written_answers(copy.cells, sheet).items() if not text]
        packed.warnings.extend([*notes, *(f"the written answer {each} in {path.name} is empty" for each in blank)])
        notebook = json.loads(copy.file.read())
        for cell in notebook["cells"]:
            cell |= {"outputs": [], "execution_count": None} if "outputs" in cell else {}
        contents[f"{name}/{sheet.name}.ipynb"] = json.dumps(notebook, indent=1)
    write_zip(packed.path, contents)
    return packed
