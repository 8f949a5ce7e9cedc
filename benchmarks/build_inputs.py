"""Grids, zones and histories for `benchmarks.build_speed --inputs`, and their baselines."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyogrio.raw
import shapely

from benchmarks.commands import apart, cost, eupas
from benchmarks.markdown import print_table
from eupas.model.storage.city import load_city

WEST, SOUTH, SIZE = -74.2, 40.5, 0.4
SQUARE_METRES, UTM = 1.5e9, "EPSG:32618"
CELLS, ZONES, EVENTS = 24_000, 2_000, 1_000_000
GRID = """
period = "week"

[regions]
path = "zones.gpkg"
grid = {side}
"""
EVENTS_BY_POINT = """
[targets.all]
path = "events.csv"
place = { lon = "lon", lat = "lat" }
"""
SECTIONS = {
    "grid": EVENTS_BY_POINT,
    "zones": """
[attributes.census]
path = "census.csv"
place = "zone"
zones = { path = "zones.gpkg", id = "zone" }
totals = ["population"]
values = ["age"]
""",
    "histories": EVENTS_BY_POINT
    + """split = "offence"
distinct = "incident"
time = "date"
""",
}


def write_zones(folder: Path, count: int, rng: np.random.Generator) -> None:
    """Cells with winding borders and about 400 vertices each, like New York's taxi zones."""
    square = shapely.box(0, 0, 1, 1)
    seeds = shapely.multipoints(rng.random((count, 2)))
    cells = shapely.get_parts(shapely.voronoi_polygons(seeds, extend_to=square))
    width = count**-0.5
    cells = shapely.segmentize(shapely.intersection(cells, square), width / 100)
    zones = shapely.transform(
        cells,
        lambda xy: (WEST, SOUTH) + SIZE * (xy + np.sin(xy[:, ::-1] * 20 / width) * width / 50),
    )
    pyogrio.raw.write(
        folder / "zones.gpkg",
        shapely.to_wkb(zones),
        [np.arange(count)],
        ["zone"],
        geometry_type="Polygon",
        crs="EPSG:4326",
    )
    (folder / "places.csv").write_text("zone,kind\n0,bar\n1,school\n")


def write_files(folder: Path, scale: int) -> None:
    """Census figures, and 260 weeks of eight offences in which a tenth of the rows repeat."""
    rng, zones, events = np.random.default_rng(0), ZONES * scale, EVENTS * scale
    write_zones(folder, zones, rng)
    census = {"population": rng.integers(1, 8000, zones), "age": rng.uniform(20, 60, zones)}
    pyarrow.csv.write_csv(pa.table({"zone": np.arange(zones), **census}), folder / "census.csv")
    lon, lat = ((WEST, SOUTH) + SIZE * rng.beta(2, 2, (events, 2))).round(6).T
    columns = {
        "incident": np.strings.add("JA", np.arange(events).astype(np.bytes_).astype("U8")),
        "date": np.datetime64("2018-01-01") + rng.integers(260 * 7, size=events),
        "offence": rng.choice([f"offence {letter}" for letter in "abcdefgh"], events),
        "lon": lon,
        "lat": lat,
    }
    rows = np.append(np.arange(events * 9 // 10), rng.integers(events * 9 // 10, size=events // 10))
    pyarrow.csv.write_csv(pa.table(columns).take(rng.permutation(rows)), folder / "events.csv")


def baseline(folder: Path, case: str, side: float) -> None:
    """What an analyst would write, without the cells' neighbours. It saves the cells' figures."""
    import geopandas
    import pandas

    zones = geopandas.read_file(folder / "zones.gpkg").to_crs(UTM)
    west, south, east, north = zones.total_bounds // side
    x, y = (axis.ravel() * side for axis in np.mgrid[west : east + 1, south : north + 1])
    cells = geopandas.GeoDataFrame(geometry=shapely.box(x, y, x + side, y + side), crs=UTM)
    cells = cells.loc[np.unique(geopandas.sjoin(cells, zones).index)].reset_index(drop=True)
    if case == "zones":
        zones = zones.merge(pandas.read_csv(folder / "census.csv")).assign(whole=zones.area)
        pieces = geopandas.overlay(cells.reset_index(), zones, keep_geom_type=False)
        figures = (pieces["population"] * pieces.area / pieces["whole"]).groupby(pieces["index"])
        figures = figures.sum()
    else:
        events = pandas.read_csv(folder / "events.csv")
        if case == "histories":
            events = events.sort_values("date").drop_duplicates(["incident", "offence"])
        points = geopandas.points_from_xy(events["lon"], events["lat"], crs=4326).to_crs(UTM)
        events = geopandas.sjoin(geopandas.GeoDataFrame(events, geometry=points), cells)
        figures = events.groupby("index_right").size()
        if case == "histories":
            weeks = pandas.to_datetime(events["date"]).dt.to_period("W")
            events.groupby(["offence", "index_right", weeks]).size()
    np.save(folder / "baseline.npy", figures.reindex(cells.index, fill_value=0).to_numpy())


def check_figures(folder: Path) -> None:
    """The baseline's cells are straight in metres and ours in degrees, so a few events differ."""
    city, theirs = load_city(folder / "city"), np.load(folder / "baseline.npy")
    ours = city.attributes["population"] if city.attributes else city.observed.sum(axis=1)
    if len(ours) != len(theirs) or np.nansum(np.abs(ours - theirs)) > 1e-3 * theirs.sum():
        raise ValueError("The figures differ.")


def main(baselines: bool) -> None:
    rows = {}
    for scale in (1, 10):
        with tempfile.TemporaryDirectory() as scratch:
            folder, side = Path(scratch), round((SQUARE_METRES / CELLS / scale) ** 0.5)
            apart(write_files, folder, scale)
            for case, section in SECTIONS.items():
                (folder / "city.toml").write_text(GRID.format(side=side) + section)
                ours = eupas("build", folder / "city.toml", "-o", folder / "city")
                size = f"{ZONES * scale:,} zones" if case == "zones" else f"{scale}M events"
                row = rows[f"{case}: {side} m cells, {size}"] = [str(ours), "", ""]
                if baselines:
                    theirs = cost(sys.executable, "-m", __name__, folder, case, side)
                    apart(check_figures, folder)
                    row[1:] = str(theirs), f"{theirs.seconds / ours.seconds:.1f}"
    print_table("Input", ["eupas build", "pandas + geopandas", "Relative time"], rows)


if __name__ == "__main__":
    baseline(Path(sys.argv[1]), sys.argv[2], float(sys.argv[3]))
