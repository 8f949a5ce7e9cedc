"""How far a head's centre can move while its features stay within ranges.

A linear kernel's part is bounded exactly. Any other's is a function f in that kernel's Hilbert
space, so by Cauchy and Schwarz it departs from its tangent by at most |f| times a known function
of the distance moved.
"""

from collections.abc import Mapping

import torch
from torch import Tensor

from ..heads.gaussian_process import BLOCK, Head, Heads
from ..heads.kernels import Kernel
from ..interval import Interval


def centre_moves(
    heads: Heads,
    target: Head,
    head: Tensor,
    clean: Mapping[str, Tensor],
    ranges: Mapping[str, Interval],
) -> Interval:
    """[N], around zero. `head` [N] picks each region's own among the target's."""
    low, high = ({name: getattr(x, end) for name, x in ranges.items()} for end in ("low", "high"))
    total = Interval.of(target.alpha.new_zeros(len(head)))
    for name, slopes in target.prior.items():
        total += ((ranges[name] - clean[name]) * slopes[head]).sum(1)
    for name, kernel in heads.kernels.items():
        support, x = heads.support[name], kernel.inputs(clean)
        coefficients = target.alpha * target.weights[name][:, None]
        if not coefficients.any():
            continue
        shift = Interval(kernel.inputs(low) - x, kernel.inputs(high) - x)
        if kernel.shape == "linear":
            total += (shift * (coefficients @ support)[head]).sum(1)
        else:
            total += _curved(kernel, support, coefficients, head, x, shift)
    return total


def _curved(
    kernel: Kernel, support: Tensor, coefficients: Tensor, head: Tensor, x: Tensor, shift: Interval
) -> Interval:
    norm = ((coefficients @ kernel(support, support)) * coefficients).sum(1).relu().sqrt()
    parts = []
    for rows in torch.split(torch.arange(len(x)).to(head), BLOCK):
        point, own, radius = (
            x[rows].requires_grad_(),
            coefficients[head[rows]],
            shift[rows].furthest.norm(dim=1),
        )
        (slope,) = torch.autograd.grad((kernel(point, support) * own).sum(), point)
        from_point, from_tangent = (norm[head[rows]] * d for d in _distances(kernel, radius))
        bend = Interval(-from_tangent, from_tangent)
        if kernel.shape == "rough":
            bend &= _rough_bend(kernel, torch.cdist(x[rows], support), own, radius)
        parts.append(((shift[rows] * slope).sum(1) + bend) & Interval(-from_point, from_point))
    return Interval(torch.cat([p.low for p in parts]), torch.cat([p.high for p in parts]))


def _rough_bend(
    kernel: Kernel, distances: Tensor, coefficients: Tensor, radius: Tensor
) -> Interval:
    """Taylor's remainder, which is far smaller than the other bound away from the support.

    For k = exp(-d), the Hessian's eigenvalues lie between -k / d and k, and both shrink with d.
    """
    nearest = (distances - radius[:, None]).relu()
    k = kernel(nearest.view(-1, 1), nearest.new_zeros(1, 1)).view_as(nearest)
    curvature: Interval = (Interval(k / k.log(), k) * coefficients).sum(1)
    return curvature * (radius.square() / 2)


def _distances(kernel: Kernel, radius: Tensor) -> tuple[Tensor, Tensor]:
    """In the Hilbert space, of a point moved by `radius` from where it was, and from the tangent.

    With the kernel as k(u) of the squared distance, their squares are 2 k(0) - 2 k(u), and that
    plus 4 u k'(u) - 2 u k'(0). Both rise with u, since k is convex, so they hold within the radius.
    """
    u = torch.cat([radius.new_zeros(1), radius.square()]).add(1e-18).requires_grad_()
    k = kernel(u.sqrt()[:, None], u.new_zeros(1, 1))[:, 0]
    (slope,) = torch.autograd.grad(k.sum(), u)
    k, u = k.detach(), u.detach()[1:]
    from_point = 2 * (k[0] - k[1:])
    return from_point.relu().sqrt(), (from_point + u * (4 * slope[1:] - 2 * slope[0])).relu().sqrt()
