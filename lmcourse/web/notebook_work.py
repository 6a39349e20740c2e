"""A learner's work in a notebook, as the entries that a page would have kept for it. None of it is run."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from textwrap import indent

from lmcourse.errors import CourseError
from lmcourse.exercises.loans import can_borrow
from lmcourse.exercises.record import WRITTEN, Sheet, installed_sheets
from lmcourse.grading.editions import cell_ids, edition_of, released_cells
from lmcourse.grading.submission import LONGEST_CELL, Cell, Notebook, digest, parse_notebook, sheets_in, written_answer
from lmcourse.markup import listed
from lmcourse.web.gathering import HEADER, Gatherer
from lmcourse.web.kept_work import ANSWER, BORROWED, SCRATCH, SET_ASIDE, Entries, cell_key, entry

_BORROWING = re.compile(
    r"^(?:from lmcourse import borrow(?:; *|$))?(?:(?:lmcourse\.)?borrow\([^()\n]*\)|(?<=borrow)) *$\n?", re.MULTILINE
)
_EARLIER = re.compile(r"earlier-([0-9a-f-]+)")  # A download has this id for an edit of a cell that the lesson has lost.
_FOR_THE_COURSE = re.compile(
    r"^(?:from lmcourse import [\w, ]+|import lmcourse|(?:check|show_question|solution)\(.*\))$", re.MULTILINE
)


def work_in_notebook(name: str, content: bytes) -> tuple[Sheet, Entries, list[str]]:
    """Its lesson, its work, and a sentence on each thing that did not come in as it was."""
    notebook = parse_notebook(content, name)
    sheets = sheets_in(PurePath(), notebook.cells, installed_sheets())
    if len(sheets) != 1:
        holds = "the exercises of several lessons" if sheets else "no exercises of this course"
        raise CourseError(f"{name} holds {holds}: choose a notebook of one lesson")
    if any(len(cell.source) >= LONGEST_CELL for cell in notebook.cells):
        advice = "shorten it, and save the notebook again"
        raise CourseError(f"{name} has a cell of {LONGEST_CELL:,} characters or more: {advice}")
    reading = _Reading(notebook, sheets[0], edition_of(json.loads(content)))
    return sheets[0], reading.entries, reading.notes


class _Reading:
    def __init__(self, notebook: Notebook, sheet: Sheet, edition: Sequence[str]) -> None:
        self._notebook, self._sheet, self._lesson = notebook, sheet, f"{sheet.chapter}/{sheet.name}"
        self.entries: Entries = {}
        self.notes: list[str] = []
        cells, ids = notebook.cells, set(cell_ids(map(digest, sheet.lesson)))
        known = {*edition, *released_cells(self._lesson), *ids, *(digest(each.starter) for each in sheet.automatic)}
        known |= {digest(cell.source) for cell in cells if (cell.id or "").startswith(digest(cell.source))}
        self._ours = {at for at, cell in enumerate(cells) if digest(cell.source) in known or not cell.source.strip()}
        lesson = {cell.id: at for at, cell in reversed(list(enumerate(cells))) if cell.id in ids}
        lesson = {name: at for name, at in lesson.items() if cells[at].kind == "code" and not cells[at].marker}
        for name, at in lesson.items():
            self._keep(cell_key(self._lesson, str(name)), cells[at].source)
        placed = {*lesson.values(), *(at for at, cell in enumerate(cells) if digest(cell.source) in ids)}
        placed |= self._take_answers(Gatherer(cells, sheet, placed, self._ours)) | self._take_written()
        for at, cell in enumerate(cells):
            if earlier := _EARLIER.fullmatch(cell.id or ""):
                self._keep(cell_key(self._lesson, earlier[1]), cell.source)
                placed.add(at)
        self._take_the_rest([cell for at, cell in enumerate(cells) if at not in placed | self._ours])

    def _keep(self, name: str, source: str) -> None:
        self.entries[ANSWER + name] = entry(source=source, passed=False)

    def _take_answers(self, gatherer: Gatherer) -> set[int]:
        versions, own_numbers = gatherer.versions(self._notebook.passed), self._notebook.own_questions
        several, unlent = [], []
        for record in self._sheet.automatic:
            if record.id in versions.keys() - own_numbers:
                first, *others = (_BORROWING.sub("", text) for text in versions[record.id])
                self._keep(record.id, first)
                self.entries[SET_ASIDE + record.id] = entry(sources=others[::-1])
                several += [record.title] if others else []
            if gatherer.answer(record).borrowed:
                if can_borrow(record, self._sheet):
                    self.entries[BORROWED + record.id] = entry(borrowed=True)
                else:
                    unlent.append(record.title)
        if several:
            advice = "“Restore my answer” goes through the others"
            self.notes.append(f"It has more than one version of {listed(several, '“{}”')}: {advice}.")
        if unlent:
            self.notes.append(f"It borrows {listed(unlent, '“{}”')}, which this book cannot lend.")
        if own_numbers & versions.keys():
            self.notes.append("By-hand answers for your teacher's numbers were left out, since the book has others.")
        return gatherer.taken()

    def _take_written(self) -> set[int]:
        cells, taken = self._notebook.cells, set()
        # In a notebook whose cells have been moved, the course's own may stand between an answer and the next heading.
        theirs = [
            replace(cell, source="")
            if at in self._ours and not (cell.marker or cell.source.startswith("## "))
            else cell
            for at, cell in enumerate(cells)
        ]
        for record in (record for record in self._sheet.exercises if record.kind == WRITTEN):
            text = written_answer(theirs, record.id)
            self._keep(record.id, next((cell.source for cell in cells if cell.source.strip() == text), text))
            asked = [at for at, cell in enumerate(cells) if cell.marker == record.id and cell.grade_id != record.id]
            taken |= {at for at, cell in enumerate(cells) if cell.grade_id == record.id or at - 1 in asked}
            taken |= {at for at, cell in enumerate(cells) if cell.kind == "markdown" and cell.source.strip() in text}
        return taken

    def _take_the_rest(self, cells: Sequence[Cell]) -> None:
        """Into the scratch cell, with notes as comments."""
        prose = [at for at, cell in enumerate(self._notebook.cells) if cell.kind == "markdown"]
        if 2 * len(self._ours.intersection(prose)) < len(prose) and any(x.kind == "markdown" for x in cells):
            self.notes.append("Its text cells were left out, since nothing in it tells yours from the lesson's.")
            cells = [cell for cell in cells if cell.kind != "markdown"]
        texts = []
        for cell in cells:
            text = _BORROWING.sub("", HEADER.sub("", cell.source, count=1)).strip("\n")
            if cell.id == SCRATCH:
                texts.append(cell.source)
            elif cell.kind != "code":
                texts.append(indent(text, "# "))
            elif _FOR_THE_COURSE.sub("", text).strip():
                texts.append(text)
        self._keep(cell_key(self._lesson, SCRATCH), "\n\n".join(texts))
