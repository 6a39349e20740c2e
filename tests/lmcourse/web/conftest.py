import pytest

from browsing import LESSON, built_once, need_runtime, open_live, served, short_book, visitor


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The welcome page and one lesson."""
    need_runtime()
    return built_once(tmp_path_factory, "short-book", lambda folder: short_book(folder, LESSON))


@pytest.fixture(scope="module")
def address(site):
    with served(site) as found:
        yield found


@pytest.fixture
def page(browser, address):
    with visitor(browser, address) as page:
        open_live(page, f"{address}{LESSON}.html")
        yield page
