import gc
import os
import sysconfig
from functools import cache

import nbgrader.api
import pytest
from hypothesis import settings

from coins import Term

_alembic_version = cache(nbgrader.api.get_alembic_version)  # It starts a program, for each new gradebook.

settings.register_profile("course", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("course")


def pytest_xdist_setupnodes():
    """The tests are already shared among the cores, so each process keeps to one."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")


def pytest_collection_modifyitems(items):
    """The longest files go first. Or one is begun at the end, and runs for minutes beside an idle core."""
    longest = ["test_routes.py", "test_pages.py", "test_lessons.py", "test_lessons_live.py", "test_exercises.py"]
    items.sort(key=lambda item: longest.index(item.path.name) if item.path.name in longest else len(longest))


def pytest_collection_finish():
    """Or the garbage collector rescans every lesson and library all through chapter 1's project, tripling its time."""
    gc.freeze()


@pytest.fixture(autouse=True)
def environment_not_activated(monkeypatch):
    """Users run `.venv/bin/lmcourse`, so no test may lean on an activated environment."""
    others = [folder for folder in os.get_exec_path() if folder != sysconfig.get_path("scripts")]
    monkeypatch.setenv("PATH", os.pathsep.join(others))


@pytest.fixture
def term(tmp_path, monkeypatch):
    monkeypatch.setattr(nbgrader.api, "get_alembic_version", _alembic_version)
    return Term(tmp_path)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    from browsing import chromium_options

    options = chromium_options()
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(**options)
        yield chromium
        chromium.close()
