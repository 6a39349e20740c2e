"""Reading a notebook as a student hands it in: renamed, rearranged or stripped by another editor."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from lmcourse.errors import CourseError
from lmcourse.exercises.record import Sheet

MAX_BYTES = 200_000_000
LONGEST_CELL = 100_000  # In characters. The rest of a longer one is not read.
WRITTEN_STUB = "*Your answer goes here. In a notebook, click this line once, press Enter, and type.*"
_STUBS = (WRITTEN_STUB, "*Your answer goes here. In the notebook, double-click this cell to write it.*")  # As in 0.1.

_MARKER = re.compile(r"^\s*(?:#|<!--)\s*exercise:\s*([a-z0-9-]+)", re.MULTILINE | re.IGNORECASE)
_CHECK = re.compile(r"""^check\(["']([a-z0-9-]+)["']\)""", re.MULTILINE)


@dataclass(frozen=True)
class Cell:
    kind: str
    source: str
    grade_id: str | None = None
    id: str | None = None  # Jupyter's own name for it.

    @property
    def marker(self) -> str | None:
        """The exercise that the cell's own text says it belongs to."""
        found = _MARKER.search(self.source)
        return found[1].lower() if found else None

    def is_for(self, exercise_id: str) -> bool:
        return exercise_id in (self.marker, self.grade_id)

    def checks(self, exercise_id: str) -> bool:
        return exercise_id in _CHECK.findall(self.source)


def read_cells(path: Path) -> list[Cell]:
    """The cells of a notebook. Only their text matters, so nothing else is validated."""
    if not path.is_file():
        raise CourseError(f"{path} does not exist")
    require_small(str(path), path.stat().st_size)
    try:
        return parse_cells(path.read_bytes(), str(path))
    except OSError as error:
        raise CourseError(f"{path} cannot be read: {error.strerror}") from error


def require_small(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise CourseError(f"{name} is larger than {MAX_BYTES // 10**6} MB: clear its outputs and save it again")


def parse_cells(content: bytes, path: str) -> list[Cell]:
    if not content.strip():
        raise CourseError(f"{path} is empty")
    try:
        return [_cell(cell) for cell in json.loads(content)["cells"]]
    except (ValueError, RecursionError) as error:
        if b"{" in content[:8]:
            raise CourseError(f"{path} is cut short or damaged ({error}): save or download it again") from error
        raise CourseError(f"{path} is not a Jupyter notebook: the .ipynb file itself is needed") from error
    except (KeyError, TypeError, AttributeError) as error:
        raise CourseError(f"{path} is JSON but not a Jupyter notebook: it has no list of cells") from error


def _cell(stored: dict[str, Any]) -> Cell:
    source, metadata = stored.get("source") or "", stored.get("metadata")
    text = "".join(source)[:LONGEST_CELL]  # One string, or a list of lines.
    grade_id = None
    match metadata:
        case {"nbgrader": {"grade_id": str(found)}}:
            grade_id = found
    # Half of an emoji is valid in JSON, and cannot be written to any file.
    text = text.encode(errors="replace").decode().replace("\r\n", "\n")
    return Cell(str(stored["cell_type"]), text, grade_id, stored.get("id"))


def files_in(folder: Path) -> list[Path]:
    """The files under a folder. A link is not followed, since it may lead to what only the teacher can read."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_clutter(PurePath(name))]
        found += [Path(parent, name) for name in names if not is_clutter(PurePath(name))]
    return sorted(path for path in found if path.is_file() and not path.is_symlink())


def is_clutter(path: PurePath) -> bool:
    """Hidden, or left by an archiver or by Jupyter."""
    return any(part.startswith((".", "__")) for part in path.parts)


def is_notebook(path: PurePath) -> bool:
    return ".ipynb" in path.name.lower()  # Browsers save some as x.ipynb.json or x.ipynb.txt.


def sheets_in(path: PurePath, cells: Sequence[Cell], sheets: Sequence[Sheet]) -> list[Sheet]:
    """Which of the course's notebooks this is: by its answer cells, else its checks, else its name."""
    answer_ids = {cell.marker for cell in cells} | {cell.grade_id for cell in cells}
    check_ids = {found for cell in cells for found in _CHECK.findall(cell.source)}
    for ids in (answer_ids, check_ids):
        if found := [sheet for sheet in sheets if any(record.id in ids for record in sheet.exercises)]:
            return found
    return [sheet for sheet in sheets if sheet.name in path.name.lower()]


def written_answer(cells: Sequence[Cell], exercise_id: str) -> str:
    """All that the student wrote from the question to the next section, in whatever cells."""
    texts: list[str] = []
    inside = just_asked = False
    for cell in cells:
        is_question = cell.marker == exercise_id and cell.grade_id != exercise_id  # It carries the marker.
        inside = just_asked or cell.grade_id == exercise_id or (inside and not cell.source.startswith("## "))
        if inside and not is_question:
            texts.append(re.sub("|".join(map(re.escape, _STUBS)), "", cell.source).strip())
        just_asked = is_question
    return "\n\n".join(filter(None, texts))
