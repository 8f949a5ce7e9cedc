import shutil

import pytest

from eupas.app.catalog import Catalog
from eupas.model.errors import EupasError
from eupas.model.storage.checkpoint import load_checkpoint, save_checkpoint
from tests.app.calls import attack, running_attack
from tests.app.faulty import SLOW
from tests.servers import ended, eventually


@pytest.fixture
def folder(checkpoint_dir, tmp_path):
    return shutil.copytree(checkpoint_dir, tmp_path / "served")


def accept(checkpoint):
    pass


def test_two_checkpoints_of_one_city_go_by_their_folders(folder, retrained_dir, bare_dir):
    catalog = Catalog([folder, retrained_dir, bare_dir], accept)
    assert list(catalog.checkpoints) == ["served", "second", "bare"]
    with pytest.raises(EupasError, match="Two checkpoints"):
        Catalog([folder, folder], accept)


def test_a_copy_caught_halfway_is_refused_until_it_is_whole(folder, checkpoint, retrained_dir):
    (folder / "lost+found").mkdir(0)
    (folder / ".snapshot").symlink_to("not mounted")
    catalog = Catalog([folder], accept)
    shutil.copy(retrained_dir / "manifest.json", folder)
    catalog.refresh()
    assert catalog.refused and catalog.digests == (checkpoint.digest,)
    shutil.copytree(retrained_dir, folder, dirs_exist_ok=True)
    catalog.refresh()
    assert not catalog.refused and catalog.digests == (load_checkpoint(retrained_dir).digest,)


def test_weights_that_do_not_load_leave_the_old_checkpoint(folder, checkpoint, open_api):
    api = open_api(folder, reload_seconds=0.05)
    broken = load_checkpoint(folder)
    broken.predictor["weights"].clear()
    save_checkpoint(broken, folder)
    eventually(lambda: api.get("/readyz").json()["status"] == "degraded")
    assert attack(api).json()["checkpoint"] == checkpoint.digest


def test_a_replaced_checkpoint_finishes_its_jobs_and_is_then_freed(
    folder, checkpoint, retrained_dir, open_api, gate, monkeypatch
):
    monkeypatch.setattr("eupas.app.jobs.worker._UNLOAD_SECONDS", 0)
    api = open_api(folder, reload_seconds=0.05)
    etag = api.get("/regions/1/embedding").headers["ETag"]
    running_attack(api, SLOW)
    queued = attack(api, wait=0).headers["Location"]
    digest = save_checkpoint(load_checkpoint(retrained_dir), folder)
    eventually(lambda: api.get("/model").json()["checkpoint"] == digest)
    assert api.get("/regions/1/embedding", headers={"If-None-Match": etag}).status_code == 200
    gate.touch()
    assert ended(api, queued)["result"]["checkpoint"] == checkpoint.digest
    assert attack(api).json()["checkpoint"] == digest
    stats = api.app.state.service.queue_stats
    eventually(lambda: all(queue.startswith(digest) for queue in stats().workers[0].queues))
