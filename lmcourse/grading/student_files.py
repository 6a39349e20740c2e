"""What one student handed in: which of the course's notebooks are among their files."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from lmcourse.errors import CourseError
from lmcourse.exercises.record import WRITTEN, Sheet
from lmcourse.grading.archives import ONE_STUDENT, File, zip_files
from lmcourse.grading.marking import questions_in
from lmcourse.grading.modules import with_modules
from lmcourse.grading.submission import (
    Cell,
    Notebook,
    in_good_time,
    is_notebook,
    parse_notebook,
    require_small,
    sheets_in,
    written_answer,
)

MOST_TEXT = 10_000_000  # In characters, in the cells of all of a student's notebooks. The whole course has a tenth.


@dataclass(frozen=True)
class Copy:
    file: File
    notebook: Notebook


@dataclass
class HandIn:
    copies: dict[tuple[str, str], list[Copy]] = field(default_factory=dict)  # By chapter and notebook.
    broken: dict[str, str] = field(default_factory=dict)  # Why each file that cannot be read cannot.
    others: list[str] = field(default_factory=list)  # Files that are no notebook of this course.

    @property
    def chapters(self) -> set[str]:
        return {chapter for chapter, _ in self.copies}

    def best_copy(self, sheet: Sheet) -> tuple[Copy | None, list[str]]:
        return best_of(self.copies.get((sheet.chapter, sheet.name), []), sheet)

    @contextmanager
    def reading(self, name: str) -> Iterator[None]:
        """A file that cannot be read costs only itself."""
        try:
            yield
        except (CourseError, OSError) as error:
            self.broken[name] = f"{name}: {error.strerror}" if isinstance(error, OSError) else str(error)


def survey(files: Iterable[File], sheets: Sequence[Sheet]) -> HandIn:
    hand_in, room = HandIn(), MOST_TEXT
    with hand_in.reading("all"), in_good_time("what was handed in"):
        every = [inner for file in files for inner in _opened(file, hand_in)]
        for file in every:
            with hand_in.reading(name := str(file.path)):
                found: list[Sheet] = []
                if is_notebook(file.path):
                    require_small(name, file.size)
                    notebook = parse_notebook(file.read(), name)
                    found = sheets_in(file.path, notebook.cells, sheets)
                if not found:
                    hand_in.others.append(name)
                    continue
                if (size := sum(len(cell.source) for cell in notebook.cells)) > room:
                    raise CourseError(f"with {name} there are more than {MOST_TEXT:,} characters in cells")
                room -= size
                copy = Copy(file, with_modules(notebook, file.path, every))
                for key in {(sheet.chapter, sheet.name) for sheet in found}:
                    hand_in.copies.setdefault(key, []).append(copy)
    return hand_in


def best_of(copies: Sequence[Copy], sheet: Sheet) -> tuple[Copy | None, list[str]]:
    """The copy to grade, if there is any, and what there is to say about the choice."""
    if len(copies) < 2:
        return next(iter(copies), None), []
    with in_good_time(f"the {len(copies)} copies of {sheet.name}"):
        best = max(copies, key=lambda copy: (_answers(copy.notebook.cells, sheet), copy.file.age))
    note = f"of {len(copies)} copies of {sheet.name}, {best.file.path.name} counts: the fullest, then the newest"
    return best, [note]


def written_answers(cells: Sequence[Cell], sheet: Sheet) -> dict[str, str]:
    return {record.id: written_answer(cells, record.id) for record in sheet.exercises if record.kind == WRITTEN}


def _opened(file: File, hand_in: HandIn) -> list[File]:
    """The file itself or, if it is a zip, what is in it."""
    if file.path.suffix.lower() != ".zip":
        return [file]
    with hand_in.reading(name := str(file.path)):
        require_small(name, file.size)
        inner = zip_files(file.read(), name, ONE_STUDENT)
        return [replace(each, path=file.path / each.path, age=(*file.age, *each.age)) for each in inner]
    return []


def _answers(cells: Sequence[Cell], sheet: Sheet) -> int:
    coded = [question.answer.program for question in questions_in(cells, sheet, {})]
    return sum(map(bool, [*coded, *written_answers(cells, sheet).values()]))
