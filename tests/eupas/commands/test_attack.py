import json

import pytest
from typer.testing import CliRunner

from eupas.cli import cli
from eupas.model.attacks.report import report
from eupas.model.errors import EupasError
from eupas.model.schemas.report import Report
from eupas.model.schemas.robustness import PgdRequest


@pytest.fixture
def attack(checkpoint_dir):
    def run(options, *more):
        arguments = ["attack", str(checkpoint_dir), "--device", "cpu", *options.split(), *more]
        result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


def test_json_is_the_report_that_the_options_ask_for(attack, checkpoint, predictor, tmp_path):
    options = "--json --epsilon 0.2 --steps 2 --task crime --table pois --region 3 --region 4"
    printed = attack(options, "-o", str(tmp_path / "report.json"))
    request = PgdRequest(epsilon=0.2, steps=2, tasks=["crime"], tables=["pois"], region_ids=[3, 4])
    assert Report.model_validate_json(printed) == report(checkpoint, predictor, request)
    assert json.loads((tmp_path / "report.json").read_text()) == json.loads(printed)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--method fgsm --task land_use", "nmi_to_clean"),
        ("--method noise --task crime --task forecast:crime --steps 1", "poisson at 0.9"),
        ("--push 7", "lowest"),
    ],
)
def test_the_report_is_shown_and_written_as_a_page(attack, checkpoint, tmp_path, options, expected):
    shown = attack(options, "-o", str(tmp_path / "report.html"))
    assert expected in shown and "not a real place" in shown
    assert checkpoint.digest in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_forecast_is_shown_with_its_false_reports(attack, tmp_path):
    path = tmp_path / "report.json"
    shown = " ".join(
        attack("--method fgsm --task forecast:crime --nearest 1 -o", str(path)).split()
    )
    task = Report.model_validate_json(path.read_text()).forecasts["crime"]
    (flip,) = task.hot_spots.on
    assert "forecast:crime deviance top_changed" in shown and task.sentences() in shown
    assert f"Reports to join the hot spots: {flip.region_id} ({flip.reports})" in shown


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--epsilon nan", "--epsilon: .*finite"),
        ("--step-size 3", "--step-size: .*2"),
        ("--steps 2000 --restarts 9", "at most 10,000"),
        ("--method fgsm --restarts 2", "--restarts does not apply to --method fgsm"),
        ("--push 1 --region 2", "--region does not apply to --push"),
        ("--push 1 --method noise", "always uses PGD"),
        ("--task crim", "Did you mean 'crime'"),
        ("-o report.pdf", ".html or .json"),
        ("-o no/such/report.html", "no folder"),
    ],
)
def test_a_mistake_is_named(attack, options, message):
    with pytest.raises(EupasError, match=message):
        attack(options)
