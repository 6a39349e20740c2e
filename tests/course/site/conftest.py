import pytest

from browsing import served, whole_book


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return whole_book(tmp_path_factory)


@pytest.fixture(scope="module")
def address(site):
    with served(site) as found:
        yield found
