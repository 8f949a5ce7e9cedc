import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from eupas.cli import cli
from eupas.model.attacks.push import push
from eupas.model.attacks.report import report
from eupas.model.predictor import Predictor
from eupas.model.schemas.robustness import FgsmRequest, NoiseRequest, PushRequest
from eupas.model.settings import settings_for
from eupas.reports.page import render
from eupas.training.fit.trainer import train
from tests.app.page.actions import numbers, roughly
from tests.app.page.awkward import IMAGE, SCRIPT, awkward
from tests.conftest import CPU


def test_the_command_writes_one_page_with_every_part(checkpoint, checkpoint_dir, show, tmp_path):
    path = tmp_path / "sent.html"
    arguments = ["attack", str(checkpoint_dir), "--steps", "1", "--restarts", "0", "--nearest", "1"]
    assert CliRunner().invoke(cli, [*arguments, "-o", str(path)]).exit_code == 0
    page = show(path.read_text("utf-8"))
    expect(page.locator("h2")).to_contain_text(
        ["Crime", "Check-ins", "Land-use", "Crime forecasts"]
    )
    expect(page.locator("svg.chart")).to_have_count(5)
    expect(page.locator("svg.map path")).to_have_count(5 * len(checkpoint.city))
    expect(page.locator("svg.chart").first).to_contain_text("10%")
    for text in ("synthetic", checkpoint.digest, "Control: random changes", "Step size", "Seed"):
        expect(page.locator("body")).to_contain_text(text)


def test_names_stay_text_and_figures_are_the_reports(checkpoint, predictor, show):
    odd = replace(checkpoint, city=awkward(checkpoint.city))
    found = report(odd, predictor, FgsmRequest(tasks=["crime"], region_ids=["007", "=1+1", SCRIPT]))
    page = show(render(found, odd))
    expect(page.locator("script, img")).to_have_count(0)
    for name in (SCRIPT, "=1+1", IMAGE):
        expect(page.get_by_role("cell", name=name, exact=True)).to_be_visible()
    task = found.tasks["crime"]
    shown = page.locator("tr.lead td").all_inner_texts()[1:]
    assert [*map(float, shown)] == pytest.approx([task.clean.mae, task.attacked.mae], rel=0.01)
    most = odd.city.row(task.most_moved[0].region_id)
    expect(page.locator("svg.map path").nth(most)).to_have_attribute("fill", "#702a20")


@pytest.mark.parametrize("asked", [NoiseRequest(steps=1), FgsmRequest(epsilon=0)])
def test_a_city_without_polygons_has_no_map(checkpoint, predictor, show, asked):
    bare = replace(checkpoint, city=replace(checkpoint.city, geography=None, names=None))
    asked = asked.model_copy(update={"tasks": ["crime", "land_use", "forecast:crime"]})
    page = show(render(report(checkpoint, predictor, asked), bare))
    expect(page.locator("svg.map")).to_have_count(0)
    expect(page.locator("svg.chart")).to_have_count(3)


@pytest.mark.parametrize(
    ("asked", "condition"),
    [
        (FgsmRequest(), "If every count may be off by 10%, "),
        (
            FgsmRequest(tables=["pois", "land_use"], region_ids=["3"], slack=2, epsilon=0.5),
            "If every count of places and land use in .* 3 may be off by 50% plus 2, ",
        ),
        (NoiseRequest(steps=1, tasks=["service_calls"]), "If 10% of the (records are|counts gain)"),
    ],
)
def test_it_opens_in_plain_words_and_has_no_raw_name(renamed, show, asked, condition):
    found = report(*renamed, asked)
    page, task = show(render(found, renamed[0])), found.tasks["service_calls"]
    expect(page.locator("h3")).to_contain_text(["What was tested", "What was found"])
    line = page.locator("#found li", has_text="Service calls").inner_text()
    said = re.search(f"{condition}.*error \\w+ from (.+) to (.+) service calls a region", line)
    assert numbers(" ".join(said.groups()[-2:])) == roughly([task.clean.mae, task.attacked.mae])
    text = page.title() + page.locator("body").text_content()
    assert "New York" in text
    assert not re.findall(r"\w+_\w+|new-york|pois\b|checkin", text, re.IGNORECASE)


@pytest.fixture(scope="module")
def renamed(city):
    targets = {"service_calls": city.targets["crime"], "checkin": city.targets["checkin"]}
    city = replace(city, name="new-york", targets=targets, histories={}, kinds={})
    checkpoint = train(city, settings_for("eupas", epochs=1), CPU)
    return checkpoint, Predictor.restore(checkpoint, CPU)


def test_forecasts_alone_with_their_false_reports(checkpoint, predictor, show):
    odd = replace(checkpoint, city=awkward(checkpoint.city))
    found = report(odd, predictor, FgsmRequest(tasks=["forecast:crime"], nearest=2))
    page, task = show(render(found, odd)), found.forecasts["crime"]
    expect(page.locator("script, img")).to_have_count(0)
    expect(page.locator("#found li")).to_contain_text(f"{task.summary} {task.hot_spots.summary}")
    shown = page.locator("tr.lead td").all_inner_texts()[1:]
    assert [*map(float, shown)] == roughly([task.clean.deviance, task.attacked.deviance])
    flips = [f for each in (task.hot_spots, task.top_flips) for f in (*each.on, *each.off)]
    cells = page.locator(".flips td:last-child").all_inner_texts()
    assert numbers(" ".join(cells)) == [flip.reports for flip in flips]
    assert not re.findall(r"forecast:|model estimates", page.locator("body").text_content())


def test_a_push_report(checkpoint, predictor, show):
    found = push(checkpoint, predictor, PushRequest(region_id="3", targets=["crime"]))
    page = show(render(found, checkpoint))
    expect(page.locator("h1")).to_contain_text(checkpoint.city.names[3])
    lowest, prediction, highest = map(float, page.locator("td").all_inner_texts()[1:])
    assert lowest < prediction < highest
