"""A frame alone gets the keys that are obvious, or else an error that offers them all."""

import re

import numpy as np
import pandas as pd
import pytest

import eupas
from tests.training.ingest.frames.test_build import AREA, COUNTS, target
from tests.training.ingest.town import IDS

AT = {"place": {"geometry": "geometry"}}
BY_ID = {"place": "area"}
FIGURES = pd.DataFrame(
    {"income": COUNTS, "age": np.arange(12) % 5 + 30.5}, pd.Index(IDS, name="area")
)
TRIPS = pd.DataFrame({"start": AREA, "end": AREA[::-1]})
PANEL = pd.DataFrame({"area": np.tile(IDS, 3), "year": np.repeat([2020, 2021, 2022], 12)})
PANEL["sales"] = np.arange(36) * 7 % 23 + 40.0


def built(areas, kind, section):
    return eupas.build(
        regions=areas, **{kind: section if kind in ("trips", "districts") else {"y": section}}
    )


@pytest.mark.parametrize(
    ("kind", "make", "keys"),
    [
        ("targets", lambda e: e, AT | {"time": "date"}),
        ("targets", lambda e: e.geometry, AT),
        ("targets", lambda e: e.assign(count=2), AT | {"count": "count", "time": "date"}),
        ("targets", lambda e: e.assign(date=pd.Timestamp("2022-03-04")), AT),
        ("targets", lambda e: {"path": e}, AT),
        ("targets", lambda e: e.assign(area=1), AT | {"time": "date"}),
        ("targets", lambda e: FIGURES.income, BY_ID | {"value": "income"}),
        ("targets", lambda e: FIGURES.income.rename(None), BY_ID | {"value": "y"}),
        (
            "targets",
            lambda e: {"path": FIGURES.income, "adds_up": True},
            BY_ID | {"value": "income"},
        ),
        ("targets", lambda e: pd.Series(AREA, name="area"), BY_ID),
        (
            "targets",
            lambda e: e.assign(date=None, m=e.date.dt.strftime("%Y-%m")),
            AT | {"time": "m"},
        ),
        (
            "attributes",
            lambda e: FIGURES[["age"]].assign(NAME=[f"10{i}" for i in IDS]),
            BY_ID | {"values": ["age"]},
        ),
        ("targets", lambda e: FIGURES[["age"]], BY_ID | {"value": "age"}),
        ("targets", lambda e: FIGURES.rename(columns={"age": "Y"}), BY_ID | {"value": "Y"}),
        ("targets", lambda e: TRIPS.start.value_counts(), {"place": "start", "count": "count"}),
        (
            "targets",
            lambda e: e.assign(area=AREA).groupby(["area", "date"]).size(),
            BY_ID | {"count": "y", "time": "date"},
        ),
        ("tables", lambda e: e, AT | {"category": "kind"}),
        ("tables", lambda e: e.rename(columns={"kind": "what"}), AT | {"category": "what"}),
        ("tables", lambda e: e.assign(city=AREA.astype(str) + "th"), AT | {"category": "kind"}),
        ("tables", lambda e: e.drop(columns="kind").assign(name=[f"P{i}" for i in e.index]), AT),
        (
            "tables",
            lambda e: pd.crosstab(pd.Series(AREA, name="area"), e.kind),
            BY_ID | {"categories": ["bar", "shop"]},
        ),
        (
            "tables",
            lambda e: e.assign(area=AREA).groupby(["area", "kind"]).size(),
            BY_ID | {"category": "kind", "count": "y"},
        ),
        ("attributes", lambda e: FIGURES.reset_index(), BY_ID | {"values": ["income", "age"]}),
        (
            "attributes",
            lambda e: FIGURES.set_axis([2010, 2020], axis=1),
            BY_ID | {"values": ["2010", "2020"]},
        ),
        ("attributes", lambda e: FIGURES.age.astype("Float32"), BY_ID | {"values": "age"}),
        ("districts", lambda e: FIGURES.age.gt(32).rename("side"), BY_ID | {"label": "side"}),
        (
            "tables",
            lambda e: TRIPS.set_index("start").end.astype("category"),
            {"place": "start", "category": "end"},
        ),
        (
            "trips",
            lambda e: {"path": TRIPS.value_counts(), "origin": "end", "destination": "start"},
            {"count": "count"},
        ),
        ("targets", lambda e: {"path": TRIPS.value_counts(), "place": "end"}, {"count": "count"}),
        ("trips", lambda e: TRIPS, {"origin": "start", "destination": "end"}),
        (
            "trips",
            lambda e: TRIPS.value_counts().rename("people").reset_index(),
            {"origin": "start", "destination": "end", "count": "people"},
        ),
        (
            "trips",
            lambda e: pd.crosstab(TRIPS.end, TRIPS.start),
            {"matrix": {"rows": "destinations"}},
        ),
    ],
)
def test_what_is_obvious(areas, events, kind, make, keys):
    assert list(built(areas, kind, make(events)).guessed.values()) == [keys]


