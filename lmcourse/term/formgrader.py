"""The class as nbgrader's formgrader needs it: each submission rebuilt from the assignment's own notebook."""

import json
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Any

from nbgrader.api import Comment
from nbgrader.apps.api import NbGraderAPI

from lmcourse.environment import server_options
from lmcourse.files import write_file
from lmcourse.term.exercise_statement import statement_of
from lmcourse.term.folder import ClassFolder
from lmcourse.term.frozen import Frozen
from lmcourse.term.gradebook import name_student, open_gradebook
from lmcourse.term.prose_cache import afresh
from lmcourse.term.results import ExerciseOutcome, Result

_CONFIG = """
# Lets nbgrader's formgrader open this class, for marking only: run `lmcourse class mark`.
from lmcourse.term.formgrader import for_marking_only

for_marking_only(get_config())  # noqa: F821
"""
_OWN = "formgrader"  # The only part of the class folder that nbgrader is told it may write to.
_BUTTONS = {  # What each would do with nbgrader's idea of a course, and the command that does it with ours.
    "generate_assignment": "lmcourse class release",
    "release_assignment": "lmcourse class release --exchange",
    "unrelease": "lmcourse class release --exchange",
    "collect": "lmcourse class collect",
    "autograde": "lmcourse grade",
    "generate_feedback": "lmcourse class report",
    "release_feedback": "lmcourse class return",
}
_OTHER_APPS = ["jupyterlab", "notebook", "notebook_shim", "jupyter_lsp", "jupyter_server_terminals"]
_READ_AGAIN = "\n\r$\\"  # What would end a block of HTML, or start maths.
_COMMENT_AS_DICT = Comment.to_dict


def for_marking_only(config: Any) -> None:
    """Called from the class's nbgrader_config.py, so that it holds however formgrader is started there."""
    for step in ("source", "release", "submitted", "feedback"):
        config.CourseDirectory[f"{step}_directory"] = f"{_OWN}/{step}"
    config.CourseDirectory.db_url = "sqlite:///gradebook.db"  # In the whole path, % and ? would mean something.
    config.HTMLExporter.template_file = "formgrader.html.j2"
    config.HTMLExporter.extra_template_paths = [str(Path(__file__).with_name("templates"))]
    Comment.to_dict = lambda comment: _COMMENT_AS_DICT(comment) | {"html": afresh(comment.manual_comment or "", False)}

    def refusal(command: str) -> Callable[..., dict[str, object]]:
        reply = {"success": False, "log": "", "error": f"Nothing was done. For this class, use `{command}`."}
        return lambda *arguments, **options: reply

    for method, command in _BUTTONS.items():
        setattr(NbGraderAPI, method, refusal(command))


def prepare(folder: ClassFolder) -> None:
    """Anything that the teacher has put in the configuration is kept."""
    for assignment in (each for each in folder.assignments.values() if each.graded):
        (folder.path / _OWN / "source" / assignment.name).mkdir(parents=True, exist_ok=True)
    path = folder.path / "nbgrader_config.py"
    if "for_marking_only" not in (text := path.read_text(encoding="utf-8") if path.exists() else ""):
        write_file(path, (text + _CONFIG).lstrip())


def write_notebooks(folder: ClassFolder, frozen: Sequence[Frozen], result: Result) -> None:
    """Only the exercises are kept. Of a student's own file, nothing gets in but the text of their answers."""
    outcomes = {outcome.id: outcome for outcome in result.outcomes}
    for each in frozen:
        cells = []
        for outcome in (outcomes[record.id] for record in each.sheet.exercises if record.id in outcomes):
            cells += _cells(each, outcome)
        path = folder.path / "autograded" / result.author / result.assignment / f"{each.sheet.name}.ipynb"
        if cells:
            write_file(path, json.dumps(dict(each.notebook, cells=cells)))
        else:
            path.unlink(missing_ok=True)


def serve(folder: ClassFolder, browser: bool, port: int | None) -> None:
    """Run formgrader until Ctrl-C. It has no JupyterLab beside it, where a click would run a student's code."""
    with open_gradebook(folder.gradebook) as gradebook:  # A roster may have come since the grading.
        for known in {each.id for each in gradebook.students} & folder.people.students.keys():
            name_student(gradebook, folder.people.students[known])
    command = [sys.executable, "-m", "jupyter_server", "--ServerApp.default_url=/formgrader/gradebook"]
    command += [f"--ServerApp.jpserver_extensions={dict.fromkeys(_OTHER_APPS, False)}"]
    command += [f"--ServerApp.open_browser={browser}", "-y", *server_options(folder.path, port)]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with subprocess.Popen(command, cwd=folder.path) as server:
        with suppress(KeyboardInterrupt):
            server.wait()
        server.terminate()


def _cells(frozen: Frozen, outcome: ExerciseOutcome) -> list[dict[str, Any]]:
    question, answer, *check = frozen.cells_of(outcome.id)
    statement = statement_of(frozen, outcome.id)
    parts = [statement.heading, outcome.question or statement.question]
    if check:
        theirs = [dict(answer, source=outcome.answer), dict(check[0], outputs=_shown(outcome))]
    else:
        parts.append(statement.folded.replace("<details>", "<details open>"))
        parts.append(f"**A model answer.** {frozen.references[outcome.id][0]}")
        theirs = [dict(answer, source=_sealed(afresh(outcome.answer or "Not attempted.", False), "written"))]
    return [dict(question, source=_sealed(afresh("\n\n".join(parts), True), "question")), *theirs]


def _sealed(html: str, kind: str) -> str:
    """Formgrader reads a cell as Markdown, scripts and all. It leaves one line of HTML as it is."""
    return f'<div class="{kind}">{html.translate({ord(sign): f"&#{ord(sign)};" for sign in _READ_AGAIN})}</div>'


def _shown(outcome: ExerciseOutcome) -> list[dict[str, Any]]:
    lines = []
    if verdict := outcome.verdict:
        lines.append(f"{verdict.status}: {verdict.summary}\n{verdict.evidence}".strip())
        if verdict.hidden_case:
            lines.append(f"The hidden case, which the student is not shown:\n{verdict.hidden_case}")
    if outcome.to_review:
        lines.append(f"To review: {outcome.to_review}. A score that you type here settles it.")
    text = "".join(f'<pre style="white-space:pre-wrap;margin-bottom:.6em">{escape(line)}</pre>' for line in lines)
    return [{"output_type": "display_data", "metadata": {}, "data": {"text/html": text}}]
