"""A student's own .py files that their notebook uses."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PurePosixPath

from lmcourse.grading.archives import File, folder_files
from lmcourse.grading.submission import Notebook

MOST_MODULE_BYTES = 1_000_000  # For one notebook. Any more are as if they had not been handed in.
_COPY_NUMBER = re.compile(r"(-\d+| ?\(\d+\))(?=\.py$)")  # Canvas and browsers add one to a name they have met before.
_IMPORTING = re.compile(r"^.*(?:import|%run).*$", re.MULTILINE)


def with_modules(notebook: Notebook, path: PurePosixPath, files: Iterable[File]) -> Notebook:
    """Those that it names in an import, and that they name. One that is not beside it is treated as if it were."""
    offered: dict[str, File] = {}
    for file in sorted(files, key=lambda file: (path.parent in file.path.parents, file.age)):
        if file.path.suffix == ".py" and {"lmcore", "lmcourse"}.isdisjoint(file.path.parts[:-1]):
            place = file.path.relative_to(path.parent) if path.parent in file.path.parents else file.path
            offered |= dict.fromkeys([_COPY_NUMBER.sub("", str(each)) for each in (place.name, place)], file)
    modules, size = dict[str, str](), 0
    texts = [cell.source for cell in notebook.cells if cell.kind == "code"]
    while texts and offered:
        words = set(re.findall(r"\w+", " ".join(_IMPORTING.findall(texts.pop()))))
        for name in [name for name in offered if name.split("/")[0].removesuffix(".py") in words]:
            file = offered.pop(name)
            if size + file.size <= MOST_MODULE_BYTES:
                modules[name], size = file.read().decode("utf-8-sig", errors="replace"), size + file.size
                texts.append(modules[name])
    return replace(notebook, modules=dict(sorted(modules.items())))


def with_modules_beside(notebook: Notebook, path: Path) -> Notebook:
    """On its author's own disk, where the folder may hold a great deal else, such as the course itself."""
    code = " ".join(line for cell in notebook.cells if cell.kind == "code" for line in _IMPORTING.findall(cell.source))
    files = folder_files(path.parent, path.parent.glob("*.py"))
    for word in set(re.findall(r"\w+", code)):
        files += folder_files(path.parent, path.parent.glob(f"{word[:100]}/**/*.py"))
    return with_modules(notebook, PurePosixPath(path.name), files)
