import shutil
import sys

import numpy as np
import pytest
import shapely

from eupas.model.errors import EupasError
from eupas.model.storage.city import save_city
from eupas.training.datasets import download
from eupas.training.datasets.benchmarks import fetch_city
from eupas.training.datasets.synthetic import generate_city
from eupas.training.geography import measure
from tests import needs, servers
from tests.writing import room_for


@pytest.fixture(autouse=True)
def _empty_cache_and_no_real_host(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(download, "HOST", f"http://127.0.0.1:{servers.free_port()}")


def test_manhattan_has_its_published_totals(manhattan):
    assert manhattan.ids == tuple(map(str, range(180)))
    assert manhattan.trips.sum() == 9_332_740
    assert manhattan.observed.sum(0).tolist() == [35_335, 106_902, 516_187]
    assert [len(t.categories) for t in manhattan.tables.values()] == [26, 11]
    assert len(set(manhattan.districts)) == 13


def test_chicago_comes_from_a_url_and_then_from_the_cache():
    port = servers.free_port()
    url = f"http://127.0.0.1:{port}"
    command = [
        sys.executable,
        "-m",
        "http.server",
        port,
        "-b",
        "127.0.0.1",
        "-d",
        needs.shared("benchmarks"),
    ]
    with servers.running(command):
        servers.eventually(lambda: servers.accepts_connections(url))
        with pytest.raises(EupasError, match="answered 404"):
            fetch_city("chicago", f"{url}/elsewhere")
        fetch_city("chicago", url)
    city = fetch_city("chicago")
    busiest = np.argsort(-city.trips.sum(axis=1))[:3]
    assert {city.names[row] for row in busiest} == {"NEAR NORTH SIDE", "LOOP", "OHARE"}
    assert city.observed.sum(0).tolist() == [18_200, 167_232, 24_350]


def test_with_no_network_the_error_offers_a_mirror():
    with pytest.raises(EupasError, match=r"no network.*--mirror"):
        fetch_city("manhattan")


def test_a_changed_file_is_refused_and_a_damaged_cache_is_fetched_again(tmp_path):
    mirror = shutil.copytree(
        needs.shared("benchmarks"), tmp_path / "m", copy_function=shutil.copyfile
    )
    fetch_city("chicago", str(mirror))
    next(download.cache_folder().rglob("mob-adj.npy")).write_bytes(b"damaged")
    assert fetch_city("chicago", str(mirror)).trips.sum() == 5_501_572
    next(mirror.rglob("data_NY/mob-adj.npy")).write_bytes(b"changed")
    with pytest.raises(EupasError, match=r"mob-adj\.npy .* checksum"):
        fetch_city("manhattan", str(mirror))


@pytest.mark.parametrize("regions", [9, 250_001])
def test_the_generated_city_keeps_to_the_limits(regions):
    with pytest.raises(EupasError, match="at least 10 regions and at most 250,000"):
        generate_city(regions)


@pytest.mark.parametrize("regions", [10, 333])
def test_the_generated_city_is_seeded_and_tiles_its_land(regions, tmp_path):
    first, again, other = (
        save_city(generate_city(regions, seed), tmp_path / "c") for seed in (1, 1, 2)
    )
    assert first == again != other
    city = generate_city(regions)
    shapes = city.geography.shapes
    assert (len(city), city.synthetic) == (regions, True)
    assert shapely.union_all(shapes).area == pytest.approx(shapely.area(shapes).sum())
    assert city.geography.areas.max() < 1


def test_areas_are_in_square_km_and_a_hairline_gap_is_a_border():
    geography = measure(shapely.box([0, 0.01001, 0.03], 60, [0.01, 0.02, 0.04], 60.01))
    assert geography.areas[0] == pytest.approx(0.558 * 1.114, rel=0.01)
    assert geography.borders.tolist() == [[0, 1], [1, 0]]


def test_a_download_that_fills_the_disk_leaves_nothing_in_the_cache():
    with room_for(10), pytest.raises(EupasError, match=r"Cannot write .*too large"):
        fetch_city("chicago", str(needs.shared("benchmarks")))
    assert not [path for path in download.cache_folder().rglob("*") if path.is_file()]
