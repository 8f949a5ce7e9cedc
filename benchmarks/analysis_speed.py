"""How long each computation on a trained model takes, without HTTP or a cache."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from timeit import repeat
from typing import Annotated

import torch
import typer

from benchmarks.markdown import print_table
from eupas.model.analysis.explanation import explain
from eupas.model.analysis.land_use import land_use
from eupas.model.analysis.scenario import simulate
from eupas.model.attacks.push import push
from eupas.model.attacks.report import report
from eupas.model.certify.report import certify
from eupas.model.data.city import TRIPS
from eupas.model.devices import pick_device
from eupas.model.predictor import Predictor
from eupas.model.records.report import records_report
from eupas.model.schemas.certificate import CertifyRequest
from eupas.model.schemas.explanation import ExplanationRequest
from eupas.model.schemas.land_use import LandUseRequest
from eupas.model.schemas.prediction import Edit, PredictRequest
from eupas.model.schemas.records import RecordsRequest
from eupas.model.schemas.robustness import FgsmRequest, NoiseRequest, PgdRequest, PushRequest
from eupas.model.settings import Device
from eupas.model.storage.checkpoint import load_checkpoint


def main(
    checkpoint: Path, device: Device = "auto", runs: Annotated[int, typer.Option(min=1)] = 5
) -> None:
    """Time each default request, after one run to warm up."""
    loaded, chosen = load_checkpoint(checkpoint), pick_device(device)
    city, model = loaded.city, (loaded, Predictor.restore(loaded, chosen))
    region, target = city.ids[len(city) // 2], next(iter(city.targets))
    edits = [
        Edit(region_id=region, table=next(iter(city.tables)), add=10),
        Edit(region_id=region, table=TRIPS, scale=1.2),
    ]
    work: dict[str, Callable[[], object]] = {
        "Scenario": partial(simulate, *model, PredictRequest(target=target, scenario=edits)),
        "Explanation": partial(
            explain, *model, ExplanationRequest(region_id=region, target=target)
        ),
        "Land use": partial(land_use, loaded, LandUseRequest()),
        "Push": partial(push, *model, PushRequest(region_id=region)),
        "Noise report": partial(report, *model, NoiseRequest()),
        "FGSM report": partial(report, *model, FgsmRequest()),
        "PGD report": partial(report, *model, PgdRequest()),
        "Records report": partial(records_report, *model, RecordsRequest()),
        "Certificate": partial(certify, *model, CertifyRequest()),
    }
    print(f"{city.name}, {len(city):,} regions, {chosen}, {torch.get_num_threads()} threads")
    rows = {}
    for name, run in work.items():
        seconds = repeat(run, number=1, repeat=1 + runs)[1:]
        rows[name] = [f"{1000 * pick(seconds):,.0f}" for pick in (median, max)]
    print_table("Computation", ["Median, ms", "Slowest, ms"], rows)


if __name__ == "__main__":
    typer.run(main)
