"""Who is who, when a roster, a folder and an LMS each call a student something else."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from lmcourse.errors import CourseError


@dataclass
class Student:
    id: str  # Their name in the gradebook and in the class folder. It never changes.
    name: str = ""
    keys: dict[str, str] = field(default_factory=dict)  # Such as {"email": ..., "canvas": ...}, in lower case.
    on_roster: bool = False
    dropped: bool = False  # They were on it once.
    groups: list[str] = field(default_factory=list)
    stands_in: bool = False  # No person: only a name to file a group's work under, or work that is not yet placed.


class People:
    def __init__(self, students: Iterable[Student]) -> None:
        self.students: dict[str, Student] = {}
        self._by_key: dict[tuple[str, str], Student] = {}
        self._by_name: dict[str, set[str]] = defaultdict(set)
        for student in students:
            self._index(student)

    def find(self, keys: Mapping[str, str], name: str, taken: Collection[str] = ()) -> Student | None:
        """By a key; or else by name, if only one student has it and none of their keys says otherwise."""
        for kind, value in keys.items():
            if (student := self._by_key.get((kind, value.casefold()))) and student.id not in taken:
                return student
        possible = [student for student in self.named(name) if not student.keys.keys() & keys.keys()]
        return possible[0] if len(possible) == 1 and possible[0].id not in taken else None

    def with_id(self, label: str, taken: Collection[str] = ()) -> Student | None:
        """By a username, an id or an email address, where it is not said which that is."""
        found = (self.find({kind: label}, "", taken) for kind in ("login", "number", "email"))
        return next(filter(None, found), None)

    def named(self, name: str) -> list[Student]:
        return [self.students[each] for each in sorted(self._by_name.get(_spellings(name)[0], ()))]

    def groups(self) -> dict[str, list[Student]]:
        found = defaultdict(list)
        for student in (each for each in self.students.values() if each.on_roster):
            for group in set(map(group_key, student.groups)) - {""}:
                found[group].append(student)
        return found

    @property
    def has_roster(self) -> bool:
        return any(student.on_roster for student in self.students.values())

    def called(self, label: str, taken: Collection[str] = ()) -> Student | None:
        """The student whom a folder's name, or something that the teacher typed, stands for."""
        if (student := self.students.get(safe_name(label))) and student.id not in taken:
            return student
        found = (self.find({kind: label}, "", taken) for kind in ("label", "login", "number", "email", "canvas"))
        return next(filter(None, found), None) or self.find({}, label, taken)

    def require(self, label: str) -> Student:
        if not (student := self.called(label)):
            raise CourseError(f"no one student is called {label!r}: use a name from the first column of grades.csv")
        return student

    def add(self, label: str, name: str, keys: Mapping[str, str], stands_in: bool = False) -> Student:
        """Two ids never differ in case alone, which some disks cannot tell apart."""
        wanted = free = safe_name(label)
        for number in range(2, len(self.students) + 3):
            if ("label", free.casefold()) in self._by_key:
                free = f"{wanted} ({number})"
            else:
                break
        return self.learn(Student(free, stands_in=stands_in), name, keys)

    def learn(self, student: Student, name: str, keys: Mapping[str, str]) -> Student:
        student.name = name or student.name
        student.keys |= {kind: value.casefold() for kind, value in keys.items()}
        self._index(student)
        return student

    def _index(self, student: Student) -> None:
        self.students[student.id] = student
        self._by_key |= dict.fromkeys([("label", student.id.casefold()), *student.keys.items()], student)
        for spelling in filter(None, _spellings("" if student.stands_in else student.name)):
            self._by_name[spelling].add(student.id)


def lms_key(system: str, assignment: str) -> str:
    """Moodle numbers its participants afresh for each assignment."""
    return f"{system} {assignment}"


def group_key(name: str) -> str:
    """What is left of a group's name in any LMS's file names."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def could_be(label: str, name: str, wholly: bool = False) -> bool:
    """Whether the name on a file may be this person's: it has one of their names in it, or `wholly` is theirs."""
    ours, words = group_key(_spellings(label)[0]), [group_key(word) for word in _words(name)]
    if wholly:
        shorter, longer = sorted([{group_key(word) for word in _words(label)}, set(words)], key=len)
        return ours == "".join(words) or (len(shorter) > 1 and shorter <= longer)  # A middle name may be left out.
    return not ours or not name or any(word in ours for word in words if len(word) > 1) or ours in "".join(words)


def safe_name(label: str) -> str:
    """Fit to be a folder's name on any system, and to be shown by formgrader."""
    cleaned = re.sub(r'[/\\:*?"<>|\x00-\x1f\ud800-\udfff]', "_", unicodedata.normalize("NFC", label))
    return cleaned.encode()[:100].decode(errors="ignore").strip(" .") or "_"


def _spellings(name: str) -> list[str]:
    """ "Zoë Ng" is also "Ng, Zoe", and Canvas's "ngzoë"."""
    words = _words(name)
    return ["".join(words[start:] + words[:start]) for start in range(len(words))]


def _words(name: str) -> list[str]:
    return re.split(r"[\s,._]+", re.sub("[\u0300-\u036f'’-]", "", unicodedata.normalize("NFKD", name).casefold()))
