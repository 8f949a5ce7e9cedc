"""Targets: events counted in each region, or one value for each."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from eupas.model.arrays import Array, Floats
from eupas.model.data.city import MIN_KNOWN, TargetKind
from eupas.model.data.history import History, Period
from eupas.model.errors import EupasError, not_found

from ..report import listed
from ..scan.query import Query
from ..spec import TargetSpec
from ..sums.events import EventCounts
from ..sums.values import ValueRanges
from ..tally import Tally
from .figures import single_values, unknown_notes
from .histories import check_stated_span, histories
from .plan import Plan
from .regions import read_regions
from .zones import Layout

_MIN_EVENTS, _MIN_NONZERO = 10, 5
"""With fewer regions above zero than folds, some fold has nothing to fit or to score."""


@dataclass(frozen=True, eq=False)
class Target:
    values: Floats
    kind: TargetKind
    forms: tuple[Floats, ...]
    """Its figures shared out as totals and as means, either of which would give it away."""
    history: History | None = None


def plan_targets(
    name: str, spec: TargetSpec, layout: Layout, period: Period
) -> Plan[dict[str, Target]]:
    """One target, or one for each value of `split`."""
    covered, notes = _covered(spec, layout)
    sharing = layout.sharing(spec, [spec.place])
    if column := spec.value or spec.count:
        layout.check_undivided(spec, column)
    check_stated_span(spec, period, len(layout.regions))
    size, averaged = len(sharing.areas[0]), bool(spec.value and not spec.adds_up)
    total = (
        ValueRanges(size, spec.split)
        if spec.value
        else EventCounts(size, spec.split, spec.distinct, spec.time, period)
    )
    query = Query(spec, [spec.place], [total], spec.count, spec.value, target=True, covered=covered)
    query = sharing.query(query)

    def target(figures: Floats) -> Target:
        forms = sharing.totals(figures), sharing.means(figures)
        values = forms[averaged] if covered is None else np.where(covered, forms[averaged], np.nan)
        return Target(values, spec.kind, forms)

    def finish(tally: Tally) -> dict[str, Target]:
        tally.notes[:0] = notes + sharing.notes(query, averaged)
        if isinstance(total, ValueRanges):
            written = {
                label: single_values(ranges, str(spec.value), sharing, "count")
                for label, ranges in total.total().items()
            }
        else:
            events = total.total()
            written = {label: found.totals for label, found in events.items()}
            _count_repeats(spec, total, tally)
        targets = {label: target(figures) for label, figures in written.items()}
        names = _split_names(spec, targets, written, tally) if spec.split else {"": name}
        for label in names:
            summed = None if averaged or covered is not None else written[label]
            prefix = f"{names[label]}: " if spec.split else ""
            tally.notes += [
                prefix + n for n in unknown_notes(targets[label].values, summed, sharing)
            ]
        if spec.count and (below := np.any([written[label] < 0 for label in names], 0).sum()):
            tally.notes.append(
                f"{spec.count!r} adds up to less than zero in {below:,} of {size:,} areas. If a "
                "negative number means no data, leave those rows out with `where`."
            )
        if not spec.value and covered is None:
            _note_zeros(np.array([target.values for target in targets.values()]), tally)
        if spec.time and isinstance(total, EventCounts):
            kept = {label: events[label] for label in names}
            for label, history in histories(spec, period, total, kept, sharing, tally).items():
                targets[label] = replace(targets[label], history=history)
        return {names[label]: targets[label] for label in names}

    return Plan(query, finish)


def _count_repeats(spec: TargetSpec, counts: EventCounts, tally: Tally) -> None:
    if not spec.distinct:
        return
    tally.placed, tally.repeated = tally.placed - counts.repeats, counts.repeats
    columns = " and ".join(map(repr, spec.distinct))
    if counts.without_id:
        tally.notes.append(f"{counts.without_id:,} rows have no {columns}, and each counts once.")
    if counts.varied_ids:
        apart = "on several days or in several regions" if spec.time else "in several regions"
        tally.notes.append(
            f"{counts.varied_ids:,} ids have rows {apart}, and count in the first. If {columns} is "
            "used again for other events, list a second column in `distinct`."
        )


def _note_zeros(values: Floats, tally: Tally) -> None:
    if zeros := (values == 0).all(axis=0).sum():
        tally.notes.append(
            f"Zero in {zeros:,} of {values.shape[1]:,} regions. If the file leaves some of them "
            "out, say which it `covers`."
        )


def _split_names(
    spec: TargetSpec, targets: Mapping[str, Target], written: Mapping[str, Floats], tally: Tally
) -> dict[str, str]:
    """The name of each value that is common enough to be a target."""
    labels: dict[str, str] = {}
    for label in targets:
        if (other := labels.setdefault(name := _as_name(label), label)) != label and name:
            raise EupasError(
                f"{other!r} and {label!r} in column {spec.split!r} would both be the target "
                f"{name!r}. Leave one out with `where`, and give it a section of its own."
            )
    rare = [label for label in targets if _too_rare(targets[label].values, written[label], spec)]
    names = {label: _as_name(label) for label in targets if label not in rare}
    for label in [label for label in names if not names[label]]:
        raise EupasError(
            f"{label!r} in column {spec.split!r} has no letter or digit to name a target by. "
            "Leave it out with `where`, and give it a section of its own."
        )

    def described(label: str, name: str) -> str:
        return name if spec.value else f"{name} ({np.nansum(written[label]):,.0f})"

    skipped = [described(label, repr(label)) for label in rare]
    if not names:
        raise EupasError(
            f"No value of {spec.split!r} is common enough to fit: {listed(skipped)}. Each needs "
            f"{_MIN_EVENTS} events in {_MIN_NONZERO} regions. Choose a broader column for `split`."
        )
    made = [described(label, name) for label, name in names.items()]
    tally.notes.append(f"Targets: {', '.join(made)}.")
    if skipped:
        tally.notes.append(f"Skipped as too rare or too uniform to fit: {', '.join(skipped)}.")
    return names


def _as_name(label: str) -> str:
    """Each run of characters that a name cannot hold becomes a space."""

    def fits(character: str) -> bool:
        kind = unicodedata.category(character)
        return character in "_ .-" or kind[0] in "LM" or kind == "Nd"

    return " ".join("".join(c if fits(c) else " " for c in label).lstrip(" .-").split())


def _too_rare(values: Floats, written: Floats, spec: TargetSpec) -> bool:
    known = values[~np.isnan(values)]
    if len(known) < MIN_KNOWN or np.ptp(known) == 0 or np.count_nonzero(known) < _MIN_NONZERO:
        return True
    # An amount may be a fraction, but it takes an event to put one in a region.
    events = np.ceil(np.abs(np.nan_to_num(written))).sum()
    return not spec.value and bool(events < _MIN_EVENTS)


def _covered(spec: TargetSpec, layout: Layout) -> tuple[Array | None, list[str]]:
    """Which regions the target covers, and notes on how they were chosen."""
    regions = layout.regions
    if spec.covers is None:
        return None, []
    if isinstance(spec.covers, dict):
        where = {**layout.spec.where, **spec.covers}
        part = read_regions(layout.spec.model_copy(update={"where": where}), regions.grid)
        return np.isin(regions.ids, part.ids), [n for n in part.notes if n not in regions.notes]
    covered = np.zeros(len(regions), dtype=bool)
    for name in spec.covers:
        if (row := regions.index.find(name)) < 0:
            raise not_found("region in `covers`:", name, [*regions.ids, *(regions.names or ())])
        covered[row] = True
    return covered, []
