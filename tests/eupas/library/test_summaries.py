"""What a notebook shows, and the plots."""

import io
from dataclasses import replace

import geopandas
import pytest
from IPython.core.formatters import DisplayFormatter
from matplotlib.figure import Figure

import eupas
from tests.app.page.awkward import IMAGE, SCRIPT, awkward

NAME = f"{IMAGE} $\\frac$ \x1b[2J"


@pytest.fixture(scope="module")
def odd(checkpoint):
    city = replace(awkward(checkpoint.city), name=NAME)
    city = replace(city, names=(NAME, *city.names[1:]))
    return eupas.Model(replace(checkpoint, city=city), device="cpu")


@pytest.fixture(scope="module")
def report(odd):
    return odd.robustness(eupas.FgsmRequest(tasks=["crime"]))


def shown(value):
    formats = DisplayFormatter().format(value)[0]
    html, text = formats["text/html"], formats["text/plain"]
    assert "<script" not in html and "<img" not in html and "\x1b" not in html + text
    assert len(text.splitlines()) < 32
    return html, text


def test_each_summary_is_short_and_keeps_text_as_text(odd, report):
    crime = odd.evaluation().targets["crime"]
    expected = [
        (odd.city, "36 months, 2022-01-01 to 2024-12-31"),
        (odd, "This city is synthetic"),
        (odd.evaluation(), f"{crime.random_folds.model.r2:.2f}"),
        (crime.backtest, f"{crime.backtest.last_year_mean.deviance:.4g}"),
        (report, "fgsm at epsilon 0.1"),
        (odd.push(eupas.PushRequest(region_id=SCRIPT, steps=1)), "Highest"),
        (odd.predict("crime"), "The first 5 of 60 rows"),
        (odd.forecast("crime"), "2025-01-01"),
        (odd.explain("crime", SCRIPT), "contribution"),
        (odd.shapes(), "60 rows"),
        (odd.records(), "Errors in the records"),
        (odd.certify(), "Proved limit"),
        (odd.brief("crime"), "Briefing"),
    ]
    for value, fact in expected:
        assert all(fact in form for form in shown(value))
    assert "&lt;img src=" in shown(odd)[0] and IMAGE in shown(odd)[1]
    assert "text/html" not in DisplayFormatter().format(eupas.PgdRequest())[0]


def test_a_built_city_shows_its_guesses_and_lost_rows(city):
    regions = geopandas.GeoDataFrame(geometry=city.geography.shapes).rename_axis("area")
    rows = geopandas.GeoDataFrame(
        {"area": [*range(60), 1, 2, SCRIPT, None], IMAGE: ["a", "b"] * 32}
    )
    built = eupas.build(regions=regions, tables={f"t{i}": rows for i in range(40)})
    assert "t0: took place = 'area', category = '<img" in shown(built)[1]
    assert "Rows missing or outside: t0 (2 of 64)" in shown(built)[1]
    html, text = shown(built.report)
    assert "&lt;script&gt;" in html and "and 28 more" in text
    assert ["t0", "64", "62", "1", "1"] in [line.split() for line in text.splitlines()]


def drawn(plot, *arguments):
    ax = Figure().subplots()
    assert plot(*arguments, ax=ax) is ax
    ax.figure.savefig(io.BytesIO())
    return ax


def test_a_history_is_drawn_with_its_backtest_and_forecast(odd):
    recorded, tested, ahead = drawn(eupas.plot_history, odd, "crime", "007", 2).lines
    history = eupas.to_frame(odd.history("crime", "007"))
    assert list(recorded.get_ydata()) == list(history.observed)
    assert list(tested.get_ydata()) == list(history.prediction.dropna())
    assert list(ahead.get_ydata()) == list(
        eupas.to_frame(odd.forecast("crime", "007", 2)).prediction
    )
    assert len(drawn(eupas.plot_history, odd, "crime", 59, 0).lines) == 2


def test_a_backtest_is_drawn_beside_the_plain_methods(odd):
    bars = drawn(eupas.plot_backtest, odd, "checkin").patches
    scores = eupas.to_frame(odd.evaluation().targets["checkin"].backtest)
    assert [bar.get_width() for bar in bars] == list(scores.deviance)


def test_a_report_on_forecasts_alone_is_summarised_and_drawn(odd):
    found = odd.robustness(eupas.NoiseRequest(tasks=["forecast:crime"], steps=1, nearest=1))
    task, text = found.forecasts["crime"], " ".join(shown(found)[1].split())
    assert "forecast:crime Deviance" in text and task.summary in text
    curve = drawn(eupas.plot_attack, found).lines[0]
    assert list(curve.get_ydata()) == [point.metrics.deviance for point in task.curve]


def test_an_attack_is_drawn_with_its_controls(odd, report):
    noise = odd.robustness(eupas.NoiseRequest(tasks=["land_use"], steps=1, k=3))
    for found, (name, task) in ((r, *r.tasks.items()) for r in (report, noise)):
        curve, *controls, clean = drawn(eupas.plot_attack, found, name).lines
        points = [[p.epsilon, getattr(p.metrics, task.metric)] for p in task.curve]
        assert curve.get_xydata().tolist() == points and len(controls) == 2
        assert clean.get_ydata()[0] == getattr(task.clean, task.metric)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m, r: eupas.plot_attack(r, "crim"), "Unknown task 'crim'. Did you mean 'crime'"),
        (lambda m, r: eupas.plot_attack(m), "report: .* not Model"),
        (lambda m, r: eupas.plot_backtest(m, "crim"), "Unknown target 'crim'"),
        (lambda m, r: eupas.plot_backtest(r, "crime"), "model: .* not Report"),
        (lambda m, r: eupas.plot_history(m, "crime", 59, ax=Figure()), "ax: .* not Figure"),
    ],
)
def test_a_plot_names_its_bad_argument(odd, report, call, message):
    with pytest.raises(eupas.EupasError, match=message):
        call(odd, report)
