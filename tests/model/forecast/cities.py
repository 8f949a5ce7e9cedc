"""Square cells whose counts come from a known process."""

from datetime import date
from types import SimpleNamespace

import numpy as np
from scipy.sparse import csr_array

from eupas.model.data.city import COUNTED, City, Geography
from eupas.model.data.history import History

START = date(2018, 1, 1)
YEAR = {"day": 365.25, "week": 52.18, "month": 12, "quarter": 4, "year": 1}


def grid(n, areas=None):
    """Rows of 20, in which cells that share a side are neighbours."""
    rows = np.arange(n)
    pairs = np.hstack([[rows[1:], rows[:-1]], [rows[20:], rows[:-20]]])
    pairs = pairs[:, (pairs[0] % 20 > 0) | (pairs[0] - pairs[1] == 20)]
    centres = np.column_stack(np.divmod(rows, 20)).astype(float)
    return Geography(
        (), centres, np.ones(n) if areas is None else areas, np.hstack([pairs, pairs[::-1]])
    )


def city_of(counts, period="month", unknown=(), **fields):
    """Its target is `y`. Counts [N] give it no history, and [N, P] do."""
    n, counts = len(counts), np.asarray(counts, float)
    if counts.ndim == 2:
        fields["histories"] = {"y": History(period, START, csr_array(counts))}
    y = counts.copy() if counts.ndim == 1 else counts.sum(1) + np.arange(n)
    y[list(unknown)] = np.nan
    fields = {"geography": grid(n), "kinds": {"y": COUNTED}} | fields
    return City("cells", tuple(map(str, range(n))), csr_array((n, n)), {}, {"y": y}, **fields)


def ask(question, city, **fields):
    """These questions read nothing of a checkpoint but its city."""
    return question.read(SimpleNamespace(city=city), question.request(target="y", **fields))


def means(rng, level=8, periods=72, period="month", n=400):
    """[N, P], with a season of 30% either way."""
    season = 1 + 0.3 * np.sin(2 * np.pi * np.arange(periods) / YEAR[period])
    return rng.gamma(2, level / 2, (n, 1)) * season


def draw(rng, mean, size=8):
    return rng.negative_binomial(size, size / (size + mean))


def wavering(rng, shape, deviation, correlation):
    """Factors whose logarithms are autoregressive along the last axis."""
    x = rng.normal(size=shape)
    for t in range(1, shape[-1]):
        x[..., t] = correlation * x[..., t - 1] + np.sqrt(1 - correlation**2) * x[..., t]
    return np.exp(deviation * x - deviation**2 / 2)


def twelve_doubled(seed):
    """A city, and the mask of the cells whose last year is doubled."""
    rng = np.random.default_rng(seed)
    mean = means(rng)
    doubled = np.isin(np.arange(400), rng.choice(np.flatnonzero(mean.mean(1) > 10), 12, False))
    mean[doubled, -12:] *= 2
    return city_of(draw(rng, mean)), doubled
