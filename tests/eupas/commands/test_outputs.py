"""What every command that writes must do when the disk fills, or another program is there too."""

import sqlite3
from contextlib import closing

import geopandas
import pytest
import shapely
from typer.testing import CliRunner

from eupas.cli import cli
from eupas.model.errors import EupasError
from eupas.training.export import export
from eupas.training.ingest.guess import draft
from tests.writing import room_for

COMMANDS = [
    "generate --regions 20 -o city",
    "init --regions regions.geojson --force -o city.toml",
    "attack CHECKPOINT --method fgsm --task crime -o report.html",
    "forecast CHECKPOINT -o next.csv",
    *(f"export CHECKPOINT --k 3 -o a.{end}" for end in ("csv", "parquet", "geojson", "gpkg")),
]


@pytest.fixture
def run(checkpoint, checkpoint_dir, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shapes = geopandas.GeoSeries(checkpoint.city.geography.shapes, crs=4326)
    geopandas.GeoDataFrame({"id": checkpoint.city.ids}, geometry=shapes).to_file("regions.geojson")

    def run(command):
        words = [str(checkpoint_dir) if word == "CHECKPOINT" else word for word in command.split()]
        return CliRunner().invoke(cli, words)

    return run


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_full_disk_leaves_the_old_output(command, run, tmp_path):
    assert run(command).exit_code == 0
    before, name = contents(tmp_path), command.split()[-1]
    size = max(len(data or "") for path, data in before.items() if name in path.parts)
    for room in (size // 2, size - 10):  # The last bytes are written as the file is closed.
        with room_for(room):
            error = run(command).exception
        assert isinstance(error, EupasError) and f"Cannot write {name}: " in str(error)
        assert contents(tmp_path) == before


def test_init_keeps_a_file_that_appears_while_it_works(run, tmp_path, monkeypatch):
    real = draft.draft

    def overtaken(*arguments):
        (tmp_path / "city.toml").write_text("# mine")
        return real(*arguments)

    monkeypatch.setattr(draft, "draft", overtaken)
    assert "--force" in str(run("init --regions regions.geojson").exception)
    assert (tmp_path / "city.toml").read_text() == "# mine"


def test_a_geopackage_that_is_being_edited_is_left_to_its_editor(checkpoint, tmp_path):
    path = tmp_path / "project.gpkg"
    geopandas.GeoSeries([shapely.Point(0, 0)], crs=4326).to_file(path, layer="mine")
    with closing(sqlite3.connect(path)) as editor:
        editor.executescript("PRAGMA journal_mode = WAL; CREATE TABLE notes (note TEXT)")
        with pytest.raises(EupasError, match=r"editing .*project\.gpkg"):
            export(checkpoint, path, 3, False)
    export(checkpoint, path, 3, False)
    assert set(geopandas.list_layers(path).name) == {"mine", "notes", "project"}
    assert list(tmp_path.iterdir()) == [path]
