"""Carrying a learner's cells from one notebook into another edition of it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from textwrap import indent

from lmcourse.exercises.record import Sheet
from lmcourse.exercises.statements import statements
from lmcourse.grading.editions import Stored, text_of
from lmcourse.grading.extract import Extractor
from lmcourse.grading.submission import Cell, cell_from, digest

SET_ASIDE = "## Set aside by the update"
_WHY_SET_ASIDE = "These are yours, and had no place above. Copy what you want, and delete the rest."
_STILL_NEEDED = "# From the earlier edition. An answer of yours uses this."
_ANSWER, _STATEMENT, _CHECK = "answer", "statement", "check"

Key = tuple[str, str]  # What a cell is, such as an exercise's check, in words that hold for every edition.


@dataclass
class Carried:
    cells: list[Stored]
    answers: int = 0
    others: int = 0  # Cells that the learner added or changed.
    set_aside: int = 0
    clashes: list[str] = field(default_factory=list)  # The exercises that the two notebooks answer differently.


def carry(
    old: Sequence[Stored], new: Sequence[Stored], ours: Collection[str], sheet: Sheet, keep: Collection[str] = ()
) -> Carried:
    """`ours` has the digests of the course's cells. If both answer an exercise, `old` wins, unless it is in `keep`."""
    result, read = Carried(list(new)), [cell_from(cell) for cell in old]
    places = {key: at for at, key in reversed(list(enumerate(_keys([cell_from(cell) for cell in new], sheet))))}
    present = {text_of(cell) for cell in new}
    needs = _needs(read, sheet)
    lesson = {each.source for cell in new if cell["cell_type"] == "code" for each in statements(text_of(cell))}
    added: dict[int, list[Stored]] = defaultdict(list)  # By the place of the cell that they follow.
    aside, answered, anchor = [], set(), -1

    def add(cell: Stored, position: int) -> None:
        """Sections can change their order, and code must stay above the answers that use it."""
        sources = {each.source for each in statements(text_of(cell))} if cell["cell_type"] == "code" else set()
        users = [name for name, (at, needed) in needs.items() if position < at and sources & needed]
        added[min([anchor, *(places[_ANSWER, name] - 1 for name in users if (_ANSWER, name) in places)])].append(cell)

    for position, (stored, cell, key) in enumerate(zip(old, read, _keys(read, sheet), strict=True)):
        text, place = text_of(stored), places.get(key)
        is_theirs = digest(text) not in ours and bool(text.strip())
        was_ours = (cell.id or "")[:8] in ours and len(cell.id or "") < 12  # Its id is the digest of what it held.
        if place is not None and (not is_theirs or was_ours or cell.grade_id or key[0] == _ANSWER):
            anchor = place
        elif text.startswith("## ") and not is_theirs and anchor >= 0 and _is_written(new[anchor]):
            anchor += 1  # All up to the next heading would be taken for a part of that answer.
        if is_theirs and key[0] == _ANSWER and place is not None and key not in answered:
            answered.add(key)
            rival = text_of(new[place])
            if digest(rival) not in ours and rival.strip() not in ("", text.strip()):
                result.clashes.append(key[1])
                aside.append(stored if key[1] in keep else new[place])
            if key[1] not in keep:
                result.cells[place] = _in_place_of(new[place], stored)
                result.answers += rival.strip() != text.strip()
        elif text in present:
            if place is not None and text_of(new[place]) == text and stored.get("outputs"):
                result.cells[place] = _in_place_of(new[place], stored)
        elif is_theirs and not was_ours:
            add(stored, position)
            result.others += 1
        elif is_theirs and (same := _unchanged(new, cell, ours)) is not None:
            result.cells[anchor := same] = _in_place_of(new[same], stored)
            result.others += 1
        else:
            aside += [stored] if is_theirs else []
            wanted = {source for _, needed in needs.values() for source in needed} - lesson
            if cell.kind == "code" and (kept := [x.source for x in statements(text) if x.source in wanted]):
                add({"cell_type": "code", "source": "\n".join([_STILL_NEEDED, *kept])}, position)
    cells = [*added[-1], *(cell for at, each in enumerate(result.cells) for cell in (each, *added[at]))]
    notes = [note for note in map(_quoted, aside) if note["source"] not in present]
    if notes and not any(text.startswith(SET_ASIDE) for text in present):
        cells.append({"cell_type": "markdown", "source": f"{SET_ASIDE}\n\n{_WHY_SET_ASIDE}"})
    result.cells, result.set_aside = list(_well_formed([*cells, *notes])), len(notes)
    return result


