"""What Gradescope runs for each submission: `python -m lmcourse.grading.gradescope /autograder`."""

import json
import os
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from lmcourse.errors import CourseError
from lmcourse.exercises.record import Case, Sheet
from lmcourse.grading.archives import folder_files
from lmcourse.grading.marking import Work, marks_for, questions_in, verdicts_on
from lmcourse.grading.runner import require_working
from lmcourse.grading.sandbox import AsNobody, Bubblewrap, Unconfined
from lmcourse.grading.student import HandIn, survey
from lmcourse.grading.submission import Notebook

CASES = "cases.json"


def main(root: Path) -> None:
    started, stored = time.monotonic(), json.loads((root / "source" / CASES).read_bytes())
    sheets = [Sheet.loads(text) for text in stored["sheets"]]
    hidden = {name: [Case(**case) for case in cases] for name, cases in stored["hidden"].items()}
    hand_in = survey(folder_files(root / "submission"), sheets)
    notes = list(hand_in.broken.values())
    tests = list(_tests(hand_in, sheets, hidden, stored["references"], _sandbox(root), notes))
    results = {
        "score": sum(test["score"] for test in tests),
        "execution_time": round(time.monotonic() - started),
        "output": "\n".join(notes),
        "output_format": "text",
        "test_output_format": "text",
        "visibility": "visible",
        "tests": tests,
    }
    (root / "results" / "results.json").write_text(json.dumps(results, indent=1), encoding="utf-8")


def _tests(
    hand_in: HandIn,
    sheets: list[Sheet],
    hidden: dict[str, list[Case]],
    references: dict[str, list[str]],
    sandbox: Unconfined,
    notes: list[str],
) -> Iterator[dict[str, Any]]:
    """Every notebook's turn comes before any reference is lent, since as `nobody` they share one /tmp."""
    works = []
    for sheet in sheets:
        try:
            copy, remarks = hand_in.best_copy(sheet)
            notebook = copy.notebook if copy else Notebook([])
            questions = questions_in(notebook.cells, sheet, hidden)
        except CourseError as error:
            copy, remarks, notebook, questions = None, [str(error)], Notebook([]), questions_in([], sheet, hidden)
        notes += remarks if copy or remarks else [f"{sheet.name} was not handed in"]
        work = Work(questions, notebook.modules)
        works.append((sheet, copy, work, verdicts_on(work, sandbox)))
    for place, (sheet, copy, work, alone) in enumerate(works, start=1):
        passed = {name: verdict for name, verdict in alone.items() if verdict.is_done}
        known = {x.record.id: alone[x.record.id] for x in work.questions if passed.keys() >= set(x.answer.needs)}
        helped = (
            verdicts_on(replace(work, references=references, known=known | passed), sandbox) if references else alone
        )
        for mark in marks_for(work.questions, [helped[name] if helped[name].lent else alone[name] for name in alone]):
            verdict = replace(mark.verdict, evidence="") if mark.verdict.spoiler else mark.verdict
            yield {
                "name": f"{sheet.title}: {mark.record.title}",
                "number": f"{place}.{sheet.number_of(mark.record)}",
                "score": verdict.earned(mark.record.points) if references else mark.points,
                "max_score": mark.record.points,
                "output": verdict.message if copy else "The notebook was not handed in.",
                "visibility": "visible",
            }


def _sandbox(root: Path) -> Unconfined:
    """A container seldom allows bubblewrap. There the cases and the results are kept for root alone."""
    try:
        require_working(sandbox := Bubblewrap((root,)))
    except CourseError:
        if os.geteuid():
            raise
        (root / "source" / CASES).chmod(0o600)
        (root / "results").chmod(0o700)
        return AsNobody()
    return sandbox


if __name__ == "__main__":
    main(Path(sys.argv[1]))
