"""`lmcourse grade` beside stock nbgrader on one class, in one run, and then on 50 and 500 students. Linux only."""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from nbgrader.api import Gradebook

from lmcourse.authoring.declaration import Exercise
from lmcourse.authoring.lesson import read_lesson
from lmcourse.term.opening import open_class

ROOT, CHAPTER, NAME = Path(__file__).resolve().parents[1], "03-optimisers", "optimisers"
BESIDE_NBGRADER, SIZES = 20, (50, 500)


def make_class(course: Path, size: int) -> None:
    """Each answer is right three times in four, and otherwise makes one of its known mistakes."""
    shutil.copytree(ROOT / "solutions" / CHAPTER, course / "solutions" / CHAPTER)
    shutil.copy(ROOT / "nbgrader_config.py", course)
    tasks, rng = (
        {task.id: task for task in read_lesson(ROOT / "solutions" / CHAPTER / f"{NAME}.md").tasks},
        random.Random(0),
    )
    for student in range(size):
        notebook = json.loads((ROOT / "notebooks" / CHAPTER / f"{NAME}.ipynb").read_bytes())
        for cell in notebook["cells"]:
            if (task := tasks.get(cell["id"])) and isinstance(task.declared, Exercise):
                wrong = rng.choice(task.declared.mistakes).source(task.solution)
                cell["source"] = f"# exercise: {task.id}\n{task.solution if rng.random() < 0.75 else wrong}"
        (folder := course / "submitted" / f"s{student}" / CHAPTER).mkdir(parents=True)
        (folder / f"{NAME}.ipynb").write_text(json.dumps(notebook), encoding="utf-8")


def measure(course: Path, *arguments: str) -> tuple[float, float]:
    """The seconds that a command takes, and the megabytes of its largest process."""
    start, quiet = time.perf_counter(), subprocess.DEVNULL
    process = subprocess.Popen([sys.executable, "-m", *arguments], cwd=course, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def ours(course: Path) -> tuple[float, float]:
    return measure(course, "lmcourse", "grade", "submitted", "--class", "ours")


def scores(path: Path) -> dict[str, float]:
    with Gradebook(f"sqlite:///{path}") as gradebook:
        return {each.student.id: each.score for each in gradebook.assignment_submissions(CHAPTER)}


def scores_without_credit(path: Path) -> dict[str, float]:
    """nbgrader gives nothing for a part, or for an answer that fails only because an earlier one does."""
    with open_class(path) as folder:
        points = {item.id: item.points for item in folder.assignments[CHAPTER].items}
        return {
            student: sum(points[each.id] for each in result.outcomes if each.verdict and each.verdict.stands_alone)
            for student, result in folder.results(CHAPTER).items()
        }


def main(scratch: Path) -> None:
    make_class(course := scratch / "both", BESIDE_NBGRADER)
    measure(course, "nbgrader", "generate_assignment", CHAPTER)
    (mine, _), (theirs, _) = ours(course), measure(course, "nbgrader", "autograde", CHAPTER)
    assert scores_without_credit(course / "ours") == scores(course / "gradebook.db")
    print(f"{BESIDE_NBGRADER} students: {mine:.1f} s, nbgrader {theirs:.1f} s: {theirs / mine:.1f} times as fast")
    for size in SIZES:
        make_class(course := scratch / str(size), size)
        seconds, megabytes = ours(course)
        print(f"{size} students: {seconds:.1f} s and {megabytes:.0f} MB. Unchanged, again: {ours(course)[0]:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
