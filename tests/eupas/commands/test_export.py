import csv
from dataclasses import replace
from datetime import date

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from typer.testing import CliRunner

from eupas import to_frame
from eupas.cli import cli
from eupas.model.analysis.clustering import cluster
from eupas.model.data.history import History
from eupas.model.errors import EupasError
from eupas.model.questions.registry import TRENDS
from eupas.training.export import export
from tests.app.page.awkward import IDS, NAMES, SCRIPT, awkward


@pytest.fixture
def odd(checkpoint):
    city = awkward(checkpoint.city)
    crime = city.targets["crime"].copy()
    crime[3] = np.nan
    return replace(checkpoint, city=replace(city, targets={**city.targets, "crime": crime}))


@pytest.mark.parametrize("extension", [".parquet", ".geojson", ".GPKG"])
def test_geopandas_reads_back_every_answer(odd, tmp_path, extension):
    path = tmp_path / "new folder" / f"regions{extension}"
    export(odd, path, 4, False)
    frame = (geopandas.read_parquet if extension == ".parquet" else geopandas.read_file)(path)
    assert frame.crs.equals("EPSG:4326", ignore_axis_order=True)
    assert tuple(frame.region_id) == odd.city.ids
    assert tuple(frame.name) == odd.city.names
    assert frame.synthetic.all()
    assert shapely.hausdorff_distance(frame.geometry.values, odd.city.geography.shapes).max() < 1e-9
    np.testing.assert_array_equal(frame.cluster, cluster(odd.embeddings, odd.city, 4))
    np.testing.assert_array_equal(frame.crime_observed, odd.city.targets["crime"])
    for figure in ("prediction", "median", "lower", "upper", "extrapolated"):
        np.testing.assert_allclose(
            frame[f"checkin_{figure}"], getattr(odd.estimates, figure)[:, 1], 1e-6
        )
    np.testing.assert_allclose(frame.filter(like="embedding_"), odd.embeddings, atol=1e-6)


@pytest.mark.parametrize("extension", [".csv", ".parquet", ".geojson", ".gpkg"])
def test_a_long_enough_history_adds_its_trends(odd, tmp_path, extension):
    counts = np.random.default_rng(0).poisson(5.0, (60, 24)).astype(float)
    counts[8, :12] = 0
    histories = {
        name: History("month", date(2022, 1, 1), csr_array(counts[:, :periods]))
        for name, periods in [("crime", 24), ("checkin", 1)]
    }
    odd, path = (
        replace(odd, city=replace(odd.city, histories=histories)),
        tmp_path / f"a{extension}",
    )
    export(odd, path, 4, False)
    read = {".csv": pd.read_csv, ".parquet": pd.read_parquet}.get(extension, geopandas.read_file)
    frame, answer = read(path), to_frame(TRENDS.read(odd, TRENDS.request(target="crime")))
    assert "checkin_trend" not in frame
    assert frame.crime_trend[8] == "up"
    assert frame.crime_hot_spot.tolist() == answer.hot_spot.tolist()
    for column, field in [("recent", "recent"), ("change", "change"), ("change_high", "upper")]:
        np.testing.assert_allclose(frame[f"crime_{column}"], answer[field])


def test_a_csv_keeps_ids_and_holds_no_formula(odd, tmp_path):
    targets = {"=crime": odd.city.targets["crime"], "checkin": odd.city.targets["checkin"]}
    city = replace(odd.city, targets=targets, histories={})
    export(replace(odd, city=city, forecasts={}), tmp_path / "a.csv", None, False)
    with (tmp_path / "a.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))[: len(IDS)]
    assert [row["region_id"] for row in rows] == ["007", "'=1+1", SCRIPT, *IDS[3:]]
    names = [SCRIPT, "'=1+1", *NAMES[2:4], "'@SUM(A1)", "'\t+cmd", *NAMES[6:]]
    assert [row["name"] for row in rows] == names
    assert rows[3]["'=crime_observed"] == ""


@given(st.lists(st.text('=+-@ \t\r\n,"é1.A('), min_size=60, max_size=60))
def test_any_name_survives_a_csv_as_text(checkpoint, tmp_path_factory, names):
    path = tmp_path_factory.mktemp("names") / "a.csv"
    export(replace(checkpoint, city=replace(checkpoint.city, names=tuple(names))), path, 2, False)
    with path.open(newline="", encoding="utf-8") as file:
        cells = [row["name"] for row in csv.DictReader(file)]
    assert [cell.removeprefix("'") for cell in cells] == names
    for cell in cells:
        if cell.lstrip().startswith(tuple("=+-@")):
            assert np.isfinite(float(cell))


def test_a_csv_opens_as_points_inside_the_regions(odd, tmp_path):
    export(odd, tmp_path / "a.csv", None, False)
    frame = geopandas.read_file(tmp_path / "a.csv")
    assert frame.crs == "EPSG:4326"
    assert frame.region_id[0] == "007"
    assert shapely.contains(odd.city.geography.shapes, frame.geometry.values).all()


def test_a_geopackage_keeps_its_other_layers(checkpoint, tmp_path):
    path = tmp_path / "project.gpkg"
    geopandas.GeoSeries([shapely.Point(0, 0)], crs=4326).to_file(path, layer="mine")
    for k in (3, 5):
        export(checkpoint, path, k, False)
    assert set(geopandas.list_layers(path).name) == {"mine", "project"}
    layer = geopandas.read_file(path, layer="project")
    assert (len(layer), layer.cluster.nunique()) == (len(checkpoint.city), 5)


def test_a_city_without_polygons_exports_tables_only(checkpoint, tmp_path):
    bare = replace(checkpoint, city=replace(checkpoint.city, geography=None, names=None))
    export(bare, tmp_path / "a.parquet", None, False)
    assert tuple(pd.read_parquet(tmp_path / "a.parquet").region_id) == bare.city.ids
    with pytest.raises(EupasError, match=r"no polygons.*\.csv or \.parquet"):
        export(bare, tmp_path / "a.gpkg", None, False)


@pytest.mark.parametrize(
    ("name", "message"),
    [("a.xlsx", "Unknown file extension"), ("a!b.gpkg", "misread"), ("a;b.geojson", "misread")],
)
def test_a_bad_name_is_refused(checkpoint, tmp_path, monkeypatch, name, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(EupasError, match=message):
        export(checkpoint, tmp_path / name, None, False)
    assert not list(tmp_path.iterdir())


def test_the_command(checkpoint_dir, tmp_path):
    path = tmp_path / "a.csv"
    result = CliRunner().invoke(cli, ["export", str(checkpoint_dir), "-o", str(path), "--k", "3"])
    assert "Wrote 60 regions" in result.output
    assert pd.read_csv(path).cluster.nunique() == 3
