"""What a notebook shows of each answer. Importing this registers them."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from pydantic import BaseModel

from eupas.client.tables import main_list, records
from eupas.model.analysis.base_words import transferred_caution, use_in_words
from eupas.model.schemas.backtest import Backtest
from eupas.model.schemas.base import Message, Request
from eupas.model.schemas.briefing import Briefing
from eupas.model.schemas.certificate import Certificate
from eupas.model.schemas.cities import ModelCard
from eupas.model.schemas.evaluation import Evaluation, TargetEvaluation
from eupas.model.schemas.records import RecordsReport
from eupas.model.schemas.report import PushReport, Report, ReportHeader, figure
from eupas.model.schemas.summary import Row, Summary, summary_of

METRICS = {
    "mae": "MAE",
    "nmi": "NMI",
    "nmi_to_clean": "NMI to clean clusters",
    "mean_shift": "Mean shift",
    "deviance": "Deviance",
}
_FIRST_ROWS = 5


def methods_of(backtest: Backtest) -> dict[str, Any]:
    methods = {
        "Model": backtest.model,
        "Last year's mean": backtest.last_year_mean,
        "Same period last year": backtest.same_period_last_year,
    }
    return {name: scores for name, scores in methods.items() if scores}


@summary_of.register
def _card(card: ModelCard) -> Summary:
    facts = {
        "Regions": f"{card.regions:,}",
        "Inputs": ", ".join(f"{name} ({len(kinds):,})" for name, kinds in card.tables.items()),
        "Checkpoint": card.checkpoint,
    }
    rows = []
    for name, target in card.evaluation.targets.items():
        history, row = card.histories.get(name), _held_out(name, target)
        shown = "Target", "Held-out MAE", "Without the base", "Ridge's MAE", "R²"
        rows.append({key: row[key] for key in shown})
        if history:
            rows[-1]["Forecasts after"] = str(history.recorded.end)
        if backtest := target.backtest:
            rows[-1]["Gain on last year's mean"] = _gain(backtest)
    title = f"Model: {card.model}, trained on {card.city}"
    notes = card.limits[:1] if card.synthetic else []
    notes += use_in_words(card.base) if card.base else []
    return Summary(title, {k: v for k, v in facts.items() if v}, [rows], notes)


@summary_of.register
def _evaluation(evaluation: Evaluation) -> Summary:
    tested = {name: t.backtest for name, t in evaluation.targets.items() if t.backtest}
    forecasts = [
        {"Backtest": name}
        | {method: f"{scores.deviance:.4g}" for method, scores in methods_of(backtest).items()}
        | {"Gain": _gain(backtest)}
        for name, backtest in tested.items()
    ]
    notes = ["A backtest's figures are Poisson deviances. Lower is better."] if tested else []
    notes += [f"{name}: {b.summary}" for name, b in tested.items() if not b.beats_plain_methods]
    if scores := evaluation.land_use:
        notes.append(
            f"Land use at k = {evaluation.clusters}: NMI {scores.nmi:.3f}, ARI {scores.ari:.3f}."
        )
    held_out = [_held_out(name, target) for name, target in evaluation.targets.items()]
    notes += [] if held_out else ["This city has no target with recorded values."]
    return Summary("Evaluation", {}, [held_out, forecasts], notes)


def _held_out(name: str, target: TargetEvaluation) -> dict[str, str]:
    folds, spatial = target.random_folds, target.spatial_folds
    return {
        "Target": name,
        "Held-out MAE": figure(folds.model.mae),
        "Without the base": figure(folds.without_base.mae) if folds.without_base else "",
        "Ridge's MAE": figure(folds.ridge.mae),
        "R²": f"{folds.model.r2:.2f}",
        "R², spatial folds": f"{spatial.model.r2:.2f}" if spatial else "",
        "In the 90% interval": f"{target.coverage:.0%}",
    }


def _gain(backtest: Backtest) -> str:
    return f"{backtest.model.gain_on(backtest.last_year_mean):.1%}"


@summary_of.register
def _backtest(backtest: Backtest) -> Summary:
    rows = [
        {
            "Method": method,
            "Poisson deviance": f"{scores.deviance:.4g}",
            "MAE": figure(scores.mae),
            "In the 90% interval": "" if scores.coverage is None else f"{scores.coverage:.0%}",
        }
        for method, scores in methods_of(backtest).items()
    ]
    origins = {"Origins": ", ".join(map(str, backtest.origins))}
    title = f"Backtest of {backtest.horizon}-{backtest.period} forecasts"
    return Summary(title, origins, [rows], [backtest.summary])


@summary_of.register
def _report(report: Report) -> Summary:
    rows = [
        {
            "Task": name,
            "Measure": METRICS.get(task.metric, task.metric),
            "Clean": figure(getattr(task.clean, task.metric)),
            "Attacked": figure(getattr(task.attacked, task.metric)),
            "Worst from": task.source,
        }
        for name, task in report.all_tasks().items()
    ]
    notes = [f"{name}: {task.sentences()}" for name, task in report.forecasts.items()]
    notes += transferred_caution(report.transferred)
    how = f"{report.parameters.method} at epsilon {report.parameters.epsilon:g}"
    return Summary(
        f"Robustness of {_city(report)}: {how}", {}, [rows], [*notes, report.threat_model]
    )


@summary_of.register
def _push(report: PushReport) -> Summary:
    rows = [
        {"Target": name, "Lowest": figure(r.lowest)}
        | {"Expected": figure(r.prediction), "Highest": figure(r.highest)}
        for name, r in report.targets.items()
    ]
    title = f"Pushing region {report.region_id} of {_city(report)}"
    return Summary(
        title, {}, [rows], [*transferred_caution(report.transferred), report.threat_model]
    )


@summary_of.register
def _records(report: RecordsReport) -> Summary:
    notes = [report.threat_model, *(f"{n}: {found.summary}" for n, found in report.targets.items())]
    return Summary(f"Errors in the records of {_city(report)}", notes=notes)


@summary_of.register
def _certificate(report: Certificate) -> Summary:
    rows = [
        {"Target": name, "Clean MAE": figure(found.clean_mae)}
        | {"Attacked": figure(found.attacked_mae), "Proved limit": figure(found.certified_mae)}
        for name, found in report.targets.items()
        if name not in report.transferred
    ]
    shifts = [
        {"Transferred": name, "Mean shift": figure(report.targets[name].attacked_shift)}
        | {"Proved limit": figure(report.targets[name].certified_shift)}
        for name in report.transferred
    ]
    title = f"Certificate of {_city(report)} at epsilon {report.parameters.epsilon:g}"
    notes = [*transferred_caution(report.transferred), report.certifies]
    return Summary(title, {}, [rows, shifts], notes)


@summary_of.register
def _briefing(page: Briefing) -> Summary:
    return Summary(f"Briefing: {page.title}", notes=["Write its html to a file, to print or send."])


def _city(report: ReportHeader) -> str:
    return report.city + (" (generated, not a real place)" if report.synthetic else "")


@summary_of.register
def _listing(answer: Message) -> Summary | None:
    """Its first rows, since the whole may be of 250,000 regions."""
    if isinstance(answer, Request) or not (found := main_list(answer)):
        return None
    items = getattr(answer, found[0])
    facts = {name: text for name, value in answer if (text := _fact(value))}
    notes = [facts.pop("note")] if "note" in facts else []
    if facts.pop("transferred", None) == str(True):
        notes += transferred_caution([facts["target"]])
    notes += [flag.message for flag in getattr(answer, "flags", ())]
    if len(items) > _FIRST_ROWS:
        notes.insert(
            0, f"The first {_FIRST_ROWS} of {len(items):,} rows. eupas.to_frame gives all."
        )
    rows = [_cells(row) for row in records(items[:_FIRST_ROWS])]
    return Summary(type(answer).__name__, facts, [rows], notes)


def _cells(row: Mapping[str, object]) -> Row:
    cells = {name: _fact(value) for name, value in row.items()}
    return {name: cells[name] for name in sorted(cells, key=lambda name: name != "region_id")}


def _fact(value: object) -> str:
    if isinstance(value, BaseModel):
        return ", ".join(f"{name} {text}" for name, inner in value if (text := _fact(inner)))
    if isinstance(value, float):
        return figure(value)
    return str(value) if isinstance(value, str | int | date) else ""
