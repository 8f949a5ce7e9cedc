"""The build inside another program: it changes nothing there, and stays off the network."""

import gzip
import json
import re
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pyogrio
import pyproj.network
import pytest
import shapely

from eupas.model.errors import EupasError
from eupas.training.ingest.readers import gdal
from eupas.training.ingest.spatial.crs import proj_offline
from tests.training.ingest.town import geojson, lat, lines, lon, per_region, refused, square

HOST = """
import csv, importlib, os, pkgutil, sys, warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# What these do on import is their own affair.
import h3, pyarrow.csv, pyarrow.parquet, pydantic, pyogrio, pyproj.network
import scipy.ndimage, scipy.sparse, shapely

if sys.argv[1] == "own settings":
    csv.field_size_limit(10)
    pyproj.network.set_network_enabled(True)
    pyogrio.set_gdal_config_options({"GDAL_HTTP_PROXY": "host://own"})
    os.environ["no_proxy"] = "127.0.0.1"
    warnings.simplefilter("error", RuntimeWarning)

def state():
    with ThreadPoolExecutor(1) as new_thread:
        default = new_thread.submit(pyproj.network.is_network_enabled).result()
    keys = "GDAL_HTTP_PROXY", "GDAL_HTTPS_PROXY", "CPL_VSIL_CURL_ALLOWED_FILENAME"
    return (
        csv.field_size_limit(), pyproj.network.is_network_enabled(), default,
        [*map(pyogrio.get_gdal_config_option, keys)], dict(os.environ), [*warnings.filters],
    )

def unchanged(*_):
    assert state() == before, [(a, b) for a, b in zip(before, state()) if a != b]

before = state()
from eupas.model.errors import EupasError
from eupas.training import ingest
for module in pkgutil.walk_packages(ingest.__path__, ingest.__name__ + "."):
    importlib.import_module(module.name)
unchanged()
city = ingest.build.build_city(ingest.config.load_spec(Path("city.toml")), unchanged)
unchanged()
with ThreadPoolExecutor(1) as thread:
    thread.submit(ingest.build.build_city, ingest.config.load_spec(Path("city.toml"))).result()
unchanged()
Path("areas.geojson").write_text('{"type": "FeatureCollection", "features": [{')
try:
    ingest.build.build_city(ingest.config.load_spec(Path("city.toml")))
except EupasError:
    unchanged()
    print(city.tables["pois"].counts.sum())
"""


@pytest.fixture
def server(monkeypatch, tmp_path_factory):
    """Its address, and a function that gives its log of requests.

    It has its own process, since GDAL and PROJ can hold the interpreter's lock while they wait.
    """
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    log = tmp_path_factory.mktemp("server") / "log"
    command = [sys.executable, "-u", "-m", "http.server", "0", "--bind", "127.0.0.1"]
    with (
        log.open("w") as file,
        subprocess.Popen(command, cwd=log.parent, stdout=subprocess.PIPE, stderr=file) as running,
    ):
        port = re.search(r"port (\d+)", running.stdout.readline().decode())[1]
        yield f"http://127.0.0.1:{port}", log.read_text
        running.terminate()


def linked_crs(address):
    link = {"type": "link", "properties": {"href": address}}
    return geojson([({"kind": "bar"}, shapely.Point(lon(1), lat(1)))], crs=link)


def in_new_thread(function, *arguments):
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(function, *arguments).result()


@pytest.mark.parametrize("host", ["defaults", "own settings"])
def test_importing_building_and_failing_leave_the_process_as_it_was(town, host):
    areas = json.loads((town.folder / "areas.geojson").read_text())
    areas["features"][0]["geometry"]["coordinates"][0].pop()  # GDAL warns of an open ring.
    town.write("areas.geojson", json.dumps(areas))
    to_metres = pyproj.Transformer.from_crs(4326, 3857, always_xy=True).transform
    huge = shapely.transform(square(1), to_metres, interleaved=False).segmentize(1).wkt
    assert len(huge) > 131_072
    town.write("p.csv", f'kind,shape\nbar,"{huge}"\n')
    town.spec(pois='path = "p.csv"\nplace = { geometry = "shape", crs = 3857 }')
    command = [sys.executable, "-c", HOST, host]
    done = subprocess.run(command, cwd=town.folder, capture_output=True, text=True, check=False)
    assert (done.stderr, done.stdout) == ("", "1.0\n")


