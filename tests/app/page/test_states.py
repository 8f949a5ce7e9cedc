"""Other kinds of city, the API key, and what happens when things go wrong."""

import shutil
from dataclasses import replace

from playwright.sync_api import expect

from eupas.model.storage.checkpoint import save_checkpoint
from tests.app.page import actions as do
from tests.app.page.browser import watched_page
from tests.servers import eventually, serve

KEY = "a-key-for-the-page-tests"


def test_switching_to_a_city_without_polygons_gives_a_table(page, server):
    do.visit(page, server, region=12)
    page.get_by_label("City", exact=True).select_option("bare")
    expect(page.locator("#table tbody tr")).to_have_count(50)
    expect(page.locator("canvas:visible, #synthetic:visible, #shows:visible")).to_have_count(0)
    predicted = do.figures(page.locator("#table tbody"))[4::5]
    assert predicted[0] > predicted[20]
    do.press(page, "Next")
    expect(page.locator("#table tbody tr")).to_have_count(10)
    do.press(page, "Region")
    do.press(page, "Region 5")
    expect(page.locator("#panel")).to_contain_text("No value is recorded here")
    do.press(page, "Difference")
    expect(page.locator("#legend")).to_contain_text("Unknown")
    assert do.download_rows(page)[5]["residual"] == ""


def test_tiny_values_fit_the_legend(page, server):
    do.visit(page, server, "bare", target="rate")
    ticks = page.locator("#legend .ticks")
    assert all(0 < value < 1e-6 for value in do.figures(ticks))
    assert max(map(len, ticks.inner_text().split())) <= len("1.23e-7")


def test_a_city_of_regions_and_events_alone(page, server):
    for tab in ("robustness", "about", "explore"):
        do.visit(page, server, "events", tab=tab, region=12)
        expect(page.locator(".fault:visible")).to_have_count(0)
    expect(page.locator(".forecast")).to_contain_text("expected")
    expect(page.get_by_label("Amount")).to_have_count(0)


def test_a_city_without_targets_offers_clusters(page, server):
    do.visit(page, server, "untargeted", region=3)
    expect(page.locator("#layers button")).to_have_text(["Clusters", "Vulnerability"])
    expect(page.locator("#panel .cluster")).to_have_count(1)
    do.press(page, "Vulnerability")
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


def test_a_refusal_shows_the_services_message(page, server):
    page.excused.append("status of 422")
    do.visit(page, server, layer="clusters", k=100)
    expect(page.locator("#panel .fault")).to_contain_text("the city has only 60 regions")


def test_loading_then_failure_then_recovery(page, server):
    page.excused.append("net::ERR_FAILED")
    held = do.hold(page, "**/predict/*")
    page.goto(server.url)
    expect(page.locator("#legend")).to_have_attribute("aria-busy", "true")
    held().abort()
    expect(page.locator("#legend .fault")).to_contain_text("The service did not answer")
    page.get_by_role("button", name="Try again").first.click()
    expect(page.locator("#legend h3")).to_have_text("Predicted crime")
    expect(page.locator(".fault:visible")).to_have_count(0)


def test_behind_a_key_and_through_a_retraining(browser, checkpoint, checkpoint_dir, tmp_path):
    folder = shutil.copytree(checkpoint_dir, tmp_path / "checkpoint")
    with serve(folder, api_key=KEY) as server, watched_page(browser, server.url) as page:
        page.excused.append("status of 401")
        page.goto(server.url)
        page.get_by_label("API key").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_text("That key was not accepted")).to_be_visible()
        page.get_by_label("API key").fill(KEY)
        do.press(page, "Open the map")
        assert len(do.download_rows(page)) == 60
        assert KEY not in page.url

        digest = save_checkpoint(replace(checkpoint, embeddings=checkpoint.embeddings * 2), folder)
        eventually(lambda: server.http.get("/model").json()["checkpoint"] == digest)
        do.search(page, "12")
        page.get_by_role("button", name="Reload").first.click()
        expect(page.locator("#panel .bars").first).to_be_visible()
        expect(page.locator("#panel h2")).to_have_text(checkpoint.city.names[12])


def test_the_page_may_load_only_its_own_files(server):
    policy = server.http.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert server.http.get("/page/js/main.js").headers["Content-Type"].startswith("text/javascript")
    assert server.http.get("/page/%2E%2E/api.py").status_code == 404
