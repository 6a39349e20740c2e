"""Bringing backups and notebooks into a browser's work. The page stores the changes, all of them or none."""

import json
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path, PurePath
from typing import Any

from lmcourse.errors import CourseError
from lmcourse.grading.submission import is_notebook
from lmcourse.markup import listed
from lmcourse.web.kept_work import (
    ANSWER,
    BORROWED,
    SCRATCH,
    SET_ASIDE,
    Entries,
    KeptWork,
    id_in,
    is_newer,
    is_readable,
    is_work,
)
from lmcourse.web.notebook_work import work_in_notebook

FORMAT, VERSION = "lmcourse-backup", 1  # As book/web/backup-files.js writes it.
MOST_BYTES = 50_000_000  # A browser stores a tenth of this, but a notebook has outputs too.
_KINDS = ("answer", "edited cell", "scratch cell", "borrowed exercise", "earlier version")


def bring_in(files: Mapping[str, str], kept: Entries) -> dict[str, Any]:
    """`files` gives the place of each by its name. One that cannot be used costs only itself.

    The reply has the entries to store as `changes`, and for each file its `words` and whether it was `refused`.
    """
    work, reports = KeptWork(kept), []
    for name, place in files.items():
        try:
            reports.append(_bring_in(name, _read(name, Path(place)), work))
        except CourseError as error:
            reports.append({"words": f"{error}. Nothing was taken from it.", "refused": True})
    return {"changes": work.changes, "reports": reports}


def _read(name: str, path: Path) -> bytes:
    if path.stat().st_size > MOST_BYTES:
        advice = "no backup is that large, and a notebook must have its outputs cleared"
        raise CourseError(f"{name} is larger than {MOST_BYTES // 10**6} MB: {advice}")
    return path.read_bytes()


def _bring_in(name: str, content: bytes, work: KeptWork) -> dict[str, Any]:
    if not is_notebook(PurePath(name)) and (entries := _work_in_backup(name, content)) is not None:
        return {"words": f"{name}: {_merge(entries, work, 'restored')}"}
    sheet, entries, notes = work_in_notebook(name, content)
    words = " ".join([f"{name}: {_merge(entries, work, 'brought in')}", *notes])
    return {"words": words, "lesson": f"{sheet.chapter}/{sheet.name}", "title": sheet.title}


def _work_in_backup(name: str, content: bytes) -> Entries | None:
    """None if it is a notebook under another name."""
    try:
        stored = json.loads(content)
    except (ValueError, RecursionError) as error:
        if b"{" in content[:8]:
            raise CourseError(f"{name} is cut short or damaged: copy it again, or choose another backup") from error
        stored = None
    match stored:
        case {"cells": _}:
            return None
        case {"format": str(kind), "version": version} if kind == FORMAT and is_newer(stored):
            newer = f"is a backup of version {version}, and this book reads version {VERSION}"
            raise CourseError(f"{name} {newer}: restore it in the newer edition that made it")
        case {"format": str(kind), "version": version, "entries": dict(entries)} if (kind, version) == (
            FORMAT,
            VERSION,
        ):
            return entries
    what = "neither a backup from this book nor a Jupyter notebook" if content.strip() else "empty"
    raise CourseError(f"{name} is {what}")


def _merge(entries: Entries, work: KeptWork, verb: str) -> str:
    """What was done, in words."""
    newer = {id_in(key) for key, stored in entries.items() if is_newer(stored) or work.is_closed(id_in(key))}
    damaged = {id_in(key) for key, stored in entries.items() if not is_readable(key, stored)} - newer
    usable = {key: stored for key, stored in entries.items() if is_readable(key, stored) and id_in(key) not in newer}
    counts, replaced, has_work = Counter(dict.fromkeys(_KINDS, 0)), 0, False
    for name in dict.fromkeys(map(id_in, usable)):
        here, answer = work.work_in(name), usable.get(ANSWER + name)
        earlier = usable.get(SET_ASIDE + name, {}).get("sources", [])
        is_borrowed = usable.get(BORROWED + name, {}).get("borrowed", False)
        counts["earlier version"] += work.set_aside(name, earlier)
        if answer and is_work(name, answer["source"]):
            work.put(name, answer)
            counts[_kind_of(name)] += here != answer["source"]
            replaced, has_work = replaced + (here not in (None, answer["source"])), True
        counts["borrowed exercise"] += is_borrowed and work.borrow(name)
        has_work = has_work or is_borrowed or bool(earlier)
    if brought := [f"{count} {kind}{'s' * (count > 1)}" for kind, count in counts.items() if count]:
        words = [f"{verb} {listed(brought, '{}')}."]
    else:
        words = ["this browser already has its work." if has_work else "it has no work to bring in."]
    if replaced:
        what = "One replaced other work, which is" if replaced == 1 else f"{replaced} replaced other work, which is"
        words.append(f"{what} set aside: press Restore under an editor to have it back.")
    if newer:
        words.append(f"Left out, because a newer edition of the book saved them: {_some(newer)}.")
    if damaged:
        words.append(f"Left out, because they are damaged: {_some(damaged)}.")
    return " ".join(words)


def _kind_of(name: str) -> str:
    if not name.startswith("cell."):
        return "answer"
    return "scratch cell" if name.endswith(f".{SCRATCH}") else "edited cell"


def _some(names: Collection[str]) -> str:
    shown = [name[:80] for name in sorted(names)[:5]]
    return listed([*shown, f"{len(names) - 5} more"] if len(names) > 5 else shown, "{}")
