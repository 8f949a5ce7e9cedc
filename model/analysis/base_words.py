"""What a checkpoint took from its base, in sentences."""

from collections.abc import Sequence

from .. import words
from ..schemas.report import figure
from ..schemas.transfer import BaseCity, BaseUse, InputMatch

_NAMED = 12


def transferred_caution(targets: Sequence[str]) -> list[str]:
    """One sentence or two to set beside their figures, if there are any such targets."""
    if not targets:
        return []
    return [
        f"Transferred from other cities: {some([words.plain(name) for name in targets])}. No value "
        "is recorded here, so nothing checks these figures, and the whole city may lie above or "
        "below them."
    ]


def use_in_words(use: BaseUse) -> list[str]:
    matched = "; ".join(_matched(each) for each in use.inputs if each.matched)
    lines = [
        f"From base {use.digest}, of {city_names(use.cities)}.",
        *generated(use.cities),
        f"Matched {matched}. That is {use.matched:.0%} of what the base relies on.",
    ]
    if unused := [each.input for each in use.inputs if not each.matched]:
        lines.append(f"The base does not know this city's {some(unused)}.")
    if use.lacking:
        lines.append(f"This city lacks the base's {some(use.lacking)}.")
    if use.corrected:
        lines.append(
            f"Started from the base, and corrected by known values: {some(use.corrected)}."
        )
    for name, target in use.transferred.items():
        assert target.left_out
        lines.append(
            f"{name}: transferred, with no value here to check it. In the base's {target.cities} "
            f"cities, each left out, its MAE was {figure(target.left_out.mae)}."
        )
    return [*lines, *(f"{name}: not served. {reason}" for name, reason in use.withheld.items())]


def _matched(match: InputMatch) -> str:
    used, listed = len(match.categories), len(match.categories) + match.unmatched
    if not listed:
        return match.input
    return (
        f"{match.input} ({used:,} of {listed:,} by name)" if used else f"{match.input} (its total)"
    )


def city_names(cities: list[BaseCity]) -> str:
    return some([city.name for city in cities])


def some(names: list[str]) -> str:
    more = [f"{len(names) - _NAMED:,} more"] if len(names) > _NAMED else []
    return words.listed([*names[:_NAMED], *more])


def generated(cities: list[BaseCity]) -> list[str]:
    made_up = any(city.synthetic for city in cities)
    return ["The base learnt from a generated city, which is no real place."] if made_up else []
