"""The regions that an attack moved most."""

import numpy as np

from ..data.city import City
from ..schemas.report import MovedRegion
from .tasks import Assessment

REGIONS_LISTED = 10


def most_moved(city: City, clean: Assessment, attacked: Assessment) -> list[MovedRegion]:
    # A region that changed cluster comes before one whose embedding merely moved.
    order = np.lexsort((-abs(attacked.shifts), attacked.values == clean.values))
    return [
        MovedRegion(
            region_id=city.ids[row],
            clean=clean.values[row],
            attacked=attacked.values[row],
            shift=attacked.shifts[row],
        )
        for row in order[:REGIONS_LISTED]
        if attacked.shifts[row]
    ]
