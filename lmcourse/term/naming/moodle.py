"""Moodle: `Full Name_310_assignsubmission_file`, as a folder or before a file's name."""

import re

from lmcourse.term.naming.canvas import NAME
from lmcourse.term.naming.label import Entries, Label
from lmcourse.term.people import People

_ENTRY = re.compile(NAME + r"(?:_(?P<id>\d+))?_assignsubmission_(?:file|onlinetext|comments)_?(?P<file>.*)")


def labels(entries: Entries, people: People) -> dict[str, Label]:
    """Its default group has no number."""
    found = filter(None, map(_ENTRY.fullmatch, entries))
    return {each.string: Label("moodle", each["id"] or each["name"], each["name"], each["file"]) for each in found}
