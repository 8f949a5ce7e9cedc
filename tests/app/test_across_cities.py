"""Similar regions in another city, through HTTP, the client, the library and the map."""

import re
from dataclasses import replace

import numpy as np
import pytest
import torch
from playwright.sync_api import expect
from sklearn.metrics.pairwise import cosine_similarity

import eupas
from eupas.model.settings import settings_for
from eupas.model.storage.checkpoint import save_checkpoint
from eupas.training.datasets.synthetic import generate_city
from eupas.training.fit.trainer import train
from tests.app.calls import problem
from tests.app.page import actions as do
from tests.app.page.awkward import IDS, NAMES, awkward
from tests.app.page.browser import watched_page
from tests.servers import eventually, serve

ODD = "<i>odd</i> & co"
ACROSS = "/regions/12/similar?in_city=sister"


@pytest.fixture(scope="module")
def sister(base):
    city = replace(generate_city(70, seed=9), name="sister", targets={}, id_type="integer")
    return train(city, settings_for("eupas", epochs=1), torch.device("cpu"), base=base)


@pytest.fixture(scope="module")
def folders(based, based_dir, sister, tmp_path_factory):
    """By city. `synthetic`, `sister` and the odd one, a copy of `synthetic`, share a base."""
    others = {
        "sister": sister,
        ODD: replace(based, city=awkward(based.city)),
        "stranger": replace(based, base=based.base.model_copy(update={"digest": "0" * 16})),
        "alone": replace(based, base=None, base_embeddings=None),
    }
    found = {name: tmp_path_factory.mktemp("across") / "checkpoint" for name in others}
    for name, other in others.items():
        save_checkpoint(replace(other, city=replace(other.city, name=name)), found[name])
    return {"synthetic": based_dir} | found


@pytest.fixture(scope="module")
def server(folders):
    with serve(*folders.values(), device="cpu", reload_seconds=0.1) as server:
        yield server


@pytest.fixture(scope="module")
def models(folders):
    return {name: eupas.load(folder) for name, folder in folders.items()}


@pytest.fixture(params=["model", "client"])
def similar(request, models, server):
    def similar(city, region_id, k, other):
        if request.param == "model":
            return models[city].similar(region_id, k, in_city=models[other])
        with eupas.Client(server.url, city=city) as client:
            return client.similar(region_id, k, in_city=other)

    return similar


def reversed_rows(checkpoint):
    return replace(checkpoint, base_embeddings=checkpoint.base_embeddings[::-1].copy())


@pytest.mark.parametrize(("other", "listed"), [("sister", 70), ("synthetic", 59), (ODD, 60)])
def test_they_are_the_nearest_in_the_bases_embedding(similar, models, based, other, listed):
    theirs = models[other].checkpoint
    cosines = cosine_similarity(based.base_embeddings, theirs.base_embeddings)[12]
    rows = (-cosines).argsort()[-listed:]
    found = similar("synthetic", 12, 1000, other)
    assert (found.in_city.city, found.in_city.checkpoint) == (other, theirs.digest)
    assert [each.region_id for each in found.similar] == [theirs.city.ids[row] for row in rows]
    assert [each.name for each in found.similar] == [theirs.city.names[row] for row in rows]
    assert [each.score for each in found.similar] == pytest.approx(cosines[rows], abs=1e-5)
    assert similar("synthetic", 12, 3, other).similar == found.similar[:3]


def test_a_frame_has_the_other_citys_kind_of_id(similar):
    assert eupas.to_frame(similar("synthetic", 12, 3, "sister")).index.dtype == np.int64
    assert set(eupas.to_frame(similar("sister", 12, 60, ODD)).index) > set(IDS)


def test_a_city_with_no_base_may_name_itself(similar, models):
    found, usual = similar("alone", 12, 3, "alone"), models["alone"].similar(12, 3)
    assert eupas.to_frame(found).score.equals(eupas.to_frame(usual).score)
    assert models["alone"].similar(12, 3, in_city="alone") == found


