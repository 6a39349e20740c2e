"""What the tests of grading share: a small course, commands run in this process, and the files that they write."""

import csv
import io
import json
import re
import shutil
import socket
import sqlite3
import sys
import time
import zipfile
from contextlib import closing, contextmanager
from subprocess import Popen

from typer.testing import CliRunner

from lmcourse.cli import app

from support import CHAPTER, TASKS, copy_course, full_marks, need, notebook, solutions

NAME, WRITTEN = "1-prediction", "which-model-is-better"
RIGHT, FULL = solutions(NAME), full_marks(NAME)
HAS_SANDBOX = sys.platform == "linux" and shutil.which("bwrap")


def need_sandbox():
    need(HAS_SANDBOX, "bubblewrap")


def sandbox_flags():
    return [] if HAS_SANDBOX else ["--no-sandbox"]


def small_course(folder, *others):
    return copy_course(folder, f"solutions/{CHAPTER}/{NAME}.md", *(f"solutions/{name}.md" for name in others))


def lmcourse(*arguments):
    """What the command printed. Bad input raises CourseError."""
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False, env={"COLUMNS": "500"})
    assert done.exit_code == 0, done.output
    return done.output


def grade(submissions, class_folder, course, *options):
    return lmcourse("grade", submissions, "--class", class_folder, "--course", course, *sandbox_flags(), *options)


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def grades(class_folder, chapter=CHAPTER):
    return {row["student"]: row for row in rows_of(class_folder / "grades.csv") if row["chapter"] == chapter}


def scores(class_folder):
    return {student: (row["status"], row["auto_score"]) for student, row in grades(class_folder).items()}


def feedback(class_folder, student, chapter=CHAPTER):
    return (class_folder / "feedback" / student / f"{chapter}.html").read_text(encoding="utf-8")


def every_mark(class_folder):
    """Straight from the database, by none of the course's code."""
    query = """SELECT student_id, base_cell.name, auto_score, manual_score, needs_manual_grade FROM grade
        JOIN base_cell ON base_cell.id = cell_id JOIN submitted_notebook n ON n.id = grade.notebook_id
        JOIN submitted_assignment a ON a.id = n.assignment_id"""
    with closing(sqlite3.connect(class_folder / "gradebook.db")) as database:
        return sorted(database.execute(query), key=repr)


def mistaken(exercise):
    return {exercise: TASKS[exercise].declared.mistakes[0].source(TASKS[exercise].solution)}


def worked(**changes):
    """A right notebook, but for these answers."""
    return notebook(NAME, RIGHT | changes)


def zipped(files, path=None):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, stored in files.items():
            archive.writestr(name, json.dumps(stored) if isinstance(stored, dict) else stored)
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.getvalue())
    return path or content.getvalue()


def free_port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


@contextmanager
def running(arguments, log, python=sys.executable, **options):
    """`python -m ARGUMENTS`, until the end of the block."""
    with log.open("wb") as output:
        process = Popen([python, "-m", *map(str, arguments)], stdout=output, stderr=output, **options)
    try:
        yield process
    finally:
        process.terminate()
        process.wait(60)


def logged(pattern, log, process):
    def look():
        assert process.poll() is None, log.read_text(encoding="utf-8")
        return re.search(pattern, log.read_text(encoding="utf-8"))

    return wait_for(look)
