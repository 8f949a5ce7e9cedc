from dataclasses import replace

import pytest
import torch
from hypothesis import settings

from eupas.model.predictor import Predictor
from eupas.model.settings import BaseSettings, settings_for
from eupas.model.storage.checkpoint import load_checkpoint, save_checkpoint
from eupas.training.datasets.benchmarks import fetch_city
from eupas.training.datasets.synthetic import generate_city
from eupas.training.fit.trainer import train
from eupas.training.transfer.pretraining import pretrain
from tests import needs

pytest_plugins = ["tests.app.page.fixtures"]

CPU = torch.device("cpu")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("cuda") and not torch.cuda.is_available():
        pytest.skip("needs an NVIDIA GPU")


@pytest.fixture(scope="session", autouse=True)
def _private_download_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def city():
    return generate_city(60, history=True)


@pytest.fixture(scope="session")
def checkpoint_dir(city, tmp_path_factory):
    folder = tmp_path_factory.mktemp("synthetic") / "checkpoint"
    save_checkpoint(train(city, settings_for("eupas", epochs=60), CPU), folder)
    return folder


@pytest.fixture(scope="session")
def checkpoint(checkpoint_dir):
    return load_checkpoint(checkpoint_dir)


@pytest.fixture(scope="session")
def predictor(checkpoint):
    return Predictor.restore(checkpoint, CPU)


@pytest.fixture(scope="session")
def teachers():
    return [replace(generate_city(60 + 10 * seed, seed), name=f"town {seed}") for seed in (1, 2, 3)]


@pytest.fixture(scope="session")
def base(teachers):
    return pretrain(teachers, BaseSettings(steps=150), CPU)


@pytest.fixture(scope="session")
def based_dir(city, base, tmp_path_factory):
    """From the base. Its `crime` is recorded, with a history, and `checkin` is transferred."""
    own = {part: {"crime": getattr(city, part)["crime"]} for part in ("targets", "histories")}
    folder = tmp_path_factory.mktemp("based") / "checkpoint"
    trained = train(replace(city, **own), settings_for("eupas", epochs=20), CPU, base=base)
    save_checkpoint(trained, folder)
    return folder


@pytest.fixture(scope="session")
def based(based_dir):
    return load_checkpoint(based_dir)


@pytest.fixture(scope="session")
def manhattan():
    return fetch_city("manhattan", str(needs.shared("benchmarks")))


@pytest.fixture(scope="session")
def manhattan_dir(manhattan, tmp_path_factory):
    folder = tmp_path_factory.mktemp("manhattan") / "checkpoint"
    save_checkpoint(train(manhattan, settings_for("eupas"), CPU), folder)
    return folder
