from dataclasses import replace

import numpy as np
import pytest
import torch

from eupas.model.settings import settings_for
from eupas.model.storage.checkpoint import save_checkpoint
from eupas.training.datasets.synthetic import generate_city
from eupas.training.fit.trainer import train
from eupas.training.ingest.report import InputReport, Report
from tests.app.page.awkward import awkward
from tests.app.page.browser import watched_page
from tests.servers import serve


@pytest.fixture(scope="package")
def odd(checkpoint):
    return replace(checkpoint, city=awkward(checkpoint.city))


@pytest.fixture(scope="package")
def large():
    city = generate_city(5_000)
    return replace(city, name="large", targets={}, attributes={"population": city.targets["crime"]})


@pytest.fixture(scope="package")
def server(checkpoint, checkpoint_dir, odd, large, tmp_path_factory):
    """Serves the generated city, the awkward one, `bare`, `untargeted`, `events` and `large`."""
    city = checkpoint.city
    rows = InputReport(
        rows=1200, placed=1150, missing=20, outside=30, files=[], unmatched=[], notes=["Mind me."]
    )
    built = Report(
        regions=60,
        inputs={"pois": rows},
        merged=[],
        repaired=[],
        isolated=[],
        empty=["4"],
        notes=[],
    )
    crime = city.targets["crime"]
    partly_known = np.where(np.arange(len(city)) % 3 == 2, np.nan, crime + 1)
    bare = replace(
        city,
        name="bare",
        geography=None,
        names=None,
        districts=None,
        synthetic=False,
        targets={"crime": partly_known, "rate": crime * 1e-9, "air_pressure": 1013 + crime / 1e3},
        histories={"crime": city.histories["crime"]},
        report=built.as_json(),
    )
    untargeted = replace(city, name="untargeted", targets={}, histories={})
    no_trips = type(city.trips)(city.trips.shape)
    events = replace(city, name="events", trips=no_trips, tables={}, attributes={})
    settings, cpu = settings_for("eupas", epochs=1), torch.device("cpu")
    others = [odd, *(train(other, settings, cpu) for other in (bare, untargeted, events, large))]
    folders = [tmp_path_factory.mktemp("served") / "checkpoint" for _ in others]
    for other, folder in zip(others, folders, strict=True):
        save_checkpoint(other, folder)
    with serve(checkpoint_dir, *folders) as server:
        yield server


@pytest.fixture
def page(browser, server):
    with watched_page(browser, server.url) as page:
        yield page
