"""The class as nbgrader's formgrader needs it: each submission rebuilt from the assignment's own notebook."""

import json
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from html import escape
from typing import Any

from nbgrader.apps.api import NbGraderAPI

from lmcourse.environment import server_options
from lmcourse.files import write_file
from lmcourse.term.folder import ClassFolder
from lmcourse.term.frozen import Frozen
from lmcourse.term.results import Outcome, Result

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
    "release_feedback": "lmcourse class report",
}
_OTHER_APPS = ["jupyterlab", "notebook", "notebook_shim", "jupyter_lsp", "jupyter_server_terminals"]


def for_marking_only(config: Any) -> None:
    """Called from the class's nbgrader_config.py, so that it holds however formgrader is started there."""
    for step in ("source", "release", "submitted", "feedback"):
        config.CourseDirectory[f"{step}_directory"] = f"{_OWN}/{step}"
    config.CourseDirectory.db_url = "sqlite:///gradebook.db"  # In the whole path, % and ? would mean something.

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
            question, answer, *check = each.cells_of(outcome.id)
            if check:
                statement = question["source"].partition("<details>")[0]
                cells += [dict(question, source=statement), dict(answer, source=outcome.answer)]
                cells.append(dict(check[0], outputs=_shown(outcome)))
            else:
                guide = f"\n\n**A model answer.** {each.references[outcome.id][0]}"
                source = question["source"].replace("<details>", "<details open>") + guide
                cells += [dict(question, source=source), dict(answer, source=_as_text(outcome.answer))]
        path = folder.path / "autograded" / result.author / result.assignment / f"{each.sheet.name}.ipynb"
        if cells:
            write_file(path, json.dumps(dict(each.notebook, cells=cells)))
        else:
            path.unlink(missing_ok=True)


def serve(folder: ClassFolder, browser: bool, port: int | None) -> None:
    """Run formgrader until Ctrl-C. It has no JupyterLab beside it, where a click would run a student's code."""
    command = [sys.executable, "-m", "jupyter_server", "--ServerApp.default_url=/formgrader/gradebook"]
    command += [f"--ServerApp.jpserver_extensions={dict.fromkeys(_OTHER_APPS, False)}"]
    command += [f"--ServerApp.open_browser={browser}", "-y", *server_options(folder.path, port)]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with subprocess.Popen(command, cwd=folder.path) as server:
        with suppress(KeyboardInterrupt):
            server.wait()
        server.terminate()


def _as_text(answer: str) -> str:
    """Formgrader would run a script in Markdown. In one line of HTML, with all but letters escaped, nothing is read."""
    escaped = "".join(letter if letter.isalnum() or letter in " ,." else f"&#{ord(letter)};" for letter in answer)
    return f'<pre class="tex2jax_ignore" style="white-space:pre-wrap">{escaped or "Not attempted."}</pre>'


def _shown(outcome: Outcome) -> list[dict[str, Any]]:
    lines = [f"{outcome.verdict.status}: {outcome.verdict.message}"] if outcome.verdict else []
    lines += [f"To review: {outcome.doubt}. Type a score to settle it."] * bool(outcome.doubt)
    text = "".join(f'<pre style="white-space:pre-wrap">{escape(line)}</pre>' for line in lines)
    return [{"output_type": "display_data", "metadata": {}, "data": {"text/html": text}}]
