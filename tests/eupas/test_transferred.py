"""A checkpoint from a base, through every interface. `checkin` is transferred, and `crime` not."""

import json
from dataclasses import replace
from html import unescape

import numpy as np
import pandas as pd
import pyogrio
import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

import eupas
from eupas import CertifyRequest, FgsmRequest, NoiseRequest, PgdRequest, PushRequest, to_frame
from eupas.cli import cli
from eupas.model.errors import EupasError
from eupas.model.questions import registry
from eupas.model.schemas.summary import summary_of
from eupas.reports.page import render
from tests.app.page import actions as do
from tests.app.page.browser import watched_page
from tests.model.questions.examples import EACH, request_for
from tests.servers import serve

CAUTION = "Transferred from other cities: check-ins."
NEED_RECORDS = {
    *(registry.HISTORY, registry.OUTLIERS, registry.EFFECTS, registry.FORECAST),
    *(registry.TRENDS, registry.RATES, registry.RECORDS),
}


@pytest.fixture(scope="module")
def model(based_dir):
    return eupas.load(based_dir, device="cpu", progress=False)


@pytest.fixture(scope="module")
def server(based_dir):
    with serve(based_dir, device="cpu") as server:
        yield server


@pytest.fixture(scope="module")
def client(server):
    with eupas.Client(server.url) as client:
        yield client


def command(*arguments):
    shown = CliRunner().invoke(cli, [*map(str, arguments)], catch_exceptions=False).stdout
    return " ".join(shown.split())


@pytest.mark.parametrize("question", EACH, ids=lambda question: question.name)
def test_every_question_is_marked_or_refused_alike_by_both(model, client, city, question):
    about = {"target": "checkin", "targets": ["checkin"], "tasks": ["checkin"]}
    about = {name: about[name] for name in about if name in question.request.model_fields}
    request = request_for(question, city).model_copy(update=about)
    if question in NEED_RECORDS:
        for source in (model, client):
            with pytest.raises(EupasError, match="'checkin' is transferred from a base"):
                source.ask(question, request)
        return
    ours, theirs = (
        source.ask(question, request).model_dump(exclude={"version"}) for source in (model, client)
    )
    assert ours == theirs
    if question is registry.BRIEFING:
        assert CAUTION in ours["html"]
    elif about or "transferred" in ours:
        assert ours["transferred"] in (True, ["checkin"])


def test_the_recorded_target_is_not_marked_and_keeps_its_answers(model):
    assert not model.predict("crime").transferred and not model.explain("crime", 7).transferred
    assert "transferred" not in to_frame(model.predict("crime"))
    assert model.effects("crime").effects and model.forecast("crime").total.prediction > 0
    report = model.records()
    assert list(report.targets) == ["crime"] and not report.transferred
    total = report.targets["crime"].total
    assert (total.lowest, total.highest) == pytest.approx(
        (0.9 * total.prediction, 1.1 * total.prediction), rel=0.03
    )
    assert "without_base" in set(to_frame(model.evaluation()).method)


def test_a_scenario_moves_the_total_and_an_explanation_adds_up(model):
    before = model.predict("checkin")
    after = model.predict("checkin", scenario=[{"region_id": 7, "table": "pois", "scale": 2}])
    assert after.transferred and after.predictions[7].change > 0 and after.total.observed is None
    assert after.total.lower < before.total.prediction < after.total.prediction < after.total.upper
    why = model.explain("checkin", 7)
    parts = [part.contribution for part in why.contributions]
    assert any(parts) and sum(parts) == pytest.approx(why.prediction - why.baseline)
    assert not any(part.supported for part in why.contributions)


def test_attacks_move_it_further_than_their_controls_and_no_further_than_is_proved(model):
    asked = {"tasks": ["checkin"], "epsilon": 0.02}
    fgsm, pgd, noise = (
        model.robustness(kind(**asked)).tasks["checkin"]
        for kind in (FgsmRequest, PgdRequest, NoiseRequest)
    )
    reached = {trial.source: trial.metrics.mean_shift for trial in fgsm.trials}
    assert 0 < reached["random"] < reached["search"] < reached["gradient"]
    assert pgd.clean.mean_shift == 0 < noise.attacked.mean_shift
    assert pgd.attacked.mean_shift == pytest.approx(np.abs([*pgd.shifts.values()]).mean())
    certificate = model.certify(CertifyRequest(targets=["checkin"]))
    proved = certificate.targets["checkin"]
    assert reached["gradient"] <= proved.attacked_shift < proved.certified_shift
    assert proved.certified_mae is None and not proved.outside
    assert "embeddings held" not in certificate.certifies
    assert all("no record here" in found.summary for found in (pgd, noise, proved))


