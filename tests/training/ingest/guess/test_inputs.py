"""`eupas init` on tables of figures, dated events, zones and grids."""

import tomllib

import numpy as np
import pandas as pd
import pytest
import shapely
from pyproj import Transformer

from eupas.training.ingest.build import build_city
from eupas.training.ingest.config import load_spec
from eupas.training.ingest.guess.draft import Files, draft
from tests.training.ingest.town import IDS, geojson, lat, lines, lon, square


@pytest.fixture
def init(town, monkeypatch):
    monkeypatch.chdir(town.folder)

    def run(regions="areas.geojson", **files):
        written = draft(Files(regions, **files), town.folder)
        city = build_city(load_spec(town.write("city.toml", written.text)))
        return city, written.text, " ".join(written.doubts)

    return run


def events(dates="%Y-%m-%d", size=3000):
    rng = np.random.default_rng(0)
    areas, days = rng.integers(1, 13, size), pd.date_range("2021-01-01", "2021-12-31")
    days = pd.DatetimeIndex(rng.choice(days, size))
    columns = {
        "report_date": (days + pd.Timedelta(days=3)).strftime(dates),
        "occurred": days.strftime(dates),
        "offence": rng.choice(["Burglary", "Theft"], size),
        "lon": list(map(lon, areas)),
        "lat": list(map(lat, areas)),
    }
    return pd.DataFrame(columns).rename_axis("case_no")


def test_regions_are_enough(init):
    assert len(init(grid=500.5)[0]) > 100


def test_events_get_a_history_and_offers(town, init):
    frame = events()
    town.write("e.csv", pd.concat([frame, frame[:500]]).to_csv())
    city, text, doubts = init(targets={"crime": "e.csv"}, period="quarter")
    assert (city.histories["crime"].period, len(city.histories["crime"])) == ("quarter", 4)
    assert 'Chose "occurred" over "report_date"' in doubts and "repeat an id in 'case_no'" in doubts
    text = text.replace("# split", "split").replace("# distinct", "distinct")
    city = build_city(load_spec(town.write("city.toml", text)))
    assert {name: y.sum() for name, y in city.targets.items()} == dict(
        frame["offence"].value_counts()
    )


def test_a_target_named_like_one_kind_counts_that_kind(town, init):
    town.write("e.csv", events().to_csv())
    city, _, doubts = init(targets={"burglary": "e.csv"})
    assert city.targets["burglary"].sum() == (events()["offence"] == "Burglary").sum()
    assert "Kept only the rows with 'Burglary'" in doubts


def test_ambiguous_dates_are_left_to_the_analyst(town, init):
    town.write("e.csv", events("01/%m/%Y").to_csv())
    city, text, doubts = init(targets={"y": "e.csv"})
    assert not city.histories and "say how 'occurred' is written" in doubts
    assert '# time = { column = "occurred", format = "%d/%m/%Y" }' in text


@pytest.mark.parametrize("years", [(2021, 2022, 2023), ("2021/22", "2022/23", "2023/24")])
@pytest.mark.parametrize("measures", [["income"], ["rent", "income", "age"]])
def test_a_long_table_gives_its_latest_figure(town, init, years, measures):
    rows = [
        (f"Área {chr(64 + i)}", "North", "survey", year, measure, 1000 * i + 10 * y + len(measure))
        for i in IDS
        for y, year in enumerate(years)
        for measure in measures
    ]
    town.write("y.csv", lines("name,side,source,when,measure,figure", rows))
    city, _, doubts = init(targets={"income": "y.csv"})
    assert city.targets["income"].tolist() == [1000 * i + 26 for i in IDS]
    assert "Each region has a row for each 'when'" in doubts


@pytest.mark.parametrize(
    ("column", "whens", "period"),
    [("month", [f"2021-0{m}" for m in (1, 2, 3)], None), ("year", [2021, 2022, 2023], "year")],
)
def test_counts_by_period_are_a_history(town, init, column, whens, period):
    rows = [(i, when, 20 * i + n) for i in IDS for n, when in enumerate(whens)]
    town.write("y.csv", lines(f"area,{column},burglaries", rows))
    city, _, doubts = init(targets={"y": "y.csv"}, period=period)
    assert city.histories["y"].counts.toarray()[0].tolist() == [20, 21, 22]
    assert "they are added up" in doubts


def test_a_long_table_of_places_is_added_up(town, init):
    rows = [(i, kind, 20 + i * len(kind)) for i in IDS for kind in ("bar", "shop")]
    town.write("p.csv", lines("area,type,establishments", rows))
    city, _, doubts = init(tables={"pois": "p.csv"})
    assert city.tables["pois"].counts[0].tolist() == [23, 24] and "a column is added up" in doubts


