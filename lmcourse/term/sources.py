"""Finding what a teacher names: a chapter, its notebooks and their exercises, and lessons of their own."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from lmcourse.authoring.lesson import lesson_paths, private_paths, read_lesson
from lmcourse.authoring.recording import Recording, record_lesson
from lmcourse.errors import CourseError
from lmcourse.exercises.record import Sheet
from lmcourse.material import chapter_named
from lmcourse.term.assignments import new_name


def chapter_in(course: Path, name: str) -> str:
    return chapter_named(name, {path.parent.name for path in lesson_paths(course)})


def notebooks_named(course: Path, chapter: str, names: Iterable[str]) -> tuple[list[str], dict[str, str]]:
    """ "2", "tokens" and "2-tokens.ipynb" all name 2-tokens. Also where each that is outside the course is."""
    paths = _paths(course, chapter)
    forms = {form.lower(): stem for stem in paths for form in (*stem.split("-", 1), stem, f"{stem}.ipynb")}
    chosen, private = set(), dict[str, str]()
    for name in names:
        path = Path(name).expanduser().resolve()
        if name.lower() in forms:
            chosen.add(forms[name.lower()])
        elif path in [each.resolve() for each in paths.values()]:
            chosen.add(path.stem)
        elif path.suffix.lower() == ".md":
            _require_private(path, course, [*paths, *private])
            private[path.stem] = str(path)
        else:
            choices = f"choose from {', '.join(paths)}, or give the path of a lesson of your own, which ends in .md"
            raise CourseError(f"{chapter} has no notebook {name!r}: {choices}")
    return sorted({*chosen, *private}), private


def record_chapter(
    course: Path, chapter: str, notebooks: Collection[str], private: Mapping[str, str]
) -> list[Recording]:
    """These notebooks as they are today or, if none is named, those of the chapter that are in the book."""
    paths, unlisted = _paths(course, chapter), private_paths(course)
    notebooks = notebooks or [name for name, path in paths.items() if path not in unlisted] or list(paths)
    if gone := set(notebooks) - {*paths, *private}:
        raise CourseError(f"{course.resolve()} no longer has {chapter}/{min(gone)}")
    lessons = [read_lesson(path) for name, path in paths.items() if name in notebooks and name not in private]
    lessons = [replace(lesson, private=lesson.path in unlisted) for lesson in lessons]
    for path in map(Path, private.values()):
        if not path.is_file():
            raise CourseError(f"{path} is gone: put it back, or release again with its new path in --notebook")
        lessons.append(replace(read_lesson(path), chapter=chapter, private=True))
    homes: dict[str, Path] = {}
    for lesson in lessons:
        for task in lesson.tasks:
            if homes.setdefault(task.id, lesson.path) != lesson.path:
                raise CourseError(f"the exercise id {task.id} is in both {homes[task.id]} and {lesson.path}")
    return list(map(record_lesson, lessons))


def exercises_named(sheets: Sequence[Sheet], names: Iterable[str]) -> list[str]:
    """Each by its id or its title or, where there is one notebook, by its number."""
    forms = {
        form.casefold(): record.id
        for sheet in sheets
        for record in sheet.exercises
        for form in (record.id, record.title, str(sheet.number_of(record)) if len(sheets) == 1 else record.id)
    }
    wanted = [part.strip() for name in names for part in ([name] if name.casefold() in forms else name.split(","))]
    for name in wanted:
        if name.casefold() not in forms:
            raise CourseError(f"there is no exercise {name!r}: choose from {', '.join(dict.fromkeys(forms.values()))}")
    return sorted({forms[name.casefold()] for name in wanted})


def _paths(course: Path, chapter: str) -> dict[str, Path]:
    return {path.stem: path for path in lesson_paths(course) if path.parent.name == chapter}


def _require_private(path: Path, course: Path, taken: Collection[str]) -> None:
    if not path.is_file():
        raise CourseError(f"{path} does not exist")
    if course.resolve() in path.parents:
        raise CourseError(f"{path} is inside the course's clone: keep a lesson of your own in a folder outside it")
    if new_name(path.stem, taken) in taken:
        raise CourseError(f"there is already a notebook called {path.stem}: give {path} another name")
    ours = {task.id for task in read_lesson(path).tasks}
    for lesson in map(read_lesson, lesson_paths(course)):
        if both := ours.intersection(task.id for task in lesson.tasks):
            raise CourseError(f"the exercise id {min(both)} is in {lesson.path} too: give yours in {path} another")