def _keys(cells: Sequence[Cell], sheet: Sheet) -> list[Key]:
    ids, keys = [record.id for record in sheet.exercises], list[Key]()
    for at, cell in enumerate(cells):
        mine = next((name for name in ids if cell.is_for(name)), "")
        checked = next((name for name in ids if cell.checks(name)), "")
        if cell.kind == "markdown" and re.match(r"### Exercise \d+: ", cell.source):
            following = (name for later in cells[at:] for name in ids if later.is_for(name) or later.checks(name))
            keys.append((_STATEMENT, next(following, "")))
        elif mine or checked:
            keys.append((_ANSWER, mine) if mine else (_CHECK, checked))
        elif at and keys[-1][0] == _STATEMENT and cells[at - 1].marker and not _has_own_cell(cells, keys[-1][1]):
            keys.append((_ANSWER, keys[-1][1]))  # A written answer, in a notebook that has lost its metadata.
        else:
            keys.append(
                (
                    cell.kind,
                    cell.source.partition("\n")[0]
                    if re.match("##? ", cell.source) and cell.kind == "markdown"
                    else cell.source,
                )
            )
    return keys


def _has_own_cell(cells: Sequence[Cell], exercise_id: str) -> bool:
    return any(cell.grade_id == exercise_id for cell in cells)


def _needs(cells: Sequence[Cell], sheet: Sheet) -> dict[str, tuple[int, set[str]]]:
    """For each exercise that has a cell: where that is, and the statements that its answer runs on."""
    extractor, found = Extractor(cells, sheet), {}
    for record in sheet.automatic:
        if homes := [at for at, cell in enumerate(cells) if cell.is_for(record.id)]:
            found[record.id] = homes[-1], set(extractor.answer(record).program)
    return found


def _is_written(cell: Stored) -> bool:
    return cell["cell_type"] == "markdown" and cell_from(cell).grade_id is not None


def _unchanged(new: Sequence[Stored], edited: Cell, ours: Collection[str]) -> int | None:
    """Where the new edition still has the cell that the learner edited, as it was before they did."""
    return next((at for at, x in enumerate(new) if x.get("id") == edited.id and digest(text_of(x)) in ours), None)


def _in_place_of(new: Stored, theirs: Stored) -> Stored:
    metadata = (_metadata(theirs) | new["metadata"]) if theirs["cell_type"] == new["cell_type"] else _metadata(theirs)
    return theirs | {"id": new["id"], "metadata": metadata}


def _metadata(cell: Stored) -> Stored:
    return metadata if isinstance(metadata := cell.get("metadata"), dict) else {}


def _quoted(cell: Stored) -> Stored:
    """As a quotation, which is neither run nor read as an answer."""
    text = text_of(cell) if cell["cell_type"] == "markdown" else f"````python\n{text_of(cell)}\n````"
    pictures = {"attachments": cell["attachments"]} if cell.get("attachments") else {}
    return {"cell_type": "markdown", "source": indent(text, "> ", lambda line: True)} | pictures


def _well_formed(cells: Sequence[Stored]) -> Iterator[Stored]:
    """With all that the format asks for, which another editor may have left out."""
    seen: set[str] = set()
    for cell in cells:
        name = cell["id"] if re.fullmatch(r"[\w-]{1,64}", str(cell.get("id", "")), re.ASCII) else ""
        while not name or name in seen:
            name = f"yours-{digest(f'{name}{text_of(cell)}')}"
        seen.add(name := str(name))
        unrun: Stored = {"execution_count": None, "outputs": []} if cell["cell_type"] == "code" else {}
        yield unrun | cell | {"id": name, "metadata": _metadata(cell)}
