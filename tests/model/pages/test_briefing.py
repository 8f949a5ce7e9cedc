import re
from dataclasses import replace
from datetime import date

import numpy as np
import pytest
import shapely
from playwright.sync_api import expect
from typer.testing import CliRunner

from eupas.cli import cli
from eupas.model.data.history import History
from eupas.model.errors import EupasError
from eupas.model.forecast.answers import forecast
from eupas.model.forecast.trends import trends
from eupas.model.pages.briefing import briefing
from eupas.model.pages.outlines import Outlines
from eupas.model.schemas.briefing import BriefingRequest
from eupas.model.schemas.forecasts import ForecastRequest
from eupas.model.schemas.trends import TrendsRequest
from eupas.model.settings import settings_for
from eupas.training.fit.trainer import train
from tests.app.page.actions import figures, roughly
from tests.app.page.awkward import IMAGE, awkward
from tests.conftest import CPU


def html(checkpoint, targets=("crime",), **fields):
    return briefing(checkpoint, BriefingRequest(targets=targets, **fields)).html


def with_city(checkpoint, **fields):
    return replace(checkpoint, city=replace(checkpoint.city, **fields))


@pytest.mark.parametrize(
    ("asked", "when", "year_before"),
    [
        ({}, "January 2025", slice(-12, -11)),
        ({"horizon": 3}, "January to March 2025", slice(-12, -9)),
        ({"horizon": 3, "last_only": True}, "March 2025", slice(-10, -9)),
    ],
)
def test_its_figures_are_the_services(checkpoint, city, show, asked, when, year_before):
    page = show(html(checkpoint, **asked))
    expect(page.locator("h1")).to_have_text(f"Crime in Synthetic, {when}")
    answer = forecast(checkpoint, ForecastRequest(target="crime", **asked))
    total, before = answer.total, city.histories["crime"].counts[:, year_before].sum(axis=1)
    said = figures(page.locator(".lede li").first)
    assert said == roughly([total.prediction, 2025, total.lower, total.upper, before.sum()])
    top = sorted(answer.sums, key=lambda row: -row.prediction)[:10]
    *rows, together = page.locator(".top tr:has(td)").all()
    for rank, (row, own) in enumerate(zip(rows, top, strict=True), 1):
        i = int(own.region_id)
        assert figures(row) == roughly([rank, i, own.prediction, own.lower, own.upper, before[i]])
    ids = [own.region_id for own in top]
    whole = forecast(checkpoint, ForecastRequest(target="crime", region_ids=ids, **asked)).total
    assert figures(together)[:3] == roughly([whole.prediction, whole.lower, whole.upper])


def test_it_has_every_part_and_prints_on_one_sheet(checkpoint, show):
    page = show(html(checkpoint))
    rising = [
        r for r in trends(checkpoint, TrendsRequest(target="crime")).regions if r.trend == "up"
    ]
    rising.sort(key=lambda row: row.before - row.recent)
    expected = [[int(r.region_id), r.before, r.recent, r.recent - r.before] for r in rising]
    assert rising and [*map(figures, page.locator(".rises tr:has(td)").all())] == expected
    tested = checkpoint.evaluation.targets["crime"].backtest
    errors = [tested.model.mae, tested.last_year_mean.mae]
    assert figures(page.locator(".record"))[:3] == roughly([2024, *errors])
    for text in ("1 January 2022 to 31 December 2024", "synthetic", "never people", "km"):
        expect(page.locator("body")).to_contain_text(text)
    expect(page.locator(".pin")).to_have_count(10)
    for paper in ("A4", "Letter"):
        assert re.findall(rb"/Count (\d+)", page.pdf(format=paper))[0] == b"1"
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_names_stay_text(checkpoint, show):
    city = awkward(checkpoint.city)
    page = show(html(replace(checkpoint, city=replace(city, names=(IMAGE,) * len(city))), None))
    expect(page.locator("script, img, h1 i")).to_have_count(0)
    expect(page.locator(".top td").first).to_contain_text(f"1. {IMAGE}Id ")
    expect(page.locator("h2")).to_have_text(["Crime, January 2025", "Check-ins, January 2025"])


