"""Real Chromium, with a watch on all that a page logs and requests."""

from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests import needs

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
PATIENCE_MS = 60_000

expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def chromium():
    program = needs.program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@contextmanager
def watched_page(browser, home):
    """Fails on a console error, an injected script, or a request outside `home`.

    A test that provokes a refusal lists the browser's message for it in `page.excused`.
    """
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    context.set_default_timeout(PATIENCE_MS)
    page, errors, requested = context.new_page(), [], []
    page.excused = []
    page.on("console", lambda line: line.type in ("error", "warning") and errors.append(line.text))
    page.on("pageerror", lambda error: errors.append(error.stack))
    context.on("request", lambda request: requested.append(request.url))
    with context:
        yield page
        assert page.evaluate("window.hacked") is None
    assert [error for error in errors if not any(text in error for text in page.excused)] == []
    assert [url for url in requested if not url.startswith(home)] == []
