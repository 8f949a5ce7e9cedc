"""The choropleth, and finding one's way around it."""

import geopandas
import numpy as np
import pytest
from playwright.sync_api import expect

from tests.app.page import actions as do
from tests.servers import finished


def test_each_layer_shows_its_own_values(page, server, checkpoint):
    city, prediction = checkpoint.city, checkpoint.estimates.prediction[:, 1]
    report = finished(server.http, server.http.post("/robustness/pgd"))
    layers = {
        "Predicted": ("prediction", prediction),
        "Recorded": ("observed", city.targets["checkin"]),
        "Difference": ("residual", city.targets["checkin"] - prediction),
        "Uncertainty": (
            "uncertainty",
            (checkpoint.estimates.upper - checkpoint.estimates.lower)[:, 1],
        ),
        "Vulnerability": (
            "vulnerability",
            np.abs([*report["tasks"]["checkin"]["shifts"].values()]),
        ),
    }
    do.visit(page, server)
    expect(page.locator("#synthetic")).to_be_visible()
    page.get_by_label("What to predict").select_option("checkin")
    for label, (column, values) in layers.items():
        do.press(page, label)
        expect(page.locator("#legend h3")).to_contain_text("check-ins", ignore_case=True)
        steps, breaks = do.legend_colours(page), do.figures(page.locator("#legend .ticks"))
        for row in np.argsort(values)[[0, 15, 30, 45, -1]]:
            assert do.colour(page, city, row) == steps[np.searchsorted(breaks, values[row])], label
        saved = [float(row[column]) for row in do.download_rows(page)]
        np.testing.assert_allclose(saved, values, atol=1e-3)


def test_clusters(page, server):
    do.visit(page, server)
    do.press(page, "Clusters")
    page.get_by_label("Number of clusters").fill("4")
    do.press(page, "Regroup")
    expect(page.locator(".cluster")).to_have_count(4)
    expect(page.locator("#legend .swatch")).to_have_count(4)
    answer = finished(server.http, server.http.get("/clusters/land-use?k=4"))
    expect(page.locator(".cluster").first).to_contain_text(
        answer["clusters"][0]["traits"][0]["category"]
    )
    saved = [int(row["cluster"]) for row in do.download_rows(page)]
    assert saved == [assignment["cluster"] for assignment in answer["assignments"]]


def test_hovering_names_a_region_and_a_click_opens_it(page, server, city):
    do.visit(page, server)
    for row in (7, 41):
        page.locator("canvas").hover(position=do.position(page, city, row))
        expect(page.locator("#tip b")).to_have_text(city.names[row])
        page.locator("canvas").click(position=do.position(page, city, row))
        expect(page.locator("#panel h2")).to_have_text(city.names[row])
    page.go_back()
    expect(page.locator("#panel h2")).to_have_text(city.names[7])


def test_a_link_restores_the_view(page, server):
    do.visit(page, server)
    page.get_by_label("What to predict").select_option("checkin")
    do.search(page, "12")
    do.edit(page, "All places", "Raise by %", 50)
    page.mouse.move(800, 400)
    page.mouse.wheel(0, -300)
    page.wait_for_url("**camera=*")
    zoomed = page.url
    page.mouse.down()
    page.mouse.move(860, 430, steps=3)
    page.mouse.up()
    page.wait_for_url(lambda url: url != zoomed)
    link, text = page.url, page.locator("main").inner_text()
    page.goto("about:blank")
    page.goto(link)
    do.settle(page)
    assert page.locator("main").inner_text() == text
    page.get_by_label("Zoom out").click()  # From 2, if the link restored the zoom.
    page.wait_for_url("**_1.00")


@pytest.mark.parametrize("view", [{"layer": "x", "tab": "y", "camera": "z"}, {"scenario": '[{"re'}])
def test_a_damaged_link_shows_the_city(page, server, view):
    do.visit(page, server, **view)
    expect(page.locator("#legend h3")).to_have_text("Predicted crime")
    expect(page.locator("#panel h2")).to_have_text("Crime across the city")


def test_the_keyboard_alone(page, server, city):
    do.visit(page, server)
    page.keyboard.press("/")
    page.keyboard.type("1")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#panel h2")).to_have_text(city.names[10])
    while not page.evaluate("document.activeElement.id === 'canvas'"):
        page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    east = city.names.index(page.locator("#tip b").inner_text())
    assert city.geography.centres[east, 0] > city.geography.centres[10, 0]
    page.keyboard.press("Enter")
    expect(page.locator("#panel h2")).to_have_text(city.names[east])
    page.keyboard.press("+")
    page.wait_for_url("**_2.00")
    page.keyboard.press("Escape")
    expect(page.locator("#panel h2")).to_have_text("Crime across the city")


def test_a_narrow_screen(page, server, city):
    page.set_viewport_size({"width": 360, "height": 740})
    do.visit(page, server)
    page.locator("canvas").click(position=do.position(page, city, 7))
    expect(page.get_by_role("heading", name=city.names[7])).to_be_in_viewport()
    for name in ("Table", "Stress test", "About the model", "Explore"):
        do.press(page, name)
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_geojson_download_opens_in_geopandas(page, server, checkpoint):
    do.visit(page, server)
    frame = geopandas.read_file(do.download(page, "Download GeoJSON"))
    assert (frame.crs, tuple(frame.region_id)) == ("EPSG:4326", checkpoint.city.ids)
    assert frame.synthetic.all()
    np.testing.assert_allclose(frame.prediction, checkpoint.estimates.prediction[:, 0])


def test_five_thousand_regions_need_no_more_elements(page, server):
    do.visit(page, server, "large", k=8)
    before = do.picture(page)
    do.search(page, "4999")
    expect(page.locator("#panel h2")).to_contain_text("4999")
    page.wait_for_url("**camera=*")  # The region was too small to make out.
    assert do.picture(page) != before
    do.press(page, "Table")
    expect(page.locator("#table")).to_contain_text("1 to 50 of 5,000")
    assert page.locator("*").count() < 1_000
