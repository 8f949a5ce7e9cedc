"""A column of numbers as one figure for each region, which attributes and targets both are."""

import numpy as np

from eupas.model.arrays import Floats
from eupas.model.errors import EupasError

from .zones import Sharing


def single_values(ranges: Floats, column: str, sharing: Sharing, summed_by: str) -> Floats:
    least, most = ranges
    for row in np.flatnonzero(least < most):
        area = "zone" if sharing.overlap else "region"
        raise EupasError(
            f"A value takes one row per {area}, and {area} {sharing.areas[0].ids[row]!r} has both "
            f"{least[row]:g} and {most[row]:g} in column {column!r}. Choose one row with `where`, "
            f"or add them up with `{summed_by}`."
        )
    return np.asarray(least)


def unknown_notes(figures: Floats, written: Floats | None, sharing: Sharing) -> list[str]:
    """`written` are the zones' own figures, if they are totals."""
    if not (unknown := np.isnan(figures)).any():
        return []
    note = f"Unknown in {unknown.sum():,} of {len(figures):,} regions."
    if sharing.overlap and written is not None:
        held = (np.nan_to_num(written) @ sharing.overlap.shares)[unknown].sum()
        if abs(held) >= 0.5:
            note += f" A part of each has no figure, and their other parts hold {held:,.0f}."
    return [note]
