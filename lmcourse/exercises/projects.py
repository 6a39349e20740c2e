"""The code that a project's cells run: the learner's where it passes, and a stand-in until then."""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from lmcourse.errors import CourseError
from lmcourse.exercises.checking import tell, verdict_as_it_stands
from lmcourse.exercises.loans import LOANS, defined_apart, is_borrowed
from lmcourse.exercises.record import Record, installed_sheets, sheets_for
from lmcourse.exercises.verdict import NOT_ATTEMPTED, PASSED, Verdict
from lmcourse.markup import listed

ALL_YOURS = "This is your code."
STANDING_IN = "A stand-in runs here."


def yours(*exercise_ids: str) -> SimpleNamespace:
    """What these exercises define, by name. For one that does not pass yet you get a stand-in, and are told so."""
    return chosen_in(sys._getframe(1).f_globals, *exercise_ids)


def chosen_in(namespace: dict[str, Any], *exercise_ids: str) -> SimpleNamespace:
    chosen: dict[str, Any] = {}
    own, lacking, causes = [], [], []
    titles: dict[str, list[str]] = defaultdict(list)  # Of those that are lacking, by their state.
    for record in map(_find, exercise_ids):
        loan = namespace.get(LOANS, {}).get(record.id)
        mine = loan.own(namespace) if loan else {name: namespace[name] for name in record.names if name in namespace}
        others = {name: value for name, value in namespace.items() if name not in record.names}
        verdict = verdict_as_it_stands(others | mine, record)
        if verdict.status == PASSED and not any(map(is_borrowed, mine.values())):
            chosen |= mine
            own += record.names
            continue
        chosen |= _stand_in(record)
        lacking.append(record)
        titles[_state(verdict, is_defined=len(mine) == len(record.names))].append(record.title)
        if verdict.diagnosis == "builds-on":
            causes.append(f"“{record.title}”{verdict.summary.partition(' Start there.')[0].removeprefix('This')}")
    if not lacking:
        tell(ALL_YOURS, f"What follows comes from your {listed(own)}.")
    else:
        states = [f"{state}: {listed(some, '“{}”')}." for state, some in titles.items()]
        kept = [f"It runs with your {listed(own)}."] if own else []
        again = "When yours passes, run this cell again."
        tell(STANDING_IN, " ".join([*_what_stands_in(lacking), *kept, *states, *causes, again]))
    return SimpleNamespace(**chosen)


def as_stand_ins(records: Sequence[Record]) -> str:
    """Code for a grader to run in place of a call of `yours`, since its sandbox has no checks to read."""
    bare = [{"id": x.id, "names": x.names, "stand_in": x.stand_in, "stored": x.stored} for x in records]
    return f"__import__({__name__!r}, fromlist=['stand_ins']).stand_ins({json.dumps(bare)!r})"


def stand_ins(described: str) -> SimpleNamespace:
    records = [Record(title="", kind="", points=0, **each) for each in json.loads(described)]
    return SimpleNamespace(**{name: value for record in records for name, value in _stand_in(record).items()})


def _find(exercise_id: str) -> Record:
    """A teacher's bundle may have left the exercise out, or its stand-in. The course's own then serves."""
    records = [
        x for sheet in (*sheets_for(Path()), *installed_sheets()) for x in sheet.automatic if x.id == exercise_id
    ]
    for record in records:
        if record.stand_in or record.stored is not None:
            return record
    raise CourseError(f"no exercise {exercise_id!r} has a stand-in: use the id of one of the project's stages")


def _stand_in(record: Record) -> dict[str, Any]:
    if record.stored is None:
        return defined_apart([record.stand_in], record)
    return {record.names[0]: lambda *arguments, **keywords: deepcopy(record.stored)}


def _state(verdict: Verdict, is_defined: bool) -> str:
    if verdict.status != NOT_ATTEMPTED:
        return "Not passing yet"
    return "Not written yet" if is_defined else "Not written yet, or not run since Python started"


def _what_stands_in(records: Sequence[Record]) -> Iterator[str]:
    if lent := [name for record in records if record.stored is None for name in record.names]:
        yield f"`lmcore` does the work of {listed(lent)}."
    for record in (record for record in records if record.stored is not None):
        yield f"{listed(record.names)} gives a stored result, whatever settings you change."
