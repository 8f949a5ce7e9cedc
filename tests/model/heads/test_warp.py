import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from eupas.model.data.city import COUNTED, TargetKind
from eupas.model.heads.warp import POWER, Warp


@given(
    st.lists(st.integers(-(10**6), 10**6), min_size=2, unique=True),
    st.sampled_from(["signed", "unsigned", "capped"]),
    st.sampled_from([1e-9, 1, 1e9]),
)
def test_it_keeps_order_and_inverts_at_any_scale(values, kind, scale):
    y = torch.tensor(values).double().sort()[0] * scale
    y = y if kind == "signed" else y - y.min()
    ends = (0, float(y.max())) if kind == "capped" else None
    warp = Warp.fit(y, TargetKind(False, ends), curved=True)
    y = y if ends else torch.cat([y, 5 * y[-1:].abs() + scale])
    assert (warp.forward(y).diff() > 0).all()
    assert warp.inverse(warp.forward(y)) == pytest.approx(y, rel=1e-6, abs=1e-3 * scale)


SKEWED = [0, 1, 2, 3, 5, 8, 13, 21, 34, 55]


@pytest.mark.parametrize(
    ("values", "kind", "power", "floor", "mirrored"),
    [
        (SKEWED, COUNTED, POWER, 0, False),
        ([-1, *SKEWED], COUNTED, POWER, 0, False),
        ([-1, *SKEWED], TargetKind(), POWER, 0, False),
        ([-1, *SKEWED], TargetKind(False), 1, -torch.inf, False),
        ([v - 10 for v in SKEWED], COUNTED, 1, -torch.inf, False),
        ([100 - v for v in SKEWED], TargetKind(False, (0, 100)), POWER, 0, True),
        ([100 - v for v in SKEWED], TargetKind(False), 1, 0, False),
    ],
)
def test_the_scale_follows_the_values(values, kind, power, floor, mirrored):
    warp = Warp.fit(torch.tensor(values).double(), kind, curved=True)
    assert (warp.power, warp.floor, warp.span < 0) == (power, floor, mirrored)
