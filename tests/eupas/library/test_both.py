"""One suite for a model and a client, so that a notebook moves between them by one line."""

import inspect
import pickle
from dataclasses import replace

import geopandas
import numpy as np
import pandas as pd
import pydantic
import pytest
from matplotlib.figure import Figure

import eupas
from eupas import Edit, FgsmRequest, PushRequest, to_frame
from eupas.client.methods import QuestionMethods
from eupas.model.questions.registry import MODEL_CARD, PREDICT
from eupas.model.storage.checkpoint import save_checkpoint
from tests.app.page.awkward import IDS, awkward
from tests.model.questions.examples import EACH, SCENARIO, request_for
from tests.servers import serve

QUICK = FgsmRequest(tasks=["crime"])


@pytest.fixture(scope="module")
def pairs(checkpoint, tmp_path_factory):
    """By city, a model and a client of the same checkpoint."""
    city, root = checkpoint.city, tmp_path_factory.mktemp("both")
    cities = {
        "text": city,
        "numbered": replace(city, id_type="integer"),
        "odd": replace(awkward(city), geography=None),
    }
    for name, variant in cities.items():
        save_checkpoint(replace(checkpoint, city=replace(variant, name=name)), root / name)
    with serve(*(root / name for name in cities), device="cpu") as server:
        clients = {name: eupas.Client(server.url, city=name) for name in cities}
        yield {name: (eupas.load(root / name, device="cpu"), clients[name]) for name in cities}
        for client in clients.values():
            client.close()


@pytest.fixture(params=["model", "client"])
def sources(pairs, request):
    return {name: pair[request.param == "client"] for name, pair in pairs.items()}


@pytest.fixture
def source(sources):
    return sources["text"]


def test_they_have_the_same_methods():
    shared = [name for name in (*dir(QuestionMethods), "to_frame") if not name.startswith("_")]
    for name in shared:
        ours, theirs = (inspect.signature(getattr(k, name)) for k in (eupas.Model, eupas.Client))
        assert ours == theirs, name


@pytest.mark.parametrize("question", [*EACH, None], ids=lambda q: q.name if q else "scenario")
def test_every_question_has_the_same_answer(pairs, city, question):
    asked = (question, request_for(question, city)) if question else (PREDICT, SCENARIO)
    ours, theirs = (source.ask(*asked) for source in pairs["numbered"])
    if question is MODEL_CARD:  # The service adds a hash of its source.
        theirs = theirs.model_copy(update={"version": theirs.version.partition("+")[0]})
    assert ours == theirs
    assert ours.model_dump_json() == theirs.model_dump_json()


@pytest.mark.parametrize("name", ["text", "numbered", "odd"])
def test_they_give_the_table_that_export_writes(pairs, name, tmp_path):
    ours, theirs = (source.to_frame(5) for source in pairs[name])
    pairs[name][0].export(tmp_path / "regions.parquet", 5)
    written = pd.read_parquet(tmp_path / "regions.parquet").set_index("region_id")
    assert list(ours) == list(theirs) == list(written)
    assert list(map(str, ours.index)) == list(written.index)
    np.testing.assert_array_equal(ours.crime_forecast_low, written.crime_forecast_low)
    assert not any(kind.kind == "u" for kind in ours.dtypes)
    if name != "odd":
        assert ours.crs == theirs.crs == "EPSG:4326"
        assert ours.geom_equals(theirs.geometry).all()
    assert isinstance(theirs, geopandas.GeoDataFrame) == (name != "odd")
    plain = [pd.DataFrame(f).drop(columns="geometry", errors="ignore") for f in (ours, theirs)]
    pd.testing.assert_frame_equal(*plain, check_dtype=False, atol=1e-6)


