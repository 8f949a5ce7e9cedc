"""A base, and a checkpoint's use of one, in a few lines."""

from eupas.model import words
from eupas.model.schemas.report import figure
from eupas.model.schemas.summary import Summary
from eupas.model.schemas.transfer import BaseCard, BaseCity, BaseUse, InputMatch

_NAMED = 12


def base_summary(card: BaseCard, digest: str) -> Summary:
    facts = {
        "Cities": _cities(card.cities),
        "Regions": f"{sum(city.regions for city in card.cities):,}",
        "Inputs": ", ".join(dict.fromkeys(name for city in card.cities for name in city.inputs)),
    }
    rows = [
        {
            "Target": name,
            "Cities": str(target.cities),
            "MAE in a city left out": figure(target.left_out.mae) if target.left_out else "",
            "Of the median": figure(target.left_out.plain_mae) if target.left_out else "",
        }
        for name, target in card.targets.items()
    ]
    notes = _generated(card.cities)
    if untested := [name for name, target in card.targets.items() if not target.left_out]:
        notes.append(
            f"Too few cities have {_some(untested)} for a test on one that is left out. A new city "
            "needs values of its own for those."
        )
    return Summary(f"Base {digest}", facts, [rows], notes)


def use_in_words(use: BaseUse) -> list[str]:
    matched = "; ".join(_matched(each) for each in use.inputs if each.matched)
    lines = [
        f"From base {use.digest}, of {_cities(use.cities)}.",
        *_generated(use.cities),
        f"Matched {matched}. That is {use.matched:.0%} of what the base relies on.",
    ]
    if unused := [each.input for each in use.inputs if not each.matched]:
        lines.append(f"The base does not know this city's {_some(unused)}.")
    if use.lacking:
        lines.append(f"This city lacks the base's {_some(use.lacking)}.")
    if use.corrected:
        lines.append(
            f"Started from the base, and corrected by known values: {_some(use.corrected)}."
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


def _cities(cities: list[BaseCity]) -> str:
    return _some([city.name for city in cities])


def _some(names: list[str]) -> str:
    more = [f"{len(names) - _NAMED:,} more"] if len(names) > _NAMED else []
    return words.listed([*names[:_NAMED], *more])


def _generated(cities: list[BaseCity]) -> list[str]:
    made_up = any(city.synthetic for city in cities)
    return ["The base learnt from a generated city, which is no real place."] if made_up else []
