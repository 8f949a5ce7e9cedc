"""The index is the id, and no row lands in a region by an accident of numbering."""

import numpy as np
import pandas as pd
import pytest

import eupas
from eupas.client.ids import labels
from tests.training.ingest.frames.test_build import AREA, COUNTS, target
from tests.training.ingest.town import IDS, refused


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(12),
        pd.Index([7, -3, 2**60 + 1, *range(20, 11, -1)]),
        pd.Index(IDS, dtype="UInt8", name=0),
        pd.Index([i + 0.01 * (i % 2) for i in IDS], name="tract"),
        pd.Index(IDS, dtype=float),
        pd.CategoricalIndex(IDS),
        pd.Index([f"{i:03}" for i in IDS], name="geometry"),
        pd.Index(list("lkjihgfedcba"), dtype=object, name="index"),
    ],
)
def test_any_index_comes_back_after_saving(areas, events, index, tmp_path):
    target(areas.set_axis(index), events).save(tmp_path / "city")
    city = eupas.load_city(tmp_path / "city").data
    found = pd.Series(city.targets["y"], labels(city.ids, city.id_type), name="y")
    assert areas.set_axis(index).join(found).y.tolist() == COUNTS


def test_a_column_may_be_the_id(areas, events):
    city = target({"path": areas.reset_index(), "id": "area"}, events).data
    assert labels(city.ids, city.id_type) == list(IDS)


def test_rows_that_share_a_named_id_are_merged(areas, events):
    city = target(areas.set_axis(pd.Index([1, 1, *IDS[2:]], name="area")), events)
    assert city.report.merged == ["1"] and city.data.targets["y"][0] == 30


@pytest.mark.parametrize(
    ("index", "message"),
    [
        (pd.Index([*range(6), *range(6)]), "has 0 more than once.*`set_index`"),
        (pd.MultiIndex.from_product([range(3), range(4)]), "index has 2 levels"),
        (pd.Index([" a", *"bcdefghijkl"]), "would become the id 'a'.*not join back"),
        (pd.Index([1, *"bcdefghijkl"]), "would become the id '1'"),
    ],
)
def test_an_index_that_could_not_be_joined_on_is_refused(areas, events, index, message):
    with refused(f"regions: .*{message}"):
        target(areas.set_axis(index), events)


@pytest.mark.parametrize(
    "keywords",
    [
        {"targets": {"y": pd.DataFrame({"zone": AREA})}},
        {"targets": {"y": pd.Series(AREA, name="area").value_counts()}},
        {
            "trips": {
                "path": pd.DataFrame({"a": AREA, "b": AREA}),
                "origin": "a",
                "destination": "b",
            }
        },
        {"trips": {"path": pd.crosstab(AREA, AREA), "matrix": {"rows": "origins"}}},
    ],
)
def test_ids_from_one_are_not_taken_for_row_numbers(areas, keywords):
    with refused(r"match the column 'area' of regions.*`set_index\('area'\)`"):
        eupas.build(regions=areas.reset_index(), **keywords)


def test_row_numbers_align_a_frame_with_its_own_columns(areas, events):
    areas = areas.reset_index().assign(y=COUNTS, age=np.arange(12) % 5 + 3).iloc[::-1]
    joined = pd.DataFrame(events.sjoin(areas)[["index_right"]])
    city = eupas.build(
        regions=areas,
        targets={"y": areas.y.sort_index(), "joined": {"path": joined, "place": "index_right"}},
        attributes={"own": areas[["age"]]},
    ).data
    assert city.targets["y"].tolist() == city.targets["joined"].tolist() == COUNTS
    assert city.attributes["age"].tolist() == areas.age.sort_index().tolist()


def test_row_numbers_do_not_align_two_tables(areas):
    codes = pd.DataFrame({"code": [f"T{i}" for i in IDS], "y": COUNTS})
    shuffled = codes.iloc[::-1].reset_index(drop=True)
    with refused(r"column 'code' of targets\['y'\] differs.*`set_index\('code'\)` on both"):
        target(areas.reset_index(drop=True).assign(code=codes.code), shuffled)
    with refused(r"Neither the index of targets\['y'\] nor a column"):
        target(areas, pd.Series(COUNTS[:11]))
    with refused(r"Neither the index of targets\['y'\] nor a column"):
        target(areas.set_axis(areas.index[::-1] - 1), pd.Series(COUNTS))
