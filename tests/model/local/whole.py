"""The plain computation that the local one is compared with."""

import numpy as np

from eupas.model.analysis.scenario import simulate
from eupas.model.predictor import Predictor
from eupas.model.schemas.prediction import PredictRequest


class WholeCity(Predictor):
    works_in_parts = False


def scenario_changes(checkpoint, predictor, edits, target="crime"):
    answer = simulate(checkpoint, predictor, PredictRequest(target=target, scenario=edits))
    return np.array([row.change for row in answer.predictions])
