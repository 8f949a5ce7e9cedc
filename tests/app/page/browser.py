"""Real Chromium and Firefox, with a watch on all that a page logs and requests."""

import os
import subprocess
from contextlib import contextmanager

from playwright.sync_api import Error, expect

from tests import needs

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
FIREFOX = {
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "webgl.force-enabled": True,
}
CHATTER = ("GPU stall due to ReadPixels", "WebGL warning", "WebGL context was lost")
"""What browsers say of WebGL in software, and of a page that is closing."""
PATIENCE_MS = 60_000

expect.set_options(timeout=PATIENCE_MS)


def chromium(playwright, *options):
    program = needs.program("chromium")
    return playwright.chromium.launch(executable_path=program, args=[*QUIET, *options])


@contextmanager
def firefox(playwright, downloads):
    """Debian's own, over WebDriver BiDi. Even when headless, it needs a display for WebGL."""
    program, command = needs.program("firefox-esr"), [needs.program("Xvfb"), "-displayfd", "1"]
    with subprocess.Popen([*command, "-nolisten", "tcp"], stdout=subprocess.PIPE) as display:
        try:
            with playwright.firefox.launch(
                channel="moz-firefox",
                executable_path=program,
                downloads_path=downloads,
                firefox_user_prefs=FIREFOX,
                env={**os.environ, "DISPLAY": f":{int(display.stdout.readline())}"},
            ) as browser:
                try:
                    browser.new_context().close()
                except Error as error:
                    needs.missing(f"the Playwright of constraints.txt to drive Firefox: {error}")
                browser.downloads = downloads
                yield browser
        finally:
            display.terminate()


@contextmanager
def watched_page(browser, home, **options):
    """Fails on a console error, an injected script, or a request outside `home`, which may be a
    tuple of addresses.

    A test that provokes a refusal lists the browser's message for it in `page.excused`.
    """
    # Frames in software are slow. Firefox ignores `reduced_motion`, so the glides are tested there.
    usual = {"viewport": {"width": 1100, "height": 700}, "reduced_motion": "reduce"}
    context = browser.new_context(**usual | options)
    context.set_default_timeout(PATIENCE_MS)
    page, errors, requested = context.new_page(), [], []
    page.excused = list(CHATTER)
    page.on("console", lambda line: line.type in ("error", "warning") and errors.append(line.text))
    page.on("pageerror", lambda error: errors.append(f"{error.message} {error.stack}"))
    context.on("request", lambda request: requested.append(request.url.removeprefix("blob:")))
    with context:
        yield page
        assert page.evaluate("window.hacked") is None
    assert [error for error in errors if not any(text in error for text in page.excused)] == []
    assert [url for url in requested if not url.startswith(home) and url[:5] != "data:"] == []
