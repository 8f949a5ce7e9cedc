"""Chooses a city's feature groups and relations, and fits what they need. No target is read."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy.sparse import coo_array
from sklearn.utils.extmath import randomized_svd
from torch import Tensor

from ..arrays import Array
from ..data.city import ATTRIBUTES, TRIPS, City
from ..data.counts import Counts
from ..data.neighbours import neighbour_matrix
from ..data.regions import RegionState
from ..settings import Settings
from ..threads import taking_turns
from .graphs import DESTINATION, ORIGIN, Graphs
from .groups import (
    UNBOUNDED,
    Attributes,
    Density,
    Departures,
    Flows,
    Group,
    Inputs,
    Measure,
    Mix,
    Place,
    ShortTrips,
    TableCounts,
    TripShape,
    Volume,
    features_of,
    of_table,
    with_thinned_trips,
)
from .relations import Relations, Similarity, TfIdf, TripSimilarity, nearest_rows
from .scalers import Scaler, Transform

FLOW_COMPONENTS = 16
TABLE_COMPONENTS = 48
_SKETCH = 256
_CANDIDATES = 3
"""Candidates that a large city keeps for each neighbour it needs."""

_ROOT = Transform("root", 3 / 8)
"""Anscombe's, which evens out the noise of counts."""
_LOG, _SAME = Transform("log", 1), Transform("same", 0)
_THIN = 3.0
"""Trips between a pair. Fewer count for little."""
_LOG_THIN = 0.2
"""The same under a logarithm, which is steepest there, as a share of the median pair's trips."""
_PHANTOM_PARTNERS = 300
"""A region's trips have a direction only once they outweigh a stray one with so many others."""
_RARE = 16.0
"""A category gets half its weight if its variance is this many times what one record adds."""
_MOST_SHRUNK = 4.0
"""Or this many times the table's mean variance, if that is less, as in a table of small cells."""
_DESTINATIONS = "destinations"
_MIXED_UNITS = (Volume, TripShape, ShortTrips, Attributes)
_RARE_REGIONS = 5
"""An attribute, or a gap in one, that sets fewer regions apart does so by one deviation."""
_SHORT_KM = (1.0, 3.0, 8.0, 20.0)


@dataclass(frozen=True, eq=False)
class FittedInputs:
    """All that comes before the encoder, with the counts that it was fitted on."""

    counts: Counts
    thin: float
    groups: dict[str, Group]
    relations: Relations
    regions: RegionState
    encoded: tuple[str, ...]
    """The groups that the encoder reads. The heads may read all."""

    def features(self) -> dict[str, Tensor]:
        """Those that the encoder reads."""
        return features_of(
            {name: self.groups[name] for name in self.encoded}, self.counts, self.regions, self.thin
        )

    def graphs(self) -> Graphs:
        return self.relations.graphs(self.counts, self.regions)


def fit_inputs(city: City, settings: Settings, device: torch.device) -> FittedInputs:
    inputs = fit_features(city, settings, device)
    if len(city) <= settings.exact_regions:
        return inputs
    size = min(_CANDIDATES * (inputs.relations.neighbours + 1), len(city) - 1)
    profiles = inputs.relations.profiles(inputs.counts, inputs.regions)
    candidates = {name: nearest_rows(x, size)[1].int() for name, x in profiles.items()}
    return replace(inputs, regions=replace(inputs.regions, candidates=candidates))


def fit_features(city: City, settings: Settings, device: torch.device) -> FittedInputs:
    """All but a large city's search for neighbours, which only its graphs need."""
    counts, geography = Counts.of(city, device), city.geography
    thin = thin_trips(city) if city.has_trips and settings.resist_phantoms else 0.0
    flows = _flows(city, thin) if city.has_trips else {}
    tables = tuple(_table(t, counts.values[t], settings.resist_phantoms) for t in city.tables)
    sampled = len(city) > settings.exact_regions
    slots = torch.randperm(len(city), generator=torch.Generator().manual_seed(0))
    regions = RegionState(
        borders=counts.pairs.new_tensor(np.stack(neighbour_matrix(city).nonzero())),
        areas=counts.tensor(geography.areas) if geography else None,
        centres=counts.tensor(geography.centres) if geography else None,
        flow_bases={k: _flow_bases(f, with_thinned_trips(counts, thin)) for k, f in flows.items()},
        slots=slots.to(device) if sampled else None,
        candidates=None,
        targets={},
    )
    relations = _relations(city, counts, settings, sampled)
    inputs = Inputs.of(counts, regions, thin)
    encoded = _encoded_measures(city, inputs, flows, tables)
    groups = {
        name: Group(m, _scaler(m, m(inputs)))
        for name, m in (encoded | _further_measures(city, inputs, flows)).items()
    }
    groups |= {
        UNBOUNDED + name: Group(group.measure, replace(group.scaler, bounds=None))
        for name, group in groups.items()
        if isinstance(group.measure, Volume | TableCounts | Attributes)
    }
    return FittedInputs(counts, thin, groups, relations, regions, tuple(encoded))


def _scaler(measure: Measure, x: Tensor) -> Scaler:
    scaler = Scaler.fit(x, isinstance(measure, _MIXED_UNITS), bounded=True)
    if isinstance(measure, Attributes):
        # Standardised, a rare gap or value would set its region far from every other, and the
        # variance that follows would multiply its expected value.
        gaps = (x - x.median(0).values).abs()
        most = 1 / (gaps.amax(0) * x.shape[1] ** 0.5)
        rare = (gaps > 0).sum(0) < _RARE_REGIONS
        return replace(scaler, scale=scaler.scale.minimum(most).where(rare, scaler.scale))
    return scaler


