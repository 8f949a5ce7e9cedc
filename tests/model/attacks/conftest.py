from dataclasses import replace

import pytest

from eupas.model.predictor import Predictor
from tests.conftest import CPU


@pytest.fixture(scope="module")
def checkpoint(checkpoint):
    """Without the histories, which have their own tests."""
    return replace(checkpoint, city=replace(checkpoint.city, histories={}))


@pytest.fixture(scope="module")
def predictor(checkpoint):
    return Predictor.restore(checkpoint, CPU)
