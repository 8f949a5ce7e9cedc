"""A region's details, scenarios, the stress test and the model card."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.app.page import actions as do
from tests.app.page.actions import roughly
from tests.app.page.awkward import IDS, IMAGE, NAMES, SCRIPT
from tests.servers import finished


def test_a_region_shows_its_prediction_drivers_attributes_and_likes(page, server, checkpoint):
    city = checkpoint.city
    do.visit(page, server, region=12)
    shown = do.figures(page.locator(".profile .figure"))
    assert shown == roughly([checkpoint.estimates.prediction[12, 0]])
    interval = [checkpoint.estimates.lower[12, 0], checkpoint.estimates.upper[12, 0]]
    assert do.figures(page.get_by_text("Likely between"))[:2] == roughly(interval)
    expect(page.locator(".coverage")).to_have_text("Over 2022 to 2024.")
    assert do.figures(page.locator(".facts dd")) == roughly([city.attributes["population"][12]])
    why = finished(server.http, server.http.get("/regions/12/explanation?target=crime"))
    drivers = [do.figures(bar)[0] for bar in page.locator("section > div > .bars b").all()]
    assert drivers[0] == roughly(why["contributions"][0]["contribution"])
    assert sum(drivers) == pytest.approx(why["prediction"] - why["baseline"], abs=1)
    likest = server.http.get("/regions/12/similar").json()["similar"][0]["region_id"]
    page.locator(".list button").first.click()
    expect(page.locator("#panel h2")).to_have_text(city.names[city.row(likest)])


def test_the_expected_figures_say_what_they_cover(page, server):
    do.visit(page, server, "bare", layer="predicted")
    expect(page.locator(".coverage")).to_contain_text("2022 to 2024, with 40 more dated outside")
    do.choose(page, "What to count", "Air pressure")
    expect(page.locator(".coverage")).to_contain_text("carry no dates")


def test_effects_are_the_clear_ones(page, server):
    do.visit(page, server, layer="predicted", target="checkin")
    effects = server.http.get("/effects/checkin").json()["effects"]
    clear = [effect for effect in effects if effect["direction"] != "none"]
    expect(page.locator(".effects li")).to_have_count(len(clear))
    step, *shown = do.figures(page.locator(".effects li").first)
    assert shown == roughly([step * clear[0][key] for key in ("lower", "upper", "effect")])


def test_a_scenario_changes_the_map_and_can_be_undone(page, server, city):
    bars = city.tables["pois"].counts[12, city.tables["pois"].categories.index("bar")]
    do.visit(page, server, region=12, layer="predicted", camera="city")
    before = do.colour(page, city, 12)
    do.edit(page, f"Bar (now {bars:g})", "Add", 10)
    do.edit(page, "All trips", "Raise by %", 20)
    scenario = [
        {"region_id": "12", "table": "pois", "category": "bar", "add": 10},
        {"region_id": "12", "table": "trips", "scale": 1.2},
    ]
    answer = finished(server.http, server.http.post("/predict/crime", json={"scenario": scenario}))
    own = answer["predictions"][12]
    shown = do.figures(page.locator(".well .figure"))
    assert shown == pytest.approx([own["baseline"], own["prediction"], own["change"]], abs=0.1)
    assert do.colour(page, city, 12) == do.step_of(page, own["change"])
    expect(page.locator(".well")).to_contain_text("not a causal effect")
    page.get_by_text("Other regions that moved").click()
    moved = city.names[city.row(answer["neighbours"][0]["region_id"])]
    expect(page.locator(".well .list button").first).to_contain_text(moved)

    do.edit(page, "All places", "Add", 100_000)
    expect(page.locator(".well .caution").first).to_contain_text("far outside")
    for _ in range(3):
        page.get_by_role("button", name="Undo").first.click()
    do.settle(page)
    expect(page.locator(".well")).to_be_hidden()
    assert do.colour(page, city, 12) == before


def test_a_stress_test_from_start_to_download(page, server, city):
    do.visit(page, server, tab="robustness")
    page.get_by_label("Size of the changes").fill("7")
    poll = do.hold(page, "**/jobs/*")
    page.get_by_role("button", name="Run the test").click()
    expect(page.get_by_label("Progress of the test")).to_be_visible()
    poll().continue_()
    do.settle(page)
    report = json.loads(do.download(page, "Download the report").read_text())
    assert (report["parameters"]["method"], report["parameters"]["epsilon"]) == ("pgd", 0.07)
    task = report["tasks"]["crime"]
    shown = do.figures(page.locator(".figure").first)
    assert shown == roughly([task["clean"]["mae"], task["attacked"]["mae"]])
    expect(page.locator(".chart").first.locator("circle")).to_have_count(len(task["curve"]))
    expect(page.locator("#legend h3")).to_have_text("Crime: shift under stress")
    expect(page.get_by_text(report["forecasts"]["crime"]["summary"])).to_be_visible()
    page.locator(".list button").first.click()
    most = city.names[city.row(task["most_moved"][0]["region_id"])]
    expect(page.locator("#panel h2")).to_have_text(most)


def test_a_stress_test_of_a_city_with_events_alone(page, server):
    do.visit(page, server, "events", tab="robustness", method="fgsm", layer="vulnerability")
    task = json.loads(do.download(page, "Download the report").read_text())["forecasts"]["crime"]
    shown = do.figures(page.locator(".figure").first)
    assert shown == roughly([task["clean"]["deviance"], task["attacked"]["deviance"]])
    expect(page.locator("#legend h3")).to_have_text("Crime: shift under stress")
    spots = page.locator("section.stack", has_text="and the hot spots").last
    expect(spots).to_contain_text(task["hot_spots"]["summary"])
    flips = task["hot_spots"]["on"] + task["hot_spots"]["off"]
    hints = spots.locator(".list .hint").all_inner_texts()
    assert do.numbers(" ".join(hints)) == [flip["reports"] for flip in flips]


def test_wrong_records_and_a_proved_limit(page, server, city):
    def run(source, heading):
        page.get_by_label("Source of the bad data").select_option(label=source)
        wrong = page.get_by_label("Regions wholly wrong")
        if wrong.is_visible():
            wrong.fill("2")
        do.press(page, "Run the test")
        expect(page.locator(".findings")).to_contain_text(heading)
        do.settle(page)
        report = json.loads(do.download(page, "Download the report").read_text())
        expect(page.locator("#panel")).to_contain_text(report["targets"]["crime"]["summary"])
        expect(page.locator("#legend")).to_contain_text("could move")
        return report["parameters"], report["targets"]["crime"], do.figures(page.locator(".figure"))

    do.visit(page, server, tab="robustness")
    asked, found, shown = run("Wrong recorded values", "Crime: wrong records")
    assert asked["wrong"] == 2 and shown == roughly([found["typical_move"]])
    first = city.names[city.row(found["records"][0]["region_id"])]
    expect(page.locator(".list").last.locator("button").first).to_contain_text(first)
    asked, found, shown = run("Any attacker: a proved limit", "Crime: a proved limit")
    assert "wrong" not in asked and shown == roughly([found["certified_mae"]])


def test_a_stress_test_can_be_cancelled(page, server):
    do.visit(page, server, "large", k=8, tab="robustness")
    page.get_by_role("button", name="Run the test").click()
    expect(page.get_by_text("Running: ")).to_be_visible()
    with page.expect_response(lambda response: response.request.method == "DELETE") as cancelled:
        do.press(page, "Cancel")
    assert server.http.get(cancelled.value.url).json()["status"] == "cancelled"
    expect(page.locator("progress, .fault:visible")).to_have_count(0)


def test_the_model_card(page, server, checkpoint):
    do.visit(page, server)
    do.press(page, "About the model")
    for text in ("reporting and policing", "places, never people", "synthetic", checkpoint.digest):
        expect(page.locator("#panel")).to_contain_text(text)
    scores = checkpoint.evaluation.targets["crime"].random_folds
    forecasts, profiles = page.locator("#panel table:visible tbody").all()
    assert do.figures(profiles)[::2] == roughly([s.mae for _, s in scores if s])
    tested = checkpoint.evaluation.targets["crime"].backtest
    methods = tested.model, tested.last_year_mean, tested.same_period_last_year
    expected = [x for s in methods for x in (s.mae, s.deviance, 100 * s.top[-1].hit_rate)]
    assert do.figures(forecasts) == roughly(expected)
    expect(page.locator("#panel")).to_contain_text("Tried on 2024, 3 months at a time")


def test_the_model_card_has_the_build_report(page, server):
    do.visit(page, server, "bare", tab="about")
    assert do.figures(page.locator(".scrolls tbody")) == [1200, 1150, 20, 30, 0]
    for text in ("Places: Mind me.", "Regions with no trips or places: 1."):
        expect(page.locator("#panel")).to_contain_text(text)


def test_names_stay_text(page, server, odd):
    do.visit(page, server, odd.city.name)
    for row, region_id in enumerate(IDS):
        page.locator("canvas").click(position=do.position(page, odd.city, row))
        expect(page.locator("#tip b")).to_have_text(NAMES[row])
        do.settle(page)
        expect(page.locator("#panel h2")).to_have_text(NAMES[row])
        assert parse_qs(urlsplit(page.url).fragment)["region"] == [region_id]
        expect(page.locator("#panel :is(.chart, .facts, .bars:visible, .list)")).to_have_count(4)
        expect(page.locator(".fault:visible")).to_have_count(0)
    do.visit(page, server, odd.city.name, region=SCRIPT)
    do.edit(page, f"{IMAGE} (now {odd.city.tables['pois'].counts[2, 0]:g})", "Add", 5)
    expect(page.locator(".well")).to_contain_text(f"{IMAGE}: add 5")
    do.show(page, "Land-use clusters")
    for name in ("Map", "Table", "About the model"):
        do.press(page, name)
        expect(page.locator("main :is(script, img)")).to_have_count(0)
    rows = do.download_rows(page)[: len(IDS)]
    assert [row["region_id"] for row in rows] == ["007", "'=1+1", *IDS[2:]]
    names = [SCRIPT, "'=1+1", *NAMES[2:4], "'@SUM(A1)", "'\t+cmd", *NAMES[6:]]
    assert [row["name"] for row in rows] == names
