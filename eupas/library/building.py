"""`eupas.build`."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from eupas.client.extras import optional
from eupas.library.arguments import PathLike, as_path
from eupas.library.city import City
from eupas.library.imports import importing
from eupas.library.progress import Progress, showing
from eupas.model.data.history import Period
from eupas.model.errors import ArgumentError

if TYPE_CHECKING:
    import pandas
    import pyarrow

Section: TypeAlias = (
    "pandas.DataFrame | pandas.Series | pyarrow.Table | PathLike | Mapping[str, Any]"
)


def build(
    spec: PathLike | None = None,
    *,
    regions: "Section | None" = None,
    targets: Mapping[str, Section] | None = None,
    attributes: Mapping[str, Section] | None = None,
    tables: Mapping[str, Section] | None = None,
    trips: "Section | None" = None,
    districts: "Section | None" = None,
    period: Period | None = None,
    name: str | None = None,
    credit: str | None = None,
    progress: Progress = True,
) -> City:
    """Build a city from the path of a city.toml, or from its sections as keywords.

    A section is a frame, or a dict of the TOML's keys whose `path` may be a frame. The index of
    `regions` is their id. A frame alone has its obvious keys filled in, as `City.guessed` shows.
    No frame is changed.
    """
    keywords = {
        "name": name,
        "credit": credit,
        "period": period,
        "regions": regions,
        "trips": trips,
        "tables": tables,
        "attributes": attributes,
        "targets": targets,
        "districts": districts,
    }
    given = [key for key, value in keywords.items() if value is not None]
    if spec is None:
        if regions is None:
            raise ArgumentError("regions: Give a frame of them, or else the path of a city.toml.")
        return _from_keywords(keywords, progress)
    if not isinstance(spec, str | os.PathLike):
        raise ArgumentError("spec: Give the path of a city.toml. A frame goes in `regions=`.")
    if given:
        raise ArgumentError(
            f"{given[0]}: Put it in the city.toml, or give every section by keyword."
        )
    with importing():
        from eupas.training.ingest.build import build_city
        from eupas.training.ingest.config import load_spec
    loaded = load_spec(as_path("spec", spec))
    with showing(progress, "Building") as advance:
        return City(build_city(loaded, advance))


def _from_keywords(keywords: Mapping[str, Any], progress: Progress) -> City:
    with importing():
        optional("pandas", "Sections as keywords")
        from eupas.training.ingest.frames.build import build_from_keywords
    with showing(progress, "Building") as advance:
        built = build_from_keywords(keywords, advance)
    return City(built.city, built.guessed)