def test_a_target_without_dates_in_a_city_without_polygons(checkpoint, show):
    page = show(html(with_city(checkpoint, histories={}, geography=None, names=None)))
    expect(page.locator(".lede")).to_contain_text("not a forecast")
    expect(page.locator("svg")).to_have_count(0)
    stored, row = checkpoint.of_target("crime"), np.argmax(checkpoint.of_target("crime").prediction)
    expected = [1, row, stored.prediction[row], stored.lower[row], stored.upper[row]]
    assert figures(page.locator(".top tr").nth(1))[:5] == roughly(expected)


def test_regions_that_the_records_miss_are_grey_and_in_no_sum(checkpoint, city, show):
    busiest = np.argmax(checkpoint.forecasts["crime"].ahead.mean[:, 0])
    crime = np.where(np.arange(len(city)) == busiest, np.nan, city.targets["crime"])
    partial = with_city(checkpoint, targets={**city.targets, "crime": crime})
    page, total = show(html(partial)), forecast(partial, ForecastRequest(target="crime")).total
    expect(page.locator(".key")).to_contain_text("No records")
    assert busiest not in [figures(row)[1] for row in page.locator(".top tr:has(b)").all()]
    assert figures(page.locator(".lede b").first) == roughly([total.prediction])


def test_a_weak_or_untested_forecast_is_called_so(checkpoint):
    own = checkpoint.evaluation.targets["crime"]
    weak = own.backtest.model_copy(update={"beats_plain_methods": False})
    for backtest, text in ((weak, "did no better"), (None, "too short to test")):
        targets = {"crime": own.model_copy(update={"backtest": backtest})}
        evaluation = checkpoint.evaluation.model_copy(update={"targets": targets})
        assert text in html(replace(checkpoint, evaluation=evaluation))


def test_outlines_keep_their_places_and_sizes_across_the_180th_meridian(city):
    moved = shapely.transform(city.geography.shapes, lambda p: np.c_[p[:, 0] % 360 - 180, p[:, 1]])
    plain = Outlines.of(city.geography)
    across = Outlines.of(replace(city.geography, wkb=tuple(shapely.to_wkb(moved))))
    assert across.km == pytest.approx(plain.km)
    for row, path in enumerate(across.paths):
        points = np.reshape(re.findall(r"-?\d+", path), (-1, 2)).astype(int).cumsum(0)
        assert shapely.Polygon(points).contains(shapely.Point(plain.middle(row)))
        area = shapely.Polygon(points).area / plain.km**2
        assert area == pytest.approx(city.geography.areas[row], rel=0.02)


@pytest.mark.parametrize(
    ("asked", "message"),
    [({"targets": ["crimes"]}, "Did you mean 'crime'"), ({"horizon": 13}, "at most 12 months")],
)
def test_refusals(checkpoint, asked, message):
    with pytest.raises(EupasError, match=message):
        html(checkpoint, **asked)


def test_the_command_writes_the_same_page(checkpoint, checkpoint_dir, tmp_path):
    command = ["brief", str(checkpoint_dir), "--target", "crime", "--horizon", "2", "-o"]
    assert CliRunner().invoke(cli, [*command, str(tmp_path / "a.html")]).exit_code == 0
    assert (tmp_path / "a.html").read_text("utf-8") == html(checkpoint, horizon=2)
    assert "ends in .html" in str(
        CliRunner().invoke(cli, [*command, str(tmp_path / "a.pdf")]).exception
    )


@pytest.mark.parametrize(
    ("period", "periods", "when"),
    [("day", 9, "for 12 January 2022"), ("week", 1, "10 to 16 January"), ("year", 2, "for 2024")],
)
def test_short_histories_of_any_period(city, show, period, periods, when):
    start = date(2022, 1, 1 if period == "year" else 3)
    history = History(period, start, city.histories["crime"].counts[:, :periods])
    short = replace(city, targets={"crime": city.targets["crime"]}, histories={"crime": history})
    page = show(html(train(short, settings_for("eupas", epochs=1), CPU)))
    expect(page.locator(".lede")).to_contain_text(when)
    assert not re.search(r"\b(nan|None|inf)\b", page.content())
