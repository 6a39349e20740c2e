"""Sorting a folder or an LMS's zip into the files of each student or group. What is not understood is refused."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from lmcourse.errors import CourseError
from lmcourse.grading.archives import WHOLE_CLASS, File, folder_files, zip_files
from lmcourse.grading.submission import is_clutter, is_notebook
from lmcourse.term.naming import read_labels
from lmcourse.term.naming.label import Label
from lmcourse.term.people import People

TIMESTAMP = "timestamp.txt"


@dataclass
class Parcel:
    """One student's files, or one group's. `system` is an LMS, such as "canvas", or empty for a plain folder."""

    system: str
    id: str
    name: str
    late: bool = False
    username: str = ""
    files: list[File] = field(default_factory=list)
    stamps: dict[PurePosixPath, str] = field(default_factory=dict)  # When each folder was handed in, where it says.
    serials: dict[PurePosixPath, int] = field(default_factory=dict)  # Canvas's number for each file.
    entries: list[str] = field(default_factory=list)  # Its files or folders, as the LMS named them.
    downloaded: int = 0  # The date of the zip that it came in.

    def attempt_of(self, path: PurePosixPath) -> str:
        """Where an LMS gives several, each has a folder, and they sort by time."""
        return path.parts[0] if self.system and PurePosixPath(path.parts[0]) in self.stamps else ""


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
    parcels = _parcels(files, empty, submissions, people)
    _require_understood(parcels, submissions, not_people, people)
    unseen = [name for name in hidden if name not in (".ipynb_checkpoints", ".git", ".venv")]
    remarks = [f"{name} was left out, as a hidden folder or a link: rename it if it is a student's." for name in unseen]
    return Download(parcels, remarks)


def _parcels(files: Sequence[File], folders: Sequence[str], submissions: Path, people: People) -> list[Parcel]:
    labels = read_labels(files, people, folders)
    parcels: dict[tuple[str, str], Parcel] = {}
    for label in labels.values():
        if label.unclear:
            raise CourseError(f"{submissions}: {label.unclear}")
        new = Parcel(label.system, label.id, label.name, username=label.username)
        parcel = parcels.setdefault((label.system, label.id), new)
        if parcel.name != label.name and not (label.username and label.username == parcel.username):
            raise CourseError(f"{parcel.name!r} and {label.name!r} in {submissions} have the same number, {label.id}")
        parcel.late |= label.late
        parcel.downloaded = submissions.stat().st_mtime_ns if submissions.is_file() else 0
    with_files = {(label.id, label.attempt) for label in labels.values() if not label.is_receipt}
    for file in files:
        if owner := labels.get(top := file.path.parts[0]):
            parcel = parcels[owner.system, owner.id]
            if parcel.system and top not in parcel.entries:
                parcel.entries.append(top)
            if not owner.is_receipt or (owner.id, owner.attempt) not in with_files:  # Alone, it shows an attempt.
                _add(parcel, file, owner)
        elif _is_work(file):
            raise CourseError(f"{submissions / file.path} belongs to no student: give each student a subfolder")
    return [replace(parcel, files=_unmended(parcel)) for parcel in parcels.values()]


def _add(parcel: Parcel, file: File, label: Label) -> None:
    """Under the name that the student gave it, so that a notebook finds the module that came with it."""
    top, *below = file.path.parts
    path = PurePosixPath(*below) if below else PurePosixPath(label.file or top)
    if label.serial:
        path = PurePosixPath(str(label.serial), path) if any(path == each.path for each in parcel.files) else path
        parcel.serials[path] = label.serial
    if label.attempt:
        folder = PurePosixPath(f"{label.attempt:%Y-%m-%d %H.%M.%S}")
        path, file = folder / path, replace(file, age=label.attempt.timetuple()[:6])
        parcel.stamps[folder] = label.stamp
    if path.name == TIMESTAMP and not parcel.system:
        parcel.stamps[path.parent] = file.read().decode("utf-8-sig", "replace").strip() if file.size < 100 else "…"
    else:
        parcel.files.append(replace(file, path=path))


def _unmended(parcel: Parcel) -> list[File]:
    """A module that comes with no notebook takes the place of the one in an earlier attempt."""
    whole = {parcel.attempt_of(file.path) for file in parcel.files if _is_work(file)}
    modules = [(x.path.parts[1:], parcel.attempt_of(x.path)) for x in parcel.files if x.path.suffix == ".py"]
    mended = {name: attempt for name, attempt in sorted(modules) if attempt not in whole}
    return [x for x in parcel.files if parcel.attempt_of(x.path) >= mended.get(x.path.parts[1:], "")]


def _is_work(file: File) -> bool:
    return is_notebook(file.path) or file.path.suffix.lower() == ".zip"


def _inner_owners(files: Collection[File], people: People) -> list[Label | None]:
    labels = read_labels(files, people)
    return [labels.get(file.path.parts[0]) for file in files if _is_work(file)]


def _unwrapped(files: list[File], not_people: Collection[str], people: People, is_zip: bool) -> list[File]:
    """Zipping a folder puts that folder round all the students, and so may unzipping a download."""
    tops = {file.path.parts[0] for file in files}
    if len(tops) != 1 or people.called(tops.pop()) or any(x.system for x in read_labels(files, people).values()):
        return []
    inner = [replace(file, path=PurePosixPath(*file.path.parts[1:])) for file in files if len(file.path.parts) > 1]
    owners = _inner_owners(inner, people)
    ids = {owner.id for owner in owners if owner} - set(not_people)
    from_lms = all(owner and owner.system and (owner.system != "canvas" or owner.name) for owner in owners)
    known = all(people.called(each) for each in ids)
    return inner if ids and all(owners) and (from_lms or known or (is_zip and len(ids) > 1)) else []


def _require_understood(parcels: list[Parcel], submissions: Path, not_people: Collection[str], people: People) -> None:
    if not parcels:
        raise CourseError(f"{submissions} has no subfolders, and no files from an LMS: it needs one a student")
    for parcel in (each for each in parcels if not each.system and not people.called(each.id)):
        inner = {x.id for x in _inner_owners(parcel.files, people) if x and (x.system or people.called(x.id))}
        inner |= {student.id for file in parcel.files if (student := people.called(file.path.stem))}
        if parcel.id in not_people or len(inner) > 1:
            advice = "give a folder or a zip that has one subfolder for each student"
            raise CourseError(f"{parcel.id} in {submissions} is not one student's folder: {advice}")
