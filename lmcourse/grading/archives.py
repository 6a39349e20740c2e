"""The files in a folder or a zip. A zip is read where it lies, and nothing in it is ever written to a disk."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple

from lmcourse.errors import CourseError
from lmcourse.grading.submission import MAX_BYTES, files_in, is_clutter


class Limit(NamedTuple):
    files: int
    size: int  # In bytes, once unpacked.


ONE_STUDENT, WHOLE_CLASS = Limit(1000, MAX_BYTES), Limit(20_000, 4_000_000_000)


@dataclass(frozen=True)
class File:
    path: PurePosixPath  # From the folder or the zip.
    size: int
    age: tuple[float, ...]  # Larger is newer. Only for comparing with the files beside it.
    read: Callable[[], bytes]


def folder_files(folder: Path, only: Iterable[Path] | None = None) -> list[File]:
    return [
        File(PurePosixPath(path.relative_to(folder).as_posix()), stat.st_size, (stat.st_mtime,), path.read_bytes)
        for path in (files_in(folder) if only is None else filter(Path.is_file, only))
        for stat in [path.stat()]
    ]


def zip_files(source: Path | bytes, name: str, limit: Limit, clutter_too: bool = False) -> list[File]:
    try:
        archive = zipfile.ZipFile(source if isinstance(source, Path) else io.BytesIO(source))
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise CourseError(f"{name} is not a zip file, or is cut short") from error
    entries = archive.infolist()
    if len(entries) > limit.files or sum(entry.file_size for entry in entries) > limit.size:
        raise CourseError(f"{name} unpacks to more than {limit.files:,} files or {limit.size // 10**6:,} MB")
    files = []
    for entry in entries:
        path = PurePosixPath(entry.filename.replace("\\", "/"))
        if ".." in path.parts or PureWindowsPath(entry.filename).anchor:
            raise CourseError(f"{name} holds a path outside its own folder: {entry.filename}")
        if path.parts and not entry.is_dir() and (clutter_too or not is_clutter(path)):
            files.append(File(path, entry.file_size, entry.date_time, partial(_read, archive, entry)))
    return sorted(files, key=lambda file: file.path)


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    # With the other methods, Python cannot stop at the size that the entry claims to have.
    if entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise CourseError(f"{entry.filename} is zipped with a password or an unusual method: make a plain zip")
    try:
        with archive.open(entry) as file:
            return file.read(entry.file_size)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise CourseError(f"{entry.filename} is damaged inside its zip ({error})") from error
