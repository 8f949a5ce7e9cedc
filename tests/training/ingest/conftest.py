import pytest

from tests.training.ingest.town import Town


@pytest.fixture
def town(tmp_path):
    return Town(tmp_path)
