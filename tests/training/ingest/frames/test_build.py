"""Frames give the city that the same rows give from files, however pandas holds them."""

from dataclasses import replace
from datetime import date, timedelta, timezone
from decimal import Decimal

import geopandas
import numpy as np
import pandas as pd
import pyarrow as pa
import pyproj
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import eupas
from eupas.model.storage import store
from eupas.model.storage.city import pack_city
from eupas.model.storage.tree import split
from tests.training.ingest.town import IDS, refused

COUNTS = [10.0 * i for i in IDS]
AREA = np.repeat(IDS, 10 * np.array(IDS))


def digest(city):
    """Of all but the names of the files, and the type that the ids had."""
    inputs = {name: {**entry, "files": []} for name, entry in city.data.report["inputs"].items()}
    data = replace(
        city.data, name="", id_type="text", report={**city.data.report, "inputs": inputs}
    )
    return store.round_trip(split(pack_city(data)))[1]


def target(regions, section):
    return eupas.build(regions=regions, targets={"y": section})


def test_every_section_is_as_from_parquet_and_no_frame_changes(areas, events, tmp_path):
    events.loc[3, "geometry"], events.loc[4, "date"] = None, pd.NaT
    events["tags"] = [{"use": {"main": kind}} for kind in events.kind]
    frames = {
        "areas": areas.to_crs(3435).iloc[::-1],
        "events": events.to_crs(32616),
        "trips": pd.DataFrame({"a": AREA, "b": AREA[::-1] + 1, "n": pd.array(AREA % 3, "Int8")}),
        "zones": areas.dissolve((areas.index - 1) // 4).rename_axis("side"),
        "census": pd.DataFrame({"side": [0, 1, 2], "people": [40, 80, 4], "age": [30, 41.5, None]}),
    }
    before = {name: frame.copy(deep=True) for name, frame in frames.items()}
    for name, frame in frames.items():
        frame.to_parquet(tmp_path / f"{name}.parquet", index=frame.index.name is not None)
    (tmp_path / "city.toml").write_text(
        """
        period = "quarter"
        regions = { path = "areas.parquet", id = "area" }
        trips = { path = "trips.parquet", origin = "a", destination = "b", count = "n" }
        districts = { path = "zones.parquet", label = "side" }
        targets.y = { path = "events.parquet", time = "date", split = "kind" }
        [tables.pois]
        path = "events.parquet"
        category = "tags.use.main"
        where.date.to = 2022-06-30
        [attributes.census]
        path = "census.parquet"
        place = "side"
        zones = { path = "zones.parquet", id = "side" }
        totals = ["people"]
        values = ["age"]
        """
    )
    early = {"date": {"to": pd.Timestamp("2022-06-30")}}
    census = {"zones": frames["zones"], "totals": "people", "values": pd.Index(["age"])}
    city = eupas.build(
        period="quarter",
        regions=frames["areas"],
        trips={"path": frames["trips"], "origin": "a", "destination": "b", "count": "n"},
        tables={"pois": {"path": frames["events"], "category": "tags.use.main", "where": early}},
        districts=frames["zones"],
        targets={"y": {"path": frames["events"], "time": "date", "split": "kind"}},
        attributes={"census": {"path": frames["census"], **census}},
    )
    from_files = eupas.build(tmp_path / "city.toml")
    assert list(city.report.lines()) == list(from_files.report.lines())
    assert digest(city) == digest(from_files)
    assert city.targets == ["bar", "shop"] and city.report.inputs["trips"].outside == 120
    for name, frame in frames.items():
        pd.testing.assert_frame_equal(frame, before[name])
        assert getattr(frame, "crs", None) == getattr(before[name], "crs", None)


def at_night(events):
    """At 23:00 on the clock, when it is the next day in UTC."""
    return events.date + pd.Timedelta(hours=23)


def in_two_zones(events):
    zones = [timezone(timedelta(hours=h)) for h in (9, -6)]
    times = [t.to_pydatetime().replace(tzinfo=zones[i % 2]) for i, t in enumerate(at_night(events))]
    return events.assign(date=pd.Series(times, dtype=object))


SAME_EVENTS = {
    "projected": lambda e: e.to_crs("ESRI:102671"),
    "a CRS with no code": lambda e: e.to_crs("+proj=laea +lat_0=41 +lon_0=-87 +units=ft"),
    "no CRS": lambda e: e.set_crs(None, allow_override=True),
    "renamed geometry": lambda e: e.rename_geometry("spot").assign(geometry="text"),
    "a second geometry": lambda e: e.assign(a=e.translate(1, 1))[["a", *e.columns]],
    "shapes in a plain frame": lambda e: pd.DataFrame(e).astype({"geometry": object}),
    "three dimensions": lambda e: e.set_geometry(e.force_3d(5)),
    "footprints": lambda e: e.set_geometry(e.to_crs(3435).buffer(9)),
    "lon and lat": lambda e: pd.DataFrame(
        {"date": e.date, "lon": e.geometry.x, "lat": e.geometry.y}
    ),
    "nullable ids": lambda e: pd.DataFrame({"date": e.date, "area": pd.array(AREA, "Int64")}),
    "float ids": lambda e: pd.DataFrame({"date": e.date, "zone": AREA.astype("float32")}),
    "categorical ids": lambda e: pd.DataFrame({"date": e.date, "area": pd.Categorical(AREA)}),
    "mixed ids": lambda e: pd.DataFrame({"date": e.date, "area": ["1", *AREA[1:].tolist()]}),
    "sparse ids": lambda e: pd.DataFrame({"date": e.date, "area": pd.arrays.SparseArray(AREA)}),
    "a time zone": lambda e: e.assign(date=at_night(e).dt.tz_localize("America/Chicago")),
    "a fixed offset": lambda e: e.assign(date=at_night(e).dt.tz_localize("-06:00")),
    "two time zones": in_two_zones,
    "Arrow's types": lambda e: e.assign(
        date=at_night(e).dt.tz_localize("-06:00").astype("timestamp[s, tz=-06:00][pyarrow]"),
        kind=e.kind.astype(pd.ArrowDtype(pa.string())),
    ),
    "categorical dates": lambda e: e.astype({"date": "category", "kind": "category"}),
    "dates as text": lambda e: e.assign(date=e.date.dt.strftime("%d/%m/%Y").astype("string")),
    "dates as objects": lambda e: e.assign(date=e.date.dt.date),
    "periods": lambda e: e.assign(date=e.date.dt.to_period("D")),
    "dates as the index": lambda e: e.set_index("date").rename_axis(None),
    "a month beside the day": lambda e: e.assign(month=e.date.dt.strftime("%Y-%m")),
    "a repeating index": lambda e: e.set_axis(np.arange(len(e)) // 2).iloc[::-1],
    "a MultiIndex": lambda e: e.set_index(["kind", "date"]),
    "a kept index": lambda e: e.set_index("date", drop=False),
    "numbers as names": lambda e: e.rename(columns={"date": 0, "kind": 1.5}),
    "odd columns": lambda e: e.assign(
        band=pd.cut(AREA, 3),
        wait=pd.Timedelta(1),
        z=1j,
        big=2**70,
        price=Decimal("1.5"),
        half=np.float16(0.5),
        nothing=None,
        tags=[[1, "a"]] * len(e),
        flag=pd.array([True, None] * (len(e) // 2), "boolean"),
    ),
}


@pytest.mark.parametrize("change", SAME_EVENTS)
def test_the_same_events_in_any_form(areas, events, change):
    city = target(areas, SAME_EVENTS[change](events)).data
    assert city.targets["y"].tolist() == COUNTS
    expected = pd.crosstab(AREA, events.date.dt.to_period("M"))
    assert city.histories["y"].start == date(2022, 1, 1)
    assert np.array_equal(city.histories["y"].counts.toarray(), expected)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=8)
@given(st.randoms(), st.sampled_from([4326, 3857, 3435]), st.sampled_from([4269, 32616, 5070]))
def test_order_and_crs_change_no_count(areas, events, random, first, second):
    shuffled = [f.sample(frac=1, random_state=random.getrandbits(9)) for f in (areas, events)]
    city = target(shuffled[0].to_crs(first), shuffled[1].to_crs(second))
    assert city.data.targets["y"].tolist() == COUNTS


def test_a_frame_longer_than_a_batch(areas, events, monkeypatch):
    whole = digest(target(areas, events))
    monkeypatch.setattr("eupas.training.ingest.readers.frame.BATCH_ROWS", 7)
    assert digest(target(areas, events)) == whole


def test_projected_frames_with_no_crs_are_asked_for_one(areas, events):
    areas, events = (f.to_crs(3435).set_crs(None, allow_override=True) for f in (areas, events))
    with refused("regions: The coordinates in regions are not longitude.*`crs`"):
        target(areas, events)
    regions = {"path": areas, "crs": pyproj.CRS(3435)}
    with refused(r"y: The coordinates in 'geometry' of targets\['y'\] are not degrees.*`crs`"):
        target(regions, events)
    placed = {"path": events, "place": {"geometry": "geometry", "crs": 3435}}
    assert target(regions, placed).data.targets["y"].tolist() == COUNTS


def test_a_boundary_is_cut_into_cells(areas, events):
    city = target({"path": areas.geometry, "grid": np.int64(1000)}, events)
    assert len(city) > 12 and city.data.targets["y"].sum() == len(events)
    assert city.data.id_type == "text"


def test_files_and_arrow_tables_mix_with_frames(town, areas, events, monkeypatch):
    monkeypatch.chdir(town.folder)
    city = eupas.build(
        regions={"path": town.folder / "areas.geojson", "id": "area"},
        trips={"path": "trips.csv", "origin": "from", "destination": "to"},
        tables={"pois": {"path": pa.table({"area": [1, 2]}), "place": "area"}},
        targets={"y": {"path": events, "covers": areas.index[:10]}},
    ).data
    assert (city.trips.sum(), city.tables["pois"].counts.sum()) == (3, 2)
    np.testing.assert_array_equal(city.targets["y"], [*COUNTS[:10], np.nan, np.nan])


def test_a_target_among_the_attributes_is_refused(areas):
    areas["income"] = COUNTS
    with refused("Column 'income' is the target 'y'"):
        eupas.build(regions=areas, targets={"y": areas}, attributes={"own": areas})


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        (lambda a, e: {}, "regions: Give a frame"),
        (lambda a, e: {"spec": a}, "spec: .* A frame goes in `regions=`"),
        (lambda a, e: {"spec": "city.toml", "period": "week"}, "period: Put it in the city.toml"),
        (lambda a, e: {"regions": a.assign(n=1)[["n"]], "targets": {"y": e}}, "y: .*no polygons"),
        (lambda a, e: {"regions": a, "targets": {"y": e[[]]}}, r"targets\['y'\] has no columns"),
        (lambda a, e: {"regions": 5}, "regions: Give a pandas frame.* not int"),
        (lambda a, e: {"regions": a, "period": "hour"}, r"\[period\] Input should be 'day'"),
        (lambda a, e: {"regions": a, "targets": e}, "targets: Give a dict of sections by name"),
        (lambda a, e: {"regions": a, "targets": {"path": e}}, "targets: Give a dict of sections"),
        (lambda a, e: {"regions": a, "targets": {"y": [e, e]}}, r"targets\['y'\]: .*pandas.concat"),
        (lambda a, e: {"regions": a, "targets": {"y": e[:0]}}, r"targets\['y'\] has no rows"),
        (lambda a, e: {"regions": a, "targets": {"y": {"time": "date"}}}, "`path` is missing"),
        (lambda a, e: {"regions": a, "targets": {"a/b": e}}, r"\[targets.a/b\] A name may hold"),
        (
            lambda a, e: {"regions": a, "targets": {"y": {"path": e, "tme": "date"}}},
            r"\[targets.y\] Unknown key 'tme'. Did you mean 'time'",
        ),
        (
            lambda a, e: {"regions": a, "targets": {"y": {"path": e, "time": "dates"}}},
            r"targets\['y'\] has no column 'dates'. Did you mean 'date'",
        ),
        (
            lambda a, e: {"regions": a, "targets": {"y": {"path": e, "time": "geometry"}}},
            "no readable date in column 'geometry'",
        ),
        (
            lambda a, e: {"regions": a, "targets": {"y": {"path": e, "count": "kind"}}},
            r"targets\['y'\].* no readable number in column 'kind'",
        ),
        (
            lambda a, e: {"regions": a, "targets": {"y": e.translate(3, 3)}},
            "Every point in 'geometry' is outside the regions",
        ),
        (
            lambda a, e: {
                "regions": a,
                "tables": {"t": {"path": pd.concat([e, e.kind], axis=1), "category": "kind"}},
            },
            r"tables\['t'\] has 2 columns named 'kind'",
        ),
    ],
)
def test_an_error_names_the_argument_and_column(areas, events, keywords, message):
    with refused(message):
        eupas.build(**keywords(areas, events))


def test_regions_need_no_polygons():
    table = pd.DataFrame({"y": COUNTS, "age": [i % 5 for i in IDS]}, index=list("abcdefghijkl"))
    city = eupas.build(regions=table, targets={"y": table.y}, attributes={"own": table[["age"]]})
    assert city.data.geography is None and city.data.targets["y"].tolist() == COUNTS
    no_shapes = eupas.build(regions=geopandas.GeoDataFrame(table), attributes={"age": table.age})
    assert no_shapes.ids == city.ids