def test_a_linked_crs_is_not_fetched_and_the_host_can_still_fetch(town, server):
    address, asked = server
    assert per_region(town.places(linked_crs(address), "", "p.geojson")) == {"1": 1}
    assert not asked()
    pyogrio.read_info(town.folder / "p.geojson")
    assert asked()


@pytest.mark.parametrize("name", ["p.geojson", "p.geojson.gz", "p.gdalg.json"])
@pytest.mark.parametrize("prefix", ["", "/vsicurl/", "/vsicurl_streaming/"])
def test_a_file_that_stands_for_an_address_is_refused(town, server, name, prefix):
    address, asked = server
    remote = f"{prefix}{address}/{name}.geojson"
    text = (
        f'<OGRVRTDataSource><OGRVRTLayer name="p"><SrcDataSource>{remote}</SrcDataSource>'
        "</OGRVRTLayer></OGRVRTDataSource>"
    )
    if "gdalg" in name:
        line = f"gdal vector pipeline ! read {remote}"
        text = json.dumps({"type": "gdal_streamed_alg", "command_line": line})
    with refused(name):
        town.places(gzip.compress(text.encode()) if name.endswith("gz") else text, "", name)
    assert not asked()


def test_a_link_in_kml_is_not_followed(town, server):
    address, asked = server
    kml = (
        f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document><NetworkLink><Link><href>{address}'
        f"/a.kml</href></Link></NetworkLink><Placemark><styleUrl>{address}/s.kml#s</styleUrl>"
        f"<Point><coordinates>{lon(1)},{lat(1)}</coordinates></Point></Placemark></Document></kml>"
    )
    town.write("p.kml", kml)
    assert per_region(town.build(pois='path = "p.kml"')) == {"1": 1}
    assert not asked()


def test_other_threads_keep_their_network_and_warnings(town, server):
    address, asked = server
    path = town.write("p.geojson", linked_crs(address))
    with (
        warnings.catch_warnings(record=True, action="always") as seen,
        gdal.offline(),
        gdal.quiet(),
    ):
        warnings.warn("ours", RuntimeWarning, stacklevel=1)
        in_new_thread(warnings.warn, "theirs", RuntimeWarning)
        messages = [str(warning.message) for warning in seen]
        in_new_thread(pyogrio.read_info, path)
    assert asked() and messages == ["theirs"]


def test_a_file_that_cannot_be_opened_leaves_no_handler_for_gdal_to_call(town):
    """It would be called after it was freed, at GDAL's next error, and end the process."""
    path, top = (
        town.write("p.gpkg", b"SQLite format 3\0 and no more"),
        gdal._GDAL.CPLGetErrorHandler,
    )
    before = top(None)
    with pytest.raises(pyogrio.errors.DataSourceError), gdal.guarded():
        pyogrio.read_info(path)
    assert top(None) == before


def test_a_grid_is_not_fetched_though_the_host_allows_it(town, server):
    address, asked = server
    crs = f"+proj=longlat +ellps=clrk66 +nadgrids={address}/g.tif"
    place = f'place = {{ x = "x", y = "y", crs = "{crs}" }}'
    pyproj.network.set_network_enabled(True)
    try:
        with suppress(EupasError):
            town.places(lines("kind,x,y", [("bar", lon(1), lat(1))]), place)
        with proj_offline():
            assert not pyproj.network.is_network_enabled()
            assert in_new_thread(pyproj.network.is_network_enabled)
        assert pyproj.network.is_network_enabled()
    finally:
        pyproj.network.set_network_enabled(None)
    assert not asked()
