"""How each LMS names the files in its download. Each has a module, whose `labels` reads the names that it knows."""

from collections.abc import Iterable

from lmcourse.grading.archives import File
from lmcourse.term.naming import blackboard, brightspace, canvas, moodle
from lmcourse.term.naming.label import Label
from lmcourse.term.people import People

_READERS = [brightspace.labels, blackboard.labels, moodle.labels, canvas.labels]  # The loosest pattern is last.


def read_labels(files: Iterable[File], people: People, folders: Iterable[str] = ()) -> dict[str, Label]:
    """Of the files and folders at the top, by name. A folder that no LMS named is called after its student.

    A download is one system's, since a student may give a file a name that looks like another's.
    """
    entries: dict[str, File | None] = dict.fromkeys(folders)
    entries |= {file.path.parts[0]: file if len(file.path.parts) == 1 else None for file in files}
    readings = [read(entries, people) for read in _READERS]
    most = max(map(len, readings))
    plain = {name: Label("", name, name) for name, file in entries.items() if not file}
    return plain | next((labels for labels in readings if 2 * len(labels) > most), {})
