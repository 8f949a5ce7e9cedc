import json
import os
from pathlib import Path

import numpy as np
import pytest

from eupas.model.errors import EupasError
from eupas.model.storage import store

OLD = store.Contents({"name": "old"}, {"x": np.arange(3)})
NEW = store.Contents({"name": "new"}, {"x": np.arange(5)})


@pytest.fixture
def folder(tmp_path):
    store.write(tmp_path / "c", "checkpoint", OLD)
    return tmp_path / "c"


def test_the_digest_follows_the_content(folder, tmp_path):
    digest = store.read(folder, "checkpoint")[1]
    assert store.write(tmp_path / "same", "checkpoint", OLD) == digest
    assert (
        store.write(folder, "checkpoint", NEW) == store.read_digest(folder, "checkpoint") != digest
    )


def test_rewriting_drops_the_old_data_and_keeps_the_users_files(folder):
    (folder / "notes.txt").write_text("mine")
    store.write(folder, "checkpoint", NEW)
    assert store.read(folder, "checkpoint")[0].arrays["x"].tolist() == [0, 1, 2, 3, 4]
    assert len(list(folder.iterdir())) == 4
    assert (folder / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(("owner", "name"), [(os, "fsync"), (Path, "replace")])
@pytest.mark.parametrize("survived", range(3))
def test_a_write_interrupted_at_any_step_leaves_the_old_one(
    folder, monkeypatch, owner, name, survived
):
    real, calls = getattr(owner, name), []

    def interrupted(*arguments):
        if len(calls) == survived:
            raise KeyboardInterrupt
        calls.append(real(*arguments))

    monkeypatch.setattr(owner, name, interrupted)
    with pytest.raises(KeyboardInterrupt):
        store.write(folder, "checkpoint", NEW)
    assert store.read(folder, "checkpoint")[0].meta == OLD.meta


@pytest.mark.parametrize("file", ["thesis.tex", "manifest.json"])
def test_other_folders_and_files_are_never_overwritten(tmp_path, file):
    (tmp_path / file).write_text('{"mine": true}')
    for path in (tmp_path, tmp_path / file):
        with pytest.raises(EupasError, match="Will not overwrite"):
            store.write(path, "checkpoint", NEW)
    assert [p.read_text() for p in tmp_path.iterdir()] == ['{"mine": true}']


def test_one_kind_does_not_pass_for_the_other(folder):
    with pytest.raises(EupasError, match="is a checkpoint, not a city"):
        store.write(folder, "city", NEW)


@pytest.mark.parametrize("pattern", ["meta-*", "arrays-*", "manifest.json"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda p: p.write_bytes(p.read_bytes()[:-2])])
def test_damage_is_refused_with_the_file_and_mended_by_writing_again(folder, pattern, damage):
    file = next(folder.glob(pattern))
    damage(file)
    with pytest.raises(EupasError, match=file.name):
        store.read(folder, "checkpoint")
    if pattern != "manifest.json":
        store.write(folder, "checkpoint", OLD)
        assert store.read(folder, "checkpoint")[0].meta == OLD.meta


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 3, "arrays": "laid out anew"}, "newer format version 3"),
        ({"meta": {"name": "../secret.json", "sha256": ""}}, "damaged"),
    ],
)
def test_a_newer_or_escaping_manifest_is_refused(folder, change, message):
    manifest = folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(EupasError, match=message):
        store.read(folder, "checkpoint")


def test_a_reader_whose_files_are_removed_under_it_reads_the_new_ones(folder, monkeypatch):
    real, writes = Path.read_bytes, [NEW, OLD, NEW]

    def overtaken(path):
        if path.suffix == ".safetensors" and writes:
            store.write(folder, "checkpoint", writes.pop())
        return real(path)

    monkeypatch.setattr(Path, "read_bytes", overtaken)
    contents, _ = store.read(folder, "checkpoint")
    assert (contents.meta, len(contents.arrays["x"]), writes) == (NEW.meta, 5, [])


def test_a_new_volume_counts_as_empty(tmp_path):
    for name in ("lost+found", ".snapshot", "$RECYCLE.BIN", "System Volume Information", "@eaDir"):
        (tmp_path / name).mkdir(0)
    for name in (".DS_Store", "._city", ".gitkeep", "Thumbs.db", "desktop.ini", "Icon\r"):
        (tmp_path / name).touch()
    before = set(tmp_path.iterdir())
    store.write(tmp_path, "checkpoint", NEW)
    assert store.read(tmp_path, "checkpoint")[0].meta == NEW.meta
    assert before < set(tmp_path.iterdir())


def test_a_users_file_that_is_named_like_data_stays(folder):
    (mine := folder / "meta-202401311200.json").write_text("{}")
    store.write(folder, "checkpoint", NEW)
    assert mine.read_text() == "{}"


def test_a_place_that_cannot_be_written_is_refused_before_the_work(folder):
    with pytest.raises(EupasError, match=r"manifest\.json is not a folder that you may write in"):
        store.check_destination(folder / "manifest.json" / "new", "checkpoint")