def test_answers_join_onto_regions_with_integer_ids(sources, city):
    source = sources["numbered"]
    regions = geopandas.GeoDataFrame(geometry=city.geography.shapes).iloc[::-1]
    forecast, report = source.forecast("crime", horizon=2), source.robustness(QUICK)
    scenario = source.predict("crime", 7, [Edit(region_id=7, table="trips", scale=30)])
    answers = [
        *(source.predict("crime"), source.outliers("crime"), scenario, scenario.neighbours),
        *(forecast, forecast.sums, [row for row in forecast.sums if row.prediction > 3]),
        *(source.trends("crime"), source.rates("crime", "population"), source.land_use(3)),
        *(source.regions(), source.embeddings(), source.embedding(7), source.similar(7)),
        *(source.shapes(), report.tasks["crime"], report.tasks["crime"].most_moved),
        pickle.loads(pickle.dumps(forecast)),
        source.forecast("crime", sums_only=True),
        *(source.records().targets["crime"], source.certify().targets["crime"]),
    ]
    for frame in (*map(to_frame, answers), source.to_frame(3, geometry=False)):
        assert frame.index.dtype == np.int64 and frame.index.name == "region_id"
        assert len(regions[[]].join(frame, how="inner")) == len(frame) > 0
    joined = regions.join(to_frame(source.predict("crime")))
    assert joined.observed.tolist() == city.targets["crime"][::-1].tolist()
    assert source.predict("crime", regions.index[:2]).predictions[0].region_id == "59"


def test_a_scenario_takes_edits_or_dicts(source):
    edit = {"region_id": 12, "table": "pois", "category": "bar", "add": 10}
    answer = source.predict("crime", np.array([12, 3]), [edit])
    assert answer == source.predict("crime", ["12", "3"], [Edit(**edit)])
    assert [row.region_id for row in answer.predictions] == ["12", "3"]
    assert answer.predictions[0].change != 0


@pytest.mark.parametrize("kind", [np.int64, np.float64, np.float32])
def test_ids_may_be_numbers_from_a_data_frame(source, kind):
    ids = np.array([12, 3], dtype=kind)
    for listed in (ids, pd.Series(ids), pd.Index(ids)):
        assert source.predict("crime", listed) == source.predict("crime", ["12", "3"])
    assert source.predict("crime", ids[0]) == source.predict("crime", "12")
    assert source.similar(ids[0], np.int64(3)) == source.similar("12", 3)
    assert source.history("crime", ids[0]).region_id == "12"
    assert Edit(region_id=ids[0], table="pois", add=1).region_id == "12"


def test_awkward_ids(sources):
    source = sources["odd"]
    for region_id in IDS:
        assert (
            source.region(region_id).region_id == source.similar(region_id).region_id == region_id
        )
    assert tuple(to_frame(source.predict("crime", IDS)).index) == IDS
    assert list(to_frame(source.predict("crime", "007")).index) == ["007"]


def test_lists_are_read_to_their_last_page(source, checkpoint, monkeypatch):
    monkeypatch.setattr("eupas.client.methods.MAX_PAGE_SIZE", 25)
    assert tuple(region.region_id for region in source.regions()) == checkpoint.city.ids
    assert [region.region_id for region in source.regions(59)] == ["59"]
    frame = to_frame(source.embeddings())
    np.testing.assert_allclose(frame, checkpoint.embeddings, atol=1e-6)
    assert (frame.index[0], frame.columns[0]) == ("0", "embedding_0")


def test_data_frames(source, checkpoint):
    predictions = to_frame(source.predict("checkin"))
    np.testing.assert_allclose(predictions.prediction, checkpoint.estimates.prediction[:, 1])
    joined = predictions.join(to_frame(source.land_use(3))).join(to_frame(source.regions()))
    assert joined.cluster.nunique() == 3
    assert (joined["observed.checkin"] == joined.observed).all()
    assert list(to_frame(source.predict("crime", []))) == list(predictions)
    assert to_frame(source.similar(0)).score.is_monotonic_decreasing
    why = source.explain("crime", 0)
    assert to_frame(why).contribution.sum() == pytest.approx(why.prediction - why.baseline)
    report = source.robustness(QUICK)
    crime = report.tasks["crime"]
    assert to_frame(report)["attacked.mae"][0] == crime.attacked.mae
    assert to_frame(crime.curve)["metrics.mae"][0] == crime.clean.mae
    both = source.robustness(FgsmRequest(tasks=["crime", "forecast:crime"], nearest=1))
    forecast = both.forecasts["crime"]
    assert list(to_frame(both).task) == ["crime", "forecast:crime"]
    assert to_frame(both)["attacked.deviance"][1] == forecast.attacked.deviance
    assert to_frame(forecast)["shift"].to_dict() == forecast.shifts
    assert to_frame(forecast.hot_spots).reports.iloc[0] == forecast.hot_spots.on[0].reports
    assert list(to_frame(source.push(PushRequest(region_id=0))).target) == ["crime", "checkin"]
    assert (
        to_frame(source.history("crime", 0)).observed.sum() == checkpoint.city.targets["crime"][0]
    )
    assert to_frame(source.effects("checkin")).direction[0] == "up"
    assert (
        to_frame(source.region(0)).groupby("table")["count"].sum().pois
        == joined["totals.pois"]["0"]
    )
    assert to_frame(source.shapes(exact=True)).geom_equals(source.to_frame(3).geometry).all()
    records = source.records()
    assert to_frame(records)["total.highest"][0] == records.targets["crime"].total.highest
    assert len(to_frame(records.targets["crime"])) == 60
    evaluated = source.evaluation().targets["crime"]
    scores = to_frame(source.evaluation()).set_index(["target", "folds", "method"])
    assert scores.mae["crime", "spatial", "ridge"] == evaluated.spatial_folds.ridge.mae
    backtest = to_frame(evaluated.backtest).set_index("method")
    assert backtest["top_5%.pai"]["model"] == evaluated.backtest.model.top[1].pai


