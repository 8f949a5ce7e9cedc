import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, DotProduct
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from eupas.model.heads.kernels import Kernel, blend
from eupas.model.heads.marginal_likelihood import maximise_marginal_likelihood
from eupas.model.heads.solver import Solver
from eupas.model.heads.warp import Warp

KERNELS = [Kernel("linear", ("x",)), Kernel("smooth", ("x",), 1.5)]
WEIGHT = torch.tensor([0.5, 2.0]).double()


def regression(support):
    generator = torch.Generator().manual_seed(0)
    x = torch.randn(200, 2, generator=generator).double()
    t = x[:, 0].sin() + x[:, 1] + 0.1 * torch.randn(200, generator=generator)
    inputs, rows = [kernel.inputs({"x": x}) for kernel in KERNELS], torch.arange(150)
    z = [values[support] for values in inputs]
    solver = Solver(KERNELS, z, WEIGHT, torch.tensor(0.01), {"x": x}, rows, rows % 4, t[rows])
    alpha, margin = solver.solve(None)
    return x, t, blend(KERNELS, WEIGHT, inputs, z) @ alpha, margin


@pytest.mark.parametrize(("support", "tolerance"), [(slice(None), 1e-3), (slice(40), 0.1)])
def test_a_head_is_scikit_learns_gaussian_process_and_a_low_rank_one_is_close(support, tolerance):
    x, t, mean, margin = regression(support)
    kernel = ConstantKernel(0.5) + 0.5 * DotProduct(1) + 2 * RBF(1.5)
    expected = GaussianProcessRegressor(kernel, alpha=0.01, optimizer=None).fit(x[:150], t[:150])
    np.testing.assert_allclose(mean[150:], expected.predict(x[150:]), atol=tolerance)
    inner = np.arange(150) % 4
    errors = (
        cross_val_predict(expected, x[:150], t[:150], cv=PredefinedSplit(inner)) - t[:150].numpy()
    )
    assert float(margin) == pytest.approx(
        np.quantile(abs(errors), 0.9 * 151 / 150), abs=tolerance / 5
    )


def test_the_marginal_likelihood_picks_the_kernel_that_made_the_data():
    x = torch.randn(2, 80, 3, generator=torch.Generator().manual_seed(0)).double()
    t = x.sum(2) / 3**0.5
    weights = maximise_marginal_likelihood(x @ x.mT, t, torch.ones(2, 80, dtype=torch.bool))
    assert weights[0, 0] > 3 * weights[0, 1]
    assert weights[1, 1] > 3 * weights[1, 0]


@given(
    st.lists(st.integers(-(10**6), 10**6), min_size=2, unique=True),
    st.booleans(),
    st.sampled_from([1e-9, 1, 1e9]),
)
def test_the_warp_keeps_order_and_inverts_at_any_scale(values, signed, scale):
    y = (
        torch.tensor(values if signed else [v - min(values) for v in values]).double().sort()[0]
        * scale
    )
    warp = Warp.fit(y, torch.ones(1, len(y), dtype=torch.bool), curved=True)
    y = torch.cat([y, 5 * y[-1:].abs() + scale])
    assert (warp.forward(y).diff() > 0).all()
    assert warp.inverse(warp.forward(y))[0] == pytest.approx(y, rel=1e-6, abs=1e-3 * scale)
