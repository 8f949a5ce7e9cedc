"""`eupas build` with an OpenStreetMap extract as its places, at a city's size and ten times it.

python -m benchmarks.osm_speed
"""

import argparse
import sys
import tempfile
import zlib
from pathlib import Path

import numpy as np

from benchmarks.build_speed import SIZE, SOUTH, WEST, write_zones
from benchmarks.commands import eupas
from benchmarks.markdown import print_table
from eupas.model.storage.city import load_city

BUILDINGS = 1_600
"""In a block of the file. Each has four corners and one loose node."""
PLACE_EVERY = 20
WORDS = [b"", b"amenity", b"cafe", b"building", b"yes", b"shop", b"bakery"]
SPEC = """
[regions]
path = "zones.gpkg"
id = "zone"

[trips]
path = "places.csv"
origin = "zone"
destination = "zone"

[tables.pois]
path = "city.osm.pbf"
"""


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number: int, value: bytes | int) -> bytes:
    """Of a protocol buffer."""
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def deltas(values: np.ndarray) -> bytes:
    steps = np.diff(values, prepend=0)
    return b"".join(map(varint, ((steps << 1) ^ (steps >> 63)).tolist()))


def blob(kind: bytes, data: bytes) -> bytes:
    packed = field(2, len(data)) + field(3, zlib.compress(data, 1))
    header = field(1, kind) + field(3, len(packed))
    return len(header).to_bytes(4, "big") + header + packed


def block(group: bytes) -> bytes:
    return blob(b"OSMData", field(1, b"".join(field(1, w) for w in WORDS)) + field(2, group))


def nodes(first: int, rng: np.random.Generator) -> bytes:
    middles = (WEST, SOUTH) + SIZE * rng.uniform(0.05, 0.95, (BUILDINGS, 1, 2))
    offsets = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (2, 0)]) * 1e-4
    lon, lat = ((middles + offsets).reshape(-1, 2) * 1e7).astype(np.int64).T
    tags = (bytes([0, 0, 0, 0, 1, 2, 0]) + bytes(5 * PLACE_EVERY - 5)) * (BUILDINGS // PLACE_EVERY)
    ids = 5 * first + 1 + np.arange(len(lon))
    dense = field(1, deltas(ids)) + field(8, deltas(lat)) + field(9, deltas(lon)) + field(10, tags)
    return block(field(2, dense))


def way(number: int) -> bytes:
    keys, values = (b"\3", b"\4") if number % PLACE_EVERY else (b"\3\5", b"\4\6")
    ring = varint(2 * (5 * number + 1)) + bytes([2, 2, 2, 5])
    return field(3, field(1, number + 1) + field(2, keys) + field(3, values) + field(8, ring))


def write_extract(path: Path, count: int, rng: np.random.Generator) -> int:
    """About `count` nodes. Returns how many places it has, half of them buildings."""
    firsts = range(0, count // 5, BUILDINGS)
    with path.open("wb") as file:
        file.write(blob(b"OSMHeader", field(4, b"OsmSchema-V0.6") + field(4, b"DenseNodes")))
        file.writelines(nodes(first, rng) for first in firsts)
        file.writelines(block(b"".join(map(way, range(i, i + BUILDINGS)))) for i in firsts)
    return 2 * len(firsts) * BUILDINGS // PLACE_EVERY


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--nodes", type=int, nargs="+", default=[2_000_000, 20_000_000])
    rows = {}
    for count in parser.parse_args().nodes:
        with tempfile.TemporaryDirectory() as scratch:
            folder, rng = Path(scratch), np.random.default_rng(0)
            write_zones(folder, 260, rng)
            places = write_extract(extract := folder / "city.osm.pbf", count, rng)
            (folder / "city.toml").write_text(SPEC)
            spent = eupas("build", folder / "city.toml", "-o", folder / "city")
            if load_city(folder / "city").tables["pois"].counts.sum() != places:
                sys.exit("The counts differ.")
            size = f"{extract.stat().st_size / 1e6:.0f} MB"
            rows[f"{count:,} nodes"] = [size, f"{places:,}", str(spent)]
    print_table("OpenStreetMap extract", ["File", "Places", "Whole process"], rows)


if __name__ == "__main__":
    main()
