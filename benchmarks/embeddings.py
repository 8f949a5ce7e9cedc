"""The papers' way of scoring an embedding, and their baseline embeddings."""

import warnings
from collections.abc import Callable

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LassoCV, Ridge
from torch_geometric.nn import GAE, GCNConv, Sequential
from torch_geometric.seed import seed_everything

from eupas.model.arrays import Array, Floats, Ints
from eupas.model.data.city import City
from eupas.model.features.fitting import fit_inputs
from eupas.model.losses.summary import summarise
from eupas.model.predictor import EMBEDDING_NORM
from eupas.model.settings import Settings
from eupas.training.evaluate.baselines import cross_fit

REGRESSORS = {"Ridge": lambda: Ridge(alpha=1), "Lasso": lambda: LassoCV(alphas=12, cv=3, tol=1e-2)}


def regress(name: str, embeddings: Array, y: Floats, fold: Ints) -> Floats:
    """Held-out predictions, with negative ones set to zero as in MVURE's and HREP's code."""

    def predict(train: Array, held_out: Array) -> Array:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fitted = REGRESSORS[name]().fit(embeddings[train], y[train])
        return fitted.predict(embeddings[held_out]).clip(0)

    return cross_fit(y, fold, predict)


def tf_idf(city: City, seed: int) -> Array:
    return TfidfTransformer().fit_transform(city.tables["pois"].counts).toarray()


def gae(city: City, seed: int) -> Array:
    """A graph autoencoder (Kipf and Welling, 2016) on the union of the relation graphs."""
    seed_everything(seed)
    inputs = fit_inputs(city, Settings(), torch.device("cpu"))
    x = torch.cat(list(inputs.features().values()), 1)
    edges = (inputs.graphs().edges % len(city)).unique(dim=1)
    layers = [(GCNConv(-1, 96), "x, e -> x"), torch.nn.ReLU(), (GCNConv(96, 96), "x, e -> x")]
    model = GAE(Sequential("x, e", layers))
    model.encode(x, edges)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(200):
        optimiser.zero_grad()
        model.recon_loss(model.encode(x, edges), edges).backward()
        optimiser.step()
    return _scaled(model.encode(x, edges).numpy(force=True))


def summary(city: City, seed: int) -> Array:
    """What the default encoder is held close to, with no encoder at all."""
    inputs = fit_inputs(city, Settings(), torch.device("cpu"))
    return _scaled(summarise(inputs.features(), Settings().dimensions, seed).numpy())


def _scaled(x: Array) -> Array:
    x = x - x.mean(0)
    return EMBEDDING_NORM * x / np.sqrt(np.square(x).sum(1).mean())


BASELINES: dict[str, Callable[[City, int], Array]] = {
    "TF-IDF": tf_idf,
    "GAE": gae,
    "summary, no encoder": summary,
}
