"""Trips between regions, from a list or from a matrix."""

from scipy.sparse import csr_array

from ..scan.query import Query
from ..sources.matrix import CELL, COLUMN, ROW, MatrixSource
from ..spec import Place, TripsSpec
from ..sums.counts import PairCounts
from ..tally import Tally
from .plan import Plan
from .zones import Layout


def plan_trips(spec: TripsSpec, layout: Layout) -> Plan[csr_array]:
    ends = [end for end in (spec.origin, spec.destination) if end]
    if spec.matrix:
        ends = [Place(id=ROW), Place(id=COLUMN)][:: 1 if spec.matrix.rows == "origins" else -1]
    sharing = layout.sharing(spec, ends)
    if spec.matrix:
        cells = MatrixSource(spec.source, sharing.areas[0].index)
        spec = spec.model_copy(update={"source": cells, "count": CELL})
    counts = PairCounts(*map(len, sharing.areas))
    query = sharing.query(Query(spec, ends, [counts], spec.count))

    def finish(tally: Tally) -> csr_array:
        tally.notes += sharing.notes(query)
        return sharing.pairs(counts.total())

    return Plan(query, finish)
