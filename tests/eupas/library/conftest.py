import pytest

import eupas


@pytest.fixture(scope="session")
def model(checkpoint_dir):
    return eupas.load(checkpoint_dir, device="cpu")
