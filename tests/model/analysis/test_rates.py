from datetime import date

import numpy as np
import pytest
from esda.smoothing import Empirical_Bayes

from eupas import to_frame
from eupas.model.data.city import TargetKind
from eupas.model.errors import EupasError, NotFoundError
from eupas.model.questions.registry import RATES
from tests.model.forecast.cities import ask, city_of
from tests.training.ingest.test_history_samples import ST_LOUIS, path
from tests.training.ingest.town import Town

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def rates_of(counts, people, window=None, **fields):
    city = city_of(counts, attributes={"people": np.asarray(people, float)}, **fields)
    return ask(RATES, city, per="people", window=window)


def simulate(rng, n=200, rate=0.02, shape=3, spread=1):
    people, true = rng.lognormal(6, spread, n), rng.gamma(shape, rate / shape, n)
    return rng.poisson(true * people), people, 1000 * true


def test_smoothing_is_esdas_where_people_account_for_the_events():
    counts, people, _ = simulate(np.random.default_rng(0))
    answer = rates_of(counts, people)
    regions = to_frame(answer)
    assert answer.unit == "y per 1,000 people, over the whole time that its records cover"
    assert regions["raw"].tolist() == pytest.approx(1000 * counts / people)
    expected = 1000 * Empirical_Bayes(counts, people).r.ravel()
    assert regions["smoothed"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("n", "rate", "shape", "spread", "most"),
    [
        (200, 0.02, 3, 1, 0.93),
        (200, 0.001, 3, 1, 0.95),
        (200, 2, 1, 2, 0.93),
        (15, 0.02, 3, 1, 0.95),
        (200, 0.02, 1e4, 1, 1),
    ],
)
def test_intervals_cover_the_true_rates(n, rate, shape, spread, most):
    rng, smoothed, raw = np.random.default_rng(0), [], []
    for _ in range(40):
        counts, people, true = simulate(rng, n, rate, shape, spread)
        for row, value in zip(rates_of(counts, people).regions, true, strict=True):
            smoothed.append(row.lower <= value <= row.upper)
            raw.append(row.raw_lower <= value <= row.raw_upper)
    assert 0.86 < np.mean(smoothed) <= most
    assert np.mean(raw) > 0.89


@pytest.mark.parametrize("residents", [1e-9, 0.2, 3])
@pytest.mark.parametrize("events", [1, 2, 5, 50, 5000])
def test_a_park_does_not_top_the_list(residents, events):
    counts, people, _ = simulate(np.random.default_rng(0), spread=0.3)
    without = to_frame(rates_of(counts[1:], people[1:]))
    counts[0], people[0] = events, residents
    regions = to_frame(rates_of(counts, people))
    assert regions["raw"].idxmax() == "0"
    assert "0" not in regions.nlargest(20, "smoothed").index
    assert regions["smoothed"][1:].tolist() == pytest.approx(without["smoothed"].tolist(), rel=0.05)


def test_a_rate_needs_a_count_and_people():
    people = [0, np.nan, -5, *[100] * 11]
    counts = np.arange(14.0)
    counts[4] = -1
    regions = to_frame(rates_of(counts, people, unknown=[3]))
    assert regions.loc[:"3", "raw":"upper"].isna().all(axis=None)
    assert regions.loc["4":, "raw":"upper"].ge(0).all(axis=None)
    with pytest.raises(EupasError, match="'people' is not above zero in any region"):
        rates_of(counts, np.zeros(14))


def test_a_history_gives_yearly_rates_over_a_stated_span():
    counts = np.tile(np.repeat([0, 1, 1, 2], 12), (12, 1))
    whole, last, empty = (
        rates_of(c, [500] * 12, w) for c, w in [(counts, None), (counts, 12), (0 * counts, 1)]
    )
    assert whole.unit == "y per 1,000 people per year"
    assert (whole.span.start, whole.span.end) == (date(2018, 1, 1), date(2021, 12, 31))
    assert whole.city_rate == whole.regions[5].raw == pytest.approx(24)
    assert (last.span.start, last.regions[5].count) == (date(2021, 1, 1), 24)
    assert last.regions[5].smoothed == pytest.approx(48, rel=1e-3)
    assert empty.city_rate == 0 < empty.regions[0].upper
    with pytest.raises(EupasError, match="`window` of at most 48"):
        rates_of(counts, [500] * 12, 49)


def test_what_has_no_rate_says_why():
    counts = np.arange(12.0)
    with pytest.raises(EupasError, match="add `adds_up = true`"):
        rates_of(counts, counts, kinds={"y": TargetKind(adds_up=False)})
    with pytest.raises(EupasError, match="has no history"):
        rates_of(counts, counts, window=3)
    with pytest.raises(EupasError, match="no attributes to divide by"):
        ask(RATES, city_of(counts), per="people")
    with pytest.raises(NotFoundError, match="Did you mean 'people'"):
        ask(RATES, city_of(counts, attributes={"people": counts}), per="peple")


def test_nearly_empty_cells_of_st_louis_do_not_top_the_list(tmp_path):
    tracts = path("history/st-louis/tracts.geojson")
    sections = f"""
        [attributes.census]
        {path("history/st-louis/census.csv")}
        place = "GEOID"
        zones = {{ {tracts}, id = "GEOID" }}
        totals = ["population"]
        [targets.y]
        {path("history/st-louis/crimes.csv.gz")}
        {ST_LOUIS}
        """
    city = Town(tmp_path).city(sections, f"{tracts}\ngrid = 500")
    regions = to_frame(ask(RATES, city, per="population"))
    assert regions.nlargest(1, "raw")["denominator"].item() < 30
    assert regions.nlargest(20, "smoothed")["denominator"].min() > 100
