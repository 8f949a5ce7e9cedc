"""Runs the attacks that a request asks for, with their controls."""

from dataclasses import dataclass, replace

from torch import Generator

from model.attacks.controls import RANDOM_DRAWS, SEARCH_QUERIES, random_changes, search
from model.attacks.gradient import gradient_findings, planned_passes
from model.attacks.lab import Finding, Lab, worst
from model.attacks.noise import FAULTS, noise_findings, noise_shares
from model.attacks.scope import Scope
from model.attacks.tasks import LandUseTask, TargetTask, Task
from model.probe import Probe
from model.questions.base import Progress, no_progress
from model.questions.robustness import (
    LAND_USE,
    FgsmRequest,
    NoiseRequest,
    PgdRequest,
    ReportRequest,
    target_tasks,
)


@dataclass(frozen=True)
class Evidence:
    """All that was found against one task."""

    task: Task
    trials: list[Finding]
    curve: list[Finding]
    attacked: Finding
    tables: dict[str, Finding]
    """The attacked point's changes to each table alone."""


def audit(
    probe: Probe, request: ReportRequest, progress: Progress = no_progress
) -> tuple[Scope, dict[str, Evidence]]:
    city = probe.checkpoint.city
    request.check(city)
    progress(0)
    targets = target_tasks(city)
    named: dict[str, Task] = {
        name: TargetTask(probe, targets[name]) if name in targets else LandUseTask(probe, request.k)
        for name in dict.fromkeys(request.tasks or [*targets, LAND_USE])
    }
    tasks = list(named.values())
    phantoms = isinstance(request, NoiseRequest) or request.slack > 0
    scope = Scope.of(
        city,
        probe.predictor.counts,
        request.tables,
        request.region_ids,
        Generator().manual_seed(request.seed) if phantoms else None,
    )
    lab = Lab(probe, scope, progress, _passes(request, tasks, len(scope.tables)))
    run = _noise(lab, tasks, request) if request.method == "noise" else _attack(lab, tasks, request)
    return scope, dict(zip(named, run, strict=True))


def _attack(lab: Lab, tasks: list[Task], request: FgsmRequest | PgdRequest) -> list[Evidence]:
    epsilon, generator = request.epsilon, Generator().manual_seed(request.seed)
    budget = lab.scope.budget(epsilon, request.slack)
    controls = [run(lab, tasks, budget, epsilon, generator) for run in (random_changes, search)]
    evidence = []
    for task in tasks:
        curve = gradient_findings(lab, task, request)
        trials = [f for f in curve if f.epsilon == epsilon] + [found[task] for found in controls]
        curve = [
            replace(worst([f, *trials]), epsilon=f.epsilon) if f.epsilon >= epsilon else f
            for f in curve
        ]
        evidence.append(_evidence(lab, task, trials, curve, worst(trials)))
    return evidence


def _noise(lab: Lab, tasks: list[Task], request: NoiseRequest) -> list[Evidence]:
    evidence = []
    for task, trials in noise_findings(lab, tasks, request).items():
        curve = {s: worst(f for f in trials if f.epsilon == s) for s in noise_shares(request)}
        evidence.append(_evidence(lab, task, trials, [*curve.values()], curve[request.epsilon]))
    return evidence


def _evidence(
    lab: Lab, task: Task, trials: list[Finding], curve: list[Finding], attacked: Finding
) -> Evidence:
    tables = {
        name: lab.worst_of(
            [lab.scope.only(name, attacked.point)], [task], attacked.source, attacked.epsilon
        )[task]
        for name in lab.scope.tables
    }
    return Evidence(task, trials, curve, attacked, tables)


def _passes(request: ReportRequest, tasks: list[Task], tables: int) -> int:
    if isinstance(request, NoiseRequest):
        return (
            len(FAULTS) * (1 + (len(noise_shares(request)) - 1) * request.steps)
            + len(tasks) * tables
        )
    return (
        RANDOM_DRAWS
        + SEARCH_QUERIES
        + sum(1 + planned_passes(task, request) + tables for task in tasks)
    )
