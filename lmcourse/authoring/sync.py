"""Everything that is generated from the authored lessons, and whether the files on disk match it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from lmcourse import solutions
from lmcourse.authoring import outputs
from lmcourse.authoring.drawing_numbers import pool_of
from lmcourse.authoring.lesson import lesson_paths, private_paths, read_lesson
from lmcourse.authoring.notebooks import build_notebook
from lmcourse.authoring.recording import record_lesson
from lmcourse.authoring.worked_solutions import solutions_of
from lmcourse.errors import CourseError
from lmcourse.exercises.record import SUFFIX

_GENERATED = (
    "notebooks/*/*.ipynb",
    f"notebooks/*/*{SUFFIX}",
    "solutions/*/*.ipynb",
    f"solutions/*/*{solutions.SUFFIX}",
    "book/labs/*.ipynb",
)


def sync(course: Path, only: Sequence[str] = (), write: bool = True, execute: bool = False) -> list[Path]:
    """Bring the generated files up to date, and list those that were not. With `write=False`, only list.

    `only` narrows the work to the sources whose path contains one of its words.
    """
    sources = [*lesson_paths(course), *sorted(course.glob("book/labs/sources/*.md"))]
    chosen = [path for path in sources if not only or any(word in path.relative_to(course).as_posix() for word in only)]
    if not chosen:
        raise CourseError(f"no lesson's path contains {' or '.join(map(repr, only))}")
    private = private_paths(course)
    chosen = [path for path in chosen if path not in private]
    wanted = dict(_generate(course, chosen))
    changed = [path for path, text in wanted.items() if not path.is_file() or path.read_bytes() != text.encode()]
    if write:
        for path in changed:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(wanted[path].encode())
    if execute:  # Only now, for the notebooks' checks read the records just written.
        changed += [path for source in chosen if _refresh(path := _with_outputs(source)) and path not in changed]
    generated = {path for source in sources for path in (_with_outputs(source), *_for_students(course, source))}
    for pattern in _GENERATED:
        if orphans := sorted(set(course.glob(pattern)) - generated):
            raise CourseError(f"{orphans[0]} has no source: delete it, or move it out of the generated folders")
    return changed


def left_private(course: Path) -> Iterator[str]:
    """A line on each lesson that `sync` passes over."""
    for source in private_paths(course):
        line = f"{source} is not in _toc.yml, so it is private, and no notebook is made of it."
        made = [str(path) for path in (_with_outputs(source), *_for_students(course, source)) if path.exists()]
        yield f"{line} Delete {', '.join(made)}, or a wheel or the book may hold it." if made else line


def _is_lab(source: Path) -> bool:
    return source.parent.name == "sources"


def _with_outputs(source: Path) -> Path:
    """The lab or the instructor's copy."""
    return (source.parent.parent / source.name if _is_lab(source) else source).with_suffix(".ipynb")


def _for_students(course: Path, source: Path) -> list[Path]:
    """The notebook, its checks, and the solutions that a learner with a clone may ask for."""
    if _is_lab(source):
        return []
    folder = course / "notebooks" / source.parent.name
    return [folder / f"{source.stem}.ipynb", folder / f"{source.stem}{SUFFIX}", source.with_suffix(solutions.SUFFIX)]


def _generate(course: Path, sources: Sequence[Path]) -> Iterator[tuple[Path, str]]:
    homes: dict[str, Path] = {}
    for source in sources:
        recording = record_lesson(read_lesson(source))
        for record in recording.sheet.exercises:
            if homes.setdefault(record.id, source) != source:
                raise CourseError(f"the exercise id {record.id} is in both {homes[record.id]} and {source}")
        for task in recording.lesson.tasks:  # So that its author hears of too few numbers, and no teacher does.
            if task.variation:
                pool_of(task.variation, next(each for each in recording.sheet.exercises if each.id == task.id))
        full = build_notebook(recording, instructor=True)
        outputs.keep_outputs(full, _with_outputs(source))
        yield _with_outputs(source), _text(full)
        if not _is_lab(source):
            texts = [_text(build_notebook(recording, instructor=False, offers=True)), recording.sheet.dumps()]
            texts.append(solutions.dumps(solutions_of(recording)))
            yield from zip(_for_students(course, source), texts, strict=True)


def _refresh(path: Path) -> bool:
    notebook, before = nbformat.read(path, as_version=4), path.read_bytes()
    outputs.execute(notebook, path)
    path.write_bytes(_text(notebook).encode())
    return path.read_bytes() != before


def _text(notebook: NotebookNode) -> str:
    return f"{nbformat.writes(notebook)}\n"