@pytest.mark.parametrize(
    ("asked", "other", "words"),
    [
        ("alone", "sister", "This city, 'alone', has no base"),
        ("sister", "alone", "The other city, 'alone', has no base"),
        ("sister", "stranger", "The bases differ: .* 'stranger' is 0{16}"),
    ],
)
def test_cities_must_share_a_base(similar, asked, other, words):
    with pytest.raises(eupas.EupasError, match=f"{words}.*`--from` the same base"):
        similar(asked, 12, 3, other)


def test_a_client_takes_a_name_and_a_model_a_model(models, server):
    with pytest.raises(eupas.ArgumentError, match=r"Give the eupas\.Model of 'sister'"):
        models["synthetic"].similar(12, in_city="sister")
    with eupas.Client(server.url) as client:
        with pytest.raises(eupas.ArgumentError, match="This Client cannot take a Model"):
            client.similar(12, in_city=models["sister"])
        with pytest.raises(eupas.NotFoundError, match="Did you mean 'sister'"):
            client.similar(12, in_city="sistr")


def test_the_cities_say_which_share_a_base(server, based):
    digests = [city["base_digest"] for city in server.http.get("/cities").json()["cities"]]
    assert digests == [*[based.base.digest] * 3, "0" * 16, None]


def test_without_the_option_the_answer_has_no_more_fields(server):
    found = server.http.get("/regions/12/similar").json()
    assert list(found) == ["region_id", "similar"]
    assert list(found["similar"][0]) == ["region_id", "score"]


def test_a_model_tells_two_checkpoints_of_one_city_apart(models, sister, tmp_path):
    save_checkpoint(reversed_rows(sister), tmp_path / "again")
    before, after = (
        models["synthetic"].similar(12, 1, in_city=other).similar[0].region_id
        for other in (models["sister"], eupas.load(tmp_path / "again"))
    )
    assert int(after) == 69 - int(before)


def test_retraining_either_city_changes_the_answer(open_api, based, sister, tmp_path):
    served = {tmp_path / "ours": based, tmp_path / "theirs": sister}
    for folder, checkpoint in served.items():
        save_checkpoint(checkpoint, folder)
    api = open_api(*served, worker=False)
    for folder, checkpoint in served.items():
        before = api.get(ACROSS)
        known = {"If-None-Match": before.headers["ETag"]}
        assert api.get(ACROSS).headers["X-Cache"] == "hit"
        assert api.get(ACROSS, headers=known).status_code == 304
        digest = save_checkpoint(reversed_rows(checkpoint), folder)
        api.app.state.service.catalog.refresh()
        after = api.get(ACROSS, headers=known)
        assert after.json()["similar"] != before.json()["similar"]
        named = after.json()["in_city"]["checkpoint"]
        assert digest == (named if checkpoint is sister else after.headers["X-Checkpoint"])
    save_checkpoint(replace(sister, base=None), tmp_path / "theirs")
    api.app.state.service.catalog.refresh()
    assert "has no base" in problem(api.get(ACROSS), 422)


@pytest.fixture
def retrain_sister(server, folders, sister):
    yield lambda: save_checkpoint(reversed_rows(sister), folders["sister"])
    digest = save_checkpoint(sister, folders["sister"])
    eventually(lambda: digest in server.http.get("/cities").text)


def test_the_map_opens_the_other_city_at_the_match(browser, server, models, retrain_sister):
    found = models["synthetic"].similar(3, 5, in_city=models["sister"]).similar
    names = models["sister"].checkpoint.city.names
    with watched_page(browser, server.url) as page:
        do.visit(page, server, region="3", show="table")
        menu, links = page.get_by_label("Look in"), page.locator(".list a span")
        expect(menu.locator("option")).to_have_text(["This city", "Sister", re.compile("<i>odd")])
        menu.select_option("sister")
        expect(links).to_have_text([each.name for each in found])
        retrain_sister()
        expect(links).to_have_text([names[69 - int(each.region_id)] for each in found])
        menu.select_option(ODD)
        expect(links.first).to_have_text(NAMES[3])
        links.first.click()
        expect(page.locator("#panel")).to_contain_text(f"Id {IDS[3]}")
        page.go_back()
        expect(menu).to_have_value(ODD)
