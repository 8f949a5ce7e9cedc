"""The map page in Chromium: time to first paint and to another layer, and frames in a drag."""

import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Annotated

import typer
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.markdown import print_table

PATIENCE_MS = 600_000
COLUMNS = ("First paint s", "Another layer s", "Median frame ms", "Longest script pause ms")
PAINTED = """async (title) => {
  const painted = () => document.querySelector("#stage:not(.stale) ~ #legend h3")
    ?.textContent.startsWith(title);
  do await new Promise(requestAnimationFrame); while (!painted());
  await new Promise(requestAnimationFrame);
}"""
RECORD = """() => {
  window.frames_at = [];
  window.pauses = [0];
  const scripts = (list) => list.getEntries().flatMap((frame) => frame.scripts);
  new PerformanceObserver((list) => pauses.push(...scripts(list).map(({ duration }) => duration)))
    .observe({ type: "long-animation-frame" });
  requestAnimationFrame(function next(now) { frames_at.push(now); requestAnimationFrame(next); });
}"""


@contextmanager
def served(command: list[str], checkpoint: Path) -> Iterator[str]:
    arguments = [*command, "serve", str(checkpoint), "--port", "0"]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(arguments, text=True, **output) as process:
        try:
            yield next(line for line in process.stdout if "Map:" in line).split()[-1]
        finally:
            process.terminate()


def until_painted(page: Page, address: str, title: str = "") -> float:
    start = time.perf_counter()
    page.goto(address, wait_until="commit")
    page.evaluate(PAINTED, title)
    return time.perf_counter() - start


def visit(browser: Browser, url: str) -> list[float]:
    """With nothing in the browser's cache."""
    with browser.new_context(viewport={"width": 1440, "height": 860}) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        first = until_painted(page, url)
        until_painted(page, page.url.partition("#")[0] + "#layer=uncertainty")
        page.wait_for_function("() => !document.querySelector('[aria-busy=true]')")
        other = until_painted(page, page.url.partition("#")[0] + "#layer=observed", "Recorded")
        page.evaluate(RECORD)
        page.mouse.move(900, 400)
        for _ in range(3):
            page.mouse.wheel(0, -300)
            page.mouse.down()
            page.mouse.move(1000, 450, steps=10)
            page.mouse.move(900, 400, steps=10)
            page.mouse.up()
            page.wait_for_timeout(300)
        frames = page.evaluate("frames_at.slice(1).map((now, i) => now - frames_at[i])")
        return [first, other, median(frames), page.evaluate("Math.max(...pauses)")]


def main(
    checkpoint: Path,
    peer: Annotated[
        str | None, typer.Option(help="Another version's `eupas` command, to time beside it.")
    ] = None,
    runs: int = 3,
) -> None:
    commands = {"This page": [sys.executable, "-m", "eupas"], "Peer": shlex.split(peer or "")}
    rows = {}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, command in commands.items():
            if command:
                with served(command, checkpoint) as url:
                    cold, *warm = [visit(browser, url) for _ in range(1 + runs)]
                figures = [cold[0], *map(median, zip(*warm, strict=True))]
                rows[name] = [f"{x:.2f}" if x < 10 else f"{x:.0f}" for x in figures]
    print_table(checkpoint.name, ["First paint, new service s", *COLUMNS], rows)


if __name__ == "__main__":
    typer.run(main)
