"""What students are given of a frozen assignment: its notebooks, and their visible checks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import nbformat
from nbformat import NotebookNode, v4
from nbgrader.utils import compute_checksum

from lmcourse.authoring.notebooks import HINT_NAMES, RUBRIC_NAME, check_id, check_source
from lmcourse.exercises.plain import form_of
from lmcourse.exercises.questions import ID_NAME
from lmcourse.exercises.record import BY_HAND, SUFFIX, Case, Record, Sheet
from lmcourse.files import write_file, write_zip
from lmcourse.term.assignments import Assignment
from lmcourse.term.folder import ClassFolder
from lmcourse.term.frozen import Frozen

_ASKING = """**Your own numbers.** Each by-hand question takes its numbers from your id, which is your username, \
student number or email address, as your teacher has it. Type it between the quotation marks, and run the cell. \
In a group, use the id of any one member. Do not change it afterwards, or your numbers will change too."""


def bundle_path(folder: ClassFolder, assignment: Assignment) -> Path:
    return folder.path / "release" / f"{assignment.name}.zip"


def write_bundle(folder: ClassFolder, assignment: Assignment, frozen: Sequence[Frozen]) -> None:
    """As release/NAME/, and the same as a zip."""
    files = {}
    for each in frozen:
        files[f"{each.sheet.name}.ipynb"] = nbformat.writes(_notebook(each, assignment.exam))
        files[f"{each.sheet.name}{SUFFIX}"] = students_sheet(each, assignment.exam).dumps()
    unzipped = folder.path / "release" / assignment.name
    for name, text in files.items():
        write_file(unzipped / name, text)
    for path in [*unzipped.glob("*.ipynb"), *unzipped.glob(f"*{SUFFIX}")]:
        if path.name not in files:
            path.unlink()
    write_zip(bundle_path(folder, assignment), {f"{assignment.name}/{name}": text for name, text in files.items()})


def students_sheet(frozen: Frozen, exam: bool) -> Sheet:
    def given(record: Record) -> Record:
        if record.kind != BY_HAND:
            return replace(record, mistakes=[], pairs={}, stand_in="") if exam else record
        # A by-hand answer is its own only case, so a graded release can check nothing but its form.
        forms = [Case(case.code, {"form": form_of(case.expected["value"])}) for case in record.visible]
        variation = frozen.varied.get(record.id)
        wordings = list(map(variation.wording, variation.pool)) if variation else []
        return replace(record, visible=forms, mistakes=[], wordings=wordings)

    return replace(frozen.sheet, exercises=list(map(given, frozen.sheet.exercises)))


def _notebook(frozen: Frozen, exam: bool) -> NotebookNode:
    notebook: NotebookNode = nbformat.from_dict(frozen.notebook)
    statements = {frozen.cells_of(record.id)[0]["id"]: record.id for record in frozen.sheet.exercises}
    checks = {check_id(record.id): record.id for record in frozen.sheet.automatic}
    cells: list[NotebookNode] = []
    for cell in notebook.cells:
        if exam and cell.id in statements:
            cell.source = re.sub(_folds([*HINT_NAMES, RUBRIC_NAME]), "", cell.source)
        if cell.id in checks:
            cell.source = check_source(checks[cell.id], frozen.sheet.assignment)
            cell.metadata.nbgrader.checksum = compute_checksum(cell)
        cells += (
            _own_question(frozen, statements[cell.id], cell) if statements.get(cell.id) in frozen.varied else [cell]
        )
    if frozen.varied:
        asking = [v4.new_markdown_cell(_ASKING, id="about-your-id"), v4.new_code_cell(f'{ID_NAME} = ""', id="your-id")]
        title, _, rest = cells[0].source.partition("\n")  # A lesson's opening may fill the first screen.
        opening = [v4.new_markdown_cell(rest.strip(), id="opening")] if rest.strip() else []
        cells[:1] = [v4.new_markdown_cell(title, id=cells[0].id), *asking, *opening]
    notebook.cells = cells
    return notebook


def _own_question(frozen: Frozen, name: str, statement: NotebookNode) -> Iterator[NotebookNode]:
    """In place of the book's statement, with those of its hints that hold for any numbers."""
    heading, worth, _ = statement.source.split("\n\n", 2)
    yield v4.new_markdown_cell(f"{heading}\n\n{worth} Run the next cell to see your question.", id=statement.id)
    source = f'from lmcourse import show_question\nshow_question("{name}", assignment="{frozen.sheet.assignment}")'
    yield v4.new_code_cell(source, id=f"{name[:55]}-question", metadata={"deletable": False, "editable": False})
    if hints := re.findall(_folds(HINT_NAMES), statement.source)[: frozen.varied[name].general_hints]:
        yield v4.new_markdown_cell("".join(hints).strip(), id=f"{name[:55]}-hints")


def _folds(summaries: Sequence[str]) -> str:
    return rf"(?s)\n\n<details>\n<summary>(?:{'|'.join(map(re.escape, summaries))})</summary>.*?\n\n</details>"
