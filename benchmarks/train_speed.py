"""The whole `eupas train` command, in turn with another trainer's if one is given."""

import shlex
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from benchmarks.commands import cost, eupas
from benchmarks.markdown import print_table


def main(
    city: Path,
    peer: Annotated[str | None, typer.Option(help="A command to time beside it.")] = None,
    device: str = "cpu",
    runs: int = 3,
) -> None:
    ours, theirs = [], []
    with TemporaryDirectory() as folder:
        for _ in range(runs):
            ours.append(eupas("train", city, "-o", Path(folder, "c"), "--device", device).seconds)
            if peer:
                theirs.append(cost(*shlex.split(peer)).seconds)
    rows = {
        name: [
            f"{median(s):.2f}",
            f"{min(s):.2f} to {max(s):.2f}",
            f"{median(s) / median(ours):.1f}",
        ]
        for name, s in (("eupas train", ours), ("peer", theirs))
        if s
    }
    print_table(f"{city.name} on {device}", ["Median s", "Range", "Ratio"], rows)


if __name__ == "__main__":
    typer.run(main)
