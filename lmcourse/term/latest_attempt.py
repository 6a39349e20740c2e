"""Blackboard's and Brightspace's downloads hold all of a student's attempts. Here is which of them counts."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from lmcourse.exercises.record import Sheet
from lmcourse.grading.student_files import Copy, HandIn, best_of
from lmcourse.term.attempts import digest_of
from lmcourse.term.inbox import Parcel


def latest_of(
    copies: Sequence[Copy], sheet: Sheet, parcel: Parcel, hand_in: HandIn
) -> tuple[Copy | None, str, list[str]]:
    """The copy to grade, when it was handed in, and what there is to say about the choice."""
    attempts = sorted({parcel.attempt_of(each.file.path) for each in copies})
    last = [each for each in copies if parcel.attempt_of(each.file.path) == attempts[-1]]
    copy, notes = best_of(last, sheet)
    if not copy:
        return None, "", notes
    if not attempts[-1]:
        return copy, next((parcel.stamps[x] for x in copy.file.path.parents if x in parcel.stamps), ""), notes
    if len(attempts) > 1:
        notes.append(f"of {len(attempts)} attempts at {sheet.name}, the latest counts")
    digest, first = digest_of(copy.notebook), copy
    for attempt in reversed(attempts[:-1]):  # What is handed in again unchanged is no later than it was.
        same = [x for x in copies if parcel.attempt_of(x.file.path) == attempt and digest_of(x.notebook) == digest]
        if not same:
            break
        first = same[0]
    return copy, parcel.stamps[PurePosixPath(_completed(first, parcel, hand_in))], notes


def still_broken(parcel: Parcel, hand_in: HandIn) -> list[str]:
    """The files that cannot be read, but for those of an attempt before one that can."""
    readable = [parcel.attempt_of(copy.file.path) for copies in hand_in.copies.values() for copy in copies]
    last = max(readable, default="")
    return [file for file in hand_in.broken if not "" < parcel.attempt_of(PurePosixPath(file)) < last]


def _completed(copy: Copy, parcel: Parcel, hand_in: HandIn) -> str:
    """The notebook's own attempt, or a later one that brought a module that it needs."""
    own, others = parcel.attempt_of(copy.file.path), list(map(PurePosixPath, hand_in.others))
    needed = {PurePosixPath(name).name for name in copy.notebook.modules}
    needed -= {path.name for path in others if parcel.attempt_of(path) == own}
    return max([own, *(parcel.attempt_of(path) for path in others if path.name in needed)])
