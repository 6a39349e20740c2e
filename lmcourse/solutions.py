"""Finding an exercise's solution, in the files that `lmcourse sync` writes beside the lessons in solutions/.

They are JSON, because a learner's install lacks the libraries that read a lesson's source.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from difflib import get_close_matches
from pathlib import Path

from lmcourse import material
from lmcourse.errors import CourseError

VERSION = 1
SUFFIX = ".solutions.json"

_FILES = f"solutions/*/*{SUFFIX}"
_MOST_MATCHES = 5


@dataclass(frozen=True)
class Solution:
    id: str
    title: str
    code: str = ""  # The whole answer cell, without its `# exercise:` line. For a by-hand answer, the working.
    result: str = ""  # What the working of a by-hand answer comes to, in Markdown.
    why: str = ""  # Markdown.
    model_answer: str = ""  # Markdown. A written question has only this.


def dumps(solutions: Iterable[Solution]) -> str:
    stored = {"version": VERSION, "solutions": [asdict(each) for each in solutions]}
    return json.dumps(stored, ensure_ascii=False, indent=1) + "\n"


def find_solution(exercise_id: str, course: Path | None = None) -> Solution:
    """From the clone `course`. By default, from the one that is installed, or else the one that we are inside."""
    known = solutions_in(course or _nearest_clone())
    if exercise_id not in known:
        raise CourseError(f"the course has no exercise {exercise_id!r}: {_advice(exercise_id, known)}")
    return known[exercise_id]


def solutions_in(course: Path) -> dict[str, Solution]:
    """By id. A teacher's private lesson has none, for `sync` makes nothing of it."""
    if not (paths := sorted(course.glob(_FILES))):
        advice = "run `lmcourse sync` there" if (course / "solutions").is_dir() else "give a clone of the course"
        raise CourseError(f"{course.resolve()} has no {_FILES}: {advice}")
    return {each.id: each for path in paths for each in _read(path)}


def _nearest_clone() -> Path:
    for folder in (material.CODE_ROOT, Path.cwd(), *Path.cwd().parents):
        if any(folder.glob(_FILES)):
            return folder
    raise CourseError(
        "this install of the course holds no solutions: clone or download the course's repository, and work in a "
        'folder inside it, or name it with `--course FOLDER` (in a notebook, `solution("its-id", course="FOLDER")`)'
    )


def _read(path: Path) -> list[Solution]:
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] > VERSION:
            raise CourseError(f"{path} was made by a newer version of the course: upgrade lmcourse")
        return [Solution(**each) for each in stored["solutions"]]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise CourseError(f"{path} is damaged: take it from the course's repository again") from error


def _advice(typed: str, known: Mapping[str, Solution]) -> str:
    typed = _as_an_id(typed)
    holding = [x.id for x in known.values() if len(typed) > 2 and typed in f"{x.id} {_as_an_id(x.title)}"]
    if near := list(dict.fromkeys([*get_close_matches(typed, list(known), cutoff=0.75), *holding]))[:_MOST_MATCHES]:
        return f"did you mean {' or '.join(f'`{each}`' for each in near)}?"
    return "an exercise's id is on its answer cell's first line, and a written one's under “How it is marked”"


def _as_an_id(words: str) -> str:
    return "-".join(words.lower().replace("_", " ").split())
