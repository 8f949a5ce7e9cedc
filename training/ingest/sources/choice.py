"""Which of an archive's members, a workbook's sheets or a package's layers a section reads."""

import re
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from glob import escape
from itertools import takewhile

from eupas.model.errors import EupasError

from ..parsing.text import series
from ..readers.archive import matches
from ..readers.errors import NoTableError
from ..readers.file import File
from ..readers.sheet import Sheet
from ..report import listed
from ..spec import ReadOptions

Found = Sequence[tuple[File, Sheet]]


class AmbiguousError(EupasError):
    """Several members or layers of one file fit, and `key` must choose."""

    def __init__(self, name: str, key: str, choices: list[str]) -> None:
        super().__init__(f"Several parts of {name} fit: {listed(choices)}. Choose with `{key}`.")
        self.key, self.choices = key, choices


def best_fitting(found: Found, columns: Sequence[str], prefer_shapes: bool) -> Found:
    def fit(sheet: Sheet) -> tuple[int, bool, int]:
        hits = sum(map(sheet.has, columns))
        # With no column to go by, the widest table is the data and the others are notes.
        width = 0 if hits or sheet.shapes else len(sheet.columns)
        return hits, (prefer_shapes or not hits) and bool(sheet.shapes), width

    best = max(fit(sheet) for _, sheet in found)
    return [(file, sheet) for file, sheet in found if fit(sheet) == best]


def check_none_lost(
    found: Found, fitting: Found, faults: Mapping[File, EupasError], columns: Sequence[str]
) -> None:
    """Members named alike but for their digits are months of one table, and all must be read."""
    files = {file for file, _ in fitting}
    names, suffixes = {series(file.name) for file in files}, {file.suffix for file in files}
    read = {file.name.rpartition(".")[0] for file in files}

    def is_month(file: File) -> bool:
        return series(file.name) in names and file.name.rpartition(".")[0] not in read

    for file, fault in faults.items():
        like_data = file.suffix in suffixes and not isinstance(fault, NoTableError)
        if like_data or is_month(file):
            raise EupasError(f"{fault} To go without it, name the others with `member`.")
    fitting[0][1].require(columns)
    for file, sheet in found:
        if is_month(file):
            sheet.require(columns)


def choose(name: str, found: Found, fitting: Found, options: ReadOptions) -> list[Sheet]:
    """Tables in an archive are parts of one whole, as a KML file's folders are. Layers and a
    workbook's sheets are often alternatives."""
    by_file = defaultdict(list)
    for file, sheet in fitting:
        by_file[file].append(sheet)
    layers = bool(fitting[0][1].part)
    if len(by_file) > 1 and not options.member:
        if layers or len({file.suffix for file in by_file}) > 1:
            raise AmbiguousError(name, "member", [file.inner_name for file in by_file])
        if len(tables := _tables(fitting)) > 1:
            raise AmbiguousError(name, "member", [_glob(table, found) for table in tables])
    chosen = []
    for file, sheets in by_file.items():
        every = options.layer or file.suffix in (".kml", ".kmz") if layers else options.sheet
        if layers and len(sheets) > 1 and not every:
            raise AmbiguousError(name, "layer", [sheet.part for sheet in sheets])
        chosen += sheets if every else sheets[:1]
    return chosen


def rival_members(found: Found, chosen: Sheet) -> list[str]:
    """Globs for the chosen table and then for others that share a column with it, if any do."""
    rivals = [table for table in _tables(found) if any(s.header & chosen.header for _, s in table)]
    rivals.sort(key=lambda table: all(sheet is not chosen for _, sheet in table))
    return [_glob(table, found) for table in rivals] if len(rivals) > 1 else []


def _tables(found: Found) -> list[Found]:
    """Members are parts of one table if they have the same columns, or names of one series."""
    tables: list[tuple[set[Hashable], list[tuple[File, Sheet]]]] = []
    for file, sheet in found:
        keys: set[Hashable] = {series(file.name), sheet.header}
        parts = [(file, sheet)]
        for table in [table for table in tables if table[0] & keys]:
            tables.remove(table)
            keys, parts = table[0] | keys, table[1] + parts
        tables.append((keys, parts))
    return [parts for _, parts in tables]


def _shared_start(names: set[str]) -> str:
    pairs = takewhile(lambda pair: pair[0] == pair[1], zip(min(names), max(names), strict=False))
    return "".join(letter for letter, _ in pairs)


def _glob(table: Found, found: Found) -> str:
    """The widest that leaves out the other members, since other archives have other months."""
    names = {file.inner_name for file, _ in table}
    others = {file.inner_name for file, _ in found} - names
    start, end = _shared_start(names), _shared_start({name[::-1] for name in names})[::-1]
    tails = [end[gap.start() :] for gap in re.finditer(r"[-_ /]", end)][::-1]
    globs = [
        *("*" + escape(tail) for tail in tails if not re.search(r"\d", tail)),
        re.sub(r"\d+", "*", escape(min(names))),
        f"{escape(start)}*{escape(end)}",
    ]
    for glob in globs:
        if all(matches(name, glob) for name in names) and not any(matches(o, glob) for o in others):
            return glob
    return min(names)
