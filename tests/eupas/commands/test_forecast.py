"""`eupas forecast`, and `eupas evaluate` on last month's and this month's checkpoints."""

import json
from dataclasses import replace

import geopandas
import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from eupas import to_frame
from eupas.cli import cli
from eupas.model.errors import EupasError
from eupas.model.forecast.answers import forecast
from eupas.model.schemas.forecasts import ForecastRequest
from eupas.model.settings import settings_for
from eupas.model.storage.checkpoint import load_checkpoint, save_checkpoint
from eupas.training.evaluate.retrain import compare
from eupas.training.fit.trainer import train
from tests.conftest import CPU


def eupas(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False).stdout


def asked(checkpoint, **fields):
    return forecast(checkpoint, ForecastRequest(target="crime", **fields))


@pytest.fixture(scope="module")
def older_dir(city, tmp_path_factory):
    """It lacks the last two months, and the second target."""
    history = replace(city.histories["crime"], counts=city.histories["crime"].counts[:, :-2])
    earlier = replace(
        city, targets={"crime": history.counts.sum(axis=1)}, histories={"crime": history}
    )
    folder = tmp_path_factory.mktemp("older") / "checkpoint"
    save_checkpoint(train(earlier, settings_for("eupas", epochs=2), CPU), folder)
    return folder


def test_it_prints_the_total_and_the_busiest_regions(checkpoint, checkpoint_dir):
    text = eupas("forecast", checkpoint_dir, "--horizon", 3, "--target", "crime")
    answer = asked(checkpoint, horizon=3)
    assert f"2025-01-01 to 2025-03-31: {answer.total.prediction:,.1f} expected" in text
    busiest = max(answer.sums, key=lambda row: row.prediction)
    assert f"{busiest.prediction:.1f}" in text
    assert "synthetic" in text and "checkin" not in text


@pytest.mark.parametrize("extension", ["csv", "parquet", "gpkg", "geojson"])
def test_a_file_holds_what_the_service_answers(extension, checkpoint, checkpoint_dir, tmp_path):
    path = tmp_path / f"out.{extension}"
    assert "Wrote 240 forecasts" in eupas("forecast", checkpoint_dir, "--horizon", 2, "-o", path)
    read = {"csv": pd.read_csv, "parquet": geopandas.read_parquet}.get(
        extension, geopandas.read_file
    )
    rows = read(path).query("target == 'crime'")
    answer = asked(checkpoint, horizon=2)
    expected = to_frame(answer)
    assert rows.region_id.astype(str).tolist() == expected.index.tolist()
    assert pd.to_datetime(rows.period).tolist() == expected.period.tolist()
    for name in ("prediction", "median", "lower", "upper"):
        np.testing.assert_allclose(rows[name], expected[name])
    np.testing.assert_allclose(rows.sum_upper[1::2], [row.upper for row in answer.sums])
    if extension != "csv":
        assert rows.geometry.iloc[15].hausdorff_distance(checkpoint.city.geography.shapes[7]) < 1e-9


def test_an_export_has_the_next_period(checkpoint, checkpoint_dir, tmp_path):
    eupas("export", checkpoint_dir, "-o", tmp_path / "out.csv")
    rows, expected = pd.read_csv(tmp_path / "out.csv"), to_frame(asked(checkpoint))
    np.testing.assert_allclose(rows.crime_forecast, expected.prediction)
    np.testing.assert_allclose(rows.crime_forecast_high, expected.upper)
    assert set(rows.crime_forecast_period) == {"2025-01-01"}


def test_a_refusal_writes_nothing(checkpoint_dir, tmp_path):
    with pytest.raises(EupasError, match="at most 12 months"):
        eupas("forecast", checkpoint_dir, "--horizon", 99, "-o", tmp_path / "out.csv")
    assert not list(tmp_path.iterdir())


def test_evaluate_shows_the_backtest(checkpoint, checkpoint_dir):
    text = eupas("evaluate", checkpoint_dir)
    assert f"{checkpoint.evaluation.targets['crime'].backtest.model.deviance:.4g}" in text
    assert "Same period last year" in text and "PEI" in text


def test_a_retrain_scores_the_older_forecast_on_the_new_records(
    checkpoint, checkpoint_dir, older_dir
):
    older, counts = load_checkpoint(older_dir), checkpoint.city.histories["crime"].counts.toarray()
    [(name, change)] = json.loads(eupas("evaluate", older_dir, checkpoint_dir, "--json"))[
        "changes"
    ].items()
    assert name == "crime"
    assert change["recorded"]["first"] == change["recorded"]["second"] == counts[:, :-2].sum()
    then = to_frame(asked(older, horizon=3))
    assert change["forecast"] == {
        "start": "2025-01-01",
        "periods": 1,
        "first": pytest.approx(then.prediction[2::3].sum()),
        "second": pytest.approx(asked(checkpoint).total.prediction),
    }
    outcome, medians = change["outcome"], then["median"].to_numpy().reshape(-1, 3)[:, :2]
    assert (outcome["start"], outcome["forecast_by"]) == ("2024-11-01", older.digest)
    assert outcome["scores"]["mae"] == pytest.approx(np.abs(counts[:, -2:] - medians).mean())
    assert compare(checkpoint, older)["crime"].outcome.model_dump(mode="json") == outcome

    text = eupas("evaluate", older_dir, checkpoint_dir)
    assert "It alone has checkin" in text and "different periods" in text
    assert "How the older forecast did in 2 months from 2024-11-01" in text


def test_other_regions_are_not_compared_row_by_row(checkpoint):
    renamed = replace(checkpoint.city, ids=tuple(f"x{i}" for i in checkpoint.city.ids))
    change = compare(checkpoint, replace(checkpoint, city=renamed))["crime"]
    assert (change.recorded, change.forecast, change.outcome) == (None, None, None)
