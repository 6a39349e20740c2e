"""An assignment: what was set from a chapter, under what name and by when. Marks belong to it, never to the course."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from lmcourse.errors import CourseError
from lmcourse.material import chapter_named


@dataclass(frozen=True)
class Item:
    """An exercise, as pages and totals need it."""

    id: str
    number: int
    title: str
    points: int
    written: bool
    notebook: str
    notebook_title: str
    section: str  # The heading that it comes under.
    private: bool = False  # Its notebook is the teacher's own, and no page of the book.


@dataclass(frozen=True)
class FromSheet:
    """What the LMS's sheet said of one student at the last export."""

    handed_in: str | None = None
    extension: str | None = None
    excused: bool = False


@dataclass
class Assignment:
    """Times are in ISO form, with their offsets. An *author* is whoever one hand-in is filed under."""

    name: str
    chapter: str
    notebooks: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    own_numbers: bool = False  # Each student has their own, in the by-hand exercises that have numbers to vary.
    exam: bool = False  # Its bundle has no hints, rubrics or named mistakes.
    private: dict[str, str] = field(default_factory=dict)  # The path of each lesson that is outside the course.
    items: list[Item] = field(default_factory=list)
    frozen: str = ""  # Which frozen copy marks it.
    version: str = ""  # Of its exercises and cases. A result of another version is still to be worked out again.
    amended: list[str] = field(default_factory=list)  # Exercises whose visible cases are not those released.
    graded: bool = False
    credit: bool = True  # For parts and for follow-through. One that 0.1 began keeps that version's rules.
    inherited: bool = False  # It was graded by 0.1, which kept no cases, and it has not been amended since.
    unsure: bool = False  # And the cases that it has now are not the ones that 0.1 used.

    due: str | None = None
    extensions: dict[str, str] = field(default_factory=dict)  # A student's own due date.
    handed_in: dict[str, str] = field(default_factory=dict)  # Times that the teacher has put right.
    excused: list[str] = field(default_factory=list)
    from_sheet: dict[str, FromSheet] = field(default_factory=dict)
    rulings: dict[str, dict[str, bool]] = field(
        default_factory=dict
    )  # Whether an id, not theirs, counts for an author.
    column: str = ""  # In Canvas's gradebook, as the teacher named it.

    authors: dict[str, str] = field(default_factory=dict)  # For each student whose work is filed under someone else.
    placed: list[str] = field(default_factory=list)  # By the teacher, so that no sheet or roster moves them.
    groups: dict[str, str] = field(default_factory=dict)  # The author for each group that has handed in.
    unplaced: dict[str, list[str]] = field(default_factory=dict)  # Authors who may be any one of these namesakes.

    @property
    def points(self) -> int:
        return sum(item.points for item in self.items)

    @property
    def automatic_points(self) -> int:
        return sum(item.points for item in self.items if not item.written)

    def author_for(self, student: str) -> str:
        return self.authors.get(student, student)

    def sharing(self, author: str) -> list[str]:
        return [student for student, theirs in self.authors.items() if theirs == author]

    def file_under(self, student: str, author: str) -> None:
        if student in self.placed:
            return
        self.authors[student] = author
        self.unplaced.pop(author, None)
        if student == author:
            del self.authors[student]

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        from_sheet = {student: FromSheet(**each) for student, each in stored["from_sheet"].items()}
        return replace(cls(**stored), items=[Item(**item) for item in stored["items"]], from_sheet=from_sheet)


def new_name(name: str, taken: Iterable[str]) -> str:
    """It is also a folder's name, and part of an address in formgrader. Letter case does not tell two apart."""
    if not re.fullmatch(r"\w([\w .-]{0,58}\w)?", name):
        raise CourseError(f"{name!r} will not do as a name: use up to 60 letters, digits and hyphens, as in week-3")
    return next((each for each in taken if each.casefold() == name.casefold()), name)


def find_assignment(name: str, assignments: Mapping[str, Assignment]) -> Assignment | None:
    """By its name, or by its chapter if that has only the one."""
    if named := [each for each in assignments.values() if each.name.casefold() == name.casefold()]:
        return named[0]
    try:
        chapter = chapter_named(name, {each.chapter for each in assignments.values()})
    except CourseError:
        return None
    found = [each for each in assignments.values() if each.chapter == chapter]
    if len(found) > 1:
        raise CourseError(f"{chapter} has {len(found)} assignments: name {' or '.join(each.name for each in found)}")
    return found[0]
