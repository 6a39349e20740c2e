"""Brightspace: `41-9001 - Zoë Ng - Jan 31, 2027 430 PM`, as a folder or before ` - a.ipynb`.

The numbers are the user's and the assignment's. The date is as the teacher's account shows it, less the colon.
"""

import re
import unicodedata
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from lmcourse.errors import CourseError
from lmcourse.term.deadlines import clock_stamp, read_time
from lmcourse.term.naming.label import Entries, Label
from lmcourse.term.people import People, could_be, group_key

_START = r"(?P<id>\d+)-(?P<assignment>\d+) - "
_ANY_ENTRY = re.compile(_START + r".+- .*\d{4}.*")
_DAY = r"(?P<day>(?:(?!- ).)*\d{4}(?:(?!- ).)*?)"
_CLOCK = r"(?P<hour>\d\d?)(?:\sh\s|[:_.])?(?P<minute>\d\d)\s?(?P<half>[AaPp]\.?\s?[Mm]\.?)?"
_ENTRY = re.compile(rf"{_START}(?P<who>.+?) ?- {_DAY}\s{_CLOCK}(?: - (?P<file>.+)|\.zip)?")
_MONTHS = [  # In English, Danish, Dutch, French, German, Portuguese, Spanish and Swedish.
    "january januari janvier janeiro enero",
    "february februari février fevereiro febrero",
    "march marts maart mrt mars märz março marzo",
    "april avril abril",
    "may maj mei maio mayo",
    "june juni juin junho junio",
    "july juli juillet julho julio",
    "augustus augusti août agosto",
    "september septembre setembro septiembre",
    "october oktober octobre outubro octubre",
    "november novembre novembro noviembre",
    "december décembre dezember dezembro diciembre",
]


def labels(entries: Entries, people: People) -> dict[str, Label]:
    found = list(filter(None, map(_ANY_ENTRY.fullmatch, entries)))
    read = {each.string: _label(each.string, each["id"], people) for each in found}
    if len(numbers := sorted({each["assignment"] for each in found})) > 1:
        unclear = f"it has files of Brightspace's assignments {' and '.join(numbers)}: grade one at a time"
        return {name: replace(label, unclear=unclear) for name, label in read.items()}
    return read


def _label(entry: str, number: str, people: People) -> Label:
    found = _ENTRY.fullmatch(unicodedata.normalize("NFC", entry))
    if not found or not (time := _time(found)):
        advice = "choose English in Brightspace's Account Settings, and download it again"
        return Label("brightspace", number, entry, unclear=f"the date in {entry!r} is not clearly one time: {advice}")
    label = Label("brightspace", number, "", found["file"] or "", attempt=time, stamp=clock_stamp(time, "Brightspace"))
    return _owned(label, found["who"].strip(), people)


def _owned(label: Label, who: str, people: People) -> Label:
    """Some institutions put a username or an id before the name. Anything else there is a group's name."""
    before, _, name = who.rpartition(" - ")
    groups = people.groups()
    group = next((each for each in (who, before, name) if group_key(each) in groups and not people.named(each)), "")
    if not group and before and (people.with_id(before) or re.fullmatch(r"[A-Za-z]?\d{5,}", before)):
        return replace(label, name=name, username=before)
    if group := group or before:
        return replace(label, id=f"group {group_key(group)}", name=group)  # Whichever of them handed it in.
    first, _, rest = who.partition(" ")
    student = people.with_id(first)
    is_theirs = student and not people.named(who) and could_be(rest, student.name, wholly=bool(student.name))
    if rest and (is_theirs or (re.search(r"\d", first) and " " in rest)):
        return replace(label, name=rest, username=first)
    return replace(label, name=who)


def _time(found: re.Match[str]) -> datetime | None:
    day = re.sub(r"[^\W\d]+\.?", lambda word: _in_english(word[0]), found["day"])
    with suppress(CourseError):
        return read_time(f"{day} {found['hour']}:{found['minute']} {group_key(found['half'] or '')}", None)
    return None


def _in_english(word: str) -> str:
    """A month, whole or cut short. Any other word but the "de" of "31 de enero" is left, for the date to be refused."""
    start = word.casefold().rstrip(".")
    months = [names[:3] for names in _MONTHS if len(start) > 2 and f" {start}" in f" {names}"]
    return months[0] if len(months) == 1 else "" if start == "de" else word
