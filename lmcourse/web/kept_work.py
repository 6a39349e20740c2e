"""The entries that book/web/answers.js keeps in a browser, and adding to them without losing any."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from lmcourse.exercises.record import installed_sheets
from lmcourse.grading.editions import released_cells
from lmcourse.grading.submission import digest

VERSION = 1
ANSWER, SET_ASIDE, BORROWED = "lmcourse/answer/", "lmcourse/set-aside/", "lmcourse/borrowed/"
SCRATCH = "scratch"

Entries = dict[str, Any]  # By their keys in local storage.


def entry(**fields: object) -> dict[str, Any]:
    return {"version": VERSION, **fields}


def cell_key(lesson: str, cell_id: str) -> str:
    return f"cell.{lesson.replace('/', '.')}.{cell_id}"


def is_readable(key: str, stored: object) -> bool:
    match stored:
        case {"version": version} if version != VERSION:
            return False
        case {"version": _, "source": str(), **rest} if key.startswith(ANSWER):
            return isinstance(rest.get("passedWith"), dict | None)
        case {"version": _, "sources": list(sources)} if key.startswith(SET_ASIDE):
            return all(isinstance(source, str) for source in sources)
        case {"version": _, "borrowed": bool()}:
            return key.startswith(BORROWED)
    return False


def is_newer(stored: object) -> bool:
    match stored:
        case {"version": int(version) | float(version)}:
            return version > VERSION
    return False


def id_in(key: str) -> str:
    return key.rpartition("/")[2]


def is_work(name: str, source: str) -> bool:
    """Not what this answer or cell started as, in this edition or the first."""
    if name.startswith("cell.") and not name.endswith(f".{SCRATCH}"):
        return not name.rpartition(".")[2].startswith(digest(source))
    return bool(source.strip()) and digest(source) not in _starters().get(name, ())


@cache
def _starters() -> dict[str, frozenset[str]]:
    return {
        record.id: released_cells(f"{sheet.chapter}/{sheet.name}") | {digest(record.starter)}
        for sheet in installed_sheets()
        for record in sheet.exercises
    }


class KeptWork:
    """What a browser has, as it will be once the files so far are in it."""

    def __init__(self, entries: Mapping[str, Any]) -> None:
        self._before = dict(entries)
        self.entries = {key: stored for key, stored in entries.items() if is_readable(key, stored)}

    @property
    def changes(self) -> Entries:
        """What is set aside comes first, so it is safe before it is replaced."""
        keys = sorted(self.entries, key=lambda key: not key.startswith(SET_ASIDE))
        return {key: self.entries[key] for key in keys if self.entries[key] != self._before.get(key)}

    def is_closed(self, name: str) -> bool:
        """A newer edition of the book has saved it."""
        return any(is_newer(self._before.get(kind + name)) for kind in (ANSWER, SET_ASIDE, BORROWED))

    def work_in(self, name: str) -> str | None:
        here = self.entries.get(ANSWER + name)
        return here["source"] if here and is_work(name, here["source"]) else None

    def put(self, name: str, answer: Mapping[str, Any]) -> None:
        """The last pass is remembered, so its tick comes back with its code."""
        here, source, replaced = self.entries.get(ANSWER + name, {}), answer["source"], self.work_in(name)
        if source == replaced and (here.get("passed") or not answer.get("passed")):
            return
        if not answer.get("passed") and (code := here.get("passedWith")):
            answer = {**answer, "passed": code.get(name) == source, "passedWith": code}
        self.entries[ANSWER + name] = dict(answer)
        if replaced != source:
            others = [each for each in self._aside(name) if each not in (source, replaced)]
            self._keep_aside(name, others if replaced is None else [*others, replaced])

    def set_aside(self, name: str, sources: Iterable[str]) -> int:
        """How many of them are new."""
        known = {*self._aside(name), self.work_in(name)}
        new = [source for source in dict.fromkeys(sources) if source not in known and is_work(name, source)]
        self._keep_aside(name, [*self._aside(name), *new])
        return len(new)

    def borrow(self, name: str) -> bool:
        """Whether that is a change. A pass of the learner's own ends a loan."""
        loan, answer = entry(borrowed=True), self.entries.get(ANSWER + name, {})
        if is_new := not answer.get("passed") and self.entries.get(BORROWED + name) != loan:
            self.entries[BORROWED + name] = loan
        return is_new

    def _aside(self, name: str) -> list[str]:
        """The last is the first to be restored."""
        return self.entries.get(SET_ASIDE + name, {}).get("sources", [])

    def _keep_aside(self, name: str, sources: list[str]) -> None:
        if sources != self._aside(name):
            self.entries[SET_ASIDE + name] = entry(sources=sources)
