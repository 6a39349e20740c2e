"""A Sphinx extension that gives each lesson's page its outputs, and the words and links that are true in a book."""

import html
import os
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import nbformat

from lmcourse.authoring.book_solutions import WITH_SOLUTIONS, with_solution
from lmcourse.authoring.runs import Runs
from lmcourse.errors import CourseError
from lmcourse.markup import linked_to_pages
from lmcourse.solutions import Solution, solutions_in
from lmcourse.terminal import say

_TWO_WORDINGS = re.compile(r'<span data-book="([^"]*)">.*?</span>', re.DOTALL)


def as_in_the_book(prose: str) -> str:
    """`<span data-book="these words">those words</span>` shows those in a notebook, and these here."""
    return _TWO_WORDINGS.sub(lambda found: html.unescape(found[1]), prose)


def _lessons(app: Any, env: Any, *_: object) -> list[str]:
    return sorted(name for name in env.found_docs if name.startswith("notebooks/"))


def _run_lessons(runs: Runs, app: Any, env: Any, *_: object) -> None:
    try:
        runs.bring_up_to_date(_lessons(app, env), say)
    except CourseError as error:
        say(str(error), error=True)
        raise SystemExit(1) from error  # Sphinx would bury the lesson's traceback under its own.
    say(f"Writing {len(env.found_docs)} pages.")


def _fill_in(runs: Runs, solutions: Sequence[Solution], app: Any, page: str, source: list[str]) -> None:
    if str(app.env.doc2path(page)).endswith(".ipynb"):
        is_lesson = page in _lessons(app, app.env)  # A lab may download a model, so it keeps its stored outputs.
        notebook = runs.with_outputs(page) if is_lesson else nbformat.reads(source[0], as_version=4)
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = as_in_the_book(with_solution(cell.source, solutions))
        source[0] = nbformat.writes(notebook)


def _link_pages(app: Any, page: str, template: str, context: dict[str, Any], doctree: object) -> None:
    if "body" in context:
        context["body"] = linked_to_pages(context["body"])


def _tell_changes(runs: Runs, app: Any, page: str, template: str, context: dict[str, Any], doctree: object) -> None:
    """For lmcourse/web/sphinx_extension.py."""
    if page in _lessons(app, app.env):
        context["changes"] = runs.changes_in(page)


def setup(app: Any) -> dict[str, bool]:
    runs = Runs(Path(app.srcdir))
    solutions = list(solutions_in(Path(app.srcdir)).values()) if os.environ.get(WITH_SOLUTIONS) else []
    app.connect("env-get-outdated", _lessons)  # They depend on code that Sphinx cannot see.
    app.connect("env-before-read-docs", partial(_run_lessons, runs))
    app.connect("source-read", partial(_fill_in, runs, solutions))
    app.connect("html-page-context", _link_pages)
    app.connect("html-page-context", partial(_tell_changes, runs), priority=400)
    return {"parallel_read_safe": True}
