"""Which columns of a frame say where its rows are."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NoReturn

from pandas.api.types import is_numeric_dtype

from eupas.model.errors import EupasError
from eupas.model.threads import taking_turns

from ..guess import columns
from ..guess.places import Candidate, End, candidates
from ..guess.sample import Column, Sample, take_sample
from ..guess.section import Section
from ..parsing.text import bare, texts, value_key
from ..readers.frame import to_arrow
from ..sources.frame import FrameSource
from ..spatial.places import Placer
from ..spatial.shapes import are_polygons, parse_shapes
from ..spec import InputSpec, Place
from .ids import Areas
from .sections import Keys

_SAMPLE_ROWS = 1_000
_NO_CHANCE = 0.5
"""The least weight of a column of numbers whose match with the ids is believed."""


@dataclass(frozen=True)
class Rows:
    """A section's frame, beside the areas that it is placed in."""

    argument: str
    source: FrameSource
    areas: Areas
    series: str | None
    doubts: list[str] = field(default_factory=list)
    rivals: set[str] = field(default_factory=set)
    """Columns that could place the rows too, and so hold no figures."""

    @cached_property
    def sample(self) -> Sample:
        """Spread over the whole frame, which may be sorted."""
        frame = self.source.frame
        step = -(-len(frame) // _SAMPLE_ROWS)
        with taking_turns():
            parts = frame.iloc[::step], frame.iloc[: 5 * _SAMPLE_ROWS]
        thinned, head = (InputSpec(path=replace(self.source, frame=part)) for part in parts)
        sample = take_sample(thinned, Section(""), None, areas=False)
        return replace(sample, head=take_sample(head, Section(""), None, areas=False).head)

    def refuse(self, keys: Keys) -> NoReturn:
        """With the likeliest keys, all of them, since a dict is not completed as a frame is."""
        example = "".join(f", {key!r}: {value!r}" for key, value in keys.items())
        raise EupasError(
            f"{' '.join(self.doubts)} Give {self.argument} as a dict that says which, like "
            f"{{'path': frame{example}}}."
        )

    def tried(self, place: Place) -> Candidate:
        sample, regions = self.sample, self.areas.regions
        found = Placer(place, regions, sample.cells)(sample.rows).regions
        return Candidate(place, regions, found, None, 1)

    def others(self, *places: Place) -> list[Column]:
        used = {name for place in places for name in place.columns} | self.rivals
        return [column for column in self.sample.columns if column.name not in used]

    def figures(self, place: Place) -> list[str]:
        """By type too, since a column may be blank or zero in every row of the sample."""
        found = {c.name for c in columns.values(self.others(place)) if not c.says("name")}
        for name, values in self.source.columns:
            if is_numeric_dtype(values) and values.notna().any() and columns.may_be_figure(name):
                found.add(name)
        found -= {*place.columns, *self.source.levels, *self.rivals}
        return [name for name in self.source.sheet.columns if name in found]


def find_place(rows: Rows) -> Place:
    source, id_name = rows.source, bare(rows.areas.spec.id or "")
    sheet = source.sheet
    if not sheet.columns:
        raise EupasError(f"{rows.argument} has no columns.")
    same_name = [c for c in sheet.columns if bare(c) == id_name and not rows.areas.are_row_numbers]
    if sheet.shapes and rows.areas.regions.wkb is not None:
        geometry = next(iter(sheet.shapes))
        # An id in a column, or beside a point, may be left over from a join or a `dissolve`.
        if not (source.levels == same_name and _holds_polygons(rows, geometry)):
            return Place(geometry=geometry)
    if same_name and id_name:
        return Place(id=same_name[0])
    if rows.series and len(source.levels) == 1:
        return _by_row_numbers(rows) if source.has_row_numbers else Place(id=source.levels[0])
    if found := _agreed(rows, _believed(rows), "place"):
        return found
    if sheet.shapes:  # The build says that the regions have no polygons.
        return Place(geometry=next(iter(sheet.shapes)))
    if source.has_row_numbers and not rows.areas.regions.are_cells:
        return _by_row_numbers(rows)
    return _doubtful(rows)


def find_ends(rows: Rows) -> tuple[Place, Place]:
    believed = _believed(rows)
    ends: tuple[End, End] = ("origin", "destination")
    origin, destination = (_agreed(rows, [c for c in believed if c.end == e], e) for e in ends)
    if origin and destination:
        return origin, destination
    why = "The columns do not make it clear where a trip starts and where it ends."
    rows.doubts.append(why + _about_row_numbers(rows))
    if len(believed) < 2:
        rows.refuse(dict.fromkeys(ends, "COLUMN"))
    header = rows.sample.cells.sheet.columns
    origin, destination = sorted(
        (c.place for c in believed[:2]), key=lambda place: header.index(place.columns[0])
    )
    return origin, destination


def as_key(place: Place) -> object:
    return place.id or place.model_dump(exclude_none=True)


def _holds_polygons(rows: Rows, column: str) -> bool:
    return bool(are_polygons(parse_shapes(rows.sample.rows[column][:100])).any())


def _believed(rows: Rows) -> list[Candidate]:
    """Without a guess at a CRS, or numbers that may match the ids by chance."""
    ranked = candidates(rows.sample, rows.areas.regions, rows.areas.spec.id or "")
    return [
        c
        for c in ranked
        if c.place.id != rows.series or c.place.id is None
        if c.place.id in rows.source.levels or (c.weight >= _NO_CHANCE and not c.caveat)
    ]


def _agreed(rows: Rows, ranked: list[Candidate], key: str) -> Place | None:
    for other in ranked[1:]:
        if other.score >= 0.5 * ranked[0].score and not other.agrees_with(ranked[0]):
            best = as_key(ranked[0].place)
            rows.doubts.append(f"Both {best!r} and {as_key(other.place)!r} could be the `{key}`.")
            rows.rivals.update(other.place.columns)
    return ranked[0].place if ranked else None


def _by_row_numbers(rows: Rows) -> Place:
    """As pandas aligns two frames, unless there is a sign that these are not of one frame."""
    index, areas = rows.source.frame.index, rows.areas
    if not (index.is_unique and all(areas.regions.index.find(str(i)) >= 0 for i in index)):
        return _doubtful(rows)
    theirs = areas.source.frame.index if areas.source else None
    if areas.are_row_numbers and theirs is not None:
        positions = theirs.get_indexer(index)
        for name, values in rows.source.columns:
            ids = areas.other_ids.get(name) if name != rows.series else None
            if ids and [ids[p] for p in positions] != list(map(value_key, texts(to_arrow(values)))):
                raise EupasError(
                    f"Row by row, column {name!r} of {rows.argument} differs from that of "
                    f"{areas.regions.file}. Use `set_index({name!r})` on both frames."
                )
    elif index.min() == 0 and index.max() == len(index) - 1 and not index.equals(theirs):
        return _doubtful(rows)
    return Place(id=rows.source.levels[0])


def _doubtful(rows: Rows) -> Place:
    regions = rows.areas.regions
    ids = ", ".join(map(repr, regions.ids[:3]))
    why = (
        f"Neither the index of {rows.argument} nor a column clearly holds degrees, or the ids of "
        f"{regions.file}, such as {ids}.{_about_row_numbers(rows)}"
    )
    if regions.are_cells:
        why += " Ids of other areas need those as `zones`."
    guesses = candidates(rows.sample, regions, rows.areas.spec.id or "")
    if guesses and guesses[0].place.crs:
        why += " The `crs` here is a guess, so check it."
    rows.doubts.append(why)
    if not guesses or rows.series:
        rows.refuse({"place": rows.source.levels[0] if rows.series else "COLUMN"})
    return guesses[0].place


def _about_row_numbers(rows: Rows) -> str:
    if not rows.areas.are_row_numbers:
        return ""
    return (
        f" The ids are the index of {rows.areas.regions.file}: `set_index` makes them a column's."
    )
