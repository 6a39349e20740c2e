"""What Gradescope runs for each submission: `python -m lmcourse.grading.gradescope /autograder`."""

import json
import os
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lmcourse.errors import CourseError
from lmcourse.exercises.questions import plain_id
from lmcourse.exercises.record import Case, Sheet
from lmcourse.exercises.verdict import FAILED, Verdict
from lmcourse.grading.archives import folder_files
from lmcourse.grading.marking import AutomaticMark, Work, marks_for, questions_in, verdicts_on
from lmcourse.grading.own_numbers import fault_in, typed_id, with_numbers
from lmcourse.grading.runner import require_working
from lmcourse.grading.sandbox import AsNobody, Bubblewrap, Confinement
from lmcourse.grading.student_files import HandIn, survey
from lmcourse.grading.submission import Notebook
from lmcourse.grading.variants import Variation

CASES = "cases.json"
_METADATA = "submission_metadata.json"


@dataclass
class _NotebookWork:
    """One notebook: as the student's own checks see it, and as it is marked."""

    shown: Work
    marked: Work
    withheld: dict[str, Verdict]


def main(root: Path) -> None:
    started, stored = time.monotonic(), json.loads((root / "source" / CASES).read_bytes())
    users = json.loads((root / _METADATA).read_bytes())["users"] if (root / _METADATA).exists() else []
    sheets, shown = ([Sheet.loads(text) for text in stored[key]] for key in ("sheets", "shown"))
    hand_in, sandbox = survey(folder_files(root / "submission"), sheets), _sandbox(root)
    notes = list(hand_in.broken.values())
    notebooks = [
        _notebook_work(hand_in, *pair, stored, _ids(users, stored), notes) for pair in zip(sheets, shown, strict=True)
    ]
    # As `nobody`, all runs share one /tmp. So what is shown at once is settled first, and references come last.
    seen = [marks_for(x.shown.questions, list(verdicts_on(x.shown, sandbox).values())) for x in notebooks]
    alone = [verdicts_on(notebook.marked, sandbox) for notebook in notebooks]
    marks = [_with_credit(*pair, stored["references"], sandbox) for pair in zip(notebooks, alone, strict=True)]
    each = enumerate(zip(sheets, seen, marks, strict=True), start=1)
    tests = [test for place, its in each for test in _tests(place, *its, credit=bool(stored["references"]))]
    results = {
        "score": sum(test["score"] for test in tests),  # Gradescope shows it once it shows every test.
        "execution_time": round(time.monotonic() - started),
        "output": "\n".join(notes),
        "output_format": "text",
        "test_output_format": "text",
        "visibility": "visible",
        "tests": tests,
    }
    (root / "results" / "results.json").write_text(json.dumps(results, indent=1), encoding="utf-8")


def _ids(users: list[dict[str, Any]], stored: dict[str, Any]) -> set[str]:
    """Of those who handed it in: as Gradescope has them, and as the class's roster has whoever has that address."""
    emails = {plain_id(user["email"]) for user in users}
    own = {str(x or "") for user in users for x in (user["email"].partition("@")[0], user.get("sid"), user.get("name"))}
    listed = {each for ids in stored["ids"] if emails.intersection(ids) for each in ids}
    return {*emails, *map(plain_id, own), *listed} - {""}


def _notebook_work(
    hand_in: HandIn, sheet: Sheet, shown: Sheet, stored: dict[str, Any], ids: set[str], notes: list[str]
) -> _NotebookWork:
    hidden = {name: [Case(**case) for case in cases] for name, cases in stored["hidden"].items()}
    try:
        copy, remarks = hand_in.best_copy(sheet)
        notebook = copy.notebook if copy else Notebook([])
        questions = questions_in(notebook.cells, sheet, hidden)
        notes += remarks if copy else [f"{sheet.name} was not handed in"]
    except CourseError as error:
        notebook, questions = Notebook([]), questions_in([], sheet, hidden)
        notes.append(str(error))
    visible = [replace(x, record=record, hidden=()) for x, record in zip(questions, shown.automatic, strict=True)]
    # With no class, it takes the book's notebook too, and one from any release.
    own = stored["varied"].keys() if stored["assignment"] else notebook.own_questions & stored["varied"].keys()
    varied = {x.record.id: Variation.from_json(stored["varied"][x.record.id]) for x in questions if x.record.id in own}
    typed, withheld = typed_id(notebook), {}
    if varied and notebook.cells and (fault := fault_in(typed, ids or {plain_id(typed)})):  # A trial run has no users.
        cause = f"{fault}, so its by-hand answers earn nothing. Use your email address, and answer for its numbers"
        withheld = dict.fromkeys(varied, Verdict(FAILED, f"In {sheet.name}, {cause}."))
        notes.append(f"in {sheet.name}, {cause}")
    else:
        questions = with_numbers(questions, varied, stored["assignment"] or notebook.assignment, [typed])
    at_once = Work(visible, notebook.modules, known=withheld, tutored=True)
    return _NotebookWork(at_once, Work(questions, notebook.modules), withheld)


def _with_credit(
    notebook: _NotebookWork, alone: dict[str, Verdict], references: dict[str, list[str]], sandbox: Confinement
) -> list[AutomaticMark]:
    work = notebook.marked
    passed = {name: verdict for name, verdict in alone.items() if verdict.is_done}
    known = {x.record.id: alone[x.record.id] for x in work.questions if passed.keys() >= set(x.answer.needs)}
    helped = verdicts_on(replace(work, references=references, known=known | passed), sandbox) if references else alone
    verdicts = {name: helped[name] if helped[name].lent else alone[name] for name in alone} | notebook.withheld
    return marks_for(work.questions, list(verdicts.values()))


def _tests(
    place: int, sheet: Sheet, seen: list[AutomaticMark], marks: list[AutomaticMark], credit: bool
) -> Iterator[dict[str, Any]]:
    """Two for each exercise: its visible check, which carries no points, and its mark."""
    for check, mark in zip(seen, marks, strict=True):
        record = mark.record
        name, number = f"{sheet.title}: {record.title}", f"{place}.{sheet.number_of(record)}"
        score = mark.verdict.earned(record.points) if credit else mark.points
        tests: list[tuple[Verdict, dict[str, Any]]] = [
            (check.verdict, {"name": f"{name} (visible check)", "score": 0, "max_score": 0, "visibility": "visible"}),
            (mark.verdict, {"name": name, "score": score, "max_score": record.points, "visibility": "after_due_date"}),
        ]
        for verdict, test in tests:
            status = "passed" if verdict.is_done else "failed"
            yield test | {"number": number, "status": status, "output": verdict.message}


def _sandbox(root: Path) -> Confinement:
    """A container seldom allows bubblewrap. There the cases and all results, earlier ones too, are for root alone."""
    try:
        require_working(sandbox := Bubblewrap((root,)))
    except CourseError:
        if os.geteuid():
            raise
        for path in filter(Path.exists, [root / "source" / CASES, root / _METADATA, root / "results"]):
            path.chmod(0o700)
        return AsNobody()
    return sandbox


if __name__ == "__main__":
    main(Path(sys.argv[1]))
