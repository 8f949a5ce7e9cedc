from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch

from eupas.model.data.city import TargetKind
from eupas.model.errors import EupasError
from eupas.model.heads import fitting
from eupas.model.predictor import Predictor
from eupas.model.records import influence as influences
from eupas.model.records.influence import Influence
from eupas.model.records.report import records_report
from eupas.model.records.worst_case import WorstCase
from eupas.model.schemas.records import RecordsRequest
from eupas.model.settings import settings_for
from eupas.model.storage.checkpoint import load_checkpoint
from eupas.training.fit.trainer import train
from tests.conftest import CPU
from tests.model.records.refits import claimed_and_refitted


@pytest.fixture
def ask(checkpoint, predictor):
    def ask(**fields):
        request = RecordsRequest(targets=["crime"], **fields)
        return records_report(checkpoint, predictor, request).targets["crime"]

    return ask


@pytest.fixture(scope="module")
def influence(city, predictor):
    return Influence(predictor, "crime", torch.tensor(city.targets["crime"]), 0)


def first_answer_of(function):
    answers = []

    def again(*arguments):
        answers[:] = answers or [function(*arguments)]
        return answers[0]

    return again


def test_the_closed_form_is_what_refitting_gives_on_manhattan(manhattan_dir, monkeypatch):
    checkpoint = load_checkpoint(manhattan_dir)
    predictor, rows = Predictor.restore(checkpoint, CPU), range(0, 180, 45)
    claimed, refitted = claimed_and_refitted(checkpoint, predictor, "crime", rows, 0.1, 0)
    assert np.median(claimed / refitted) == pytest.approx(1, abs=0.1)
    assert (refitted / claimed < 1.25).all()

    # The rest comes from the defence's attack and the choice of kernel weights, which it holds.
    monkeypatch.setattr(
        fitting,
        "maximise_marginal_likelihood",
        first_answer_of(fitting.maximise_marginal_likelihood),
    )
    checkpoint = replace(checkpoint, settings=settings_for(attacked_regions=0))
    city, folds = checkpoint.city, predictor.regions.targets["crime"].head
    crime = fitting.Target(torch.tensor(city.targets["crime"]), city.kind("crime"), folds)
    predictor = fitting.fit_heads(predictor, {"crime": crime}, checkpoint.settings).predictor
    claimed, refitted = claimed_and_refitted(checkpoint, predictor, "crime", rows, 0.1, 0)
    errors = abs(claimed / refitted - 1)
    assert np.median(errors) < 0.02 and errors.max() < 0.15


def test_no_error_moves_nothing(ask, checkpoint):
    found = ask(epsilon=0)
    for figure in ("prediction", "lowest", "highest"):
        values = [getattr(region, figure) for region in found.regions]
        assert values == pytest.approx(checkpoint.of_target("crime").prediction)
    assert (found.total.lowest, found.total.highest) == pytest.approx([found.total.prediction] * 2)
    assert not found.records and found.summary.endswith("10 are sure to stay there.")


def test_the_total_moves_as_the_recorded_one_can(ask):
    total = ask(epsilon=0.2).total
    assert np.divide([total.lowest, total.highest], total.prediction) == pytest.approx(
        [0.8, 1.2], 0.01
    )


def test_a_wider_threat_contains_a_narrower_one(ask):
    found = [
        ask(epsilon=0.05),
        ask(epsilon=0.1),
        ask(epsilon=0.1, wrong=1),
        ask(epsilon=0.1, wrong=4),
    ]
    assert (np.diff([[r.highest for r in f.regions] for f in found], axis=0) >= 0).all()
    assert (np.diff([[r.lowest for r in f.regions] for f in found], axis=0) <= 0).all()
    assert (np.diff([sum(r.rivals for r in f.top) for f in found]) >= 0).all()
    assert found[-1].summary.startswith("If 4 regions' records may be wholly wrong and every other")


def test_the_choice_is_the_best_of_all_within_the_threat(influence):
    gains = torch.randn(4, 5, generator=torch.Generator().manual_seed(0))
    allowed = (c for c in product(range(4), repeat=5) if sum(v > 1 for v in c) <= 2)
    best = max(allowed, key=lambda c: gains[c, range(5)].sum())
    assert tuple(WorstCase(influence, 0.1, 2).choice(gains).tolist()) == best


def test_a_record_never_moves_its_own_region(influence):
    moves = influence.moves(influence.rows, 2 * influence.y[None])[0]
    assert not moves.diagonal().any() and moves.any(0).all()


def test_no_random_errors_leave_the_ranges_or_unseat_a_safe_region(ask, influence, city):
    found, everyone, rng = ask(epsilon=0.05), torch.arange(60), np.random.default_rng(0)
    changed = influence.y * torch.tensor(1 + 0.05 * rng.choice([-1, 1], (200, 60)))
    moved = influence.expected(everyone[None], influence.moves(everyone, changed).sum(2)).numpy()
    assert (moved >= [r.lowest for r in found.regions]).all()
    assert (moved <= [r.highest for r in found.regions]).all()
    safe = [city.row(region.region_id) for region in found.top if not region.rivals]
    assert safe and (np.argsort(np.argsort(-moved))[:, safe] < 10).all()


def test_blocks_change_nothing(ask, monkeypatch):
    whole = ask(wrong=2)
    monkeypatch.setattr(influences, "_CELLS", 60 * 7)
    parts = ask(wrong=2)
    assert [r.highest for r in parts.regions] == pytest.approx([r.highest for r in whole.regions])
    assert [r.region_id for r in parts.records] == [r.region_id for r in whole.records]


def test_a_bounded_rate_with_gaps_in_a_city_without_inputs(city):
    rate = np.where(np.arange(60) < 20, np.nan, np.minimum(city.targets["crime"] / 2, 100))
    kinds, trips = {"rate": TargetKind(False, (0, 100))}, type(city.trips)((60, 60))
    bare = replace(city, targets={"rate": rate}, kinds=kinds, histories={}, attributes={})
    checkpoint = train(replace(bare, tables={}, trips=trips), settings_for(epochs=2), CPU)
    request = RecordsRequest(epsilon=3, wrong=1_000, top=100)
    found = records_report(checkpoint, Predictor.restore(checkpoint, CPU), request).targets["rate"]
    assert found.total is None and len(found.top) == 60
    assert all(0 <= r.lowest <= r.prediction <= r.highest <= 100 for r in found.regions)
    assert {int(record.region_id) for record in found.records} == set(range(20, 60))


def test_a_format_1_checkpoint_is_told_to_train_again(checkpoint, predictor):
    heads = replace(predictor.weights.heads, penalties={})
    old = predictor.with_heads(heads, predictor.regions.targets)
    with pytest.raises(EupasError, match="Train it again"):
        records_report(checkpoint, old, RecordsRequest())


@pytest.mark.cuda
def test_cuda_agrees_with_the_cpu(checkpoint, predictor):
    both = predictor, Predictor.restore(checkpoint, torch.device("cuda"))
    cpu, gpu = (records_report(checkpoint, p, RecordsRequest()).targets["crime"] for p in both)
    assert gpu.typical_move == pytest.approx(cpu.typical_move, rel=0.01)
