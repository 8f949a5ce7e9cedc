"""Names, dates and amounts as a reader wants them. app/page/js/words.js is the map's copy."""

import re
from collections.abc import Sequence
from datetime import date, timedelta

from .data.city import City

_KNOWN = {"pois": "places", "checkin": "check-ins"}
# Not strftime's, which follow the locale.
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)


def plain(name: str) -> str:
    """The name of a table, target or category inside a sentence."""
    return _KNOWN.get(name) or name.replace("_", " ")


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def title(name: str) -> str:
    return capital(plain(name))


def city_name(name: str) -> str:
    """A name with a capital in it was written for people already."""
    if name != name.lower():
        return name.replace("_", " ")
    return " ".join(map(capital, re.split(r"[-_ ]+", name)))


def is_code(name: str) -> bool:
    return name.isascii() and name.isdigit()


def category(table: str, name: str) -> str:
    """A category by itself, unless it is a bare code that means nothing without its table."""
    return f"{plain(table)} of type {name}" if is_code(name) else plain(name)


def region_name(city: City, row: int) -> str:
    """A name that is a bare number would pass for a figure."""
    name = city.names[row] if city.names else ""
    return f"Region {name or city.ids[row]}" if re.fullmatch(r"[0-9.]*", name) else name


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def unit(target: str) -> str | None:
    """What a target counts, in the plural, if its name tells."""
    name = "crimes" if target == "crime" else plain(target)
    return name if re.search(r"[^isu]s$", name) else None


def dates(start: date, end: date) -> str:
    """From one day to another, leaving out whatever whole months or years make plain."""
    whole_months = start.day == 1 == (end + timedelta(1)).day
    whole_years = whole_months and (start.month, end.month) == (1, 12)
    first, last = (
        [day.day, _MONTHS[day.month - 1], day.year][whole_months + whole_years :]
        for day in (start, end)
    )
    while first and first[-1] == last[len(first) - 1]:
        first.pop()
    return " to ".join(" ".join(map(str, parts)) for parts in (first, last) if parts)
