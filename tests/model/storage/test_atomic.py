import os
import signal
import stat
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from eupas.model.errors import EupasError
from eupas.model.storage import atomic
from tests import writing
from tests.writing import File, Folder, processes, start, status

outputs = pytest.mark.parametrize("output", [Folder, File])


@pytest.fixture
def public():
    """A folder that any user can reach and write in, unlike `tmp_path`."""
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        yield Path(folder)


def entries(folder):
    return sorted(folder.rglob("*"))


@outputs
def test_of_writers_that_start_together_one_wins_whole(output, tmp_path):
    """Each path is raced for twice: once new, and once with an old output there."""
    paths = [tmp_path / f"out{race // 2}" for race in range(20)]
    barrier = processes.Barrier(3)
    writers = [start(writing.write_together, barrier, output, paths, n) for n in range(3)]
    assert [status(writer) for writer in writers] == [0, 0, 0]
    assert {output.read(path) for path in paths} <= {0, 1, 2}
    assert len(entries(tmp_path)) == 10 * (1 + output.files)


@outputs
def test_a_reader_always_finds_a_whole_output(output, tmp_path):
    path, barrier, seen = tmp_path / "out", processes.Barrier(2), set()
    output.write(path, 0)
    writers = [start(writing.write_together, barrier, output, [path] * 10, n) for n in (1, 2)]
    while any(writer.is_alive() for writer in writers):
        seen.add(output.read(path))
    assert [status(writer) for writer in writers] == [0, 0]
    assert seen & {1, 2}


def test_a_writer_builds_on_what_the_one_before_it_wrote(tmp_path):
    path, barrier = tmp_path / "out", processes.Barrier(3)
    path.touch()
    writers = [start(writing.append, barrier, path, letter) for letter in "abc"]
    assert [status(writer) for writer in writers] == [0, 0, 0]
    assert sorted(path.read_text()) == sorted("abc" * 10)


@pytest.mark.parametrize(
    ("output", "before"),
    [(Folder, "old"), (Folder, "empty"), (Folder, None), (File, "old"), (File, None)],
)
def test_a_kill_at_any_step_leaves_the_old_or_the_new_and_is_cleared_up(output, before, tmp_path):
    found = set()
    for step in count():
        path = tmp_path / str(step) / "out"
        if before == "old":
            output.write(path, 1)
        elif before == "empty":
            path.mkdir(parents=True)
        ended = status(start(writing.write_until_killed, output, path, 2, step))
        if ended == 0:
            break
        assert ended == -signal.SIGKILL
        there = (path / "manifest.json" if before == "empty" else path).exists()
        found.add(output.read(path) if there else None)
        output.write(path, 3)
        assert output.read(path) == 3
        assert len(entries(path.parent)) == 1 + output.files, (step, entries(path.parent))
    assert found == {1 if before == "old" else None, 2}


@outputs
def test_a_full_disk_changes_nothing_and_names_the_output(output, tmp_path):
    output.write(tmp_path / "old", 1)
    before = entries(tmp_path)
    for name in ("old", "new"):
        message = f"Cannot write .*{name}: .*too large"
        with writing.room_for(100_000), pytest.raises(EupasError, match=message):
            output.write(tmp_path / name, 2)
    assert (output.read(tmp_path / "old"), entries(tmp_path)) == (1, before)


def test_a_writer_that_hangs_holds_up_only_its_own_output(public, monkeypatch, caplog):
    monkeypatch.setattr(atomic, "LOCK_SECONDS", 0.1)
    held = processes.Event()
    hung = start(writing.hold, public / "out", held)
    try:
        assert held.wait(60)
        with pytest.raises(EupasError, match="Another command"):
            File.write(public / "out", 1)
        assert "Waiting for another command" in caplog.text
        File.write(public / "other", 1)
    finally:
        hung.kill()
    hung.join()
    assert status(start(writing.unprivileged, File.write, public / "out", 2)) == 0
    assert File.read(public / "out") == 2


def test_reading_needs_no_right_to_write(public):
    Folder.write(public / "out", 1)
    for path in (*entries(public), public):
        path.chmod(0o555)
    assert status(start(writing.unprivileged, Folder.read, public / "out")) == 0


def test_a_read_only_file_is_not_replaced(public):
    File.write(public / "out", 1)
    (public / "out").chmod(0o444)
    assert status(start(writing.unprivileged, File.write, public / "out", 2)) == 1
    assert File.read(public / "out") == 1


@outputs
def test_links_and_permissions_stay(output, tmp_path):
    def files():
        return [path for path in entries(tmp_path / "far") if path.is_file()]

    link, owner = tmp_path / "link", writing.NOBODY if os.geteuid() == 0 else os.geteuid()
    link.symlink_to("far/away")
    output.write(link, 1)
    (tmp_path / "plain").touch()
    for file in files():
        assert file.stat().st_mode == (tmp_path / "plain").stat().st_mode
        file.chmod(0o640)
        os.chown(file, owner, -1)
        os.utime(file, (0, 0))
    output.write(link, 2)
    assert link.is_symlink() and output.read(tmp_path / "far/away") == 2
    for found in map(Path.stat, files()):
        assert (stat.S_IMODE(found.st_mode), found.st_uid) == (0o640, owner)
        assert found.st_mtime > 0


def test_a_pipe_is_written_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        received = pool.submit(File.read, pipe)
        File.write(pipe, 7)
    assert received.result() == 7 and pipe.is_fifo()


def test_a_rename_waits_for_a_reader_where_an_open_file_blocks_it(tmp_path, monkeypatch):
    real, refusals = Path.replace, [PermissionError(13, "Access is denied")] * 2

    def as_on_windows(*arguments):
        if refusals:
            raise refusals.pop()
        return real(*arguments)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    File.write(tmp_path / "out", 1)
    assert File.read(tmp_path / "out") == 1
