"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

DeviceName = Literal["auto", "cpu", "cuda"]
"""As `eupas.model.settings.Device`, whose import of pydantic would slow `eupas --help`."""
DEVICE = typer.Option(help="Where the model runs. auto, the default, takes CUDA if it works.")

Checkpoint = Annotated[Path, typer.Argument(help="A folder from train.")]
Device = Annotated[DeviceName, DEVICE]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

Slack = Annotated[
    float | None, typer.Option(help="A further allowance per count, for phantom records.")
]
Tables = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="Change only this table. Repeatable.")
]
Regions = Annotated[
    list[str] | None, typer.Option(metavar="ID", help="Change only this region. Repeatable.")
]
ReportFile = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write .html or .json.")
]
