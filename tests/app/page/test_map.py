"""The choropleth, and finding one's way around it."""

import geopandas
import numpy as np
import pytest
import shapely
from playwright.sync_api import expect

from tests.app.page import actions as do
from tests.app.page.browser import watched_page
from tests.app.page.fixtures import in_both
from tests.servers import finished


def test_each_layer_shows_its_own_values(page, server, checkpoint):
    city, estimates = checkpoint.city, checkpoint.of_target("checkin")
    report = finished(server.http, server.http.post("/robustness/pgd"))
    rates = server.http.get("/rates/checkin?per=population").json()["regions"]
    layers = {
        "Forecast": ("prediction", checkpoint.forecasts["checkin"].ahead.mean[:, 0]),
        "Rate": ("smoothed", [row["smoothed"] for row in rates]),
        "Expected": ("prediction", estimates.prediction),
        "Recorded": ("observed", city.targets["checkin"]),
        "Surprises": ("residual", city.targets["checkin"] - estimates.prediction),
        "Uncertainty": ("uncertainty", estimates.upper - estimates.lower),
        "Attributes": ("attribute_population", city.attributes["population"]),
        "Stress test": ("vulnerability", np.abs([*report["tasks"]["checkin"]["shifts"].values()])),
    }
    do.visit(page, server)
    expect(page.locator("#synthetic")).to_be_visible()
    do.choose(page, "What to count", "Check-ins")
    for label, (column, values) in layers.items():
        do.show(page, label)
        for row in np.argsort(values)[[0, 15, 30, 45, -1]]:
            assert do.colour(page, city, row) == do.step_of(page, values[row]), label
        saved = [float(row[column]) for row in do.download_rows(page)]
        np.testing.assert_allclose(saved, values, atol=1e-3)
    do.show(page, "Extrapolated")
    saved = [row["extrapolated"] == "true" for row in do.download_rows(page)]
    assert saved == estimates.extrapolated.tolist()


@in_both
def test_a_cluster_has_a_name_and_amounts(page, server, city):
    do.visit(page, server, layer="clusters")
    page.get_by_label("Number of clusters").fill("4")
    do.press(page, "Regroup")
    expect(page.locator(".cluster")).to_have_count(4)
    answer = finished(server.http, server.http.get("/clusters/land-use?k=4"))
    first, shown = answer["clusters"][0], page.locator(".cluster").first
    trait, typical = first["traits"][0], city.row(first["typical"][0])
    for text in (first["name"], city.names[typical], f"{trait['category'].capitalize()}: "):
        expect(shown).to_contain_text(text)
    mean, _, usual = do.figures(shown.locator("li").first)
    assert [mean, usual] == do.roughly([trait["mean"], trait["city_mean"]])
    assert do.colour(page, city, typical) == do.legend(page)["0"]
    saved = [int(row["cluster"]) for row in do.download_rows(page)]
    assert saved == [assignment["cluster"] for assignment in answer["assignments"]]


def test_hovering_names_a_region_and_a_click_opens_it_where_it_is(page, server, city):
    do.visit(page, server)
    for row in (7, 41):
        page.locator("canvas").hover(position=do.position(page, city, row))
        expect(page.locator("#tip b")).to_have_text(city.names[row])
        page.locator("canvas").click(position=do.position(page, city, row))
        expect(page.locator("#panel h2")).to_have_text(city.names[row])
        do.settle(page)
    page.go_back()
    expect(page.locator("#panel h2")).to_have_text(city.names[7])


@in_both
def test_the_map_goes_to_a_search_result_and_back_undoes_each_move(page, server, city):
    do.visit(page, server)
    scales = [do.metres_per_pixel(page)]
    west = np.argmin(city.geography.centres[:, 0])
    do.search(page, city.names[west])
    assert do.in_the_middle(page) == city.names[west]
    scales.append(do.metres_per_pixel(page))
    assert scales[1] < scales[0] / 1.5
    page.keyboard.press("+")
    do.settle(page)
    assert do.in_the_middle(page) == city.names[west]
    scales.append(do.metres_per_pixel(page))
    assert scales[2] == pytest.approx(scales[1] / 2, rel=0.03)

    zoomed = page.url
    page.mouse.down()
    page.mouse.move(400, 380, steps=2)
    page.wait_for_timeout(200)  # So that the map does not glide on.
    page.mouse.up()
    page.wait_for_url(lambda url: url != zoomed)
    do.settle(page)
    link, seen = page.url, do.in_the_middle(page)
    assert seen != city.names[west]
    for scale in reversed(scales):
        page.evaluate("new Promise(done => { onpopstate = () => done(); history.back(); })")
        do.settle(page)
        assert do.metres_per_pixel(page) == pytest.approx(scale, rel=0.01)
    page.goto("about:blank")
    page.goto(link)
    do.settle(page)
    assert do.in_the_middle(page) == seen
    assert do.metres_per_pixel(page) == pytest.approx(scales[2], rel=0.01)


