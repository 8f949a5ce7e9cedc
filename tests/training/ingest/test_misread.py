"""Small cities that each have one trait of real files, through the commands."""

import json
import shlex
import shutil

import numpy as np
import pytest
from typer.testing import CliRunner

from eupas.cli import cli
from eupas.model.errors import EupasError
from eupas.model.storage.city import load_city
from tests import needs

CASES = sorted(path.parent.name for path in needs.SHARED.glob("misread/*/expected.json"))


def run(*arguments):
    result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize("case", CASES or ["absent"])
def test_the_city_has_its_right_values(case, tmp_path, monkeypatch):
    for file in needs.shared(f"misread/{case}").rglob("*.*"):
        copy = tmp_path / file.relative_to(needs.SHARED / "misread" / case)
        copy.parent.mkdir(exist_ok=True)
        shutil.copyfile(file, copy)
    monkeypatch.chdir(tmp_path)
    expected = json.loads((tmp_path / "expected.json").read_text())
    try:
        if (init := tmp_path / "init.txt").exists():
            run(*shlex.split(init.read_text())[1:])
        run("build", "city.toml", "-o", "city")
    except EupasError as error:
        if "or_error_naming" not in expected:
            raise
        assert expected["or_error_naming"] in str(error)
        return
    city = load_city(tmp_path / "city")
    inputs = city.report["inputs"]
    notes = {name: " ".join(entry["notes"]) for name, entry in inputs.items()}
    assert len(city) == expected["regions"]
    if "or_note_naming" in expected and expected["or_note_naming"] in " ".join(notes.values()):
        return
    assert {name: inputs[name]["placed"] for name in expected["placed"]} == expected["placed"]
    for name, values in expected.get("values", {}).items():
        found = [city.targets[name][city.row(region)] for region in values]
        np.testing.assert_allclose(found, np.array([*values.values()], dtype=float))
    for name, categories in expected.get("categories", {}).items():
        assert list(city.tables[name].categories) == categories
    for name, word in expected.get("note", {}).items():
        assert word in notes[name]
