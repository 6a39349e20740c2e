"""Made class.zip: `python make_class.py OUT`, run from a checkout of release 0.1.0 with only that on the path."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from nbgrader.api import Gradebook

from lmcourse.authoring.lesson import read_lesson

CHAPTER, NAME, EARLY, WRITTEN = "15-language-models", "1-prediction", "03-optimisers", "which-model-is-better"
BODY = "math.exp(-np.mean(np.log(p)))"


def lmcourse(*arguments):
    subprocess.run([sys.executable, "-m", "lmcourse", *map(str, arguments), "--class", CLASS], check=True)


def hand_in(path, changes, helper="", chapter=CHAPTER, name=NAME):
    answers = {
        task.id: task.solution for task in read_lesson(Path(f"solutions/{chapter}/{name}.md")).tasks if task.source
    }
    stored = json.loads(Path(f"notebooks/{chapter}/{name}.ipynb").read_bytes())
    for cell in stored["cells"]:
        if (source := (answers | changes).get(cell["id"])) is not None:
            cell["source"] = f"# exercise: {cell['id']}\n{source}" if cell["cell_type"] == "code" else source
    stored["cells"][:0] = [{"cell_type": "code", "source": helper, "metadata": {}}] * bool(helper)
    (ROOT / path).parent.mkdir(parents=True, exist_ok=True)
    (ROOT / path).write_text(json.dumps(stored), encoding="utf-8")


if __name__ == "__main__":
    ROOT = Path(tempfile.mkdtemp())
    CLASS = ROOT / "class"
    students = [
        "marked",
        "overruled",
        "harsh",
        "late",
        "extended",
        "received",
        "rewrote",
        "helper",
        "damaged",
        "absent",
    ]
    (ROOT / "roster.csv").write_text(
        "\n".join(["username,name", *(f"{x},Kit {x}" for x in students)]), encoding="utf-8"
    )
    lmcourse("class", "roster", ROOT / "roster.csv")
    lmcourse("class", "late", "--percent", 10, "--grace", 15)
    lmcourse("class", "release", 15, "--notebook", "prediction", "--due", "2027-01-31 17:00+00:00")
    lmcourse("class", "release", 3, "--due", "2027-01-10 17:00+01:00")
    lmcourse("class", "release", 2, "--due", "2027-03-01 17:00+00:00")  # Never graded.
    lmcourse("class", "extend", 15, "extended", "2027-02-02 12:00+00:00")
    lmcourse("class", "received", 15, "received", "2027-02-01 09:00+00:00")
    for student in students[:-2]:
        changes = {
            "marked": {WRITTEN: "Neither."},
            "rewrote": {WRITTEN: "The first."},
            "overruled": {"perplexity": "def perplexity(p): return 1"},
            "helper": {"perplexity": "def perplexity(p): return helper(p)"},
            "harsh": {  # Each of these scores more in a new assignment.
                "perplexity": f"def perplexity(p):\n    display(p)\n    return {BODY}",
                "perplexity-by-hand": "bits_a_token = 2\nits_perplexity = 5",
                "bigram-counter": "class BigramCounter: pass",
            },
        }.get(student, {})
        hand_in(f"in/{student}/a.ipynb", changes, "def helper(p): return 1" * (student == "helper"))
        day = "02-02" if student in ("late", "extended") else "01-30"
        (ROOT / "in" / student / "timestamp.txt").write_text(f"2027-{day} 09:00:00 UTC", encoding="utf-8")
    (ROOT / "in" / "damaged").mkdir()
    (ROOT / "in" / "damaged" / "a.ipynb").write_text('{"cells": [', encoding="utf-8")
    lmcourse("grade", ROOT / "in")

    with Gradebook(f"sqlite:///{CLASS / 'gradebook.db'}") as book:
        for student, cell, score in [
            ("marked", WRITTEN, 2.5),
            ("rewrote", WRITTEN, 1),
            ("overruled", "perplexity-check", 1),
        ]:
            grade = book.find_grade(cell, NAME, CHAPTER, student)
            grade.manual_score, grade.needs_manual_grade = score, False
            book.find_comment(cell.removesuffix("-check"), NAME, CHAPTER, student).manual_comment = f"For {student}."
        book.find_grade("perplexity-check", NAME, CHAPTER, "marked").extra_credit = 0.5
        book.db.commit()
    hand_in("in/rewrote/a.ipynb", {WRITTEN: "The second."})
    lmcourse("grade", ROOT / "in")

    hand_in("moodle/Kit marked_7_assignsubmission_file/a.ipynb", {}, chapter=EARLY, name="optimisers")
    lmcourse("grade", ROOT / "moodle")
    header = "Identifier,Full name,Status,Grade,Maximum grade,Last modified (submission),Last modified (grade)"
    row = 'Participant 7,Kit marked,Submitted,,100.00,"Sunday, 10 January 2027, 4:30 PM",-'
    (ROOT / "worksheet.csv").write_text(f"{header}\n{row}\n", encoding="utf-8")
    lmcourse("class", "export", 3, "--moodle", ROOT / "worksheet.csv", "--out", ROOT / "upload.csv")

    CLASS = ROOT / "wiped"  # A second hand-in that lacked the first notebook.
    lmcourse("class", "release", 15, "--notebook", "prediction", "--notebook", "tokens")
    hand_in("first/ada/a.ipynb", {WRITTEN: "Neither."})
    lmcourse("grade", ROOT / "first")
    with Gradebook(f"sqlite:///{CLASS / 'gradebook.db'}") as book:
        book.find_grade(WRITTEN, NAME, CHAPTER, "ada").manual_score = 3
        book.db.commit()
    hand_in("second/ada/b.ipynb", {}, name="2-tokens")
    lmcourse("grade", ROOT / "second")
    shutil.rmtree(CLASS / "release")

    CLASS = ROOT / "class"
    for made_again in ("feedback", "release/02-loss", f"release/{EARLY}"):
        shutil.rmtree(CLASS / made_again)
    for bundle in CLASS.glob("release/*.zip"):
        bundle.unlink()
    shutil.make_archive(sys.argv[1].removesuffix(".zip"), "zip", ROOT)
