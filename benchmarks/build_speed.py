"""`eupas build` against pandas and geopandas, on trips or on grids, zones and histories.

python -m benchmarks.build_speed                          # 10M trips in CSV
python -m benchmarks.build_speed --rows 100_000_000 --no-baseline
python -m benchmarks.build_speed --inputs                 # at the usual size and ten times it
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from benchmarks import build_inputs
from benchmarks.build_inputs import SIZE, SOUTH, WEST, write_zones
from benchmarks.commands import apart, cost, eupas
from benchmarks.markdown import print_table
from eupas.model.storage.city import load_city

CHUNK = 250_000
COLUMNS = ("start_lng", "start_lat", "end_lng", "end_lat")
SPEC = """
[regions]
path = "zones.gpkg"
id = "zone"

[trips]
path = "{trips}"
origin = {{ lon = "start_lng", lat = "start_lat" }}
destination = {{ lon = "end_lng", lat = "end_lat" }}

[tables.pois]
path = "places.csv"
place = "zone"
category = "kind"
"""


def write_trips(path: Path, rows: int, rng: np.random.Generator) -> None:
    """Short trips, most near the middle, with a few ends beyond the zones."""
    schema = pa.schema([(name, pa.float64()) for name in COLUMNS])
    open_writer = pyarrow.csv.CSVWriter if path.suffix == ".csv" else pyarrow.parquet.ParquetWriter
    with open_writer(path, schema) as writer:
        for done in range(0, rows, CHUNK):
            start = rng.normal(0.5, 0.2, (min(CHUNK, rows - done), 2))
            end = start + rng.normal(0, 0.06, start.shape)
            degrees = np.hstack([(WEST, SOUTH) + SIZE * xy for xy in (start, end)]).round(6)
            writer.write(pa.table(list(degrees.T), schema=schema))


def write_files(trips: Path, regions: int, rows: int) -> None:
    rng = np.random.default_rng(0)
    write_zones(trips.parent, regions, rng)
    write_trips(trips, rows, rng)


def baseline(trips: Path) -> None:
    """What an analyst would write. It saves its counts beside the trips."""
    import geopandas
    import pandas

    zones = geopandas.read_file(trips.with_name("zones.gpkg"))
    frame = pandas.read_csv(trips) if trips.suffix == ".csv" else pandas.read_parquet(trips)
    for end in ("start", "end"):
        xy = geopandas.points_from_xy(frame[f"{end}_lng"], frame[f"{end}_lat"], crs=zones.crs)
        joined = geopandas.sjoin(geopandas.GeoDataFrame(geometry=xy), zones)
        frame[end] = joined.loc[~joined.index.duplicated(), "zone"]
    counts = frame.groupby(["start", "end"]).size().reset_index()
    np.save(trips.with_name("baseline.npy"), counts.to_numpy(dtype=np.int64))


def same_counts(folder: Path) -> bool:
    trips = load_city(folder / "city").trips
    origins, destinations, counts = np.load(folder / "baseline.npy").T
    return trips.nnz == len(counts) and np.array_equal(trips[origins, destinations], counts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--regions", type=int, default=260)
    parser.add_argument("--format", choices=["csv", "parquet"], default="csv")
    parser.add_argument("--inputs", action="store_true", help="grids, zones and histories")
    parser.add_argument("--no-baseline", action="store_true", help="it holds every row in memory")
    parser.add_argument("--run-baseline", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.run_baseline:
        baseline(options.run_baseline)
        return
    if options.inputs:
        build_inputs.main(baselines=not options.no_baseline)
        return
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        trips, spec = folder / f"trips.{options.format}", folder / "city.toml"
        apart(write_files, trips, options.regions, options.rows)
        spec.write_text(SPEC.format(trips=trips.name))
        costs = {"eupas build": eupas("build", spec, "-o", folder / "city")}
        if not options.no_baseline:
            command = sys.executable, "-m", "benchmarks.build_speed", "--run-baseline", trips
            costs["pandas + geopandas.sjoin"] = cost(*command)
            if not same_counts(folder):
                sys.exit("The counts differ.")
    ours = costs["eupas build"].seconds
    print_table(
        f"{options.rows:,} trips in {options.format}, {options.regions:,} regions",
        ["Whole process", "Relative time"],
        {label: [str(spent), f"{spent.seconds / ours:.1f}"] for label, spent in costs.items()},
    )


if __name__ == "__main__":
    main()
