"""Other kinds of city, the API key, and what happens when things go wrong."""

import httpx
import pytest
from playwright.sync_api import Error, expect

from eupas.app.settings import ServiceSettings
from eupas.model.errors import EupasError
from tests.app.page import actions as do
from tests.app.page.browser import chromium, watched_page
from tests.app.page.tiles import TILE_COLOUR, tile_server
from tests.servers import serve

KEY = "a-key-for-the-page-tests"
CORNER = {"x": 3, "y": 3}


@pytest.fixture
def tiles():
    with tile_server() as url:
        yield url


def test_a_city_without_polygons_has_a_table(page, server):
    do.visit(page, server, "bare")
    expect(page.locator("canvas, #synthetic:visible, #shows:visible")).to_have_count(0)
    expected = [row["Expected"] for row in do.cells(page)]
    assert expected[40:] == ["unknown"] * 10
    assert [*map(float, expected[:40])] == sorted(map(float, expected[:40]), reverse=True)
    do.press(page, "Region")
    do.press(page, "Region 5")
    for text in ("No value is recorded here", "so it has no forecast"):
        expect(page.locator("#panel")).to_contain_text(text)
    for layer, column in (("Surprises", "residual"), ("Trend", "recent"), ("Rate", "smoothed")):
        do.show(page, layer)
        assert "Unknown" in do.legend(page)
        assert do.download_rows(page)[5][column] == ""


def test_without_webgl_the_table_and_panels_work(playwright, server, city):
    with (
        chromium(playwright, "--disable-3d-apis") as browser,
        watched_page(browser, server.url) as page,
    ):
        do.visit(page, server, region=12)
        expect(page.locator("#notices")).to_contain_text("WebGL is off")
        expect(page.locator("canvas:visible, #shows:visible, .fault:visible")).to_have_count(0)
        expect(page.locator("#panel .chart")).to_be_visible()
        do.press(page, name := do.cells(page)[0]["Region"])
        expect(page.locator("#panel h2")).to_have_text(name)


def test_a_city_of_regions_and_events_alone(page, server):
    for tab in ("about", "robustness", "explore"):
        do.visit(page, server, "events", tab=tab, region=12)
        expect(page.locator(".fault:visible")).to_have_count(0)
    expect(page.locator(".total")).to_contain_text("expected")
    expect(page.get_by_label("Amount")).to_have_count(0)


def test_a_city_without_targets_offers_clusters(page, server):
    do.visit(page, server, "untargeted", region=3)
    expect(page.locator("#layer option")).to_have_text(
        ["Land-use clusters", "Attributes", "Stress test"]
    )
    expect(page.locator("#briefing")).to_be_hidden()
    expect(page.locator("#panel .cluster")).to_have_count(1)
    do.show(page, "Stress test")
    expect(page.locator("#panel h3").first).to_contain_text("Land use")
    do.press(page, "About the model")
    expect(page.locator("#panel")).to_contain_text("never people")


def test_unknown_names_in_a_link_are_explained(page, server):
    do.visit(page, server, region="nowhere")
    expect(page.locator("#panel .fault")).to_contain_text("no region “nowhere”")
    do.visit(page, server, "atlantis")
    expect(page.locator("#start")).to_contain_text("No city named “atlantis”")
    page.get_by_role("link", name="Open another").click()
    expect(page.locator("canvas")).to_be_visible()


def test_loading_then_failure_then_recovery(page, server):
    page.excused.append("net::ERR_FAILED")
    do.visit(page, server)
    page.route("**/readyz*", lambda route: route.abort())  # Or it would try again by itself.
    held = do.hold(page, "**/predict/*")
    page.get_by_label("What to show").select_option(label="Expected")
    expect(page.locator("#legend")).to_have_attribute("aria-busy", "true")
    held().abort()
    expect(page.locator("#legend .fault")).to_contain_text("The service did not answer")
    page.get_by_role("button", name="Try again").first.click()
    expect(page.locator("#legend h3")).to_have_text("Expected crime")
    expect(page.locator(".fault:visible")).to_have_count(0)


def test_behind_a_key_and_over_a_base_map(browser, checkpoint_dir, city, tiles):
    settings = {"base_map": f"{tiles}/style.json?key=a", "base_map_credit": "<b>Town</b> survey"}
    with (
        serve(checkpoint_dir, api_key=KEY, **settings) as server,
        watched_page(browser, (server.url, tiles)) as page,
    ):
        assert httpx.get(f"{server.url}/base-map", trust_env=False).status_code == 401
        policy = server.http.get("/").headers["Content-Security-Policy"]
        assert f"connect-src 'self' {tiles};" in policy
        page.excused.append("status of 401")
        page.goto(server.url)
        page.get_by_label("API key").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_text("That key was not accepted")).to_be_visible()
        page.get_by_label("API key").fill(KEY)
        do.press(page, "Open the map")
        assert len(do.download_rows(page)) == 60
        assert "Crime in Synthetic" in do.download(page, "Briefing").read_text("utf-8")
        assert KEY not in page.url
        expect(page.locator("#credit")).to_have_text("<b>Town</b> survey · © Tile makers")
        assert do.colour_at(page, CORNER) == TILE_COLOUR != do.colour(page, city, 0)

        # The service tells the page which base map to use, and its policy allows this host.
        for path, corner in (("{z}/{x}/{y}.png", TILE_COLOUR), ("gone.json", "rgb(0, 0, 0)")):
            answer = {"url": f"{tiles}/{path}", "credit": ""}
            page.route("**/base-map*", lambda route, _, a=answer: route.fulfill(json=a), times=1)
            page.excused.append("status of 404")
            page.reload()
            do.settle(page)
            assert do.colour_at(page, CORNER) == corner
        expect(page.locator("#notices")).to_contain_text("background map could not be loaded")
        assert do.colour(page, city, 0) in do.legend(page).values()


@pytest.mark.parametrize(
    "url",
    ["tiles/{z}", "ftp://a/b", "https://{s}.a/{z}", "https://u:p@a/", "https://a;b", "https://a *"],
)
def test_a_base_map_that_the_policy_cannot_name_is_refused(url):
    with pytest.raises(EupasError, match=r"EUPAS_BASE_MAP.*style's URL"):
        ServiceSettings.load(base_map=url)


def test_the_page_may_load_only_its_own_files(page, server):
    policy = server.http.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy and "http" not in policy
    assert "require-trusted-types-for 'script'" in policy
    assert server.http.get("/page/js/main.js").headers["Content-Type"].startswith("text/javascript")
    assert server.http.get("/page/%2E%2E/api.py").status_code == 404
    do.visit(page, server)
    page.excused.append("Trusted")
    for code in ("document.body.innerHTML = '<b>1&nbsp;m</b>'", "new Worker('page/js/main.js')"):
        with pytest.raises(Error, match="Trusted"):
            page.evaluate(code)
