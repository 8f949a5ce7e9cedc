"""Figures that agree with each other, on screen and in downloads."""

import re
from datetime import date, timedelta
from random import Random

import numpy as np
import pytest
import shapely
from playwright.sync_api import expect

from eupas.model import words
from tests.app.page import actions as do
from tests.app.page.awkward import NAMES
from tests.app.page.fixtures import in_both


def call(page, module, name, calls):
    code = "async ([m, f, calls]) => { m = await import(m); return calls.map(a => m[f](...a)); }"
    return page.evaluate(code, [f"/page/js/{module}.js", name, calls])


@in_both
def test_a_download_while_another_target_loads_is_of_one_target(page, server, checkpoint):
    do.visit(page, server, layer="residual")
    held = do.hold(page, "**/predict/checkin*")
    page.get_by_label("What to count").select_option("checkin")
    request, saved = held(), {"crime": do.download(page, "Download CSV")}
    request.continue_()
    do.settle(page)
    saved["checkin"] = do.download(page, "Download CSV")
    for target, file in saved.items():
        rows, expected = do.rows_of(file), checkpoint.of_target(target).prediction
        assert file.name == f"synthetic_{target}_residual.csv"
        assert {row["target"] for row in rows} == {target}
        found = [[float(row[key]) for row in rows] for key in ("prediction", "residual")]
        residual = checkpoint.city.targets[target] - expected
        np.testing.assert_allclose(found, [expected, residual], atol=1e-3)


@in_both
def test_a_scenario_agrees_in_the_table_and_in_a_file_for_excel(page, server, odd):
    do.visit(page, server, odd.city.name, region=12, show="table")
    do.edit(page, "All trips", "Raise by %", 80)
    for layer in ("Your scenario", "Expected"):
        do.show(page, layer)
        shown = [
            do.numbers(" ".join(map(row.get, ["Before", "After", "Change"])))
            for row in do.cells(page)
        ]
        assert [after - before for before, after, _ in shown] == pytest.approx(
            [s[2] for s in shown]
        )
        assert any(change for *_, change in shown)
    saved = do.download(page, "Download CSV")
    assert re.search(r"_crime_predicted_scenario-.*12-raise-all-trips-by-80pc\.csv", saved.name)
    assert saved.read_bytes().startswith(b"\xef\xbb\xbf")
    rows = do.rows_of(saved)
    assert rows[7]["name"] == NAMES[7] and rows[0]["scenario"].endswith("all trips by 80%")
    before, after, change = (
        [float(row[k]) for row in rows] for k in ("baseline", "prediction", "change")
    )
    np.testing.assert_allclose(np.subtract(after, before), change, atol=1e-9)
    np.testing.assert_allclose(before, odd.of_target("crime").prediction)


@in_both
def test_surprises_count_known_regions_and_lead_with_the_largest(page, server):
    do.visit(page, server, "bare", layer="residual")
    rows = server.http.get("/outliers/crime?city=bare").json()["predictions"]
    assert do.figures(page.locator(".surprises b")) == [len(rows), 40]
    gaps = sorted((row["observed"] - row["prediction"] for row in rows), key=abs, reverse=True)
    shown = [do.figures(item)[0] for item in page.locator(".list b").all()]
    assert len(gaps) > 1 and shown == pytest.approx(gaps, abs=0.1)
    values = [float(row["residual"]) for row in do.download_rows(page) if row["residual"]]
    first, *_, last = (do.numbers(label) for label in do.legend(page) if label != "Unknown")
    assert [first[0], last[-1]] == do.roughly([min(values), max(values)])
    assert sum(value > last[0] or value <= first[-1] for value in values) <= len(values) / 4


