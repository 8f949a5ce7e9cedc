from contextlib import ExitStack, contextmanager
from dataclasses import replace

import numpy as np
import pytest
import torch
from fastapi.testclient import TestClient

from eupas.app.api import create_app
from eupas.app.service import open_service
from eupas.app.settings import ServiceSettings
from eupas.model.settings import settings_for
from eupas.model.storage.checkpoint import save_checkpoint
from eupas.training.fit.trainer import train
from tests import servers
from tests.app.faulty import misbehaving_report

_DEFAULTS = {"wait_seconds": 10, "drain_seconds": 0.1, "device": "cpu"}


@contextmanager
def _in_process(folders, **settings):
    settings = ServiceSettings.load(**{**_DEFAULTS, **settings})
    with open_service(folders, settings) as service:
        yield TestClient(create_app(service), base_url="http://localhost")


def _trained(city, folder, seed=0):
    settings = settings_for("eupas", epochs=5, seed=seed)
    save_checkpoint(train(city, settings, torch.device("cpu")), folder)
    return folder


@pytest.fixture(scope="session")
def retrained_dir(city, tmp_path_factory):
    return _trained(city, tmp_path_factory.mktemp("retrained") / "second", seed=1)


@pytest.fixture(scope="session")
def bare_dir(city, tmp_path_factory):
    """No polygons, names or districts; awkward ids; a target with gaps and a slash in its name."""
    ids = ("a/b", "007", "7", "Île 50%?", "<script>", *city.ids[5:7], "x", *city.ids[8:])
    income = np.where(np.arange(len(city)) < 3, np.nan, city.targets["crime"] - 100)
    bare = replace(city, name="bare", ids=ids, targets={"income/head": income}, histories={})
    bare = replace(bare, geography=None, names=None, districts=None)
    return _trained(bare, tmp_path_factory.mktemp("bare") / "checkpoint")


@pytest.fixture(scope="module")
def api(checkpoint_dir, bare_dir):
    """A client of the application, which serves the generated city and `bare`."""
    with _in_process([checkpoint_dir, bare_dir]) as client:
        yield client


@pytest.fixture
def open_api(checkpoint_dir):
    """Makes a client of a fresh application with the given folders and settings."""
    with ExitStack() as stack:
        yield lambda *folders, **settings: stack.enter_context(
            _in_process(folders or [checkpoint_dir], **settings)
        )


@pytest.fixture
def gate(tmp_path, monkeypatch):
    """Makes attacks misbehave as tests/app/faulty.py says. Touch it to let the slow ones end."""
    monkeypatch.setenv("FAULTY_GATE", str(tmp_path / "gate"))
    monkeypatch.setattr("eupas.model.attacks.report.report", misbehaving_report)
    return tmp_path / "gate"


@pytest.fixture
def redis():
    with servers.redis_server() as server:
        yield server
