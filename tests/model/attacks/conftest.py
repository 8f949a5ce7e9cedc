from dataclasses import replace

import pytest


@pytest.fixture(scope="module")
def checkpoint(checkpoint):
    """Without the histories, which have their own tests."""
    return replace(checkpoint, city=replace(checkpoint.city, histories={}))
