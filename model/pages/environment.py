"""The templates' surroundings. Every value is escaped, since names come from users' files."""

from typing import TYPE_CHECKING

from .. import words
from ..analysis.base_words import transferred_caution
from ..data.city import City
from ..schemas.report import figure

if TYPE_CHECKING:
    from jinja2 import Environment


def environment(city: City, package: str = __package__) -> "Environment":
    """The templates of `package` may extend and import those here."""
    from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(__package__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"city": city, "transferred_caution": transferred_caution}
    templates.filters |= {
        "figure": lambda value: figure(round(value) if abs(value) >= 1_000 else value),
        "percent": lambda share: f"{share:.0%}" if abs(share) >= 0.01 else f"{100 * share:.2g}%",
        "plain": words.plain,
        "title": words.title,
        "listed": lambda names: words.listed(list(names)),
        "city_name": words.city_name,
        "dates": lambda span: words.dates(span.start, span.end),
        "day": lambda day: words.dates(day, day),
        "region": lambda region_id: words.region_name(city, city.row(region_id)),
    }
    return templates
