"""Writes a generated city as the files that an analyst would have."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import shapely
import typer

from eupas.training.datasets.synthetic import generate_city


def main(folder: Path, regions: int, seed: int) -> None:
    city = generate_city(regions, seed, history=True)
    ids, trips, pois = np.array(city.ids), city.trips.tocoo(), city.tables["pois"]
    row, column = pois.counts.nonzero()
    each = pois.counts[row, column].astype(int)
    crime, months = city.histories["crime"].counts.tocoo(), city.histories["crime"].starts()
    files = {
        "regions": {"id": ids, "geometry": shapely.to_wkt(city.geography.shapes, 7)},
        "trips": {"origin": ids[trips.row], "destination": ids[trips.col], "count": trips.data},
        "pois": {
            "region": ids[row].repeat(each),
            "category": np.array(pois.categories)[column].repeat(each),
        },
        "crime": {"region": ids[crime.row], "date": months[crime.col], "count": crime.data},
        "checkin": {"region": ids, "value": city.targets["checkin"]},
    }
    for name, columns in files.items():
        pyarrow.csv.write_csv(pa.table(columns), folder / f"{name}.csv")


if __name__ == "__main__":
    typer.run(main)