def test_summaries_frames_and_reports_say_so(model, based):
    reports = [
        model.robustness(FgsmRequest(tasks=["crime", "checkin"])),
        model.push(PushRequest(region_id=7, steps=1, restarts=0)),
        model.certify(),
    ]
    for report in reports:
        assert CAUTION in unescape(render(report, based))
        assert to_frame(report).transferred.tolist() == [False, True]
    for answer in (*reports, model.predict("checkin"), model.explain("checkin", 7)):
        assert CAUTION in summary_of(answer).text() and to_frame(answer).transferred.any()
    assert based.base.digest in summary_of(model).text()
    assert all("Without the base" in summary_of(x).text() for x in (model, model.evaluation()))
    assert any(limit.startswith(CAUTION) for limit in model.model().limits)
    with pytest.raises(EupasError, match="transferred"):
        eupas.plot_backtest(model, "checkin")


def test_every_export_has_the_mark(model, client, based_dir, tmp_path):
    ours, theirs = (source.to_frame(3, geometry=False) for source in (model, client))
    pd.testing.assert_frame_equal(ours, theirs, check_dtype=False, atol=1e-6)
    assert "crime_transferred" not in ours
    readers = {"csv": pd.read_csv, "parquet": pd.read_parquet}
    for ending in ("csv", "parquet", "geojson", "gpkg"):
        path = tmp_path / f"regions.{ending}"
        assert CAUTION in command("export", based_dir, "-o", path, "--k", 3)
        written = readers.get(ending, pyogrio.read_dataframe)(path)
        assert written.checkin_transferred.all() and written.checkin_observed.isna().all()


def test_a_comparison_scores_it_against_the_others_records(based, based_dir, checkpoint_dir, city):
    error = abs(based.of_target("checkin").median - city.targets["checkin"]).mean()
    changes = json.loads(command("evaluate", checkpoint_dir, based_dir, "--json"))["changes"]
    assert changes["checkin"]["transferred"]["scores"]["mae"] == pytest.approx(error)
    assert changes["crime"]["transferred"] is None
    shown = command("evaluate", based_dir, checkpoint_dir)
    assert "Against the other's 60 recorded values" in shown and "without the base" in shown


def test_a_city_that_records_nothing(city, base, tmp_path):
    bare = eupas.City(replace(city, targets={}, histories={}))
    eupas.train(bare, base=eupas.Base(base), epochs=1, device="cpu").save(folder := tmp_path / "c")
    page = tmp_path / "page.html"
    for arguments in (["attack", "--method", "fgsm", "--task", "crime"], ["brief"]):
        command(arguments[0], folder, *arguments[1:], "-o", page)
        assert "Transferred from other cities: crime" in page.read_text()
    assert "proved to move by at most" in command("certify", folder, "--target", "crime")
    assert "Transferred: MAE" in command("evaluate", folder, folder)
    for name in ("records", "forecast"):
        with pytest.raises(EupasError, match="transferred from a base"):
            command(name, folder)


def test_the_map_marks_it_and_offers_nothing_that_needs_records(browser, server, based):
    with watched_page(browser, server.url) as page:
        do.visit(page, server, target="checkin", layer="residual", epsilon=0.02)
        expect(page.locator("#legend")).to_contain_text("Transferred from other cities")
        expect(page.locator("#panel .transferred")).to_be_visible()
        offered = {*page.locator("#layer option").all_inner_texts()}
        assert "Expected" in offered and not offered & {"Surprises", "Recorded", "Rate", "Forecast"}
        assert do.download_rows(page)[0]["transferred"] == "true"
        do.search(page, based.city.names[7])
        expect(page.locator("#panel .transferred")).to_be_visible()
        do.press(page, "Stress test")
        expect(page.locator("[name=method] option[value=records]")).to_have_count(0)
        page.locator("[name=method]").select_option("certify")
        do.press(page, "Run the test")
        expect(page.locator(".findings")).to_contain_text("average shift at most")
        do.press(page, "About the model")
        left_out = based.base.transferred["checkin"].left_out
        assert do.figures(page.locator("#panel table").first) == do.roughly(
            [*dict(left_out).values()]
        )
        do.choose(page, "What to count", "Crime")
        for text in ("Without the base", based.base.digest):
            expect(page.locator("#panel")).to_contain_text(text)
        expect(page.locator(".fault:visible, #panel .transferred")).to_have_count(0)
