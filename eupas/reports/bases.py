"""A base in a few lines."""

from eupas.model.analysis.base_words import city_names, generated, some
from eupas.model.schemas.report import figure
from eupas.model.schemas.summary import Summary
from eupas.model.schemas.transfer import BaseCard


def base_summary(card: BaseCard, digest: str) -> Summary:
    facts = {
        "Cities": city_names(card.cities),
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
    notes = generated(card.cities)
    if untested := [name for name, target in card.targets.items() if not target.left_out]:
        notes.append(
            f"Too few cities have {some(untested)} for a test on one that is left out. A new city "
            "needs values of its own for those."
        )
    return Summary(f"Base {digest}", facts, [rows], notes)