@pytest.mark.parametrize(
    ("kind", "make", "doubt", "offered"),
    [
        (
            "targets",
            lambda e: e.assign(n=2, reported=e.date)[["reported", *e.columns, "n"]],
            "`time` could be the column 'date' or 'reported'",
            AT | {"count": "n", "time": "date"},
        ),
        (
            "targets",
            lambda e: e.replace({"kind": {"bar": "Y"}}),
            "'kind' has 'Y' among others",
            AT | {"time": "date", "where": {"kind": "Y"}},
        ),
        ("targets", lambda e: FIGURES, "'income' or 'age'", BY_ID | {"value": "income"}),
        ("targets", lambda e: PANEL, "row for each 'year'", BY_ID | {"count": "sales"}),
        (
            "targets",
            lambda e: TRIPS.set_axis(["home_zone", "work_zone"], axis=1),
            "Both 'home_zone' and 'work_zone'",
            {"place": "home_zone"},
        ),
        ("tables", lambda e: e.assign(type=e.kind), "'kind' or 'type'", AT | {"category": "kind"}),
        (
            "attributes",
            lambda e: PANEL.drop(columns="year"),
            "Regions repeat",
            BY_ID | {"totals": ["sales"], "values": []},
        ),
        (
            "trips",
            lambda e: TRIPS.set_axis(["zone_a", "zone_b"], axis=1),
            "where a trip starts",
            {"origin": "zone_a", "destination": "zone_b"},
        ),
        (
            "trips",
            lambda e: pd.crosstab(AREA, AREA).rename_axis(None),
            "origins or the destinations",
            {"matrix": {"rows": "origins"}},
        ),
    ],
)
def test_a_doubt_offers_a_dict_that_builds(areas, events, kind, make, doubt, offered):
    frame = make(events)
    with pytest.raises(eupas.EupasError, match=f"{doubt}.* Give {kind}") as refusal:
        built(areas, kind, frame)
    section = eval(re.search(r"\{'path'.*\}", str(refusal.value))[0], {"frame": frame})
    assert section.pop("path") is frame and section == offered
    assert len(built(areas, kind, {"path": frame, **section})) == 12


def test_a_crs_is_offered_and_never_assumed(areas, events):
    with pytest.raises(eupas.EupasError, match=r"`crs` here is a guess.*'crs': 'EPSG:\d+'"):
        target(areas, events.to_crs(32616).get_coordinates())


def test_a_column_that_the_sample_misses_is_kept(areas, monkeypatch):
    monkeypatch.setattr("eupas.training.ingest.frames.places._SAMPLE_ROWS", 6)
    rare = FIGURES.assign(zoo=[0, 1, *[0] * 10])
    assert built(areas, "tables", rare).data.tables["y"].categories == ("age", "income", "zoo")
    assert "zoo" in built(areas, "attributes", rare.replace(0, np.nan)).data.attributes


def test_a_series_is_unknown_where_it_has_no_value_but_counts_are_zero(areas):
    values = target(areas, FIGURES.income.astype("Int64").where(FIGURES.index > 1)[:11]).data
    np.testing.assert_array_equal(values.targets["y"], [np.nan, *COUNTS[1:11], np.nan])
    counts = target(areas, TRIPS.start[TRIPS.start > 1].value_counts()).data
    assert counts.targets["y"].tolist() == [0, *COUNTS[1:]] and counts.kind("y").adds_up


def test_dissolved_polygons_are_not_placed_by_the_id_left_in_them(areas):
    sides = areas.reset_index().assign(district=np.repeat(list("abc"), 4)).dissolve("district")
    assert "".join(built(areas, "districts", sides).data.districts) == "aaaabbbbcccc"
