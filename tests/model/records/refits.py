"""The closed form beside heads that are really fitted again on the worst records."""

import numpy as np
import torch

from eupas.model.heads.fitting import Target, fit_heads
from eupas.model.records.influence import Influence
from eupas.model.records.worst_case import WorstCase
from eupas.model.schemas.base import no_progress


def claimed_and_refitted(checkpoint, predictor, name, rows, epsilon, wrong):
    """[2, 2 len(rows)]: each region's move down and up, by the closed form and by refitting."""
    y = torch.tensor(checkpoint.city.targets[name])
    influence = Influence(predictor, name, y, checkpoint.settings.seed)
    worst, clean = WorstCase(influence, epsilon, wrong), influence.clean.mean
    reach, found = worst.reach(no_progress), []
    kind, folds = checkpoint.city.kind(name), predictor.regions.targets[name].head
    for row in rows:
        moves = influence.moves(torch.tensor([row]), worst.values)[:, 0]
        for side, end in ((-1, reach.lowest), (1, reach.highest)):
            values = worst.values.gather(0, worst.choice(side * moves)[None])[0]
            target = Target(y.index_put((influence.rows,), values), kind, folds)
            fitted = fit_heads(predictor, {name: target}, checkpoint.settings, False).predictor
            found.append([float(x[row] - clean[row]) for x in (end, fitted.clean.of(name).mean)])
    return np.transpose(found)
