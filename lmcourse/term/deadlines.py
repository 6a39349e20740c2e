"""Times as teachers type them, and what lateness costs."""

import math
import re
import warnings
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser

from lmcourse.errors import CourseError

_BY_A_CLOCK = re.compile(r"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d) by the clock of \w+")


@dataclass(frozen=True)
class LatePolicy:
    percent_a_day: float = 0  # Of the assignment's full marks, for each day or part of one.
    grace_minutes: int = 0
    most_days: int | None = None  # Work that is later than this scores 0.

    @property
    def costs_anything(self) -> bool:
        return self.percent_a_day > 0 or self.most_days is not None

    def days_late(self, handed_in: datetime, due: datetime) -> int:
        late = handed_in - due
        return math.ceil(late / timedelta(days=1)) if late > timedelta(minutes=self.grace_minutes) else 0

    def applied(self, score: float, most: float, days: int) -> float:
        if self.most_days is not None and days > self.most_days:
            return 0
        return max(score - most * self.percent_a_day / 100 * days, 0)


def read_time(text: str, zone: tzinfo | None) -> datetime:
    """Without an offset it is in `zone`, or in none. A day alone lasts to its end."""
    advice = "write it as 2027-01-31 or '2027-01-31 17:00', with an offset such as +01:00 if it is not local"
    orders = [False] if re.match(r"\s*\d{4}\D", text) else [False, True]
    try:
        with warnings.catch_warnings(action="error"):  # It only warns of a time zone's name that it does not know.
            # What the text leaves out is taken from the default, so two defaults show what that is.
            times = [
                parser.parse(text, default=default, dayfirst=day_first)
                for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 23))
                for day_first in orders
            ]
    except (ValueError, OverflowError, Warning) as error:
        raise CourseError(f"{text!r} is not a date: {advice}") from error
    # POSIX and everyone else disagree about the sign in UTC+1.
    if len({time.date() for time in times}) > 1 or re.search(r"(UTC|GMT)\s*[+-]", text):
        raise CourseError(f"{text!r} could mean more than one time: {advice}")
    first, last = times[0], times[-1]
    time = first if first == last else last.replace(minute=59, second=59)
    return time if time.tzinfo else time.replace(tzinfo=zone)


@cache
def read_zone(name: str) -> tzinfo:
    """A place, which knows its summer time, or a fixed offset."""
    if re.fullmatch(r"[+-](0\d|1[0-4]):?[0-5]\d", name):
        return datetime.strptime(name, "%z").tzinfo or UTC
    places = {place.casefold(): place for place in available_timezones() if "/" in place or place == "UTC"}
    if (wanted := name.strip().replace(" ", "_").casefold()) not in places:
        raise CourseError(f"{name!r} is not a time zone: write it as Europe/Berlin or America/New_York, or as UTC")
    return ZoneInfo(places[wanted])


def clock_stamp(time: datetime, system: str, letters: str = "") -> str:
    """A stamp for a time that an LMS shows. It is in the class's zone, unless `letters` name another."""
    text = f"{time:%Y-%m-%d %H:%M:%S}"
    if offset := re.fullmatch(r"(?:GMT|UTC)([+-].+)", letters):
        return text + offset[1]
    if letters and _offsets_called(letters, time.year, None):
        return f"{text} {letters}"
    return f"{text} by the clock of {system}"


@cache
def read_stamp(text: str, zone: tzinfo | None) -> datetime | None:
    """As nbgrader writes a timestamp.txt, which is in UTC unless it says otherwise. None if it is no one time.

    Letters such as EST are read as the class's own zone uses them, or else as every place that uses them does.
    """
    rest, _, letters = text.rpartition(" ")
    is_named = bool(re.fullmatch(r"(?![AP]M|UTC|GMT)[A-Z]{2,5}", letters))
    try:
        if local := _BY_A_CLOCK.fullmatch(text):
            return datetime.fromisoformat(local[1]).replace(tzinfo=zone).astimezone(UTC) if zone else None
        with warnings.catch_warnings(action="error"):
            time = parser.parse(rest if is_named else text)
        if not is_named or time.tzinfo:
            return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
        offsets = _offsets_called(letters, time.year, zone) or _offsets_called(letters, time.year, None)
        return time.replace(tzinfo=UTC) - min(offsets) if len(offsets) == 1 else None
    except (ValueError, OverflowError, Warning):
        return None


@cache
def _offsets_called(letters: str, year: int, zone: tzinfo | None) -> set[timedelta]:
    zones = [zone] if zone else map(ZoneInfo, available_timezones())
    seasons = [datetime(year, month, 15, tzinfo=each) for each in zones for month in (1, 7)]
    return {time.utcoffset() or timedelta() for time in seasons if time.tzname() == letters}
