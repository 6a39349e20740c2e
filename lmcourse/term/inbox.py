"""Sorting a folder or an LMS's zip into the files of each student or group. What is not understood is refused."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from lmcourse.errors import CourseError
from lmcourse.grading.archives import WHOLE_CLASS, File, folder_files, zip_files
from lmcourse.grading.submission import is_clutter, is_notebook
from lmcourse.term.people import People

TIMESTAMP = "timestamp.txt"
# A student may give a file any name. So that Canvas's `_41_9001_` before it is never taken for part of a name:
_NAME = r"(?P<name>(?:(?!_\d+_\d).)*?)"
_MOODLE = re.compile(_NAME + r"(?:_(?P<id>\d+))?_assignsubmission_(?:file|onlinetext|comments)_?(?P<file>.*)")
_CANVAS_QUIZ = re.compile(_NAME + r"(?P<id>\d+)_question_\d+_(?P<serial>\d+)_(?P<file>.+)")
_CANVAS = (
    r"(?:(?P<name>{})_)??(?P<late>LATE_)?(?P<id>\d+|anon_[A-Za-z0-9]+)_"
    r"(?:(?P<serial>\d+)_(?P<file>.+)|(?:text|link)\.html)"
)
# A group's name may end in a number, and a file's may start with one.
_CANVAS_READINGS = [re.compile(_CANVAS.format(name)) for name in (r".*?", r".*?_\d+")]
_OTHER_SYSTEMS = {
    "Blackboard": re.compile(r".+_attempt_\d{4}(-\d\d){5}.*"),
    "Brightspace": re.compile(r"\d+-\d+ - .+ - .*\d{4}.*"),
}


@dataclass
class Parcel:
    """One student's files, or one group's. `system` is "canvas", "moodle", or empty for a plain folder."""

    system: str
    id: str
    name: str
    late: bool = False
    files: list[File] = field(default_factory=list)
    stamps: dict[PurePosixPath, str] = field(default_factory=dict)  # When each folder was handed in, where it says.
    serials: dict[PurePosixPath, int] = field(default_factory=dict)  # Canvas's number for each file.
    entries: list[str] = field(default_factory=list)  # Its files or folders, as the LMS named them.
    downloaded: int = 0  # The date of the zip that it came in.


@dataclass
class Download:
    parcels: list[Parcel]
    remarks: list[str]

    @property
    def from_lms(self) -> bool:
        return any(parcel.system for parcel in self.parcels)


def open_download(submissions: Path, not_people: Collection[str], leave_out: Path, people: People) -> Download:
    """`not_people` are the names of chapters and assignments."""
    if not submissions.exists():
        raise CourseError(f"{submissions} does not exist")
    if submissions.is_dir():
        folders = [path for path in sorted(submissions.iterdir()) if path.is_dir() and path.resolve() != leave_out]
        files = [x for x in folder_files(submissions) if (submissions / x.path.parts[0]).resolve() != leave_out]
        hidden = [x.name for x in folders if (x.is_symlink() or x.name[0] == ".") and any(x.rglob("*.ipynb"))]
        empty = [path.name for path in folders if not is_clutter(Path(path.name)) and not path.is_symlink()]
    else:
        files, empty = zip_files(submissions, str(submissions), WHOLE_CLASS, clutter_too=True), []
        hidden = sorted({x.path.parts[0] for x in files if x.path.parts[0][0] == "." and is_notebook(x.path)})
        files = [file for file in files if not is_clutter(file.path)]
    if inner := _unwrapped(files, not_people, people, is_zip=submissions.is_file()):
        files, empty = inner, []
    for system, pattern in _OTHER_SYSTEMS.items():
        paths = [file.path for file in files if _is_work(file)]
        is_sorted = len({path.parts[0] for path in paths}) > 1  # Then the folders say whose each file is.
        if paths and all(any(map(pattern.fullmatch, path.parts[: 1 if is_sorted else 2])) for path in paths):
            raise CourseError(
                f"{submissions} looks like {system}'s download: give each student a folder, named by their id"
            )

    parcels: dict[tuple[str, str], Parcel] = {}
    for parcel in filter(None, (_owner(PurePosixPath(name, "_"), people) for name in empty)):
        parcels[parcel.system, parcel.id] = parcel
    for file in files:
        if not (owner := _owner(file.path, people)):
            if _is_work(file):
                raise CourseError(f"{submissions / file.path} belongs to no student: give each student a subfolder")
            continue
        parcel = parcels.setdefault((owner.system, owner.id), owner)
        if parcel.name != owner.name:
            raise CourseError(f"{parcel.name!r} and {owner.name!r} in {submissions} have the same number, {owner.id}")
        _add(parcel, file, people)
        parcel.late |= owner.late
        parcel.downloaded = submissions.stat().st_mtime_ns if submissions.is_file() else 0
    _require_understood(list(parcels.values()), submissions, not_people, people)
    unseen = [name for name in hidden if name not in (".ipynb_checkpoints", ".git", ".venv")]
    remarks = [f"{name} was left out, as a hidden folder or a link: rename it if it is a student's." for name in unseen]
    return Download(list(parcels.values()), remarks)


def _add(parcel: Parcel, file: File, people: People) -> None:
    """Under the name that the student gave it, so that a notebook finds the module that came with it."""
    top, *below = file.path.parts
    parcel.entries += [top] * bool(parcel.system and top not in parcel.entries)
    named = _canvas(top, people) if parcel.system == "canvas" else _MOODLE.fullmatch(top)
    path = PurePosixPath(*below) if below else PurePosixPath((named and named["file"]) or top)
    if parcel.system == "canvas" and named and named["serial"]:
        path = PurePosixPath(named["serial"], path) if any(path == each.path for each in parcel.files) else path
        parcel.serials[path] = int(named["serial"])
    if path.name == TIMESTAMP and not parcel.system:
        parcel.stamps[path.parent] = file.read().decode("utf-8-sig", "replace").strip() if file.size < 100 else "…"
    else:
        parcel.files.append(replace(file, path=path))


def _owner(path: PurePosixPath, people: People) -> Parcel | None:
    top = path.parts[0]
    if moodle := _MOODLE.fullmatch(top):
        return Parcel("moodle", moodle["id"] or moodle["name"], moodle["name"])  # Its default group has no number.
    if len(path.parts) > 1:
        return Parcel("", top, top)
    if canvas := _canvas(top, people):
        return Parcel("canvas", canvas["id"], canvas["name"] or "", bool(canvas.groupdict().get("late")))
    return None


def _canvas(name: str, people: People) -> re.Match[str] | None:
    if quiz := _CANVAS_QUIZ.fullmatch(name):
        return quiz
    first, second = (pattern.fullmatch(name) for pattern in _CANVAS_READINGS)
    if not (first and second) or first["id"] == second["id"]:
        return first
    known = [each for each in (first, second) if people.find({"canvas": each["id"]}, "")]
    # Of lab_1_101_9001_a and ng_41_9001_3_final, with no roster: a group's number is small, and a file's is large.
    is_group = len(first["id"]) <= 2 and len(second["serial"] or second["id"]) >= max(len(second["id"]), 3)
    return known[0] if len(known) == 1 else second if is_group else first


def _is_work(file: File) -> bool:
    return is_notebook(file.path) or file.path.suffix.lower() == ".zip"


def _inner_owners(files: Collection[File], people: People) -> Iterator[Parcel | None]:
    return (_owner(file.path, people) for file in files if _is_work(file))


def _unwrapped(files: list[File], not_people: Collection[str], people: People, is_zip: bool) -> list[File]:
    """Zipping a folder puts that folder round all the students, and so may unzipping a download."""
    tops = {file.path.parts[0] for file in files}
    if len(tops) != 1 or _MOODLE.fullmatch(top := tops.pop()) or people.called(top):
        return []
    inner = [replace(file, path=PurePosixPath(*file.path.parts[1:])) for file in files if len(file.path.parts) > 1]
    owners = list(_inner_owners(inner, people))
    ids = {owner.id for owner in owners if owner} - set(not_people)
    from_lms = all(owner and owner.system and (owner.system == "moodle" or owner.name) for owner in owners)
    known = all(people.called(each) for each in ids)
    return inner if ids and all(owners) and (from_lms or known or (is_zip and len(ids) > 1)) else []


def _require_understood(parcels: list[Parcel], submissions: Path, not_people: Collection[str], people: People) -> None:
    if not parcels:
        raise CourseError(
            f"{submissions} has no subfolders, and no files from Canvas or Moodle: it needs one a student"
        )
    for parcel in (each for each in parcels if not each.system and not people.called(each.id)):
        inner = {x.id for x in _inner_owners(parcel.files, people) if x and (x.system or people.called(x.id))}
        inner |= {student.id for file in parcel.files if (student := people.called(file.path.stem))}
        if parcel.id in not_people or len(inner) > 1:
            advice = "give a folder or a zip that has one subfolder for each student"
            raise CourseError(f"{parcel.id} in {submissions} is not one student's folder: {advice}")
