from html import unescape

import pytest
from typer.testing import CliRunner

from eupas.cli import cli
from eupas.model.errors import EupasError
from eupas.model.questions.question import answer
from eupas.model.questions.registry import QUESTIONS

CASES = [
    ("records", "--epsilon 0.05 --wrong 2 --top 3", {"epsilon": 0.05, "wrong": 2, "top": 3}),
    (
        "certify",
        "--slack 1 --table pois --region 4",
        {"slack": 1, "tables": ["pois"], "region_ids": [4]},
    ),
]


@pytest.fixture
def run(checkpoint_dir):
    def run(command, *options):
        arguments = [command, str(checkpoint_dir), "--device", "cpu", "--target", "crime", *options]
        return CliRunner().invoke(cli, arguments, catch_exceptions=False).stdout

    return run


@pytest.mark.parametrize(("command", "options", "fields"), CASES, ids=["records", "certify"])
def test_the_report_is_the_models_as_json_text_and_a_page(
    run, checkpoint, predictor, tmp_path, command, options, fields
):
    question, page = QUESTIONS[command], tmp_path / "report.html"
    expected = answer(
        question, question.request(targets=["crime"], **fields), checkpoint, predictor
    )
    assert question.answer.model_validate_json(run(command, *options.split(), "--json")) == expected
    shown, found = run(command, *options.split(), "-o", str(page)), expected.targets["crime"]
    assert found.summary in " ".join(shown.split())
    highest = max(found.regions, key=lambda region: region.prediction).region_id
    for text in (found.summary, checkpoint.city.names[checkpoint.city.row(highest)]):
        assert text in unescape(page.read_text())


def test_a_bad_option_is_named(run):
    with pytest.raises(EupasError, match="--wrong"):
        run("records", "--wrong", "-1")
