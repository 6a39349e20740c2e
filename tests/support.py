"""What several test files need: the course's lessons, notebooks with answers filled in, and optional tools."""

import html
import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from lmcourse.authoring.lesson import lesson_paths, read_lesson
from lmcourse.authoring.recording import record_lesson
from lmcourse.exercises.record import WRITTEN

ROOT = Path(__file__).resolve().parents[1]
RELEASED = ROOT / "tests" / "released"  # Files that were made by release 0.1.0.
CHAPTER = "15-language-models"
GPT2, SMOL, MIMI = "openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct", "kyutai/mimi"
LESSONS = [read_lesson(path) for path in lesson_paths(ROOT)]
CHAPTERS = sorted({lesson.path.parent.name for lesson in LESSONS})
TASKS = {task.id: task for lesson in LESSONS for task in lesson.tasks}


def lesson_id(lesson):
    return f"{lesson.path.parent.name}/{lesson.path.stem}"


def source_of(lesson_name):
    return (ROOT / "solutions" / f"{lesson_name}.md").read_text(encoding="utf-8")


def lesson_code(lesson_name):
    """The code cells that are not answers."""
    lesson = next(lesson for lesson in LESSONS if lesson_id(lesson) == lesson_name)
    return [part.source for part in lesson.parts if getattr(part, "kind", "") == "code"]


@cache
def recording_at(path):
    return record_lesson(read_lesson(path))


def recording_of(exercise_id):
    return recording_at(next(lesson.path for lesson in LESSONS if any(t.id == exercise_id for t in lesson.tasks)))


def record_of(exercise_id):
    return next(record for record in recording_of(exercise_id).sheet.exercises if record.id == exercise_id)


def sheet_of(name, chapter=CHAPTER):
    return recording_at(ROOT / "solutions" / chapter / f"{name}.md").sheet


def full_marks(name, chapter=CHAPTER):
    return sum(record.points for record in sheet_of(name, chapter).automatic)


def solutions(name, chapter=CHAPTER):
    return {
        record.id: TASKS[record.id].solution for record in sheet_of(name, chapter).exercises if record.kind != WRITTEN
    }


def notebook(name, answers=None, chapter=CHAPTER):
    """The student's notebook as JSON, with these answers typed into their cells."""
    stored = json.loads((ROOT / "notebooks" / chapter / f"{name}.ipynb").read_bytes())
    for exercise_id, source in (answers or {}).items():
        cell = stored["cells"][position(stored, exercise_id)]
        cell["source"] = f"# exercise: {exercise_id}\n{source}" if cell["cell_type"] == "code" else source
    return stored


def position(stored, cell_id):
    return [cell.get("id") for cell in stored["cells"]].index(cell_id)


def code_cell(source):
    return {"cell_type": "code", "source": source, "metadata": {}, "outputs": [], "execution_count": None}


def save(stored, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(stored), encoding="utf-8")
    return path


def run(*arguments, cwd=ROOT, module="lmcourse", python=sys.executable, **options):
    command = [python, "-m", module, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", timeout=1800, check=False, **options)


def copy_course(target, *parts):
    for part in parts:
        (target / part).parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if (ROOT / part).is_dir() else shutil.copy)(ROOT / part, target / part)
    return target


def words_in(markup):
    """What a reader sees of some HTML, with each chart's text alternative in front of it."""
    described = re.sub(r'<svg[^>]*aria-label="([^"]*)"[^>]*>', r" \1 ", markup)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", described)).split())


def need(found, what):
    """On a laptop a missing tool skips the test. In CI it fails it."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return found


def peer(name):
    need(importlib.util.find_spec(name), f"{name}, from the `peers` extra")
    return importlib.import_module(name)


def hub_file(model, name):
    """Only CI downloads. Elsewhere the tests stay offline, and use a model if it is already there."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    found = hf_hub_download(model, name) if os.environ.get("CI") else try_to_load_from_cache(model, name)
    return Path(need(isinstance(found, str) and found, f"{name} of {model} in the hub's cache"))


def hub_model(model):
    """The folder in the hub's cache that holds all that the course reads of a model."""
    names = ["config.json", "model.safetensors"]
    if model != MIMI:
        names += ["generation_config.json", "tokenizer.json", "tokenizer_config.json"]
    [folder] = {hub_file(model, name).parent for name in names}
    return folder


def real_data(name):
    """Third-party texts that are not part of the project: see docs/testing.md."""
    path = Path(os.environ.get("LMCOURSE_DATA", ROOT.parent / "shared" / "data")) / name
    if not path.exists():
        pytest.skip(f"needs {name} in the folder that LMCOURSE_DATA names")
    return path
