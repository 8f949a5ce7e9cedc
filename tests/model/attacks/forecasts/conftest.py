import pytest

from tests.model.attacks.forecasts.models import model_of
from tests.model.forecast.panels import city_with, simulated


@pytest.fixture(scope="package")
def model():
    """Regions and dated events alone, in eight years. Region 3 has no value of `a`."""
    return model_of(city_with(simulated(n=60, periods=8, level=3)[0], "year", unknown=[3]))
