import pyproj
import pytest
import shapely

from eupas.training.ingest.spatial.crs import to_degrees
from tests.training.ingest.town import IDS, geojson, lat, lines, lon, refused, square


@pytest.mark.parametrize("as_prj", [False, True])
@pytest.mark.parametrize(
    "code",
    ["ESRI:102696", *(f"EPSG:{n}" for n in (2913, 3435, 2263, 25830, 7855, 4547, 27700, 3826))],
)
def test_ordinary_systems_convert(code, as_prj):
    crs = pyproj.CRS(code)
    middle = shapely.box(*crs.area_of_use.bounds).centroid.coords[0]
    x, y = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform(*middle)
    convert = to_degrees(crs.to_wkt("WKT1_ESRI") if as_prj else code)
    assert convert(x, y) == pytest.approx(middle, abs=2e-5)


def test_an_unknown_datum_shift_is_refused_until_it_is_given():
    with refused(r"p.csv is in TWD67 / TM2 zone 121, whose datum has no known shift.*\+towgs84"):
        to_degrees("EPSG:3828", "p.csv")
    shifted = "+proj=tmerc +lon_0=121 +k=0.9999 +x_0=250000 +ellps=aust_SA +towgs84=-752,-358,-179"
    # TWD97's grid lies about 828 m east and 207 m south of TWD67's.
    expected = to_degrees("EPSG:3826")(300_828, 2_769_793)
    assert to_degrees(shifted)(300_000, 2_770_000) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("east", [0, 90], ids=["Chicago", "Barcelona"])
def test_swapped_regions_are_named(town, east):
    def swapped(i):
        return shapely.transform(square(i), lambda x, y: (y, x + east), interleaved=False)

    town.write("a.geojson", geojson([({"area": i}, swapped(i)) for i in IDS]))
    with refused("swapped in a.geojson|a.geojson, which is swapped"):
        text = lines("kind,lon,lat", [("bar", lon(1) + east, lat(1))])
        town.places(text, regions='path = "a.geojson"\nid = "area"')
