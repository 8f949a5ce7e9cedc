"""Time per epoch and per training, in one process, on city folders or generated cities."""

import time
from pathlib import Path
from typing import Annotated

import torch
import typer

from benchmarks.markdown import print_table
from eupas.model.data.city import City
from eupas.model.devices import pick_device
from eupas.model.settings import Device, Settings, settings_for
from eupas.model.storage.city import load_city
from eupas.training.datasets.synthetic import generate_city
from eupas.training.fit.trainer import train

_SKIPPED = 10
"""Epochs that pay for warming up and for capturing the CUDA graph."""


def timed(city: City, settings: Settings, device: torch.device) -> list[str]:
    marks: list[float] = []

    def mark(_: float) -> None:
        if device.type == "cuda" and len(marks) + 1 in (_SKIPPED, settings.epochs):
            torch.cuda.synchronize()
        marks.append(time.perf_counter())

    start = time.perf_counter()
    train(city, settings, device, mark)
    epoch = (marks[settings.epochs - 1] - marks[_SKIPPED - 1]) / (settings.epochs - _SKIPPED)
    return [f"{1000 * epoch:.2f}", str(settings.epochs), f"{marks[-1] - start:.1f}"]


def main(
    cities: Annotated[
        list[str] | None, typer.Argument(help="Folders, or numbers of regions to generate.")
    ] = None,
    device: Device = "auto",
    model: Annotated[list[str] | None, typer.Option(help="By default, eupas.")] = None,
    epochs: Annotated[int | None, typer.Option(min=_SKIPPED + 1)] = None,
) -> None:
    chosen = pick_device(device)
    train(generate_city(20), settings_for(epochs=5), chosen)
    rows = {}
    for source in cities or ["180", "10000"]:
        city = generate_city(int(source), seed=7) if source.isdigit() else load_city(Path(source))
        for name in model or ["eupas"]:
            rows[f"{name}, {city.name}, {len(city):,}"] = timed(
                city, settings_for(name, epochs=epochs), chosen
            )
    hardware = torch.cuda.get_device_name() if chosen.type == "cuda" else "CPU"
    print_table(hardware, ["ms per epoch", "Epochs", "Training, s"], rows)


if __name__ == "__main__":
    typer.run(main)