def test_plots(source):
    first, second = Figure().subplots(2)
    assert eupas.plot_history(source, "crime", 7, ax=first).lines
    assert eupas.plot_backtest(source, "crime", ax=second).patches


def test_on_job_hears_progress_and_may_stop_waiting(source):
    def stop(job):
        assert job.status in ("queued", "running") and 0 <= job.progress <= 1
        raise InterruptedError

    with pytest.raises(InterruptedError):
        source.push(PushRequest(region_id=1, steps=20), on_job=stop)


BAD_EDIT = {"region_id": 1, "table": "pois", "category": "bars", "add": 1}


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (
            lambda s: s.predict("crimes"),
            "NotFound",
            "Unknown target 'crimes'. Did you mean 'crime'",
        ),
        (lambda s: s.outliers("crimes"), "NotFound", "Unknown target 'crimes'"),
        (lambda s: s.forecast("crime", [1, 99]), "NotFound", "Unknown region '99'"),
        (lambda s: s.explain("crime", "x"), "NotFound", "Unknown region 'x'"),
        (lambda s: s.predict("crime", 1, [BAD_EDIT]), "NotFound", "Unknown pois category 'bars'"),
        (lambda s: s.rates("crime", "people"), "NotFound", "Unknown attribute 'people'"),
        (lambda s: s.locate(lon=0, lat=0), "NotFound", "No region lies at longitude 0"),
        (lambda s: s.robustness(FgsmRequest(tasks=["x"])), "NotFound", "Unknown task 'x'"),
        (lambda s: s.forecast("crime", horizon=13), "Eupas", "at most 12 months ahead"),
        (lambda s: s.land_use(61), "Eupas", "k is 61, and the city has only 60"),
        (lambda s: s.land_use(1), "Argument", "k: Input should be greater than or equal to 2"),
        (lambda s: s.to_frame(1), "Argument", "k: Input should be greater than or equal to 2"),
        (lambda s: s.similar(1, "few"), "Argument", "k: Input should be a valid integer"),
        (lambda s: s.trends("crime", 0), "Argument", "window: Input should be greater"),
        (lambda s: s.locate(lon=0, lat=91), "Argument", "lat: Input should be less"),
        (lambda s: s.forecast("crime", horizon=0), "Argument", "^horizon: Input should be greater"),
        (lambda s: s.predict("crime", [None]), "Argument", r"^region_ids\.0: .*valid string"),
        (lambda s: s.predict("crime", 1, [{"table": "pois"}]), "Argument", "scenario.0.region_id"),
        (lambda s: s.robustness("pgd"), "Argument", "^request: Give an eupas.FgsmRequest or"),
        (lambda s: s.push(QUICK), "Argument", "^request: Give an eupas.PushRequest"),
        (lambda s: to_frame(s.model()), "Argument", "^answer: A ModelCard holds no table"),
    ],
)
def test_errors(source, call, kind, message):
    with pytest.raises(getattr(eupas, f"{kind}Error"), match=message) as caught:
        call(source)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: FgsmRequest(epsilon=-1), "^epsilon: Input should be greater than or equal to 0.$"),
        (lambda: FgsmRequest(epsilom=1), "^epsilom: Extra inputs"),
        (lambda: Edit(region_id=1, table="pois"), "^Edit: An entry of a scenario needs `add`"),
    ],
)
def test_a_bad_request_is_our_error_and_still_pydantics(make, message):
    with pytest.raises(eupas.ArgumentError, match=message) as caught:
        make()
    assert isinstance(caught.value, pydantic.ValidationError) and caught.value.errors()
