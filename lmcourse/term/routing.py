"""Which assignment each notebook that was handed in is for."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import PurePosixPath

from lmcourse.errors import CourseError
from lmcourse.exercises.record import Sheet
from lmcourse.grading.student_files import Copy, HandIn
from lmcourse.term.assignments import Assignment
from lmcourse.term.attempts import digest_of
from lmcourse.term.frozen import fingerprint
from lmcourse.term.inbox import Parcel
from lmcourse.term.latest_attempt import latest_of, still_broken
from lmcourse.term.results import Attempt
from lmcourse.term.student_work import Delivery

Key = tuple[str, str]  # A chapter and a notebook.


class Router:
    """A chapter that has no assignment stands for the one that grading it would make."""

    def __init__(self, assignments: Mapping[str, Assignment], chapters: Collection[str]) -> None:
        self._assignments, self._chapters = assignments, chapters

    def choose(self, hand_ins: Iterable[HandIn], from_lms: bool) -> list[str]:
        """An LMS's download is one assignment, whatever a few students uploaded by mistake."""
        options = [
            {frozenset(self._meant_for(key, copy)) for key, copies in each.copies.items() for copy in copies}
            for each in hand_ins
        ]
        counts = Counter(name for some in options for names in some if len(names) == 1 for name in names)
        found = {name for name, count in counts.items() if not from_lms or count == max(counts.values())}
        for names in (names for some in options for names in some if len(names) > 1):
            if len(names & found) != 1 and not (from_lms and found):
                raise CourseError(f"a notebook could be for {' or '.join(sorted(names))}: name one with --assignment")
        if from_lms and len(found) > 1:
            raise CourseError(
                f"an LMS's download is one assignment: name {' or '.join(sorted(found))} with --assignment"
            )
        if not found and any(options):
            raise CourseError("nothing that was handed in is part of an assignment: release it first")
        if not found and len(found := {*self._assignments} or {*self._chapters}) != 1:
            raise CourseError("nobody handed in a readable notebook of this course: name one with --assignment")
        return sorted(found)

    def delivery(self, name: str, sheets: Sequence[Sheet], parcel: Parcel, hand_in: HandIn) -> Delivery | None:
        """None if there is no sign in these files of an attempt at this assignment."""
        chapter = self._assignments[name].chapter
        delivery = Delivery(sent_as=parcel.name if parcel.system else "", system=parcel.system, entries=parcel.entries)
        elsewhere = {*self._assignments, *self._chapters} - {name, chapter}
        for sheet in sheets:
            every = hand_in.copies.get(key := (sheet.chapter, sheet.name), [])
            copies = [each for each in every if name in self._meant_for(key, each)]
            if not copies and parcel.system:
                copies = every
            try:
                copy, stamp, notes = latest_of(copies, sheet, parcel, hand_in)
            except CourseError as error:
                copy, stamp, notes = None, "", []
                delivery.unread.append(str(error))
            delivery.notes += notes
            if copy:
                delivery.notebooks[sheet.name] = _attempt(sheet, copy, stamp, parcel), copy.notebook

        def ours(files: Iterable[str]) -> list[str]:
            return [file for file in files if elsewhere.isdisjoint(PurePosixPath(file).parts)]

        delivery.unread += [hand_in.broken[file] for file in ours(still_broken(parcel, hand_in))]
        if not delivery.notebooks:
            strays = [key for key, copies in hand_in.copies.items() if parcel.system or self._is_unset(key, chapter)]
            delivery.unread += [f"{notebook} of {other} is not in this assignment" for other, notebook in strays]
        if not hand_in.copies:  # Stray files beside another assignment's notebooks are no sign of an attempt.
            delivery.unread += [f"{file} is not a notebook of this course" for file in ours(hand_in.others)[:5]]
        return delivery if delivery.notebooks or delivery.unread else None

    def _holding(self, key: Key) -> list[Assignment]:
        theirs = [each for each in self._assignments.values() if each.chapter == key[0]]
        return [each for each in theirs if key[1] in each.notebooks or not each.notebooks]

    def _is_unset(self, key: Key, chapter: str) -> bool:
        return key[0] == chapter and not self._holding(key)

    def _meant_for(self, key: Key, copy: Copy) -> set[str]:
        """Of several that hold it: by what it says, by the folder that it came in, or by its exercises."""
        if not any(each.chapter == key[0] for each in self._assignments.values()):
            return {key[0]}
        holding = self._holding(key)
        ids = {name for cell in copy.notebook.cells for name in (cell.marker, cell.grade_id)}
        names = {each.name for each in holding}
        by_exercises = {each.name for each in holding if ids.intersection(item.id for item in each.items)}
        for sign in ({copy.notebook.assignment}, set(copy.file.path.parts) - {key[0]}, by_exercises):
            names = names & sign or names
        return names


def _attempt(sheet: Sheet, copy: Copy, stamp: str, parcel: Parcel) -> Attempt:
    path = copy.file.path
    serials = [parcel.serials[each] for each in (path, *path.parents) if each in parcel.serials]
    seen = fingerprint(str(path), copy.file.age, parcel.downloaded)
    return Attempt(sheet.name, digest_of(copy.notebook), [seen], stamp, sum(serials[:1]), parcel.late)
