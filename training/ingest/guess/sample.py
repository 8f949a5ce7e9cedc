"""The first rows of a file, and what its columns look like."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa

from model.arrays import Floats
from model.errors import EupasError
from training.ingest.cells import Cells
from training.ingest.guess.section import Option, Section
from training.ingest.ledger import Ledger
from training.ingest.numbers import parse_numbers
from training.ingest.sources import AmbiguousError, data_paths, open_path
from training.ingest.spec import Source
from training.ingest.text import bare, is_absent, texts

_SAMPLE_ROWS = 5_000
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
    source: Source
    """As the section has it so far."""

    @cached_property
    def columns(self) -> list[Column]:
        """Those that have values, apart from a layer's shapes."""
        names = [name for name in self.rows.column_names if name not in self.cells.sheet.shapes]
        return [c for name in names if (c := Column(name, self.rows[name])).values]


def take_sample(source: Source, section: Section, areas: bool = False) -> Sample:
    """Also writes the keys that say how to read the file. Areas are not thinned."""
    path = data_paths(Path(), source)[0]
    try:
        opened = open_path(path, source, (), prefer_shapes=areas)
    except AmbiguousError as error:
        section.choose(error.key, [Option(choice) for choice in error.choices])
        chosen = source.model_copy(update={error.key: error.choices[0]})
        return take_sample(chosen, section, areas)
    sheet = opened.sheets[0]
    if any("\ufffd" in name or "\0" in name for name in sheet.columns):
        raise EupasError(
            f"{sheet.name} is not UTF-8 text. Give its encoding, as in --encoding cp1252."
        )
    if sheet.separator and not source.encoding:
        # A stated encoding lets bytes that do not decode through, so that guessing can go on.
        sheet = open_path(path, source.model_copy(update={"encoding": "utf-8"}), ()).sheets[0]
    cells = Cells(sheet, source.model_copy(update={"decimal": "."}), Ledger())
    names = [name for name in sheet.columns if name and sheet.columns.count(name) == 1]
    rows = next((rows for rows, _ in cells.batches(names) if len(rows)), None)
    if rows is None:
        raise EupasError(f"{sheet.name} has no rows under its header.")
    if not areas and len(rows) > _SAMPLE_ROWS:
        rows = rows.take(np.linspace(0, len(rows) - 1, _SAMPLE_ROWS, dtype=np.int64))
    sample = Sample(cells, rows, source)
    if opened.passed_over and not (areas and sheet.shapes):
        section.doubt(
            f"Chose {sheet.name} over {', '.join(opened.passed_over[:8])}. "
            "`sheet`, `layer` or `member` picks another."
        )
    if source.encoding and sheet.separator:
        section.set("encoding", source.encoding)
    elif sheet.separator and any(
        "\ufffd" in text for column in sample.columns for text in column.values
    ):
        section.doubt(f"{sheet.name} is not UTF-8 text. Set its `encoding`.")
        section.offer("encoding", "cp1252", "Latin-1, or Excel in western Europe")
    return sample
