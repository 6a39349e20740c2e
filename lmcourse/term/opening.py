"""Opening a class folder for one command: locking it, reading it, and converting it if it is of an earlier version."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from lmcourse.errors import CourseError
from lmcourse.term.folder import RESTORE, VERSION, ClassFolder, undamaged


@contextmanager
def open_class(path: Path, create: bool = True) -> Iterator[ClassFolder]:
    """One command at a time has the folder. Its changes to the settings are saved if it succeeds."""
    if not create and not (path / "class.json").is_file():
        raise CourseError(f"{path} is not a class folder: it has no class.json")
    is_new = not path.exists()
    path.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(path / ".lock", timeout=0):
            yield (folder := _load(path))
            folder.save()
    except Timeout:
        raise CourseError(f"another lmcourse command is still working in {path}") from None
    except CourseError:
        if is_new and not (path / "class.json").exists():
            shutil.rmtree(path, ignore_errors=True)
        raise


def _load(path: Path) -> ClassFolder:
    with undamaged(file := path / "class.json", RESTORE):
        stored: dict[str, Any] = json.loads(file.read_bytes()) if file.exists() else {"version": VERSION}
        if stored["version"] > VERSION:
            raise CourseError(f"{file} was written by a newer version of the course: upgrade lmcourse")
        if file.exists() and "students" not in stored:
            raise ValueError("it has no list of students")
        folder = ClassFolder(path, stored)
        if stored["version"] == 1:
            from lmcourse.term.migration import from_version_1

            from_version_1(folder, stored)
        return folder
