"""Three police forces' files, against what pandas and geopandas make of them."""

from datetime import date

import geopandas
import numpy as np
import pandas as pd
import pytest

from eupas.training.ingest.span import find_span
from tests import needs
from tests.training.ingest.town import notes

ST_LOUIS = 'place = { x = "x", y = "y", crs = "ESRI:102696" }\nwhere.count = 1\n'


def path(name):
    return f"path = '{needs.shared(name)}'"


def check_histories(city, events, column, crs, start, periods, code):
    cells = geopandas.GeoDataFrame(geometry=city.geography.shapes, crs=4326)
    xy = events.iloc[:, -2:] if crs != 4326 else events[["lon", "lat"]]
    points = geopandas.points_from_xy(*xy.to_numpy().T, crs=crs).to_crs(4326)
    joined = geopandas.GeoDataFrame(events, geometry=points).sjoin(cells)
    span = pd.period_range(start, periods=periods, freq=code)
    joined["period"] = span.get_indexer(pd.to_datetime(joined[column]).dt.to_period(code))
    assert set(city.targets) == set(joined["offence"])
    for offence, own in joined.groupby("offence"):
        history, totals = city.histories[offence], np.bincount(own["index_right"], None, len(city))
        assert (history.start, len(history)) == (start, periods)
        assert np.array_equal(city.targets[offence], totals)
        expected = own[own["period"] >= 0].groupby(["index_right", "period"]).size()
        assert dict(history.counts.todok().items()) == expected.to_dict()


@pytest.fixture(scope="module")
def crimes():
    frame = pd.read_csv(needs.shared("history/st-louis/crimes.csv.gz"))
    return frame[(frame["count"] == 1) & (frame["x"] > 0)]


def test_st_louis_on_a_grid_by_month(town, crimes):
    tracts = path("history/st-louis/tracts.geojson")
    city = town.city(
        f"""
        [attributes.census]
        {path("history/st-louis/census.csv")}
        place = "GEOID"
        zones = {{ {tracts}, id = "GEOID" }}
        totals = ["population"]
        values = ["median_age"]
        [targets.crimes]
        {path("history/st-louis/crimes.csv.gz")}
        {ST_LOUIS}
        split = "offence"
        time = "date"
        """,
        f"{tracts}\ngrid = 500",
    )
    census = pd.read_csv(needs.shared("history/st-louis/census.csv"))
    assert city.attributes["population"].sum() == pytest.approx(census["population"].sum(), 2e-3)
    ages = city.attributes["median_age"]
    assert census["median_age"].min() <= ages.min() < ages.max() <= census["median_age"].max()
    check_histories(city, crimes, "date", "ESRI:102696", date(2008, 1, 1), 93, "M")
    assert "to 2007-12 (578 events), as stray" in notes(city, "crimes")
    assert "2015-10 to 2015-11" in notes(city, "crimes")


def test_st_louis_cut_off_at_the_end_of_any_month_keeps_that_month(crimes):
    days, events = np.unique(crimes["date"].to_numpy("datetime64[D]"), return_counts=True)
    for month in np.arange("2008-06", "2015-10", dtype="datetime64[M]"):
        kept = days < month + 1
        span = find_span(days[kept], events[kept], "month", None, None)
        assert np.array([span.first, span.last], "datetime64[M]").tolist() == [
            date(2008, 1, 1),
            month.item(),
        ]


def test_chicago_by_week(town):
    file = "history/chicago/crimes.csv.gz"
    areas = path("samples/chicago/Boundaries - Community Areas (current).geojson")
    keys = 'place = { lon = "lon", lat = "lat" }\nsplit = "offence"\ntime = "time"'
    section = f"[targets.crimes]\n{path(file)}\n{keys}"
    city = town.city(section, f'{areas}\nid = "area_numbe"', 'period = "week"')
    check_histories(city, pd.read_csv(needs.shared(file)), "time", 4326, date(2016, 1, 4), 104, "W")
    assert "2015-12-28 to 2016-01-03" in notes(city, "crimes")


def test_portland_on_cells_of_250_feet(town):
    file = "history/portland/calls.csv.gz"
    keys = 'place = { x = "x", y = "y", crs = "EPSG:2913" }\nsplit = "offence"\ntime = "date"'
    boundary = path("history/portland/boundary.geojson")
    city = town.city(f"[targets.calls]\n{path(file)}\n{keys}", f"{boundary}\ngrid = 76.2")
    assert len(city) == pytest.approx(66_000, rel=0.03)
    check_histories(city, pd.read_csv(needs.shared(file)), "date", 2913, date(2012, 3, 1), 63, "M")
