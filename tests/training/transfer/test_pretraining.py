import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest
import torch

from eupas.model.data.city import TargetKind
from eupas.model.errors import EupasError
from eupas.model.storage import store
from eupas.model.storage.base import load_base, save_base
from eupas.model.storage.city import load_city, save_city
from eupas.training.datasets.synthetic import generate_city
from eupas.training.transfer import pretraining, steps
from eupas.training.transfer.pretrained import STORED
from tests.training.transfer.towns import CPU, brief, quick, unlabelled, without_trips


@pytest.fixture(scope="module")
def folders(teachers, tmp_path_factory):
    found = [tmp_path_factory.mktemp("cities") / "city" for _ in teachers]
    for city, folder in zip(teachers, found, strict=True):
        save_city(city, folder)
    return found


@pytest.fixture(scope="module")
def plain(teachers):
    return brief(teachers)


def test_the_card_names_the_cities_and_targets(base):
    card = base.card
    assert [(c.name, c.regions) for c in card.cities] == [
        (f"town {n}", 60 + 10 * n) for n in (1, 2, 3)
    ]
    assert card.cities[0].inputs == ["polygons", "trips", "pois", "land_use"]
    for target in card.targets.values():
        assert (target.cities, target.adds_up) == (3, True)
        assert target.left_out.mae < 0.7 * target.left_out.plain_mae


def test_neither_the_order_of_the_cities_nor_their_form_counts(plain, folders, tmp_path):
    assert brief(folders[::-1], output=tmp_path / "base").digest == plain.digest
    assert load_base(tmp_path / "base").card == plain.card
    assert [path.name for path in tmp_path.iterdir()] == ["base"]


def test_one_city_is_in_memory_at_a_time(folders, monkeypatch):
    loaded = []

    def load(folder):
        gc.collect()
        assert not any(city() for city in loaded)
        city = load_city(folder)
        loaded.append(weakref.ref(city))
        return city

    monkeypatch.setattr(pretraining, "load_city", load)
    brief(folders, steps=1)
    assert len(loaded) == 3


