from dataclasses import replace

import shapely

from eupas.model.analysis.shapes import feature_collection
from eupas.model.schemas.regions import ShapesRequest


def test_a_large_shape_is_simplified_unless_asked_for_exactly(checkpoint):
    city = checkpoint.city
    disc = shapely.Point(-30, 0.5).buffer(0.01, quad_segs=5_000)
    city = replace(city, geography=replace(city.geography, wkb=(disc.wkb,) * len(city)))
    checkpoint = replace(checkpoint, city=city)
    answers = (
        feature_collection(checkpoint, ShapesRequest(limit=1, exact=e)) for e in (False, True)
    )
    simple, exact = (shapely.geometry.shape(answer.features[0].geometry) for answer in answers)
    assert exact.equals(disc)
    assert shapely.get_num_coordinates(simple) < 100
    assert simple.symmetric_difference(disc).area < 0.01 * disc.area
    assert simple.is_valid and simple.exterior.is_ccw
