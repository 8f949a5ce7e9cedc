"""Pretraining, and training from a base, through the commands and the library."""

import json
import re

import pytest
from typer.testing import CliRunner

import eupas
from eupas.cli import cli
from eupas.model.storage.city import save_city


def run(*arguments):
    done = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    return " ".join(done.stdout.split())


def test_the_commands_and_the_library_agree(teachers, tmp_path):
    cities, new = [eupas.City(city) for city in teachers], eupas.generate(24)
    for city in (*cities, new):
        city.save(tmp_path / city.name)
    folders, options = [tmp_path / city.name for city in cities], ["--device", "cpu"]
    said = run("pretrain", *folders, "-o", tmp_path / "base", "--steps", 20, *options)
    base = eupas.pretrain(cities, steps=20, device="cpu")
    assert "Cities: town 1, town 2 and town 3" in said
    assert f"Wrote base {base.digest}" in said
    assert eupas.load_base(tmp_path / "base").card == base.card
    assert "MAE in a city left out" in base._repr_html_()

    options += ["--from", tmp_path / "base", "--epochs", 2, "--set", "defence=0"]
    said = run("train", tmp_path / new.name, "-o", tmp_path / "model", *options)
    model = eupas.train(new, base=base, epochs=2, defence=0, device="cpu")
    assert f"Wrote checkpoint {model.checkpoint.digest}" in said
    assert re.search(r"Matched polygons; trips; pois \(\d+ of \d+ by name\)", said)
    assert "The base does not know this city's attributes." in said

    (tmp_path / "base").rename(tmp_path / "gone")
    assert "random without the base" in run("evaluate", tmp_path / "model")
    report = json.loads(run("evaluate", tmp_path / "model", "--json"))
    assert report["base"]["corrected"] == ["crime", "checkin"]
    assert report["targets"]["crime"]["random_folds"]["without_base"]["mae"] > 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda city: eupas.pretrain(city), "cities: Give a list"),
        (lambda city: eupas.pretrain([3]), "cities: Give a path"),
        (lambda city: eupas.pretrain([city / "none"]), "is not a city: it does not exist"),
        (lambda city: eupas.pretrain([city], steps=0), "steps: Input should be greater"),
        (lambda city: eupas.pretrain([city], city), "Will not overwrite"),
        (lambda city: eupas.train(city, base=city), "is a city, not a base"),
        (lambda city: eupas.train(city, base=3), "base: Give a path"),
    ],
)
def test_mistakes(teachers, tmp_path, call, message):
    save_city(teachers[0], tmp_path)
    with pytest.raises(eupas.EupasError, match=message):
        call(tmp_path)


def test_a_base_is_no_checkpoint(base, tmp_path):
    eupas.Base(base).save(tmp_path)
    with pytest.raises(eupas.EupasError, match="load_base"):
        eupas.load(tmp_path)
