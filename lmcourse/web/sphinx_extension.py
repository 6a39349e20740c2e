"""A Sphinx extension that gives each page the live book's script, and tells that script about the page."""

import json
import os
from functools import cache
from pathlib import Path
from typing import Any

from lmcourse.exercises.record import BY_HAND, SUFFIX, WRITTEN, Sheet
from lmcourse.figures.widgets import FOR_THE_BOOK
from lmcourse.grading.submission import WRITTEN_STUB
from lmcourse.web.page_cells import described, settings_of


def setup(app: Any) -> dict[str, bool]:
    if os.environ.get(FOR_THE_BOOK):
        app.connect("html-page-context", _bring_to_life)
    return {"parallel_read_safe": True}


def _bring_to_life(app: Any, page: str, template: str, context: dict[str, Any], doctree: object) -> None:
    sheets = _sheets(course := Path(app.srcdir))
    lesson, lab, labs = page.removeprefix("notebooks/"), page.removeprefix("book/labs/"), settings_of(course)["labs"]
    facts = {
        "name": page.partition("/")[2],
        "cells": described(course, page, context.get("changes", ())) if lesson in sheets or lab in labs else [],
        "gpt2": labs.get(lab, []),
        "keepsOutputs": lab != page and lab not in labs,
        "lessons": {name: [record.id for record in sheet.automatic] for name, sheet in sheets.items()},
        "lesson": lesson if lesson in sheets else None,
        "stub": WRITTEN_STUB.strip("*"),
        "exercises": [
            {"id": each.id, "title": each.title, "written": each.kind == WRITTEN, "byHand": each.kind == BY_HAND}
            | {"starter": each.starter, "names": each.names, "buildsOn": list(each.builds_on)}
            for each in (sheets[lesson].exercises if lesson in sheets else ())
        ],
    }
    app.add_js_file(None, body=json.dumps(facts).replace("<", r"\u003c"), type="application/json", id="lm-page")
    app.add_js_file("live/live.js", loading_method="defer")
    app.add_css_file("live/live.css")


@cache
def _sheets(course: Path) -> dict[str, Sheet]:
    sheets = [Sheet.loads(path.read_bytes()) for path in sorted(course.glob(f"notebooks/*/*{SUFFIX}"))]
    return {f"{sheet.chapter}/{sheet.name}": sheet for sheet in sheets}
