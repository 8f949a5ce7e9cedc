import pytest
import torch
from torch.nn.functional import leaky_relu

from eupas.model.encoders.encoder import architecture_for
from eupas.model.encoders.eupas import Fusion, RelationAttention, RelationConv
from eupas.model.encoders.mvure import MvureEncoder
from eupas.model.settings import settings_for


@pytest.fixture
def graphs(predictor):
    torch.manual_seed(0)
    return predictor.graphs(predictor.counts)


def test_the_batched_convolution_is_eq_1_to_3_for_each_relation(graphs):
    layer, e, h = RelationConv(8), torch.randn(5, 60, 8), torch.randn(5, 1, 8)
    adjacency = graphs.propagate(torch.eye(60).expand(5, -1, -1))
    found, new_h = layer(e, h, graphs.propagate(e))
    for k in range(5):
        torch.testing.assert_close(found[k], e[k] + leaky_relu(adjacency[k] @ layer.w(e[k] * h[k])))
        torch.testing.assert_close(new_h[k, 0], layer.w_k.weight @ h[k, 0] + layer.w_k.bias)


def test_attention_is_torchs_multi_head_attention_over_a_regions_relations():
    torch.manual_seed(0)
    ours, theirs, e = (
        RelationAttention(8, 4),
        torch.nn.MultiheadAttention(8, 4),
        torch.randn(5, 7, 8),
    )
    theirs.in_proj_weight, theirs.in_proj_bias, theirs.out_proj = (
        ours.qkv.weight,
        ours.qkv.bias,
        ours.out,
    )
    torch.testing.assert_close(ours(e), theirs(e, e, e)[0])


def test_fusion_is_eq_5_and_6():
    torch.manual_seed(0)
    fusion, e, h = Fusion(8), torch.randn(3, 7, 8), torch.randn(3, 1, 8)
    alpha = torch.stack([fusion.q(leaky_relu(fusion.w(e_k))).mean() for e_k in e]).softmax(0)
    torch.testing.assert_close(
        fusion(e, h, fusion.weights(e)), sum(alpha[k] * e[k] * h[k] for k in range(3))
    )


@pytest.mark.parametrize(
    ("model", "views", "shared"),
    [("mvure", 4, True), ("mvure-mob", 2, True), ("mvure-no-j", 4, False)],
)
def test_mvure_has_a_view_per_table_and_shares_them_only_when_joint(graphs, model, views, shared):
    encoder = MvureEncoder(
        architecture_for(settings_for(model), {"x": torch.ones(60, 6)}, graphs.relations)
    )
    encoding = encoder(torch.randn(60, 6), graphs)
    assert encoding.views.shape == (views, 60, 96)
    (slope,) = torch.autograd.grad(encoding.views[0].sum(), encoder.blocks[1].second.bias)
    assert bool(slope.any()) == shared
