"""What a person does on the map page, and what they see."""

import csv
import re
from pathlib import Path
from tempfile import mkdtemp
from urllib.parse import urlencode

import numpy as np
import pytest
import shapely

from tests.servers import eventually


def visit(page, server, city="synthetic", /, **view):
    page.goto(f"{server.url}/?{urlencode({'city': city})}#{urlencode(view, doseq=True)}")
    settle(page)


def settle(page):
    page.evaluate("""async () => {
      for (let calm = 0, end = Date.now() + 60000; calm < 2; ) {
        await new Promise(requestAnimationFrame);
        const busy = document.querySelector("[aria-busy=true], #map.moving");
        if (busy && Date.now() > end) throw new Error(`Still busy: ${busy.outerHTML}`);
        calm = busy ? 0 : calm + 1;
      }
    }""")


def choose(page, menu, label):
    page.get_by_label(menu, exact=True).select_option(label=label)
    settle(page)


def show(page, layer):
    choose(page, "What to show", layer)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    settle(page)


def search(page, text):
    page.get_by_label("Find a region").fill(text)
    page.keyboard.press("Enter")
    settle(page)


def edit(page, what, action, amount):
    fill_in_edit(page, what, action, amount)
    press(page, "Apply")


def fill_in_edit(page, what, action, amount):
    page.locator("[name=what]").select_option(label=what)
    page.locator("[name=action]").select_option(label=action)
    page.get_by_label("Amount").press("Control+a")  # In Firefox, `fill` appends to a number.
    page.keyboard.type(str(amount))


def numbers(text):
    found = re.findall(r"(?<![\w.])-?\d[\d,]*\.?\d*(?:e-\d+)?", text.replace("\N{MINUS SIGN}", "-"))
    return [float(number.replace(",", "")) for number in found]


def figures(locator):
    return numbers(locator.inner_text())


def roughly(expected):
    """The page rounds to three figures."""
    return pytest.approx(expected, rel=0.006)


def cells(page):
    """The table's rows, each by its columns' headings."""
    read = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    headings, *rows = page.locator("#rows tr").evaluate_all(read)
    return [dict(zip(headings, row, strict=True)) for row in rows]


def position(page, city, row):
    """Where a region is on the canvas while the whole city shows. The city is on the equator."""
    box = page.locator("canvas").bounding_box()
    size = np.array([box["width"], box["height"]])
    low, high = shapely.total_bounds(city.geography.shapes).reshape(2, 2)
    middle = shapely.get_coordinates(city.geography.shapes[row].centroid)[0]
    zoom = min((size - 0.08 * size.min()) / (high - low))
    x, y = size / 2 + (middle - (low + high) / 2) * (1, -1) * zoom
    return {"x": x, "y": y}


def colour_at(page, point):
    read = """(canvas, {x, y}) => {
      const pen = new OffscreenCanvas(1, 1).getContext("2d");
      pen.drawImage(canvas, -Math.round(x), -Math.round(y));
      return [...pen.getImageData(0, 0, 1, 1).data];
    }"""
    return "rgb({}, {}, {})".format(*page.locator("canvas").evaluate(read, point))


def colour(page, city, row):
    return colour_at(page, position(page, city, row))


def legend(page):
    """Each step's colour, by its label."""
    read = "items => items.map(item => [item.textContent, item.firstChild.style.background])"
    return {k: v for k, v in page.locator("#legend li").evaluate_all(read) if v}


def step_of(page, value):
    """The colour that the legend gives a value."""
    *lower, (_, last) = legend(page).items()
    return next((colour for label, colour in lower if value <= numbers(label)[-1]), last)


def in_the_middle(page):
    """The name of the region in the middle of the map."""
    page.mouse.move(0, 0)
    page.locator("canvas").hover()
    return page.locator("#tip b").inner_text()


def metres_per_pixel(page):
    scale = page.locator(".maplibregl-ctrl-scale")
    metres = figures(scale)[0] * (1000 if "km" in scale.inner_text() else 1)
    return metres / scale.bounding_box()["width"]


def hold(page, pattern):
    """Holds up the next matching request. Call the result to wait for its route."""
    held = []
    page.route(pattern, lambda route: held.append(route), times=1)

    def first():
        eventually(lambda: page.evaluate("0") or held)  # Playwright hears events only in a call.
        return held[0]

    return first


def download(page, name):
    """The saved file, under the name that the page gave it."""
    button = page.get_by_role("button", name=name)
    # Playwright hears nothing of Firefox's downloads, so its folder is watched.
    if folder := getattr(page.context.browser, "downloads", None):
        button.click()
        done = (".csv", ".html")
        file, *_ = eventually(
            lambda: [f for f in folder.iterdir() if f.suffix in done and f.stat().st_size]
        )
        return file.rename(Path(mkdtemp(dir=folder), file.name))
    with page.expect_download() as saved:
        button.click()
    file = saved.value.path()
    return file.rename(Path(mkdtemp(dir=file.parent), saved.value.suggested_filename))


def rows_of(saved):
    with saved.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def download_rows(page):
    return rows_of(download(page, "Download CSV"))
