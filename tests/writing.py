"""Writers as real processes, and a disk that really fills. It imports little, to start quickly."""

import multiprocessing
import os
import resource
import signal
import sys
from contextlib import contextmanager
from itertools import count

import numpy as np

from eupas.model.storage import atomic, store

processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload([__name__, "filelock"])

NOBODY = 65_534
CHANGES = {"open", "os.chmod", "os.mkdir", "os.remove", "os.rename", "os.rmdir"}


class Folder:
    """An output that holds one number many times over, so that a mixture shows."""

    files = 3

    @staticmethod
    def write(path, number):
        contents = store.Contents({"number": number}, {"x": np.full(20_000, number)})
        store.write(path, "checkpoint", contents)

    @staticmethod
    def read(path):
        contents, _ = store.read(path, "checkpoint")
        assert (contents.arrays["x"] == contents.meta["number"]).all()
        return contents.meta["number"]


class File:
    files = 0

    @staticmethod
    def write(path, number):
        with atomic.replacing(path) as staged:
            staged.write_text(f"{number}\n" * 80_000)

    @staticmethod
    def read(path):
        text = path.read_text()
        number = int(text[:10].split()[0])
        assert text == f"{number}\n" * 80_000
        return number


def start(work, *arguments):
    process = processes.Process(target=work, args=arguments, daemon=True)
    process.start()
    return process


def status(process):
    process.join(60)
    return process.exitcode


def write_together(barrier, output, paths, number):
    for path in paths:
        barrier.wait(60)
        output.write(path, number)


def write_until_killed(output, path, number, step):
    """SIGKILL comes just before the process opens, renames or removes something for that time."""
    steps = count()

    def hook(event, arguments):
        if event in CHANGES and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(hook)
    output.write(path, number)


def append(barrier, path, line):
    barrier.wait(60)
    for _ in range(10):
        with atomic.replacing(path) as staged:
            staged.write_text(path.read_text() + line)


def hold(path, held):
    with atomic.replacing(path):
        held.set()
        signal.pause()


def unprivileged(work, *arguments):
    """Root would pass every check of permissions."""
    if os.geteuid() == 0:
        os.setuid(NOBODY)
    work(*arguments)


@contextmanager
def room_for(size):
    """The system fails any write past that many bytes of a file."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
