"""nbgrader's exchange: a folder on a shared machine, through which students fetch and submit."""

import os
import shutil
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError
from nbgrader.exchange.default import ExchangeReleaseAssignment

from lmcourse.errors import CourseError
from lmcourse.files import write_file
from lmcourse.grading.submission import MAX_BYTES, files_in, is_notebook, read_cells
from lmcourse.term.inbox import TIMESTAMP
from lmcourse.term.people import safe_name

COURSE_ID = "lmcourse"


@dataclass(frozen=True, order=True)
class Submission:
    time: float  # By the file system.
    folder: Path
    files: list[Path]

    @property
    def stamp(self) -> str:
        return datetime.fromtimestamp(int(self.time), UTC).strftime("%Y-%m-%d %H:%M:%S UTC")


def hand_out(class_folder: Path, name: str, exchange: Path) -> None:
    course = CourseDirectory(root=str(class_folder.resolve()), course_id=COURSE_ID, assignment_id=name)
    try:
        ExchangeReleaseAssignment(course, Authenticator(), root=str(exchange.resolve()), force=True).start()
    except ExchangeError as error:
        raise CourseError(f"nbgrader could not use the exchange {exchange}: {error}") from error


def submissions_in(exchange: Path, name: str) -> tuple[dict[str, list[Submission]], list[str]]:
    """Each login's, from the first to the last, and what was refused.

    A student names their own submission and could put anything in it. So its owner and its time are taken from the
    file system, and a link, which the teacher's rights would follow to the solutions, is left out.
    """
    inbound = exchange / COURSE_ID / "inbound"
    if not inbound.is_dir():
        raise CourseError(f"{exchange} has nothing of this course: release an assignment to it with --exchange first")
    found: dict[str, list[Submission]] = defaultdict(list)
    refused = []
    for folder in sorted(inbound.glob(f"*+{name}+*")):
        student = folder.name.partition(f"+{name}+")[0]
        try:
            if folder.is_symlink() or (folder.stat().st_uid not in (0, os.getuid()) and folder.owner() != student):
                raise ValueError(f"it was not made by {student}")
            files = [path for path in files_in(folder) if path.name != TIMESTAMP]
            if len(files) > 1000 or sum(path.stat().st_size for path in files) > MAX_BYTES:
                raise ValueError(f"it has more than 1,000 files or {MAX_BYTES // 10**6} MB")
            if not all(os.access(path, os.R_OK) for path in [folder, *files]):
                raise ValueError("you may not read it")
        except (OSError, KeyError, ValueError) as error:
            refused.append(f"{folder.name} was left out: {error}")
            continue
        found[student].append(Submission(max(path.stat().st_ctime for path in [folder, *files]), folder, files))
    return {student: sorted(some) for student, some in found.items()}, refused


def collect(class_folder: Path, name: str, exchange: Path) -> tuple[int, list[str]]:
    """Copy each student's latest sound files to submitted/. Returns how many students, and what was refused."""
    found, refused = submissions_in(exchange, name)
    for student, submissions in found.items():
        latest: dict[Path, Path] = {}
        for submission in submissions:
            for path in submission.files:
                if (place := path.relative_to(submission.folder)) not in latest or not _is_damaged(path):
                    latest[place] = path
        target = class_folder / "submitted" / safe_name(student) / name
        shutil.rmtree(target, ignore_errors=True)  # The exchange still has what was here.
        for place, path in latest.items():
            write_file(target / place, path.read_bytes())
        write_file(target / TIMESTAMP, submissions[-1].stamp)
    return len(found), refused


def _is_damaged(path: Path) -> bool:
    try:
        return is_notebook(path) and not read_cells(path)
    except CourseError:
        return True
