import numpy as np
import pytest
import torch
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, DotProduct

from eupas.model.heads.kernels import Kernel
from eupas.model.heads.marginal_likelihood import Belief, maximise_marginal_likelihood
from eupas.model.heads.solver import Basis, Ridge

KERNELS = [Kernel("linear", ("x",)), Kernel("smooth", ("x",), 1.5)]
WEIGHT = torch.tensor([0.5, 2.0]).double()


def regression(support):
    generator = torch.Generator().manual_seed(0)
    x = torch.randn(200, 2, generator=generator).double()
    t = x[:, 0].sin() + x[:, 1] + 0.1 * torch.randn(200, generator=generator)
    basis = Basis(KERNELS, [kernel.inputs({"x": x})[support] for kernel in KERNELS], WEIGHT)
    kernel = ConstantKernel(0.5) + 0.5 * DotProduct(1) + 2 * RBF(1.5)
    return x, t, basis, GaussianProcessRegressor(kernel, alpha=0.01, optimizer=None)


@pytest.mark.parametrize(("support", "tolerance"), [(slice(None), 1e-3), (slice(40), 0.1)])
def test_a_head_is_scikit_learns_gaussian_process_and_a_low_rank_one_is_close(support, tolerance):
    x, t, basis, expected = regression(support)
    rows, others = torch.arange(150), torch.arange(150, 200)
    ridge, phi = Ridge(basis({"x": x}, rows), torch.tensor(0.01)), basis({"x": x}, others)
    alpha = basis.alpha(ridge.solve(t[rows, None])[:, 0])
    mean, deviation = expected.fit(x[rows], t[rows]).predict(x[others], return_std=True)
    np.testing.assert_allclose(basis.columns({"x": x}, others) @ alpha, mean, atol=tolerance)
    variance = ridge.variance(phi) + basis.left_over({"x": x}, others, phi)
    np.testing.assert_allclose(variance.sqrt(), deviation, atol=2 * tolerance)


def test_leaving_one_out_is_refitting_without_it():
    x, t, basis, _ = regression(slice(40))
    rows, penalty = torch.arange(30), torch.tensor(0.01)
    trained, asked = basis({"x": x}, rows), basis({"x": 1.1 * x}, rows)
    mean, variance = Ridge(trained, penalty).leave_one_out(t[rows], asked)
    for row in rows:
        ridge = Ridge(trained[rows != row], penalty)
        refitted = asked[row] @ ridge.solve(t[rows][rows != row, None])[:, 0]
        torch.testing.assert_close(mean[row], refitted)
        torch.testing.assert_close(variance[row], ridge.variance(asked[row][None])[0])


def test_the_marginal_likelihood_picks_the_kernel_that_made_the_data():
    x = torch.randn(2, 80, 3, generator=torch.Generator().manual_seed(0)).double()
    t = x.sum(2) / 3**0.5
    even = Belief(t.new_tensor([0.5, 0.5, 0.1]), 0.2)
    weights = maximise_marginal_likelihood(x @ x.mT, t, torch.ones(2, 80, dtype=torch.bool), even)
    assert weights[0, 0] > 3 * weights[0, 1]
    assert weights[1, 1] > 3 * weights[1, 0]
