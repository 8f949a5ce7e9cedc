"""The browsers, as fixtures."""

import pytest
from playwright.sync_api import sync_playwright

from tests.app.page import browser as browsers


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def chromium(playwright):
    with browsers.chromium(playwright) as browser:
        yield browser


@pytest.fixture(scope="module")
def firefox(playwright, tmp_path_factory):
    with browsers.firefox(playwright, tmp_path_factory.mktemp("downloads")) as browser:
        yield browser


@pytest.fixture
def browser(request):
    """Chromium, unless the test is marked `in_both`."""
    return request.getfixturevalue(getattr(request, "param", "chromium"))


@pytest.fixture
def show(browser, tmp_path):
    """Opens a self-contained page from a file."""
    path = tmp_path / "page.html"
    with browsers.watched_page(browser, path.as_uri()) as page:

        def show(html):
            path.write_text(html, encoding="utf-8")
            page.goto(path.as_uri())
            return page

        yield show


in_both = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)
