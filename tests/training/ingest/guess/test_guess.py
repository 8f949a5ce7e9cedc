"""`eupas init`, on published files and on the usual headers of other portals."""

import tomllib

import numpy as np
import pytest

from eupas.training.ingest.build import build_city
from eupas.training.ingest.config import load_spec
from eupas.training.ingest.guess.draft import Files, draft
from tests import needs
from tests.training.ingest.town import (
    IDS,
    geojson,
    lat,
    lines,
    lon,
    parts,
    per_region,
    refused,
    square,
    zipped,
)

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
    assert build_city(load_spec(town.folder / "city.toml")).ids == tuple(map(str, IDS))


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
    assert build_city(load_spec(town.folder / "city.toml")).targets["income"][2] == 3e4


def test_mislabelled_coordinates_are_put_right_and_pointed_out(town):
    town.write("p.csv", lines("type,lon,lat", [("bar", lat(i), lon(i)) for i in IDS]))
    spec, doubts = guess(town, pois="p.csv")
    assert spec["tables"]["pois"]["place"] == {"lon": "lat", "lat": "lon"}
    assert "swapped" in doubts


def test_what_cannot_be_guessed_is_left_to_fill_in(town):
    town.write("p.csv", "type,lon,lat\nbar,2.35,48.85\n")
    assert "Fill in `place`" in guess(town, pois="p.csv")[1]
    with refused("Give `place`"):
        build_city(load_spec(town.folder / "city.toml"))


def test_odd_column_names_stay_text(town):
    town.write("p.csv", 'area,"type ""x"" \\ [y] # é"\n1,"a\n[targets.z]"\n2,b\n')
    assert guess(town, pois="p.csv")[0]["tables"]["pois"]["category"] == 'type "x" \\ [y] # é'


def built(town, **files):
    guess(town, **files)
    return build_city(load_spec(town.folder / "city.toml"))


def test_lodes_blocks_go_to_their_tracts(town):
    town.write("a.geojson", geojson(({"GEOID": f"060750{i:03}00"}, square(i)) for i in IDS))
    rows = [(f"060750{i:03}002001", f"6075000100100{block}", 3) for i in IDS for block in (1, 2)]
    town.write("t.csv", lines("w_geocode,h_geocode,S000", rows))
    town.write("p.csv", f"type,lon,lat\nbar,{lon(1)},{lat(1)}")
    city = built(town, regions="a.geojson", trips="t.csv", pois="p.csv")
    assert city.trips.toarray()[0].tolist() == [6] * 12


def test_the_stops_of_a_gtfs_feed_are_one_category(town):
    stops = [(i, f"Stop {i}", lat(a), lon(a)) for i, (a, _) in enumerate(PAIRS)]
    feed = {"routes.txt": "a,b,c,d,e\n1,2,3,4,5\n"}
    feed["stops.txt"] = lines("stop_id,stop_name,stop_lat,stop_lon", stops)
    town.write("gtfs.zip", zipped(feed))
    table = built(town, pois="gtfs.zip").tables["pois"]
    assert table.counts.T.tolist() == [np.bincount(PAIRS[:, 0])[1:].tolist()]


def test_a_column_for_each_category(town):
    town.write(
        "p.csv", lines("area,shops,bars,Total", [(i, i % 3, 2 * i, 2 * i + i % 3) for i in IDS])
    )
    city = built(town, pois="p.csv")
    assert city.tables["pois"].categories == ("bars", "shops")
    assert city.tables["pois"].counts.tolist() == [[2 * i, i % 3] for i in IDS]
    assert parts(city, "pois") == (24, 0, 0)


@pytest.mark.parametrize(
    "header",
    [
        ",People,,Income,\nname,2016,2021,2016,2021",
        "name,People,,Income,\n,2016,2021,2016,2021",
        "Table 1\nname,People,,Income,Homes\n,Men,Women,,",
        "name,People,Flag,Income,Income",
    ],
)
def test_headers_of_two_rows_or_with_repeats(town, header):
    rows = "".join(f"Área {chr(64 + i)},{i + 20},{i + 40},{i + 60},{i + 80}\n" for i in IDS)
    town.write("y.csv", f"{header}\n{rows}")
    assert built(town, y="y.csv").targets["income"].tolist() == [i + 60 for i in IDS]


