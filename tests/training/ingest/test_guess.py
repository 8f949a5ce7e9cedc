"""`eupas init`, on published files and on the usual headers of other portals."""

import tomllib

import numpy as np
import pytest

from tests import needs
from tests.training.ingest.town import IDS, lat, lines, lon, parts, refused
from training.ingest.build import build_city
from training.ingest.guess.draft import Files, draft

PAIRS = np.random.default_rng(0).integers(1, 13, (200, 2))


def guess(town, regions="areas.geojson", trips="trips.csv", pois="pois.csv", y=None, **options):
    regions, trips, pois = (str(town.folder / name) for name in (regions, trips, pois))
    targets = {"income": str(town.folder / y)} if y else {}
    written = draft(Files(regions, trips, {"pois": pois}, targets, **options), town.folder)
    town.write("city.toml", written.text)
    return tomllib.loads(written.text), " ".join(written.doubts)


def sample(name):
    return needs.shared(f"samples/{name}")


@pytest.mark.parametrize(
    "header",
    [
        "start station longitude,start station latitude,end station longitude,end station latitude",
        "Pickup Longitude,Pickup Latitude,Dropoff Longitude,Dropoff Latitude",
        "StartLongitude,StartLatitude,EndLongitude,EndLatitude",
        "startlon,startlat,endlon,endlat",
        "entry_lon,entry_lat,exit_lon,exit_lat",
        "o_x,o_y,d_x,d_y",
        "lon_origen,lat_origen,lon_destino,lat_destino",
        "lng1,lat1,lng2,lat2",
    ],
)
def test_trips_by_coordinates_beside_station_ids(town, header):
    rows = [(b, lon(b), lat(b), a % 5 + 1, lon(a), lat(a)) for a, b in PAIRS]
    x, y, to_x, to_y = header.split(",")
    town.write("t.csv", lines(f"start_station_id,{to_x},{to_y},Trip Total,{x},{y}", rows))
    spec, doubts = guess(town, trips="t.csv")
    ends = {"origin": {"lon": x, "lat": y}, "destination": {"lon": to_x, "lat": to_y}}
    assert spec["trips"] == {"path": str(town.folder / "t.csv"), **ends}
    assert "[trips]" not in doubts


@pytest.mark.parametrize("header", ["h_geocode,w_geocode,S000", "from,to,trips", "a,b,people"])
def test_counted_flows(town, header):
    town.write("t.csv", lines(header, [(a, b, a * b) for a in IDS for b in IDS]))
    trips = guess(town, trips="t.csv")[0]["trips"]
    assert [trips[key] for key in ("origin", "destination", "count")] == header.split(",")


def test_coordinates_under_unknown_names_are_found_by_their_values(town):
    rows = [(lat(a), lon(a), lat(b), lon(b)) for a, b in PAIRS]
    town.write("t.csv", lines("出発緯度,出発経度,到着緯度,到着経度", rows))
    spec, doubts = guess(town, trips="t.csv")
    assert spec["trips"]["destination"] == {"lon": "到着経度", "lat": "到着緯度"}
    assert "do not say which end is the origin" in doubts


def test_a_pair_in_one_cell_outranks_numbers_that_match_by_chance(town):
    rows = [("café", f"{lat(a)}, {lon(a)}", b) for a, b in PAIRS]
    town.write("p.csv", lines("Catégorie,geo_point_2d,arrondissement", rows, ";"))
    pois = guess(town, pois="p.csv")[0]["tables"]["pois"]
    assert (pois["place"], pois["category"]) == ({"geometry": "geo_point_2d"}, "Catégorie")


def test_a_list_of_ids_with_no_header_keeps_its_first(town):
    town.write("ids.txt", "\n".join(map(str, IDS)))
    guess(town, regions="ids.txt")
    assert build_city(town.folder / "city.toml").ids == tuple(map(str, IDS))


def test_a_matrix_may_be_either_way_round(town):
    town.write("t.csv", lines("," + ",".join(map(str, IDS)), [(i, *IDS) for i in IDS]))
    spec, doubts = guess(town, trips="t.csv")
    assert spec["trips"]["matrix"] == {"rows": "origins"}
    assert 'over { rows = "destinations" }' in doubts


def test_two_readings_are_both_listed(town):
    town.write(
        "y.csv",
        lines(
            "name,population,median_income",
            [(f"AREA {chr(64 + i)}", 900 + i, i * 1e4) for i in IDS],
        ),
    )
    spec, doubts = guess(town, y="y.csv")
    assert spec["targets"]["income"]["value"] == "median_income"
    assert 'Chose "median_income" over "population"' in doubts
    assert '# value = "population"' in (town.folder / "city.toml").read_text(encoding="utf-8")
    assert build_city(town.folder / "city.toml").targets["income"][2] == 3e4


def test_mislabelled_coordinates_are_put_right_and_pointed_out(town):
    town.write("p.csv", lines("type,lon,lat", [("bar", lat(i), lon(i)) for i in IDS]))
    spec, doubts = guess(town, pois="p.csv")
    assert spec["tables"]["pois"]["place"] == {"lon": "lat", "lat": "lon"}
    assert "swapped" in doubts


def test_what_cannot_be_guessed_is_left_to_fill_in(town):
    town.write("p.csv", "type,lon,lat\nbar,2.35,48.85\n")
    assert "Fill in `place`" in guess(town, pois="p.csv")[1]
    with refused("Give `place`"):
        build_city(town.folder / "city.toml")


def test_odd_column_names_stay_text(town):
    town.write("p.csv", 'area,"type ""x"" \\ [y] # é"\n1,"a\n[targets.z]"\n2,b\n')
    assert guess(town, pois="p.csv")[0]["tables"]["pois"]["category"] == 'type "x" \\ [y] # é'


def test_hexagons(town):
    rows = [(lon(a), lat(a), lon(b), lat(b), "bar") for a, b in PAIRS]
    town.write("t.csv", lines("from_lon,from_lat,to_lon,to_lat,type", rows))
    guess(town, trips="t.csv", pois="t.csv", h3=8)
    assert parts(build_city(town.folder / "city.toml"), "trips") == (200, 0, 0)


def test_chicago_taxis_and_wkt_regions(town):
    spec, _ = guess(
        town,
        sample("other/chicago-community-areas-current.geo.csv"),
        sample("chicago/taxi_trips_tfx.csv"),
        sample("chicago/Food_Inspections.csv"),
    )
    assert (spec["regions"]["id"], spec["regions"]["name"]) == ("AREA_NUMBE", "COMMUNITY")
    assert spec["tables"]["pois"]["category"] == "Facility Type"
    assert parts(build_city(town.folder / "city.toml"), "trips")[0] == 14_495


def test_madrid_gets_its_undeclared_crs(town):
    town.write("trips.csv", "from,to\nSol,Palacio\n")
    files = (
        sample("other/madrid_neighbourhoods.geojson"),
        "trips.csv",
        sample("other/madrid_terrazas.csv"),
    )
    assert "not UTF-8" in guess(town, *files)[1]
    spec, doubts = guess(town, *files, encoding="latin-1")
    assert spec["tables"]["pois"]["place"]["crs"] == "EPSG:25830"
    assert "More than one `place` fits" in doubts
    assert parts(build_city(town.folder / "city.toml"), "pois")[0] == 6_609
