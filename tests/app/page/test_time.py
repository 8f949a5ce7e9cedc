"""Forecasts, histories, trends, sums and the briefing."""

import pytest
from playwright.sync_api import expect

from tests.app.page import actions as do
from tests.app.page.fixtures import in_both


def interval(row):
    return pytest.approx([row["prediction"], row["lower"], row["upper"]], rel=0.006)


def forecast(server, **body):
    return server.http.post("/forecast/crime", json=body).json()


def test_it_opens_on_the_forecast_of_any_period_or_horizon(page, server, city):
    do.visit(page, server)
    for label, when, body in (
        ("January 2025", "January 2025", {}),
        ("March 2025", "March 2025", {"horizon": 3, "last_only": True}),
        ("Next 3 months", "January to March 2025", {"horizon": 3}),
    ):
        do.choose(page, "When", label)
        answer = forecast(server, **body)
        expect(page.locator("#panel h2")).to_have_text(f"Crime, {when}")
        assert do.figures(page.locator(".total"))[:3] == interval(answer["total"])
        top = sorted(answer["sums"], key=lambda row: -row["prediction"])[:10]
        ids = [row["region_id"] for row in top]
        for item, row in zip(page.locator(".list").first.locator("li").all(), top, strict=True):
            number, lower, upper, expected = do.figures(item)
            assert (number, [expected, lower, upper]) == (int(row["region_id"]), interval(row))
        together = forecast(server, region_ids=ids, **body)["total"]
        assert do.figures(page.locator(".together"))[1:4] == interval(together)
    do.press(page, "These 10 together")
    assert do.figures(page.locator(".total").first)[:3] == interval(together)


def test_a_regions_chart_reads_out_its_history_backtest_and_forecast(page, server):
    past = server.http.get("/regions/12/history?target=crime").json()["history"]
    do.visit(page, server, region=12, ahead="1-5")
    reading = page.locator(".reading")
    expect(page.locator("rect.coming")).to_have_count(5)
    expect(page.locator("rect.tested")).to_have_count(sum(bool(p["origin"]) for p in past))
    assert do.figures(reading)[1:] == interval(forecast(server)["sums"][12])
    page.locator(".chart").press("ArrowLeft")
    expect(reading).to_contain_text(f"December 2024: recorded {past[-1]['observed']:g}.")
    assert do.figures(reading)[2:] == interval(past[-1])


def test_trends_and_hot_spots(page, server, city):
    do.visit(page, server, layer="trend")
    for label, window in (("Last 6 months", 6), ("Last 12 months", 12)):
        do.choose(page, "Over", label)
        rows = server.http.get("/trends/crime", params={"window": window}).json()["regions"]
        assert [row["trend"] for row in do.download_rows(page)] == [row["trend"] for row in rows]
    rising = [i for i, row in enumerate(rows) if row["trend"] == "up"]
    assert do.figures(page.locator(".rises")) == [len(rising), 60]
    assert {do.colour(page, city, i) for i in rising} == {do.legend(page)["Really rising"]}
    do.show(page, "Hot spots")
    for i, row in list(enumerate(rows))[::4]:
        label = "Hot spot" if row["hot_spot"] else "Not a hot spot"
        assert do.colour(page, city, i) == do.legend(page)[label]


def test_several_regions_give_their_sums(page, server, city):
    do.visit(page, server, region=7, camera="city")
    page.locator("canvas").click(position=do.position(page, city, 41), modifiers=["Shift"])
    do.press(page, "Add regions")
    for text in ("12", "30"):
        do.search(page, text)
    page.locator(".list button", has_text=city.names[30]).click()
    page.reload()
    do.settle(page)
    expect(page.locator("#panel h2")).to_have_text("3 regions together")
    body = {"region_ids": ["7", "41", "12"]}
    expected = forecast(server, **body), server.http.post("/predict/crime", json=body).json()
    for shown, answer in zip(page.locator(".total").all(), expected, strict=True):
        assert do.figures(shown)[:3] == interval(answer["total"])
    do.visit(page, server, "bare", region=[1, 2, "x"])
    for text in ("leaves out 1 region", "names 1 region that this city lacks"):
        expect(page.locator("#panel")).to_contain_text(text)


@in_both
def test_one_click_gives_the_briefing_of_what_is_on_show(page, server):
    do.visit(page, server, target="checkin", ahead="1-3")
    saved = do.download(page, "Briefing")
    assert saved.name == "synthetic_checkin_briefing_january-to-march-2025.html"
    answer = server.http.post("/briefing", json={"targets": ["checkin"], "horizon": 3}).json()
    assert saved.read_text("utf-8") == answer["html"]
