from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from scipy import stats

from eupas import to_frame
from eupas.model.errors import EupasError
from eupas.model.forecast import answers
from eupas.model.schemas.forecasts import ForecastRequest, HistoryRequest


def forecast(checkpoint, **fields):
    return answers.forecast(checkpoint, ForecastRequest(target="crime", **fields))


def history(checkpoint, region_id):
    return answers.history(checkpoint, HistoryRequest(target="crime", region_id=region_id))


def test_by_default_it_is_every_region_in_the_period_after_the_last(checkpoint):
    rows = forecast(checkpoint).forecasts
    assert tuple(row.region_id for row in rows) == checkpoint.city.ids
    assert {row.period for row in rows} == {date(2025, 1, 1)}
    assert all(row.lower <= row.median <= row.upper for row in rows)


def test_periods_add_up_to_sums_and_sums_to_the_total(checkpoint):
    answer = forecast(checkpoint, region_ids=[9, 3], horizon=3)
    assert [(row.region_id, row.period.month) for row in answer.forecasts] == [
        (region_id, month) for region_id in "93" for month in (1, 2, 3)
    ]
    by_region = to_frame(answer).groupby("region_id").prediction.sum()
    assert {row.region_id: row.prediction for row in answer.sums} == pytest.approx(dict(by_region))
    assert answer.total.prediction == pytest.approx(by_region.sum())
    assert answer.forecasts[0] == forecast(checkpoint).forecasts[9]


@pytest.mark.parametrize("region_ids", [[9, 3], [9], [9, 9], [], None])
def test_the_quick_json_is_the_answers(checkpoint, region_ids):
    request = ForecastRequest(target="crime", region_ids=region_ids, horizon=3)
    expected = answers.forecast(checkpoint, request).model_dump_json()
    assert answers.forecast_json(checkpoint, request).decode() == expected


def test_a_region_counts_once_and_alone_its_total_is_its_sum(checkpoint):
    answer = forecast(checkpoint, region_ids=[4, 4], horizon=6)
    assert answer.total.model_dump() == answer.sums[1].model_dump(exclude={"region_id"})
    assert set(forecast(checkpoint, region_ids=[]).total.model_dump().values()) == {0}


def test_an_error_that_the_city_shares_does_not_average_out(checkpoint):
    stored = checkpoint.forecasts["crime"]
    shared = replace(stored, city_covariance=np.full((12, 12), 0.01))
    total = forecast(replace(checkpoint, forecasts={"crime": shared}), horizon=12).total
    mean = total.prediction
    exact = stats.nbinom(100, 100 / (100 + mean)).interval(0.9)
    assert (total.lower, total.upper) == pytest.approx(exact, rel=0.002)


def test_neighbours_share_errors(checkpoint):
    pair = checkpoint.city.geography.borders[:, 0].tolist()

    def width(correlation):
        stored = checkpoint.forecasts["crime"]
        own = replace(stored, local_covariance=np.eye(12) / 4, neighbour_correlation=correlation)
        total = forecast(replace(checkpoint, forecasts={"crime": own}), region_ids=pair, horizon=12)
        return total.total.upper - total.total.lower

    assert width(0.6) > width(0)


def test_a_history_holds_the_records_and_the_forecasts_that_were_scored(checkpoint):
    frames = [to_frame(history(checkpoint, region_id)) for region_id in checkpoint.city.ids]
    assert [frame.observed.sum() for frame in frames] == list(checkpoint.city.targets["crime"])
    one, scored = frames[7], checkpoint.evaluation.targets["crime"].backtest
    assert one.prediction.notna().tolist() == [False] * 24 + [True] * 12
    assert one.origin.dropna().dt.date.unique().tolist() == scored.origins
    assert one.same_period_last_year[24:].tolist() == one.observed[12:24].tolist()
    assert one.last_year_mean[29] == pytest.approx(one.observed[15:27].mean())
    for column, scores in (("median", scored.model), ("last_year_mean", scored.last_year_mean)):
        errors = [(frame.observed - frame[column]).abs().mean() for frame in frames]
        assert np.mean(errors) == pytest.approx(scores.mae)


def test_a_region_that_the_records_leave_out_is_not_forecast_as_zero(checkpoint):
    crime = checkpoint.city.targets["crime"].copy()
    crime[5] = np.nan
    city = replace(checkpoint.city, targets={**checkpoint.city.targets, "crime": crime})
    partial = replace(checkpoint, city=city)
    assert "5" not in [row.region_id for row in forecast(partial).sums]
    for ask in (lambda: forecast(partial, region_ids=[5]), lambda: history(partial, 5)):
        with pytest.raises(EupasError, match="do not cover region '5'"):
            ask()


def test_refusals_say_what_to_do(checkpoint, monkeypatch):
    with pytest.raises(EupasError, match=r"at most 12 months ahead\. Ask for a shorter"):
        forecast(checkpoint, horizon=13)
    with pytest.raises(EupasError, match=r"no history\. Add `time`"):
        forecast(replace(checkpoint, city=replace(checkpoint.city, histories={})))
    monkeypatch.setattr(answers, "MAX_FORECAST_ROWS", 100)
    with pytest.raises(EupasError, match="fewer regions or periods"):
        forecast(checkpoint, horizon=2)


@pytest.mark.parametrize("region_ids", [None, ["12"], ["3", "12", "40"]])
def test_the_last_period_alone(checkpoint, region_ids):
    whole = forecast(checkpoint, region_ids=region_ids, horizon=3)
    last = forecast(checkpoint, region_ids=region_ids, horizon=3, last_only=True)
    assert last.forecasts == whole.forecasts[2::3]
    figures = [[(r.prediction, r.lower, r.upper) for r in x] for x in (last.sums, last.forecasts)]
    assert figures[0] == figures[1]
    expected, lower, upper = np.sum(figures[0], axis=0)
    assert last.total.prediction == pytest.approx(expected)
    assert lower <= last.total.lower <= stats.poisson.ppf(0.05, expected)
    assert stats.poisson.ppf(0.95, expected) <= last.total.upper <= upper


def test_sums_alone(checkpoint):
    whole = forecast(checkpoint, horizon=3).model_copy(update={"forecasts": []})
    assert forecast(checkpoint, horizon=3, sums_only=True) == whole