def test_the_scale_is_true_and_labels_lie_apart_in_their_regions(page, server, city):
    do.visit(page, server)
    (a, b), km = (do.position(page, city, row) for row in (0, 30)), city.geography.centres
    metres = np.hypot(a["x"] - b["x"], a["y"] - b["y"]) * do.metres_per_pixel(page)
    assert metres == pytest.approx(1000 * np.linalg.norm(km[0] - km[30]), rel=0.02)
    do.search(page, city.names[12])
    read = "all => all.map(p => p.getBoundingClientRect()).map(r => [r.x, r.y, r.right, r.bottom])"
    boxes = shapely.box(*np.transpose(page.locator("#labels p").evaluate_all(read)))
    assert shapely.union_all(boxes).area == pytest.approx(shapely.area(boxes).sum(), rel=0.01)
    box = page.locator("#labels p", has_text=city.names[12]).bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page.locator("#tip b")).to_have_text(city.names[12])


def test_a_link_restores_the_view(page, server):
    do.visit(page, server)
    do.choose(page, "What to count", "Check-ins")
    do.choose(page, "When", "Next 4 months")
    do.search(page, "12")
    do.edit(page, "All places", "Raise by %", 50)
    page.mouse.move(800, 400)
    page.mouse.wheel(0, -300)
    page.wait_for_url("**camera=*")
    do.settle(page)
    parts = page.locator("#panel, #legend, .maplibregl-ctrl-scale")
    link, text = page.url, parts.all_inner_texts()
    page.goto("about:blank")
    page.goto(link)
    do.settle(page)
    assert parts.all_inner_texts() == text


def test_a_damaged_link_shows_the_city(page, server):
    names = ["layer", "tab", "ahead", "window", "per", "k", "sort", "page", "method", "camera"]
    do.visit(page, server, scenario='[{"re', target="constructor", **dict.fromkeys(names, "x/1"))
    expect(page.locator("#legend h3")).to_have_text("Crime: forecast for January 2025")
    expect(page.locator("#panel h2")).to_have_text("Crime, January 2025")


def test_a_narrow_screen_and_a_finger(browser, server, city):
    """Playwright cannot tap in Firefox."""
    options = {"viewport": {"width": 360, "height": 740}, "has_touch": True}
    with watched_page(browser, server.url, **options) as page:
        do.visit(page, server)
        page.locator("canvas").tap(position=do.position(page, city, 7))
        do.settle(page)
        expect(page.get_by_role("heading", name=city.names[7])).to_be_in_viewport()
        expect(page.locator("#tip")).to_contain_text("expected, likely")
        expect(page.locator("#tip")).to_be_in_viewport(ratio=1)
        page.locator(".chart").tap(position={"x": 42, "y": 50})
        expect(page.locator(".reading")).to_contain_text("2022: recorded")
        for name in ("Table", "Stress test", "About the model", "Explore"):
            do.press(page, name)
            assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_geojson_download_opens_in_geopandas(page, server, checkpoint):
    do.visit(page, server, layer="predicted")
    frame = geopandas.read_file(do.download(page, "Download GeoJSON"))
    assert (frame.crs, tuple(frame.region_id)) == ("EPSG:4326", checkpoint.city.ids)
    assert frame.synthetic.all()
    np.testing.assert_allclose(frame.prediction, checkpoint.estimates.prediction[:, 0])


def test_a_large_city_is_right_from_afar_and_close_up(page, server, large):
    do.visit(page, server, "large", layer="attribute")
    people = large.attributes["population"]
    rows = np.argsort(-large.geography.areas)[:10]
    expected = [do.step_of(page, people[row]) for row in rows]
    assert [do.colour(page, large, row) for row in rows] == expected
    do.search(page, "4999")
    assert do.in_the_middle(page) == large.names[4999]
    box = page.locator("canvas").bounding_box()
    middle = {"x": box["width"] / 2, "y": box["height"] / 2}
    assert do.colour_at(page, middle) == do.step_of(page, people[4999])
    do.press(page, "Table")
    expect(page.locator("#table")).to_contain_text("1 to 50 of 5,000")
    assert page.locator("*").count() < 1_000
