"""What a page is told about its code cells: their text, what they change, how long they take, and any smaller run."""

import json
import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lmcourse.errors import CourseError
from lmcourse.grading.submission import Cell, read_cells

SETTINGS, SECONDS = Path("book/web/pages.toml"), Path("book/web/seconds.json")
_ASSERT = re.compile(r"^assert .*(?:\n .*)*\n?", re.MULTILINE)  # It states what the full run gives.


def settings_of(course: Path) -> dict[str, Any]:
    return tomllib.loads((course / SETTINGS).read_text(encoding="utf-8"))


def described(course: Path, notebook: str, changes: Sequence[Sequence[str]] = ()) -> list[dict[str, Any]]:
    """`notebook` is as in notebooks/02-loss/loss or book/labs/gpt2. `changes` has a list of names for each cell."""
    name = notebook.partition("/")[2]
    cells = [cell for cell in read_cells(course / f"{notebook}.ipynb") if cell.kind == "code"]
    seconds = json.loads((course / SECONDS).read_bytes()).get(name, {})
    facts = [_facts(cell, changed, seconds) for cell, changed in zip(cells, changes or [()] * len(cells), strict=True)]
    for smaller in settings_of(course).get("smaller", {}).get(name, []):
        fitting = [each for each in facts if all(old in each.get("starter", "") for old in smaller["change"])]
        if len(fitting) != 1:
            raise CourseError(f"{SETTINGS} has a smaller run that fits {len(fitting)} cells of {name}, and not one")
        source = _ASSERT.sub("", fitting[0]["starter"]).rstrip()
        for old, new in smaller["change"].items():
            source = source.replace(old, new)
        time = seconds.get(f"{fitting[0]['id']} smaller", 0)
        fitting[0]["smaller"] = {"source": source, "differs": smaller["differs"], "seconds": time}
    return facts


def _facts(cell: Cell, changes: Sequence[str], seconds: Mapping[str, float]) -> dict[str, Any]:
    if cell.grade_id:  # An answer, or the check under it.
        return {"id": cell.grade_id, "isCheck": not cell.marker}
    timed = {"seconds": seconds.get(str(cell.id), 0), "isProject": "my." in cell.source}
    return {"id": cell.id, "starter": cell.source, "changes": changes, **timed}
