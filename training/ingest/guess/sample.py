"""The first rows of a file, and what its columns look like."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from eupas.model.arrays import Floats
from eupas.model.errors import EupasError

from ..parsing.cells import Cells
from ..parsing.numbers import parse_numbers
from ..parsing.text import bare, is_absent, texts
from ..readers.sheet import Batch, NotUtf8Error
from ..report import listed
from ..sources.choice import AmbiguousError
from ..spec import InputSpec
from ..tally import Tally
from .section import Option, Section

_SAMPLE_ROWS, _HEAD_ROWS = 5_000, 50_000
_ROW_NUMBER = r"(object|f|ogcf|g|cartodb|row)id\d*|index|unnamed\d*"


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: pa.Array

    @cached_property
    def words(self) -> list[str]:
        """pu, location and id for PULocationID."""
        plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", self.name))
        return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", plain)]

    @cached_property
    def values(self) -> Counter[str]:
        """The cells that are not blank."""
        return Counter(text for text in texts(self.cells) if not is_absent(text))

    @cached_property
    def numbers(self) -> Floats:
        """The cells that are numbers."""
        numbers = parse_numbers(self.cells, lambda example: ".")
        return numbers[~np.isnan(numbers)]

    @property
    def numeric(self) -> bool:
        return len(self.numbers) > 0.6 * self.values.total()

    @property
    def fractional(self) -> bool:
        return self.numeric and bool((self.numbers % 1).any())

    @cached_property
    def numbers_rows(self) -> bool:
        """Such a column matches small ids by chance."""
        from_zero = list(self.values) == [str(i) for i in range(len(self.cells))]
        return from_zero or bool(re.fullmatch(_ROW_NUMBER, bare(self.name)))

    def says(self, pattern: str) -> bool:
        """Whether one of the name's words is matched whole."""
        return any(re.fullmatch(pattern, word) for word in self.words)

    def examples(self) -> str:
        return "such as " + ", ".join(text[:24] for text, _ in self.values.most_common(3))


@dataclass(frozen=True, eq=False)
class Sample:
    cells: Cells
    rows: pa.RecordBatch
    spec: InputSpec
    """As the section has it so far."""
    head: pa.RecordBatch
    """The first rows with none left out, which shows what repeats."""

    def days(self, name: str) -> Floats:
        """Refuses dates that these rows leave ambiguous."""
        sheet = replace(self.cells.sheet, read=lambda _: iter([Batch([self.rows[name]], 1)]))
        return Cells(sheet, None, Tally()).days(self.rows, name, None, lambda days: days)

    @cached_property
    def columns(self) -> list[Column]:
        """Those that have values, apart from a layer's shapes."""
        names = [name for name in self.rows.column_names if name not in self.cells.sheet.shapes]
        return [c for name in names if (c := Column(name, self.rows[name])).values]


def without_header(sample: Sample, section: Section, names: list[str], areas: bool) -> Sample:
    section.set("columns", [*names], "the file has no header")
    spec = sample.spec.model_copy(update={"columns": tuple(names)})
    return take_sample(spec, Section(""), None, areas)


def take_sample(spec: InputSpec, section: Section, encoding: str | None, areas: bool) -> Sample:
    """Also writes the keys that say how to read the file. Areas are not thinned."""

    def again(key: str, options: list[Option]) -> Sample:
        section.choose(key, options)
        chosen = spec.model_copy(update={key: options[0].value})
        return take_sample(chosen, section, encoding, areas)

    try:
        selection = next(spec.source.open(spec)).select((), prefer_shapes=areas)
        sheet, others = selection.sheets[0], selection.skipped
        if any(name.endswith(".zip/stops.txt") for name in (sheet.name, *others)) and others:
            return again("member", [Option("stops.txt", "of a GTFS feed")])
        if others and sheet.name.endswith(".shp") and not (areas or spec.member):
            return again("member", [Option(sheet.name.partition("/")[2])])
        if selection.rivals and not (areas or spec.member):
            return again("member", [Option(glob) for glob in selection.rivals])
        sheet.check_header()
        cells = Cells(sheet, ".", Tally())
        names = [name for name in sheet.columns if name and sheet.columns.count(name) == 1]
        rows = next((rows for rows in cells.batches(names) if len(rows)), None)
        if rows is not None and areas:  # A KML file may have a folder for each region.
            alike = (s for s in selection.sheets[1:] if s.columns == sheet.columns)
            more = (batch for s in alike for batch, _ in s.batches(names))
            rows = pa.concat_batches([rows, *(b for b in more if b.schema == rows.schema)])
    except AmbiguousError as error:
        return again(error.key, [Option(choice) for choice in error.choices])
    except NotUtf8Error as error:
        if spec.encoding or not encoding:
            raise EupasError(f"{error} For `eupas init`, that is --encoding.") from None
        return again("encoding", [Option(encoding)])
    if rows is None:
        fault = "that fit" if cells.tally.unreadable else "under"
        raise EupasError(f"{sheet.name} has no rows {fault} its header, {listed(sheet.columns)}.")
    head = rows[:_HEAD_ROWS]
    if not areas and len(rows) > _SAMPLE_ROWS:
        rows = rows.take(np.linspace(0, len(rows) - 1, _SAMPLE_ROWS, dtype=np.int64))
    if others and not (areas and sheet.shapes):
        section.doubt(
            f"Chose {sheet.name} over {listed(others)}. `sheet`, `layer` or `member` picks another."
        )
        # Left to itself, the build would take the first sheet that has the same columns.
        if (part := re.search(r"\.\w+\[(.+)\]$", sheet.name)) and len(spec.source.sizes()) == 1:
            key = "layer" if sheet.part else "sheet"
            section.set(key, part[1])
            spec = spec.model_copy(update={key: part[1]})
    return Sample(cells, rows, spec, head)