def test_ids_that_agree_with_names_are_the_place_and_not_the_value(town, init):
    rows = [(i, f"Área {chr(64 + i)}" if i > 1 else "Old town", 1000.5 + i) for i in IDS]
    town.write("y.csv", lines("nr,label,income", rows))
    assert init(targets={"y": "y.csv"})[0].targets["y"].tolist() == [1000.5 + i for i in IDS]


def test_a_projected_layer_with_no_crs_is_offered_one(town, init):
    to_feet = Transformer.from_crs(4326, 3435, always_xy=True).transform
    points = [({}, shapely.Point(to_feet(lon(i), lat(i)))) for i in IDS for _ in range(i)]
    town.write("e.geojson", geojson(({"type": "a"}, point) for _, point in points))
    city, _, doubts = init(targets={"y": "e.geojson"})
    assert city.targets["y"].tolist() == [*IDS] and "`crs` is a guess" in doubts


@pytest.mark.parametrize(
    ("header", "cell", "doubt"),
    [("operator", "Acme", "for want of a likelier"), ("type", "bar", "places 12 of 24")],
)
def test_a_weak_guess_is_marked(town, init, header, cell, doubt):
    rows = [(lon(i), lat(i), f"{cell}{i % 2}") for i in range(1, 25)]
    town.write("p.csv", lines(f"lon,lat,{header}", rows))
    assert doubt in init(tables={"pois": "p.csv"})[2]


def test_the_sheet_that_was_sampled_is_written(town, init):
    with pd.ExcelWriter(town.folder / "y.xlsx") as book:
        pd.DataFrame({"area": IDS, "rent": 5}).to_excel(book, sheet_name="Old", index=False)
        new = pd.DataFrame({"area": IDS, "rent": [50 + i for i in IDS], "source": "x"})
        new.to_excel(book, sheet_name="New", index=False)
    assert init(targets={"rent": "y.xlsx"})[0].targets["rent"].tolist() == [50 + i for i in IDS]


@pytest.mark.parametrize(
    "files",
    [
        {"regions": "t.geojson", "attributes": {"a": "c.csv"}},
        {"regions": "b.geojson", "attributes": {"a": "c.csv"}, "zones": "t.geojson"},
        {"regions": "b.geojson", "attributes": {"a": "t.geojson"}},
    ],
)
def test_tracts_are_shared_among_cells(town, init, files):
    rows = [
        {"GEOID": f"170310{i:02}", "population": 100 * i, "median_age": 30 + i, "jobs": 20 + i * i}
        for i in IDS
    ]
    town.write("t.geojson", geojson(zip(rows, map(square, IDS), strict=True)))
    town.write(
        "b.geojson", geojson([({"name": "Town"}, shapely.union_all(list(map(square, IDS))))])
    )
    town.write(
        "c.csv",
        pd.DataFrame(rows)
        .assign(lon=list(map(lon, IDS)), lat=list(map(lat, IDS)))
        .to_csv(index=False),
    )
    city, text, _ = init(grid=400, targets={"jobs": files["attributes"]["a"]}, **files)
    keys = tomllib.loads(text)["attributes"]["a"]
    assert (keys["totals"], keys["values"]) == (["population"], ["median_age"])
    assert city.attributes["population"].sum() == pytest.approx(7800)
    assert city.targets["jobs"].sum() == pytest.approx(sum(row["jobs"] for row in rows))


def test_of_a_column_for_each_year_the_latest_is_taken(town, init):
    town.write("y.csv", lines("area,2021,2022", [(i, 20 + i, 40 + i) for i in IDS]))
    assert init(targets={"y": "y.csv"})[0].targets["y"].tolist() == [40 + i for i in IDS]


def test_dates_that_may_start_with_a_short_year_are_offered_so(town, init):
    rows = [(i, f"2{n % 2}-0{n % 7 + 1}-{n + i:02}") for i in IDS for n in range(i)]
    town.write("y.csv", lines("area,date", rows))
    assert 'format = "%y-%m-%d"' in init(targets={"y": "y.csv"})[1]


def test_monthly_counts_sorted_by_region_in_a_large_file(town, init, monkeypatch):
    monkeypatch.setattr("eupas.training.ingest.guess.sample._SAMPLE_ROWS", 10)
    months = pd.date_range("2021-01-01", periods=24, freq="MS")
    index = pd.MultiIndex.from_product([IDS, months], names=["area", "date"])
    counts = pd.Series(np.random.default_rng(0).poisson(9, len(index)), index, name="count")
    town.write("m.csv", counts.to_csv())
    city = init(targets={"crime": "m.csv"}, period="month")[0]
    assert city.histories["crime"].counts.sum() == city.targets["crime"].sum() == counts.sum()
