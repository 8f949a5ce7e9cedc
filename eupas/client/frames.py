"""Answers as pandas data frames."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from eupas.client.extras import optional
from eupas.client.ids import labels
from eupas.client.tables import Rows, main_list, rows_of
from eupas.model.data.city import City
from eupas.model.schemas.regions import FeatureCollection
from eupas.model.threads import taking_turns

if TYPE_CHECKING:
    import pandas

_DATES = ["period", "origin"]
_TEXTS = {"name", "district", "category"}


@taking_turns()
def to_frame(answer: BaseModel | Sequence[BaseModel]) -> "pandas.DataFrame":
    """A row for each item of an answer's main list, or of any list within an answer.

    Nested fields become dotted columns. Where rows are regions, `region_id` is the index: text, or
    numbers if the city was built from a frame with such ids. Shapes make a GeoDataFrame.
    """
    pd = optional("pandas", "Data frames")
    if isinstance(answer, FeatureCollection):
        return _with_shapes(answer)
    rows = rows_of(answer)
    frame = _flat(pd, rows)
    if not rows and isinstance(answer, BaseModel) and (found := main_list(answer)):
        frame = frame.reindex(columns=list(found[1].model_fields))
    for name in frame.columns.intersection(_DATES):
        frame[name] = pd.to_datetime(frame[name])
    # A column of nothing but nulls would not be numeric.
    blank = frame.columns[frame.isna().all()].difference([*_DATES, *_TEXTS])
    frame = frame.astype(dict.fromkeys(blank, float))
    if "region_id" not in frame:
        return frame
    index = pd.Index(labels([row["region_id"] for row in rows]), name="region_id")
    return frame.drop(columns="region_id").set_axis(index)


def _flat(pd: Any, rows: Rows) -> Any:
    if rows and "embedding" in rows[0]:
        vectors = pd.DataFrame([row["embedding"] for row in rows]).add_prefix("embedding_")
        return vectors.assign(region_id=[row["region_id"] for row in rows])
    nested = any(isinstance(value, dict) for row in rows[:200] for value in row.values())
    return pd.json_normalize(rows) if nested else pd.DataFrame(rows)


def _with_shapes(answer: FeatureCollection) -> Any:
    from shapely.geometry import shape

    shapes = [feature.geometry and shape(feature.geometry) for feature in answer.features]
    return with_geometry(to_frame([feature.properties for feature in answer.features]), shapes)


@taking_turns()
def by_region(frame: Any, city: City, geometry: bool) -> Any:
    """Gives a row for each of the city's regions its id, and if asked its polygon."""
    frame = frame.set_axis(labels(city.ids, city.id_type)).rename_axis("region_id")
    return with_geometry(frame, city.geography.shapes) if geometry and city.geography else frame


@taking_turns()
def with_geometry(frame: Any, shapes: Any) -> Any:
    geopandas = optional("geopandas", "Frames with shapes")
    return geopandas.GeoDataFrame(frame, geometry=list(shapes), crs="EPSG:4326")
