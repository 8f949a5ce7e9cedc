import pytest
import torch

from eupas.model.heads.kernels import Kernel, blend
from eupas.model.heads.posterior import Draws, Fold, exact, through_support
from eupas.model.heads.solver import Basis


@pytest.mark.parametrize("seed", range(3))
def test_the_exact_form_is_the_other_with_every_region_as_support(seed):
    n, generator = 30, torch.Generator().manual_seed(seed)
    x, t, *draws = (
        torch.randn(n, width, generator=generator).double() for width in (3, 1, 20_000, 20_000)
    )
    kernels, weights = [Kernel("rough", ("x",)), Kernel("linear", ("x",))], x.new_tensor([1, 0.3])
    rows = torch.randperm(n, generator=generator)
    fold = Fold(rows[8:], t[8:, 0], rows[:8], *x.new_tensor([0.1, 0.3]))
    one = exact(blend(kernels, weights, [x, x], [x, x]), {}, fold, Draws(*draws))
    other = through_support(Basis(kernels, [x, x], weights), {"x": x}, fold, Draws(*draws), None)
    for name in ("alpha", "centre", "variance", "held_out_variance"):
        torch.testing.assert_close(getattr(one, name), getattr(other, name), atol=1e-3, rtol=1e-3)
    torch.testing.assert_close(one.errors.double().cov(), other.errors.cov(), atol=0.05, rtol=0.05)
