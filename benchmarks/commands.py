"""Wall time and peak memory of whole commands."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.{2 if self.seconds < 10 else 0}f} s, {self.gigabytes:.2f} GB"


def cost(*command: object) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen([str(part) for part in command], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {command}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9)


def apart(function: Callable[..., None], *arguments: object) -> None:
    """Runs it in another process, since a command's peak memory starts from this one's."""
    with ProcessPoolExecutor(1) as pool:
        pool.submit(function, *arguments).result()


def eupas(*arguments: object) -> Cost:
    return cost(sys.executable, "-m", "eupas", *arguments)
