import geopandas
import numpy as np
import pandas as pd
import pytest

from tests.training.ingest.town import IDS, lat, lon, square


@pytest.fixture
def areas():
    index = pd.Index(IDS, name="area")
    return geopandas.GeoDataFrame(geometry=[square(i) for i in IDS], index=index, crs=4326)


@pytest.fixture
def events():
    """Area i has 10 i of them, over two years."""
    rng, area = np.random.default_rng(0), np.repeat(IDS, 10 * np.array(IDS))
    days = pd.Timestamp("2022-01-01") + pd.to_timedelta(np.arange(len(area)) % 730, "D")
    columns = {"when": rng.permutation(days), "kind": rng.choice(["bar", "shop"], len(area))}
    points = geopandas.points_from_xy(list(map(lon, area)), list(map(lat, area)), crs=4326)
    return geopandas.GeoDataFrame(
        {"date": columns["when"], "kind": columns["kind"]}, geometry=points
    )
