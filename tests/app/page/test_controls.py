"""The table, the search and the keyboard."""

from playwright.sync_api import expect

from tests.app.page import actions as do
from tests.app.page.awkward import LONG, NAMES
from tests.app.page.fixtures import in_both

pytestmark = in_both


def focused(page):
    return page.evaluate("document.activeElement.id || document.activeElement.textContent")


def test_the_table_on_a_phone_keeps_its_names_header_place_and_order(page, server, odd):
    page.set_viewport_size({"width": 390, "height": 800})
    do.visit(page, server, odd.city.name, show="table")
    do.press(page, "Region")
    do.press(page, "Next")
    rows, scroller = do.cells(page), page.locator("#rows")
    assert {"Region": LONG, "Id": "a"}.items() <= next(r for r in rows if r["Id"] == "a").items()
    name = page.get_by_role("button", name=LONG, exact=True)
    assert name.evaluate("b => b.scrollWidth <= b.clientWidth && b.clientWidth > 120")
    page.reload()
    do.settle(page)
    assert do.cells(page) == rows
    expect(page.locator("[aria-sort=ascending]")).to_have_text("Region")

    do.press(page, "Previous")
    scroller.evaluate("rows => rows.scrollTo(60, 600)")
    header, frame = page.locator("#rows th").first.bounding_box(), scroller.bounding_box()
    assert (header["x"], header["y"]) == (frame["x"], frame["y"])
    do.press(page, do.cells(page)[21]["Region"])
    expect(page.locator("tr.selected")).to_have_count(1)
    place = scroller.evaluate("rows => rows.scrollTop")  # Playwright may scroll before it clicks.
    do.choose(page, "What to count", "Check-ins")
    for name in ("Map", "Table"):
        do.press(page, name)
    assert scroller.evaluate("rows => rows.scrollTop") == place > 500
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_search_ignores_order_accents_and_apostrophes_and_counts(page, server, odd):
    do.visit(page, server, odd.city.name, show="table")
    box, found = page.get_by_label("Find a region"), page.locator("#matches li :first-child")
    for text, row in (("ohare", 6), ("o'HARE", 6), ("louis st ile", 7), ("strasse ost", 8)):
        box.fill(text)
        expect(found).to_have_text([NAMES[row]])
    for text, row in (("a", 10), ("50%", 8), ("a?b#c", 9), ("-5", 4), ("__proto__", 5)):
        box.fill(text)
        expect(found.first).to_have_text(NAMES[row])
    word = odd.city.names[-1].split()[0]
    box.fill(word)
    count = sum(word in name for name in odd.city.names)
    expect(found).to_have_count(count)
    expect(page.locator("#match-count")).to_have_text(f"{count} matches")
    do.visit(page, server, "bare")
    box.fill("region")
    expect(page.locator("#match-count")).to_contain_text("60 matches. Here are the first 50")


def test_the_keyboard_alone(page, server, city):
    do.visit(page, server)
    heading, keys = page.locator("#panel h2"), page.keyboard
    top = page.locator(".list button > :first-child").all_inner_texts()
    for key in ("Tab", "Enter", "Tab", "ArrowDown", "Enter"):
        keys.press(key)
    expect(heading).to_have_text(top[1])
    keys.press("/")
    keys.type("1")
    keys.press("Escape")
    expect(page.locator("#found")).to_be_hidden()
    expect(heading).to_have_text(top[1])
    keys.type("1")
    for key in ("ArrowDown", "Enter"):
        keys.press(key)
    expect(heading).to_have_text(city.names[10])
    assert focused(page) == "panel"

    do.settle(page)
    for key in ("m", "ArrowRight"):
        keys.press(key)
    east = city.names.index(page.locator("#tip b").inner_text())
    assert city.geography.centres[east, 0] > city.geography.centres[10, 0]
    keys.press("Enter")
    expect(heading).to_have_text(city.names[east])
    page.locator("summary").press("Enter")
    keys.press("Escape")
    expect(page.locator("details[open]")).to_have_count(0)
    page.get_by_label("Amount").press("Escape")
    expect(heading).to_have_text("Crime, January 2025")

    page.locator("#city").press("Enter")
    expect(page.locator("#cities a").first).to_be_focused()
    keys.press("Escape")
    expect(page.locator("#cities")).to_be_hidden()
    keys.press("Enter")
    expect(page.locator("#cities a").first).to_be_focused()
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        keys.press(key)
    expect(page.locator("#city")).to_have_text("Bare")
    do.settle(page)
    for key in ("m", "Tab", "Tab", "ArrowDown"):
        keys.press(key)
    assert focused(page) == do.cells(page)[1]["Region"]
