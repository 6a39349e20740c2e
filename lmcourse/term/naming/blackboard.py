"""Blackboard: `Title_username_attempt_2027-01-31-16-30-00_a.ipynb`, and a receipt for each attempt, in `.txt`.

A group's files have its name in place of a username.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from lmcourse.errors import CourseError
from lmcourse.term.deadlines import clock_stamp, read_time
from lmcourse.term.naming.label import Entries, Label
from lmcourse.term.people import People, group_key

_TIME = r"\d{4}(?:-\d\d){5}"
_ENTRY = re.compile(rf"(?P<stem>(?P<head>.+?)_(?P<word>[^\W\d_]+)_(?P<time>{_TIME}))(?:_(?P<file>.+)|\.txt)")
_LONGEST_RECEIPT = 1_000_000


@dataclass(frozen=True)
class _Receipt:
    """Its lines are known by their places, since their titles are in the teacher's language."""

    who: str = ""  # Such as "Zoë Ng (zng)".
    title: str = ""
    date: str = ""
    files: Sequence[tuple[str, str]] = ()  # The student's name for each, and the download's.


@dataclass(frozen=True)
class _Attempt:
    stem: str  # All that Blackboard puts before a file's name.
    head: str  # The assignment's title and the username, with nothing to say which underscore parts them.
    time: str
    receipt: _Receipt

    @property
    def signed(self) -> re.Match[str] | None:
        """The name and the username on the receipt, unless the files are a group's."""
        found = re.fullmatch(r"(?P<name>.*?) *\((?P<username>[^()]+)\)", self.receipt.who)
        return found if found and self.head.endswith(f"_{found['username']}") else None


def labels(entries: Entries, people: People) -> dict[str, Label]:
    named = filter(None, map(_ENTRY.fullmatch, entries))
    found = [each for each in named if each["word"] == "attempt" or f"{each['stem']}.txt" in entries]
    if not found:
        return {}
    parts = {(each["stem"], each["head"], each["time"]) for each in found}
    attempts = [_Attempt(stem, head, time, _receipt(entries, stem)) for stem, head, time in sorted(parts)]
    title, unclear = _title(attempts, people)
    by_stem = {each.stem: _label(each, title, unclear, people) for each in attempts}
    # A name that it cannot write it replaces with another, and then only the receipt says whose the file is.
    renamed = {
        name: replace(by_stem[each.stem], file=original.rpartition("/")[2])
        for each in attempts
        for original, name in each.receipt.files
        if name in entries
    }
    return renamed | {
        x.string: replace(by_stem[x["stem"]], file=x["file"] or "receipt.txt", is_receipt=not x["file"]) for x in found
    }


def _receipt(entries: Entries, stem: str) -> _Receipt:
    if not (file := entries.get(f"{stem}.txt")) or file.size > _LONGEST_RECEIPT:
        return _Receipt()
    text = "\n".join(file.read().decode("utf-8-sig", "replace").strip().splitlines())
    who, title, date = (line.partition(":")[2].strip() for line in [*text.split("\n"), "", ""][:3])
    last_section = re.split(r"(?m)^\S.*$", text)[-1]  # What the student typed comes before its heading.
    return _Receipt(who, title, date, re.findall(r"\t.*?: (.+)\n\t.*?: (.+)", last_section))


def _title(attempts: Sequence[_Attempt], people: People) -> tuple[str, str]:
    """What all the names start with, underscore and all; and why that cannot be told, if it cannot."""
    head, groups = attempts[0].head, people.groups()
    signed = {each.head.removesuffix(each.signed["username"]) for each in attempts if each.signed}
    starts = signed or {head[: each.end()] for each in re.finditer("_(?=.)", head)}
    titles = [title for title in sorted(starts) if all(each.head.startswith(title) for each in attempts)]
    if not titles or len(signed) > 1:
        return "", "Blackboard's names on its files do not all start with one title: grade one assignment at a time"

    def support(title: str) -> tuple[int, int]:
        rests = [each.head.removeprefix(title) for each in attempts]
        on_receipts = sum(group_key(each.receipt.title) == group_key(title) for each in attempts)
        return on_receipts, sum(bool(people.with_id(rest)) or group_key(rest) in groups for rest in rests)

    most = max(map(support, titles))
    best = [title for title in titles if support(title) == most]
    if len(best) == 1:
        return best[0], ""
    readings = " or ".join(repr(head.removeprefix(title)) for title in best)
    return "", f"the username in Blackboard's {head!r} could be {readings}: keep its .txt receipts, or import a roster"


def _label(attempt: _Attempt, title: str, unclear: str, people: People) -> Label:
    who, signed = attempt.head.removeprefix(title), attempt.signed
    try:
        time = datetime.strptime(attempt.time, "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return Label("blackboard", who, who, unclear=f"{attempt.time} in {attempt.stem!r} is not a time")
    label = Label("blackboard", who, "", attempt=time, stamp=_stamp(attempt.receipt.date, time), unclear=unclear)
    if signed:
        return replace(label, name=signed["name"], username=who)
    is_group = not people.with_id(who) and (attempt.receipt.who or " " in who or group_key(who) in people.groups())
    return replace(label, name=who) if is_group else replace(label, username=who)


def _stamp(date: str, time: datetime) -> str:
    """Only the receipt names a zone. Where its date is not in English, the time is the one in the file's name."""
    zone = re.search(r" (?![AP]M$)([A-Z]{2,5}|(?:GMT|UTC)[+-]\d\d:\d\d)$", date)
    with suppress(CourseError):
        time = read_time(date[: zone.start()].replace("o'clock", ""), None) if zone else time
    return clock_stamp(time, "Blackboard", zone[1] if zone else "")
