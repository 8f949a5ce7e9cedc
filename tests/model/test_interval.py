import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from eupas.model.features.scalers import Bounds, Transform, thinned
from eupas.model.interval import Interval

MATRIX = torch.linspace(-2, 1, 12).view(4, 3).double()
OPERATIONS = [
    lambda a, b: a + b - a * b,
    lambda a, b: a / (b.square() + 0.1),
    lambda a, b: (a.square() + 1).rsqrt() * b,
    lambda a, b: a @ MATRIX,
    lambda a, b: torch.cat([a, b], 1).sum(1),
    lambda a, b: Bounds(*torch.tensor([-0.5, 0.5, 0.1]))(a),
    lambda a, b: Transform("log", 1, thin=0.7)(thinned(a.relu(), 1.5)),
]


@given(st.sampled_from(OPERATIONS), st.integers(0, 1_000))
def test_the_result_of_any_points_lies_within_that_of_their_intervals(operation, seed):
    generator = torch.Generator().manual_seed(seed)
    points, below, above = torch.randn(3, 2, 200, 4, generator=generator).double()
    found = operation(*map(Interval, points - below.relu(), points + above.relu()))
    exact = operation(*points)
    assert (found.low <= exact + 1e-12).all() and (exact <= found.high + 1e-12).all()
    torch.testing.assert_close(operation(*map(Interval.of, points)).high, exact)


@pytest.mark.parametrize("operation", [torch.sin, lambda x: x.cos(), lambda x: -x])
def test_an_operation_with_no_rule_raises(operation):
    with pytest.raises((TypeError, AttributeError)):
        operation(Interval.of(torch.ones(2)))