@pytest.mark.parametrize("stop", [0.15, 0.7])
def test_an_interrupted_run_resumes_and_ends_the_same(plain, folders, tmp_path, monkeypatch, stop):
    def interrupt(done):
        if done > stop:
            raise KeyboardInterrupt

    output, heard, loaded = tmp_path / "base", [], []
    save_base(replace(plain, footprints=()), output)
    earlier = store.read_digest(output, "base")
    monkeypatch.setattr(steps, "SAVE_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        brief(folders, output=output, progress=interrupt)
    assert load_base(output).digest == earlier
    monkeypatch.setattr(pretraining, "load_city", lambda f: loaded.append(f) or load_city(f))
    assert brief(folders, output=output, progress=heard.append).digest == plain.digest
    assert len(loaded) == (1 if stop < 0.3 else 0)
    assert heard == sorted(heard)
    assert any(0.3 < done < stop for done in heard) is False
    assert len(list(output.iterdir())) == 3


def test_other_settings_do_not_resume_from_a_run(plain, folders, tmp_path, monkeypatch):
    monkeypatch.setattr(steps, "SAVE_SECONDS", 0)
    with pytest.raises(ZeroDivisionError):
        brief(folders, 12, tmp_path / "base", progress=lambda done: 1 / (done < 0.6))
    assert brief(folders, output=tmp_path / "base").digest == plain.digest


def test_cities_may_differ_in_every_input(teachers, city):
    a, b, c = teachers
    mixed = [
        replace(a, geography=None, targets={"Crime": a.targets["crime"]}),
        without_trips(b, attributes={"Population": b.tables["land_use"].counts[:, 0] * 25}),
        unlabelled(c, tables={"POIs": c.tables["pois"]}),
    ]
    base = brief(mixed)
    assert {n: (t.cities, bool(t.left_out)) for n, t in base.card.targets.items()} == {
        "Crime": (2, True),
        "checkin": (1, False),
    }
    use = quick(unlabelled(city), base).base
    assert (use.matched, use.lacking, list(use.transferred)) == (1, [], ["Crime"])
    assert "Too few of the base's cities" in use.withheld["checkin"]


def test_cities_without_targets_teach_by_the_papers_objectives(teachers, city):
    cities = [unlabelled(each) for each in teachers[:2]]
    early, late = brief(cities, 1), brief(cities, 30)
    first, last = (STORED.restore(b.weights, CPU).network.bias for b in (early, late))
    assert (last - first).abs().max() > 0.01  # Nothing but a gradient moves these.
    trained = quick(replace(city, histories={}), late)
    assert (trained.base.corrected, trained.base_embeddings.shape) == ([], (60, 32))
    assert trained.evaluation.targets["crime"].random_folds.model.r2 > 0.3


def test_two_years_of_one_city_are_no_test_of_each_other():
    years = [replace(generate_city(30, seed), synthetic=False) for seed in (1, 2)]
    crime = brief(years).card.targets["crime"]
    assert (crime.cities, crime.left_out) == (2, None)


def test_a_large_city_is_sampled(teachers, monkeypatch):
    monkeypatch.setattr("eupas.training.transfer.samples.ROWS", 100)
    monkeypatch.setattr("eupas.training.transfer.gravity._CELLS", 700 * 50)
    large = generate_city(700, 9)
    few = np.where(np.arange(700) % 20, np.nan, large.targets["crime"])
    sample = pretraining.sample_of(replace(large, targets={"crime": few}), 0)
    assert (len(sample.x), sample.known, len(sample.linked) < 700) == (100, 35, True)
    assert sample.x.isfinite().all()
    assert sorted(sample.y[:35, 0].tolist()) == sorted(few[::20])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda a, b: [], "from 1 to 500 cities"),
        (lambda a, b: [a, b, a], "town 1 is given twice"),
        (lambda a, b: [without_trips(a, tables={})], "town 1 has no trips, tables or named"),
        (lambda a, b: [a, replace(b, kinds={"crime": TargetKind(False)})], "adds up in town 1"),
        (
            lambda a, b: [replace(a, targets=a.targets | {"CRIME": a.targets["crime"]})],
            "'crime' and 'CRIME'",
        ),
    ],
)
def test_cities_that_cannot_make_a_base(teachers, change, message):
    with pytest.raises(EupasError, match=message):
        brief(change(*teachers[:2]))


def test_a_base_is_stored_as_safely_as_a_checkpoint(plain, folders, tmp_path):
    with pytest.raises(EupasError, match=r"Will not overwrite .* is a city, not a base"):
        save_base(plain, folders[0])
    assert save_base(plain, tmp_path) == plain.digest
    manifest = tmp_path / store.MANIFEST
    (arrays,) = tmp_path.glob("*.safetensors")
    arrays.write_bytes(arrays.read_bytes()[:-1])
    with pytest.raises(EupasError, match=r"damaged: .* `eupas pretrain`"):
        load_base(tmp_path)
    manifest.write_text(manifest.read_text().replace('"format_version": 2', '"format_version": 3'))
    with pytest.raises(EupasError, match="newer format version 3"):
        load_base(tmp_path)


@pytest.mark.cuda
def test_on_cuda(teachers, city, tmp_path, monkeypatch):
    cuda = torch.device("cuda")
    monkeypatch.setattr(steps, "SAVE_SECONDS", 0)
    with pytest.raises(ZeroDivisionError):
        brief(teachers, 150, tmp_path, cuda, progress=lambda done: 1 / (done < 0.6))
    base = brief(teachers, 150, tmp_path, cuda)
    assert all(t.left_out.mae < 0.7 * t.left_out.plain_mae for t in base.card.targets.values())
    own = replace(city, targets={"crime": city.targets["crime"]}, histories={})
    here, there = (quick(own, base, device, defence=0.04) for device in (CPU, cuda))
    np.testing.assert_allclose(*(c.of_target("checkin").median for c in (here, there)), 1e-3)
    np.testing.assert_allclose(*(c.of_target("crime").median.sum() for c in (here, there)), 0.03)
