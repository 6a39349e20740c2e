"""What the name of a file or a folder at the top of an LMS's download says."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from lmcourse.grading.archives import File

Entries = Mapping[str, File | None]  # The top of a download, by name. A folder is None.


@dataclass(frozen=True)
class Label:
    system: str
    id: str  # The same on all of one student's files, or one group's.
    name: str
    file: str = ""  # What the student called it.
    username: str = ""  # Or whatever else the roster may know them by.
    serial: int = 0  # Canvas numbers files in the order of their coming.
    late: bool = False
    attempt: datetime | None = None  # By the LMS's clock, where a download has all of a student's attempts.
    stamp: str = ""  # When that was, for `read_stamp`.
    is_receipt: bool = False  # The LMS wrote it.
    unclear: str = ""  # Why the download cannot be graded as it is.
