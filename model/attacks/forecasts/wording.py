"""The sentences of a report on forecasts."""

from collections.abc import Iterator, Sequence

import numpy as np

from ... import words
from ...data.city import City
from ...forecast.calendar import backtest_origins
from ...schemas.report import Flip, figure
from ...schemas.robustness import NoiseRequest, ReportRequest
from ..trials import adds_phantoms
from ..wording import condition
from .history import open_periods
from .run import ForecastResult, chosen_regions


def summary(city: City, found: ForecastResult, top: int, request: ReportRequest) -> str:
    clean, attacked = found.clean.harm, found.attacked.assessment.harm
    change = (
        f"{'grows' if attacked > clean else 'falls'} from {figure(clean)} to {figure(attacked)}"
    )
    if figure(clean) == figure(attacked):
        change = f"stays at {figure(clean)}"
    changed, source = found.most_top_changed, found.attacked.source
    anywhere = request.model_copy(update={"tables": None})
    replaced = f"{changed:.1f}".removesuffix(".0") if changed else "none"
    text = (
        f"If, in the history, {condition(city, anywhere, source)}, the forecasts' error "
        f"(deviance) {change}. On average {replaced} of the {top} regions forecast to be busiest "
        "can change."
    )
    if source in ("random", "search"):
        text += (
            " An attack without gradients did that. The gradient attack reached only "
            f"{figure(found.trials[0].assessment.harm)}, so its gradients are misleading here."
        )
    if found.attacked_with:
        others = _some(len(found.attacked_with), "other target")
        text += f" It shared its attack with {others}, and one of its own would do more."
    return text


def hot_spot_summary(city: City, listed: int, on: Sequence[Flip], off: Sequence[Flip]) -> str:
    size = f"The hot-spot list has {_some(listed, 'region') if listed else 'no region'}."
    return " ".join([size, *_cheapest(city, on, off, "on it", "off it")])


def top_summary(city: City, top: int, on: Sequence[Flip], off: Sequence[Flip]) -> str:
    found = _cheapest(city, on, off, f"in the forecast's top {top}", f"out of the top {top}")
    return " ".join(found) or f"No region's own reports were found to change the top {top}."


def _cheapest(
    city: City, on: Sequence[Flip], off: Sequence[Flip], into: str, out_of: str
) -> Iterator[str]:
    for flips, result in ((on, f"put {{}} {into}"), (off, f"take {{}} {out_of}")):
        if flips and (flip := flips[0]).reports:
            added = min(flip.changes.values()) > 0
            action = f"{'Adding' if added else 'Removing'} {_some(flip.reports, 'report')}"
            action += " elsewhere" if added and flips is off else ""
            region = words.region_name(city, city.row(flip.region_id))
            yield f"{action} would {result.format(region)}."


def _some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def threat_model(city: City, request: ReportRequest) -> str:
    where = "the chosen regions" if request.region_ids else "every region"
    cell = f"count of the history before each origin of the backtest, in {where},"
    if isinstance(request, NoiseRequest):
        text = (
            f"For forecasts there is no attacker: either each {cell} gains Poisson noise of "
            f"mean 1, or each report is lost, with probability {request.epsilon:g}."
        )
    else:
        text = (
            "For forecasts, the attacker knows the forecaster and what happened next. Each "
            f"{cell} may move by up to {request.epsilon:g} times itself + {request.slack:g}, and "
            "stays at or above zero."
        )
    if adds_phantoms(request) and (periods := _fewest_open(city, request)):
        text += (
            " The city is large, so an empty cell may gain reports only in the last "
            f"{_some(periods, 'period')}."
        )
    return text + " The forecaster stays as it was fitted on the untouched periods before it."


def _fewest_open(city: City, request: ReportRequest) -> int | None:
    """The periods that are open to phantom reports, if that is not all of every history."""
    chosen, limits = chosen_regions(city, request), []
    spans = {name: (history.start, len(history)) for name, history in city.histories.items()}
    for span in {spans[name] for name in request.forecast_targets(city)}:
        names = [name for name in spans if spans[name] == span]
        periods = open_periods(sum(int((~np.isnan(city.targets[x][chosen])).sum()) for x in names))
        if periods < backtest_origins(city.histories[names[0]].period, span[1])[0][-1]:
            limits.append(periods)
    return min(limits, default=None)
