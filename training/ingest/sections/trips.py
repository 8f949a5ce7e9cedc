"""Trips between regions, from a list or from a matrix."""

from scipy.sparse import csr_array

from ..scan.query import Query
from ..sources.matrix import CELL, COLUMN, ROW, MatrixSource
from ..spatial.regions import Regions
from ..spec import Place, TripsSpec
from ..sums.counts import PairCounts
from .plan import Plan


def plan_trips(spec: TripsSpec, regions: Regions) -> Plan[csr_array]:
    counts = PairCounts(len(regions))
    if spec.matrix:
        cells = spec.model_copy(update={"source": MatrixSource(spec.source, regions.index)})
        ends = [Place(id=ROW), Place(id=COLUMN)]
        query = Query(cells, ends if spec.matrix.rows == "origins" else ends[::-1], [counts], CELL)
    else:
        ends = [end for end in (spec.origin, spec.destination) if end]
        query = Query(spec, ends, [counts], spec.count)
    return Plan(query, lambda tally: counts.total())
