"""Whether a file's rows are of other polygons than the regions."""

from collections.abc import Iterable
from dataclasses import dataclass

from ..spatial.regions import Regions
from .figures import repeats
from .places import Candidate, candidates
from .sample import Sample
from .section import Section


@dataclass(frozen=True)
class Zones:
    section: Section
    """The keys that read them."""
    areas: Regions


def by_zones(
    section: Section, sample: Sample, ranked: list[Candidate], offered: Iterable[Zones]
) -> tuple[list[Candidate], Regions] | None:
    """Writes the first zones that place the rows better than `ranked` does."""
    for zones in offered:
        found = candidates(sample, zones.areas, str(zones.section.keys["id"]), points=False)
        if not found or found[0].caveat:
            continue
        # A table with one row for each tract often has a point for each too.
        of_zones = ranked and not ranked[0].place.id and not repeats(sample, found[:1])
        if not ranked or of_zones or ranked[0].score < 0.8 * found[0].score:
            for doubt in zones.section.doubts:
                section.doubt(doubt.replace("[zones]", "In `zones`:", 1))
            section.set("zones", dict(zones.section.keys), "shared among the regions by area")
            return found, zones.areas
    return None
