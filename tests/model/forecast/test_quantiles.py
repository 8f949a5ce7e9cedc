import numpy as np
import pytest
from scipy.stats import nbinom, poisson

from eupas.model.forecast.quantiles import LEVELS, count_quantiles


def drawn(low, high, most_excess):
    rng = np.random.default_rng(0)
    mean = np.exp(rng.uniform(np.log(low), np.log(high), (50, 40)))
    variance = mean * (1 + np.exp(rng.uniform(np.log(0.01), np.log(most_excess), mean.shape)))
    return count_quantiles(mean, variance), nbinom(mean**2 / (variance - mean), mean / variance)


def test_small_counts_have_scipys_quantiles():
    found, exact = drawn(1e-4, 30, 50)
    np.testing.assert_array_equal(found, exact.ppf(LEVELS[:, None, None]))


def test_large_counts_have_nearly_scipys_quantiles():
    found, exact = drawn(30, 1e6, 15)
    assert (abs(found - exact.ppf(LEVELS[:, None, None])) <= 1 + 0.03 * exact.std()).all()
    assert (exact.cdf(found[2]) - exact.cdf(found[0] - 1)).min() > 0.89


@pytest.mark.parametrize("ratio", [1, 0.5])
def test_no_count_varies_less_than_poissons(ratio):
    mean = np.array([0, 0.04, 0.06, 1, 7.5, 29])
    expected = poisson(mean).ppf(LEVELS[:, None])
    np.testing.assert_array_equal(count_quantiles(mean, ratio * mean), expected)