@in_both
def test_decimals_are_useful_and_the_legend_hides_nothing(page, server):
    page.set_viewport_size({"width": 390, "height": 800})
    do.visit(page, server, "bare", layer="observed")
    read = """items => items.map(item => item.getBoundingClientRect())
      .map(r => [r.x, r.y, r.right, r.bottom])"""
    for target, least in (("Air pressure", 1e-3), ("Rate", 1e-9)):
        do.choose(page, "What to count", target)
        recorded = {row["region_id"]: float(row["observed"]) for row in do.download_rows(page)}
        for row in do.cells(page):
            assert do.numbers(row["Recorded"]) == pytest.approx(
                [recorded[row["Id"]]], abs=least / 2
            )
        ends = [do.numbers(label) for label in do.legend(page)]
        assert len(ends) > 4 and all(low < high for low, high in ends)
        boxes = shapely.box(*np.transpose(page.locator("#legend li, #stage").evaluate_all(read)))
        assert shapely.union_all(boxes).area == pytest.approx(shapely.area(boxes).sum())
        assert shapely.total_bounds(boxes)[2] <= 390
    assert call(page, "numbers", "number", [[123.44], [908], [-0.5], [25_000.4]]) == [
        *("123.4", "908", "\N{MINUS SIGN}0.5", "25,000")
    ]


@in_both
def test_errors_are_in_plain_words(page, server):
    page.excused += ["status of 422", "status of 502"]
    do.visit(page, server, layer="clusters", k=1)
    message = "cannot use the number of clusters. It should be greater than or equal to 2."
    expect(page.locator("#panel .fault")).to_contain_text(message)
    page.route("**/trends/*", lambda route: route.fulfill(status=502, body="<h1>Bad Gateway"))
    page.get_by_label("What to show").select_option(label="Trend")
    expect(page.locator("#legend .fault")).to_contain_text("The service did not answer")


def test_any_difference_agrees_as_written_and_any_scale_holds_its_values(page, server):
    do.visit(page, server, "bare")
    random = np.random.default_rng(0)
    before = random.normal(size=300) * 10.0 ** random.integers(-9, 7, 300)
    pairs = np.c_[
        before, before * (1 + random.normal(size=300) * 10.0 ** random.integers(-4, 1, 300))
    ]
    for pair, found in zip(pairs, call(page, "numbers", "difference", pairs.tolist()), strict=True):
        old, new, change = do.numbers(" ".join(found.values()))
        assert new - old == pytest.approx(change, rel=1e-6, abs=0)
        assert [old, new] == pytest.approx(pair, abs=0.006 * abs(pair).max())
    samples = [
        [0] * 9,
        [0] * 99 + [7],
        [-3, -3, -1],
        [1e-9, 5e8],
        *random.lognormal(0, 3, (20, 30)).tolist(),
    ]
    code = """async (samples) => {
      const { sequential, diverging, ripple, TEAL } = await import("/page/js/scales.js");
      return samples.map((values) => [sequential, diverging, ripple].map((make) => {
        const { steps, stepOf } = make(values, TEAL);
        return values.map((value) => steps[stepOf(value)]);
      }));
    }"""
    for values, scales in zip(samples, page.evaluate(code, samples), strict=True):
        for steps in scales:
            for value, step in zip(values, steps, strict=True):
                ends, slack = do.numbers(step["label"]), 0.006 * abs(value)
                assert step["colour"] and ends[0] - slack <= value <= ends[-1] + slack


def test_the_page_and_the_briefing_use_the_same_words(page, server):
    do.visit(page, server, "bare")
    names = ["service_calls", "new-york", "pois", "checkin", "St. Louis_city", "12", "île", "a b"]
    for ours, theirs in ((words.title, "title"), (words.city_name, "cityName")):
        assert call(page, "words", theirs, [[name] for name in names]) == [*map(ours, names)]
    found = call(page, "words", "category", [["pois", name] for name in names])
    assert found == [words.category("pois", name) for name in names]
    random = Random(0)
    firsts = [date(year, month, day) for year in (2015, 2016) for month in (1, 3) for day in (1, 9)]
    spans = [
        (a, a + timedelta(n)) for a in firsts for n in (0, 30, 364, 365, random.randrange(900))
    ]
    found = call(page, "words", "dates", [[{"start": str(a), "end": str(b)}] for a, b in spans])
    assert found == [words.dates(*span) for span in spans]
