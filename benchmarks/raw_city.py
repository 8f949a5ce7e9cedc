"""Writes a generated city as the files that an analyst would have."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import shapely
import typer

from eupas.training.datasets.synthetic import generate_city


def main(folder: Path, regions: int, seed: int) -> None:
    city = generate_city(regions, seed)
    ids, trips, pois = np.array(city.ids), city.trips.tocoo(), city.tables["pois"]
    row, column = pois.counts.nonzero()
    each = pois.counts[row, column].astype(int)
    files = {
        "regions": {"id": ids, "geometry": shapely.to_wkt(city.geography.shapes, 7)},
        "trips": {"origin": ids[trips.row], "destination": ids[trips.col], "count": trips.data},
        "pois": {
            "region": ids[row].repeat(each),
            "category": np.array(pois.categories)[column].repeat(each),
        },
        **{name: {"region": ids, "value": values} for name, values in city.targets.items()},
    }
    for name, columns in files.items():
        pyarrow.csv.write_csv(pa.table(columns), folder / f"{name}.csv")


if __name__ == "__main__":
    typer.run(main)