@pytest.mark.parametrize("place", [lambda i: f"{lon(i)},{lat(i)}", lambda i: f"Área {chr(64 + i)}"])
def test_a_file_with_no_header_keeps_its_first_row(town, place):
    town.write("p.csv", "".join(f"bar,{place(a)}\n" for a, _ in PAIRS))
    assert parts(built(town, pois="p.csv"), "pois") == (200, 0, 0)


def test_a_row_is_not_taken_for_a_header_that_is_too_short(town):
    town.write("p.csv", lines("type,lon,lat", [(i, "bar", lon(i), lat(i)) for i in IDS]))
    with refused("no rows that fit its header, type, lon, lat"):
        guess(town, pois="p.csv")


def test_rows_may_end_in_a_separator_that_the_header_lacks(town):
    town.write("p.csv", lines("type,lon,lat", [("bar", lon(i), lat(i), "") for i in IDS]))
    assert parts(built(town, pois="p.csv"), "pois") == (12, 0, 0)


def test_a_geometry_as_python_prints_it(town):
    point = {"type": "Point", "coordinates": [lon(3), lat(3)]}
    town.write("p.csv", f'type,geometry\nbar,"{point}"\n')
    assert per_region(built(town, pois="p.csv")) == {"3": 1}


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_an_encoding_applies_only_to_files_that_need_it(town, encoding):
    town.write("t.csv", "from,to\nÁrea A,Área B\n")
    town.write("p.csv", "area,type\nÁrea A,café\n", encoding)
    city = built(town, trips="t.csv", pois="p.csv", encoding=encoding)
    assert (city.trips[0, 1], city.tables["pois"].categories) == (1, ("café",))


def test_utf_16_is_not_taken_for_latin_1(town):
    town.write("p.csv", "area,type\n1,café\n", "utf-16")
    with refused("UTF-16.*--encoding"):
        guess(town, pois="p.csv")


def test_hexagons(town):
    rows = [(lon(a), lat(a), lon(b), lat(b), "bar") for a, b in PAIRS]
    town.write("t.csv", lines("from_lon,from_lat,to_lon,to_lat,type", rows))
    guess(town, trips="t.csv", pois="t.csv", h3=8)
    assert parts(build_city(load_spec(town.folder / "city.toml")), "trips") == (200, 0, 0)


def test_chicago_taxis_and_wkt_regions(town):
    spec, _ = guess(
        town,
        sample("other/chicago-community-areas-current.geo.csv"),
        sample("chicago/taxi_trips_tfx.csv"),
        sample("chicago/Food_Inspections.csv"),
    )
    assert (spec["regions"]["id"], spec["regions"]["name"]) == ("AREA_NUMBE", "COMMUNITY")
    assert spec["tables"]["pois"]["category"] == "Facility Type"
    assert parts(build_city(load_spec(town.folder / "city.toml")), "trips")[0] == 14_495


def test_a_shapefile_beside_a_lookup_table_is_chosen_by_name(town):
    zones = str(sample("nyc/taxi_zones.zip"))
    city = built(town, regions=zones, districts=zones)
    assert city.districts[city.row("161")] == "Manhattan"


def test_a_matrix_may_stand_for_its_own_regions(town):
    bart = str(sample("other/Ridership_201801.xlsx"))
    town.write("p.csv", "station,type\nRM,bar\nEN,bar\n")
    city = built(town, regions=bart, trips=bart, pois="p.csv")
    assert (len(city), parts(city, "trips")) == (46, (46 * 46, 0, 0))


def test_madrid_gets_its_undeclared_crs(town):
    town.write("trips.csv", "from,to\nSol,Palacio\n")
    files = (
        sample("other/madrid_neighbourhoods.geojson"),
        "trips.csv",
        sample("other/madrid_terrazas.csv"),
    )
    with refused("not UTF-8.*--encoding"):
        guess(town, *files)
    spec, doubts = guess(town, *files, encoding="latin-1")
    assert spec["tables"]["pois"]["place"]["crs"] == "EPSG:25830"
    assert "More than one `place` fits" in doubts
    assert parts(build_city(load_spec(town.folder / "city.toml")), "pois")[0] == 6_609
