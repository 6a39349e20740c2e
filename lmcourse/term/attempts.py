"""Every notebook that is handed in is kept. Here is how it is stored, and which one is the latest."""

import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, tzinfo
from typing import Any

from lmcourse.grading.submission import Cell, Notebook, parse_notebook
from lmcourse.term.deadlines import read_stamp
from lmcourse.term.frozen import fingerprint
from lmcourse.term.results import Attempt


def digest_of(notebook: Notebook) -> str:
    cells = [(cell.kind, cell.source, cell.grade_id) for cell in notebook.cells]
    return fingerprint(cells, notebook.passed, notebook.modules, notebook.asked)


def as_file(notebook: Notebook) -> str:
    """A notebook that Jupyter opens, with nothing in it but what the grader reads."""
    ours = {"passed": notebook.passed, "assignment": notebook.assignment, "modules": notebook.modules}
    ours["asked"] = notebook.asked
    cells = [_stored(cell) for cell in notebook.cells]
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {"lmcourse": ours}, "cells": cells})


def from_file(content: bytes, name: str) -> Notebook:
    return replace(parse_notebook(content, name), modules=json.loads(content)["metadata"]["lmcourse"]["modules"])


def admitted(attempts: Sequence[Attempt], new: Attempt, zone: tzinfo | None) -> list[Attempt]:
    """With this one in its place. That is the last, unless it is known to be older than the one that counts."""
    theirs = [each for each in attempts if each.notebook == new.notebook]
    if not theirs:
        return [*attempts, new]
    latest = theirs[-1]
    if new.digest == latest.digest:
        same = replace(as_early_as(new, latest, zone), seen=sorted({*latest.seen, *new.seen}))
        return [same if each is latest else each for each in attempts]
    then, now = (read_stamp(each.stamp, zone or UTC) for each in (latest, new))  # Any zone orders one clock's times.
    if then and now and now != then:
        older = now < then
    elif new.serial and latest.serial and new.serial != latest.serial:
        older = new.serial < latest.serial
    else:  # An old download, graded again.
        older = any(each.digest == new.digest and set(new.seen) <= set(each.seen) for each in theirs)
    if not older:
        return [*attempts, new]
    return list(attempts) if any(each.digest == new.digest for each in theirs) else [new, *attempts]


def as_early_as(new: Attempt, earlier: Attempt, zone: tzinfo | None) -> Attempt:
    """Answers that are handed in again unchanged, as with next week's notebook, are no later than they were."""
    then, now = (read_stamp(each.stamp, zone or UTC) for each in (earlier, new))
    stamp = earlier.stamp if not new.stamp or (then and not (now and now < then)) else new.stamp
    late = earlier.late and (new.late or not new.serial)
    return replace(new, stamp=stamp, late=late, serial=max(new.serial, earlier.serial))


def _stored(cell: Cell) -> dict[str, Any]:
    metadata = {"nbgrader": {"grade_id": cell.grade_id}} if cell.grade_id else {}
    run: dict[str, Any] = {"execution_count": cell.count, "outputs": []} if cell.kind == "code" else {}
    return {"cell_type": cell.kind, "source": cell.source, "metadata": metadata, **run}
