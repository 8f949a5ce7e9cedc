import json
from dataclasses import replace

import shapely

from eupas.app.reads.paging import Window
from eupas.app.reads.shapes import geojson


def test_a_large_shape_is_simplified_unless_asked_for_exactly(city):
    disc = shapely.Point(-30, 0.5).buffer(0.01, quad_segs=5_000)
    city = replace(city, geography=replace(city.geography, wkb=(disc.wkb,) * len(city)))
    simple, exact = (
        shapely.geometry.shape(
            json.loads(geojson(city, Window(0, 1), e))["features"][0]["geometry"]
        )
        for e in (False, True)
    )
    assert exact.equals(disc)
    assert shapely.get_num_coordinates(simple) < 100
    assert simple.symmetric_difference(disc).area < 0.01 * disc.area
    assert simple.is_valid and simple.exterior.is_ccw
