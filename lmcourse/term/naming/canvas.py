"""Canvas: `lastfirst_LATE_41_9001_a.ipynb`, with the user's number and then the file's."""

import re

from lmcourse.term.naming.label import Entries, Label
from lmcourse.term.people import People

# A student may give a file any name. So that Canvas's `_41_9001_` before it is never taken for part of a name:
NAME = r"(?P<name>(?:(?!_\d+_\d).)*?)"
_QUIZ = re.compile(NAME + r"(?P<id>\d+)_question_\d+_(?P<serial>\d+)_(?P<file>.+)")
_ASSIGNMENT = (
    r"(?:(?P<name>{})_)??(?P<late>LATE_)?(?P<id>\d+|anon_[A-Za-z0-9]+)_"
    r"(?:(?P<serial>\d+)_(?P<file>.+)|(?:text|link)\.html)"
)
# A group's name may end in a number, and a file's may start with one.
_READINGS = [re.compile(_ASSIGNMENT.format(name)) for name in (r".*?", r".*?_\d+")]


def labels(entries: Entries, people: People) -> dict[str, Label]:
    found = filter(None, (_reading(name, people) for name, file in entries.items() if file))
    return {each.string: _label(each.groupdict("")) for each in found}


def _label(parts: dict[str, str]) -> Label:
    serial, late = int(parts["serial"] or 0), bool(parts.get("late"))
    return Label("canvas", parts["id"], parts["name"], parts["file"], serial=serial, late=late)


def _reading(name: str, people: People) -> re.Match[str] | None:
    if quiz := _QUIZ.fullmatch(name):
        return quiz
    first, second = (pattern.fullmatch(name) for pattern in _READINGS)
    if not (first and second) or first["id"] == second["id"]:
        return first
    known = [each for each in (first, second) if people.find({"canvas": each["id"]}, "")]
    # Of lab_1_101_9001_a and ng_41_9001_3_final, with no roster: a group's number is small, and a file's is large.
    is_group = len(first["id"]) <= 2 and len(second["serial"] or second["id"]) >= max(len(second["id"]), 3)
    return known[0] if len(known) == 1 else second if is_group else first
