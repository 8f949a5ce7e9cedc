"""Completes each section's keys, and builds the city as a city.toml would."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from eupas.model.data.city import TRIPS, City
from eupas.model.errors import ArgumentError

from ..build import build_city
from ..errors import in_section
from ..progress import Progress
from ..sources.files import FileSource
from ..spec import DISTRICTS, NAMED_SECTIONS, CitySpec, explain
from .guess import guess
from .ids import Areas, with_id
from .sections import Given, Keys, Sections


@dataclass(frozen=True)
class Built:
    city: City
    guessed: dict[str, Keys]
    """By section, the keys that the caller left out."""


def build_from_keywords(keywords: Mapping[str, Any], progress: Progress) -> Built:
    """`keywords` are the top-level keys of a city.toml. Paths start from the working folder."""
    keys = {key: value for key, value in keywords.items() if value is not None}
    sections = Sections()
    keys["regions"] = with_id(sections.given("regions", keys["regions"], "geometry"))
    inputs = [
        (kind, name, sections.given(argument, section, name))
        for kind, name, argument, section in _inputs(keys)
    ]
    alone = _spec(
        {key: keys[key] for key in keys if key not in (TRIPS, DISTRICTS, *NAMED_SECTIONS)}
    )
    with in_section("regions"):
        regions = Areas.read(alone.regions)

    guessed: dict[str, Keys] = {}
    placed_in: dict[str, Areas] = {}
    keys |= {kind: {} for kind in NAMED_SECTIONS}
    for kind, name, given in inputs:
        with in_section(name):
            placed_in[name] = areas = _zones(given) or regions
            found = guess(kind, name, given, areas, keywords.get("period"))
        guessed |= {name: found} if found else {}
        (keys[kind] if kind in NAMED_SECTIONS else keys)[name] = given.completed(found)
    spec = _spec(keys)
    for name, section in spec.inputs.items():
        with in_section(name):
            placed_in[name].check_cited(section)
    city = build_city(spec, progress, regions.regions)
    return Built(replace(city, id_type=regions.id_type), guessed)


def _inputs(keys: Keys) -> list[tuple[str, str, str, object]]:
    """Each one's kind, its name, the argument as the caller wrote it, and its value."""
    found = [(kind, kind, kind, keys[kind]) for kind in (TRIPS, DISTRICTS) if kind in keys]
    for kind in NAMED_SECTIONS:
        named = keys.get(kind, {})
        if not isinstance(named, Mapping) or "path" in named:
            raise ArgumentError(f'{kind}: Give a dict of sections by name, like {{"NAME": frame}}.')
        found += [(kind, str(name), f"{kind}[{name!r}]", named[name]) for name in named]
    return found


def _zones(given: Given) -> Areas | None:
    if given.zones is None:
        return None
    given.keys["zones"] = keys = with_id(given.zones)
    return Areas.read(_spec({"regions": keys}, f"{given.argument}['zones']").regions)


def _spec(keys: Keys, regions: str = "regions") -> CitySpec:
    try:
        return CitySpec.model_validate(keys, context=partial(FileSource, Path()))
    except ValidationError as error:
        raise ArgumentError(explain(error).replace("[regions", f"[{regions}", 1)) from None
