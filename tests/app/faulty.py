"""`eupas`, with attacks that misbehave on certain seeds. Run it as `python -m tests.app.faulty`."""

import os
import signal
import time
from pathlib import Path

import torch

from eupas.cli import main
from eupas.model.attacks import report as reports
from eupas.model.attacks.report import report

MODULE = "tests.app.faulty"
KILLS, EXHAUSTS_MEMORY, EXHAUSTS_CUDA, BUG, STUCK = range(901, 906)
SLOW = 1_000
"""KILLS and seeds from here up wait, halfway, until the file named by FAULTY_GATE exists."""


def wait_at_gate(progress):
    while not Path(os.environ["FAULTY_GATE"]).exists():
        progress(0.5)
        time.sleep(0.01)


def misbehaving_report(checkpoint, predictor, request, progress):
    if request.seed == KILLS:
        wait_at_gate(progress)
        os.kill(os.getpid(), signal.SIGKILL)
    if request.seed == EXHAUSTS_MEMORY:
        torch.empty(2**60, dtype=torch.uint8)
    if request.seed == EXHAUSTS_CUDA:
        raise torch.OutOfMemoryError("CUDA out of memory.")
    if request.seed == BUG:
        raise KeyError("a private detail")
    while request.seed == STUCK:
        torch.ones(200, 200).square()
    if request.seed >= SLOW:
        wait_at_gate(progress)
    return report(checkpoint, predictor, request, progress)


if __name__ == "__main__":
    reports.report = misbehaving_report
    main()
