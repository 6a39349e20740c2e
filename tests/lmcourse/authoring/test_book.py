"""A book is built again with something changed in between. Only what must run is run, and nothing is stale."""

import json
import os
import re

import pytest

from support import code_cell, copy_course, run, save, words_in

pytestmark = pytest.mark.slow
CODE = {
    "odds": "from lmcore.probability import perplexity\nprint('odds', perplexity([0.5, 0.125]))",
    "pages": "from lmcore.data import texts\nprint('pages', texts.prose()[:5])",
}


@pytest.fixture
def course(tmp_path):
    course = copy_course(tmp_path, "lmcore", "lmcourse", "_config.yml", "book/static", "book/sphinx_hooks.py")
    for name, code in CODE.items():
        cells = [{"cell_type": "markdown", "source": f"# About {name}", "metadata": {}}, code_cell(code)]
        metadata = {"kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}}
        stored = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}
        save(stored, course / "notebooks" / "01-a" / f"{name}.ipynb")
    (course / "book" / "welcome.md").write_text("# Welcome", encoding="utf-8")
    contents = {
        "format": "jb-book",
        "root": "book/welcome",
        "chapters": [{"file": f"notebooks/01-a/{x}"} for x in CODE],
    }
    (course / "_toc.yml").write_text(json.dumps(contents), encoding="utf-8")
    return course


def building(course):
    return run("book", "--static", cwd=course, env=os.environ | {"PYTHONPATH": str(course)})  # As if it were installed.


def built(course):
    """The lessons that were run, and the words on their pages and in their slides."""
    done = building(course)
    assert done.returncode == 0, done.stdout + done.stderr
    pages = "".join(path.read_text(encoding="utf-8") for path in course.glob("_build/html/notebooks/*/*.html"))
    return sorted(re.findall(r"\[\d/\d\] Running notebooks/01-a/(\w+)", done.stdout)), words_in(pages)


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def test_a_lesson_runs_again_when_its_code_or_any_that_it_loaded_has_changed(course):
    odds, pages = (course / "notebooks" / "01-a" / f"{name}.ipynb" for name in CODE)
    ran, words = built(course)
    assert ran == ["odds", "pages"] and "odds 4.0" in words

    edit(odds, "About odds", "All about odds")
    edit(pages, "'pages'", "'leaves'")
    ran, words = built(course)
    assert ran == ["pages"] and "All about odds" in words and "odds 4.0" in words and "leaves" in words

    with (course / "lmcore" / "probability.py").open("a", encoding="utf-8") as module:
        module.write("\nperplexity = len\n")
    ran, words = built(course)
    assert ran == ["odds"] and "odds 2" in words and "odds 4.0" not in words

    prose = course / "lmcore" / "data" / "prose.txt"
    prose.write_text(f"Zebra {prose.read_text(encoding='utf-8')}", encoding="utf-8")
    assert "leaves Zebra" in built(course)[1]


def test_a_lesson_that_fails_stops_the_build_and_is_not_kept_and_nor_is_a_damaged_run(course):
    edit(odds := course / "notebooks" / "01-a" / "odds.ipynb", "0.125", "1 / 0")
    for _ in range(2):
        done = building(course)
        assert done.returncode == 2 and "odds.ipynb does not run" in done.stderr and "ZeroDivisionError" in done.stderr
    edit(odds, "1 / 0", "0.125")
    (course / "_build" / "runs" / "notebooks" / "01-a" / "pages.json").write_bytes(b'{"key": ')
    ran, words = built(course)
    assert ran == ["odds", "pages"] and "odds 4.0" in words
