"""Requests that the generated city can answer."""

import shapely

from eupas.model.questions.registry import PREDICT, QUESTIONS

EACH = list(QUESTIONS.values())
SCENARIO = PREDICT.request(target="crime", scenario=[{"region_id": 7, "table": "pois", "add": 9}])


def request_for(question, city):
    """A new question whose request needs other fields adds them here."""
    point = shapely.point_on_surface(city.geography.shapes[7])
    known = {"region_id": "7", "target": "crime", "lon": point.x, "lat": point.y}
    known |= {"tasks": ["crime"], "k": 3, "steps": 1, "per": "population"}
    return question.request(**{n: known[n] for n in known if n in question.request.model_fields})
