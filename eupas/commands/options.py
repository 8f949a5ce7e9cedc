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
