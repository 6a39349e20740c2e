"""A book for self-study, and the ordinary book that is built after it."""

import shutil

import pytest
from bs4 import BeautifulSoup

from lmcourse.authoring.book import build_book
from lmcourse.errors import CourseError

from browsing import LESSON, build, short_book
from leaks import leaks
from support import CHAPTER, LESSONS, copy_course, lesson_id

[TASKS] = [lesson.tasks for lesson in LESSONS if f"notebooks/{lesson_id(lesson)}" == LESSON]


def article(site):
    return BeautifulSoup((site / f"{LESSON}.html").read_bytes(), "html.parser").article


@pytest.mark.slow
def test_each_solution_is_folded_under_its_hints_and_the_next_book_has_none(tmp_path):
    course = copy_course(short_book(tmp_path, LESSON), f"solutions/{CHAPTER}")
    site = build(course, "--with-solutions")
    folds = [fold for fold in article(site).select("details") if fold.summary.text in ("Solution", "A model answer")]
    assert not any(fold.has_attr("open") for fold in folds) and "lmcourse solution" not in article(site).text
    for task, fold in zip(TASKS, folds, strict=True):
        assert fold.find_previous("summary").text.startswith("Hint 3" if task.source else "How it is marked")
        assert not task.source or task.solution.splitlines()[-1] in fold.pre.text
    assert leaks(site) and leaks(site / "_sources") == []
    assert "Solution" not in (site / f"{LESSON}-slides.html").read_text(encoding="utf-8")

    for archive in build(course).rglob("course.zip"):  # The search passes over _static, and opens no zip.
        shutil.unpack_archive(archive, unpacked := tmp_path / "unpacked")
        assert not (unpacked / "solutions").exists() and leaks(unpacked / "notebooks") == []
    assert leaks(course / "_build") == []
    assert all(f"run lmcourse solution {task.id}." in article(site).text for task in TASKS)


def test_a_copy_without_solutions_is_refused_and_keeps_its_last_book(tmp_path):
    (tmp_path / "_toc.yml").touch()
    (site := tmp_path / "_build" / "html").mkdir(parents=True)
    with pytest.raises(CourseError, match="give a clone"):
        build_book(tmp_path, live=False, with_solutions=True)
    assert site.is_dir()
