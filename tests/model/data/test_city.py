from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from scipy.sparse import csr_array

from eupas.model.data.city import Table, TargetKind
from eupas.model.data.history import History
from eupas.model.data.neighbours import neighbour_matrix
from eupas.model.errors import EupasError, NotFoundError
from eupas.model.storage.city import load_city, save_city


def test_a_city_comes_back_whole(city, tmp_path):
    targets = {"é/1": np.where(np.arange(60) < 20, np.nan, -np.arange(60) / 7)}
    city = replace(
        city,
        targets=targets,
        histories={},
        districts=(None, *city.districts[1:]),
        report={"a": [1]},
    )
    save_city(city, tmp_path / "city")
    loaded = load_city(tmp_path / "city")
    for name in ("name", "ids", "names", "districts", "synthetic", "benchmark", "credit", "report"):
        assert getattr(loaded, name) == getattr(city, name)
    assert (loaded.trips != city.trips).nnz == 0
    np.testing.assert_equal(dict(loaded.targets), targets)
    for name, table in city.tables.items():
        np.testing.assert_equal(vars(loaded.tables[name]), vars(table))
    for name in ("wkb", "centres", "areas", "borders"):
        np.testing.assert_equal(getattr(loaded.geography, name), getattr(city.geography, name))


def test_kinds_attributes_and_histories_come_back(city, tmp_path):
    history = History("week", date(2024, 1, 1), csr_array(np.eye(60, 9)))
    kinds = {"crime": TargetKind(True, (0, np.inf)), "checkin": TargetKind(False)}
    attributes = {"median.age": np.r_[np.nan, np.arange(59)]}
    save_city(
        replace(city, kinds=kinds, attributes=attributes, histories={"crime": history}), tmp_path
    )
    loaded = load_city(tmp_path)
    assert loaded.kinds == kinds
    np.testing.assert_equal(loaded.attributes, attributes)
    (found,) = loaded.histories.values()
    assert (found.period, found.start) == ("week", history.start)
    np.testing.assert_equal(found.counts.toarray(), np.eye(60, 9))


def test_the_optional_parts_may_be_absent(city, tmp_path):
    save_city(
        replace(city, targets={}, histories={}, names=None, geography=None, districts=None),
        tmp_path,
    )
    loaded = load_city(tmp_path)
    assert (loaded.targets, loaded.names, loaded.geography, loaded.districts) == ({}, *[None] * 3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"ids": ("1",) * 60}, "unique"),
        (
            {"tables": {}, "trips": csr_array((60, 60)), "geography": None, "attributes": {}},
            "Nothing describes",
        ),
        ({"kinds": {"crime": TargetKind(range=(0, 1))}}, "in region '0', outside its `range`"),
        ({"tables": {"pois": Table(("a",), -np.ones((60, 1)))}}, "'pois' must be finite"),
        ({"targets": {"y": np.ones(60)}}, "no variation"),
        ({"targets": {"y": np.r_[1, 2, np.full(58, np.nan)]}}, "known for 2 regions"),
    ],
)
def test_an_unusable_city_is_refused_with_the_cause(city, change, message):
    with pytest.raises(EupasError, match=message):
        replace(city, **change)


def test_a_misspelt_name_gets_a_suggestion(city):
    with pytest.raises(NotFoundError, match="Did you mean 'crime'"):
        city.target_column("Crimes")


def test_an_island_gets_its_nearest_regions_as_neighbours(city):
    borders = city.geography.borders
    island = replace(city.geography, borders=borders[:, (borders != 5).all(0)])
    found = neighbour_matrix(replace(city, geography=island))[[5]].indices
    assert set(found) == set(
        np.linalg.norm(island.centres - island.centres[5], axis=1).argsort()[1:3]
    )


def test_without_polygons_the_flows_find_most_real_neighbours(manhattan):
    real, found = neighbour_matrix(manhattan), neighbour_matrix(replace(manhattan, geography=None))
    assert not found.diagonal().any()
    assert (found != found.T).nnz == 0
    assert (real * found).sum() > 0.4 * real.sum() > 0.2 * found.sum()
