"""What a person does on the map page, and what they see."""

import csv
from urllib.parse import urlencode

import numpy as np
import shapely
from playwright.sync_api import expect

from tests.servers import eventually


def visit(page, server, city="synthetic", **view):
    page.goto(f"{server.url}/?{urlencode({'city': city})}#{urlencode(view)}")
    settle(page)


def settle(page):
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    page.evaluate("new Promise(requestAnimationFrame)")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    settle(page)


def search(page, text):
    page.get_by_label("Find a region").fill(text)
    page.keyboard.press("Enter")
    settle(page)


def edit(page, what, action, amount):
    page.locator("[name=what]").select_option(label=what)
    page.locator("[name=action]").select_option(label=action)
    page.get_by_label("Amount").fill(str(amount))
    press(page, "Apply")


def figures(locator):
    """The numbers in an element's text."""
    words = locator.inner_text().replace("\N{MINUS SIGN}", "-").replace(",", "").split()
    return [float(word) for word in words if word.lstrip("+-")[:1].isdigit()]


def picture(page):
    return page.locator("canvas").evaluate("canvas => canvas.toDataURL()")


def position(page, city, row):
    """Where a region is on the canvas while the whole city shows. The city is on the equator."""
    box = page.locator("canvas").bounding_box()
    size = np.array([box["width"], box["height"]])
    low, high = shapely.total_bounds(city.geography.shapes).reshape(2, 2)
    middle = shapely.get_coordinates(city.geography.shapes[row].centroid)[0]
    x, y = size / 2 + (middle - (low + high) / 2) * (1, -1) * 0.92 * min(size / (high - low))
    return {"x": x, "y": y}


def colour(page, city, row):
    read = "(canvas, {x, y}) => [...canvas.getContext('2d').getImageData(x, y, 1, 1).data]"
    page.excused.append("willReadFrequently")  # The browser's advice about this very reading.
    return "rgb({}, {}, {})".format(
        *page.locator("canvas").evaluate(read, position(page, city, row))
    )


def legend_colours(page):
    return page.locator(".ramp i").evaluate_all("steps => steps.map(i => i.style.background)")


def hold(page, pattern):
    """Holds up the next matching request. Call the result to wait for its route."""
    held = []
    page.route(pattern, lambda route: held.append(route), times=1)

    def first():
        eventually(lambda: page.evaluate("0") or held)  # Playwright hears events only in a call.
        return held[0]

    return first


def download(page, name):
    with page.expect_download() as saved:
        page.get_by_role("button", name=name).click()
    return saved.value.path()


def download_rows(page):
    with download(page, "Download CSV").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))