def _encoded_measures(
    city: City, inputs: Inputs, flows: dict[str, Flows], tables: tuple[TableCounts, ...]
) -> dict[str, Measure]:
    area = float(inputs.areas.mean()) if _areas_differ(city) else None
    measures: dict[str, Measure] = {}
    if area or _counted(city):
        measures["volume"] = Volume(_counted(city), _ROOT, area, Transform("root", 0))
    if tables:
        measures |= {of_table(table.table): table for table in tables} | {"mix": Mix(tables)}
    measures |= {name: measure for name, measure in flows.items() if name != _DESTINATIONS}
    if tables and area:
        measures["density"] = Density(tables, area, float(inputs.areas.median()) / 16)
    if city.attributes:
        measures[ATTRIBUTES] = Attributes.fit(inputs.counts)
    if city.geography:
        measures["place"] = Place()
    return measures


def _further_measures(city: City, inputs: Inputs, flows: dict[str, Flows]) -> dict[str, Measure]:
    area = float(inputs.areas.median()) if _areas_differ(city) else None
    measures: dict[str, Measure] = {}
    if area or _counted(city):
        measures["log_volume"] = Volume(_counted(city), _LOG, area, Transform("log", 0.02))
    if city.has_trips:
        out, back = inputs.ends.log1p().mean(0).tolist()
        measures["departures"] = Departures(_ROOT)
        measures[_DESTINATIONS] = flows[_DESTINATIONS]
        measures["trip_shape"] = TripShape((out, back), lengths=bool(city.geography))
    if city.has_trips and city.geography:
        measures["short_trips"] = ShortTrips(_SHORT_KM)
    return measures


def _counted(city: City) -> tuple[str, ...]:
    return (*([TRIPS] if city.has_trips else []), *city.tables)


def _areas_differ(city: City) -> bool:
    """Those of a grid's cells differ by a trace, which standardising would make a feature."""
    return bool(city.geography and city.geography.areas.std() > 0.01 * city.geography.areas.mean())


def _table(name: str, counts: Tensor, shrunk: bool) -> TableCounts:
    x = _ROOT(counts)
    variance, step = x.var(0), (_ROOT(counts + 1) - x).square().mean(0)
    weights = variance / (variance + (_RARE * step).minimum(_MOST_SHRUNK * variance.mean()) + 1e-12)
    weights, basis = weights if shrunk else torch.ones_like(weights), None
    if counts.shape[1] > TABLE_COMPONENTS:
        centred = (x - x.mean(0)) * weights
        basis = x.new_tensor(_basis(centred.numpy(force=True), TABLE_COMPONENTS))
    return TableCounts(name, _ROOT, basis, weights)


def thin_trips(city: City) -> float:
    """Less where most trips are on thin pairs, as between small cells, or are not whole records."""
    sizes = np.sort(city.trips.data)
    typical = sizes[np.searchsorted(sizes.cumsum(), sizes.sum() / 2)]
    return float(min(_THIN, typical / 3))


def _flows(city: City, thin: float) -> dict[str, Flows]:
    log = replace(_LOG, thin=_LOG_THIN * float(np.median(city.trips.data)) if thin else 0.0)
    least = 1 + thin * min(len(city), _PHANTOM_PARTNERS) / 30
    flows = (
        Flows("log_flows", log, unit=False),
        Flows("root_flows", _ROOT, unit=False),
        Flows("flows", _SAME, unit=False),
        Flows("partners", _SAME, unit=True, least=least),
        Flows(_DESTINATIONS, _ROOT, unit=True, least=least),
    )
    return {measure.bases: measure for measure in flows}


def _flow_bases(flows: Flows, counts: Counts) -> Tensor:
    values, pairs = flows.transform(counts.trips), counts.pairs.numpy(force=True)

    def basis(end: int) -> Array:
        data = (
            values * flows.unit_scale(counts, values, end)[counts.pairs[end]]
            if flows.unit
            else values
        )
        entries = data.numpy(force=True), (pairs[end], pairs[1 - end])
        return _basis(coo_array(entries, (counts.regions,) * 2).tocsr(), FLOW_COMPONENTS)

    return values.new_tensor(
        np.stack([basis(end) for end in range(1 if flows.bases == _DESTINATIONS else 2)])
    )


@taking_turns()
def _basis(matrix: Array, components: int) -> Array:
    """[F, k], the leading right singular vectors."""
    k = min(components, *matrix.shape)
    return np.asarray(randomized_svd(matrix.astype(np.float64), k, random_state=0)[2].T)


def _relations(city: City, counts: Counts, settings: Settings, sampled: bool) -> Relations:
    sketch = min(_SKETCH, settings.exact_regions) if sampled else None
    similarities: dict[str, Similarity] = {}
    if city.has_trips:
        similarities |= {ORIGIN: TripSimilarity(0, sketch), DESTINATION: TripSimilarity(1, sketch)}
    similarities |= {of_table(name): TfIdf.fit(name, counts) for name in city.tables}
    return Relations(similarities, min(settings.neighbours, len(city) - 2), settings.edge_ramp)
