"""A checkpoint in brief, and its model card."""

from importlib.metadata import version

from ..forecast.calendar import CALENDARS
from ..schemas.cities import CitySummary, HistorySummary, ModelCard
from ..schemas.trends import Span
from ..storage.checkpoint import Checkpoint
from .base_words import generated, transferred_caution

_RELEASE = version("eupas")

LIMITS = (
    "Recorded crime reflects reporting and policing as well as what happens. A prediction of it "
    "inherits both, and is no measure of danger.",
    "The model describes places, never people. Do not use it to judge or target anyone who lives "
    "in or visits a region.",
    "Predictions, explanations and scenarios are associations across one city's regions in one "
    "period. They are neither causal effects nor forecasts.",
    "A forecast carries the recorded past forward. It knows nothing of a change in policy, in "
    "recording or in the city that has yet to show in the records.",
)
SYNTHETIC = "This city is synthetic. Its figures describe no real place and prove no accuracy."


def summary(name: str, checkpoint: Checkpoint) -> CitySummary:
    city = checkpoint.city
    return CitySummary(
        city=name,
        checkpoint=checkpoint.digest,
        model=checkpoint.settings.model,
        synthetic=city.synthetic,
        regions=len(city),
        targets=list(city.targets),
        transferred=list(city.transferred),
        has_polygons=city.geography is not None,
        has_districts=city.districts is not None,
        base_digest=checkpoint.base.digest if checkpoint.base else None,
    )


def _own_limits(checkpoint: Checkpoint) -> list[str]:
    city, base = checkpoint.city, checkpoint.base
    of_base = [*transferred_caution(city.transferred), *generated(base.cities)] if base else []
    return [SYNTHETIC, *of_base] if city.synthetic else of_base


def model_card(checkpoint: Checkpoint) -> ModelCard:
    city = checkpoint.city
    return ModelCard(
        **dict(summary(city.name, checkpoint)),
        credit=city.credit,
        dimensions=checkpoint.embeddings.shape[1],
        tables={name: list(table.categories) for name, table in city.profiles.items()},
        histories={
            name: HistorySummary(
                period=h.period,
                periods=len(h),
                recorded=Span.of(h, len(h)),
                outside=city.outside_history(name),
                max_horizon=CALENDARS[h.period].horizon,
            )
            for name, h in city.histories.items()
        },
        settings=checkpoint.settings,
        evaluation=checkpoint.evaluation,
        base=checkpoint.base,
        build_report=None if city.report is None else dict(city.report),
        limits=[*_own_limits(checkpoint), *LIMITS],
        version=_RELEASE,
    )
