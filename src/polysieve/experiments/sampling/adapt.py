"""The adaptive attack. It runs the default defence, so it is kept apart from ``contaminate``."""

from functools import partial
from typing import Any

from polysieve.experiments.peers import ours
from polysieve.experiments.peers.adaptive import Search, adaptive_attack
from polysieve.experiments.peers.learners import fit_learner
from polysieve.experiments.peers.support.budget import Budget
from polysieve.experiments.pipeline.jobs import Job, Records
from polysieve.experiments.pipeline.plan import attack_of, sample_of
from polysieve.experiments.sampling.contaminate import adversary_arguments, case_records, keys
from polysieve.experiments.sampling.records import Labelled

__all__ = ["keys", "run"]


def run(job: Job, key: str) -> Records:
    attack = attack_of(key, job.settings["attacks"])
    clean, X_ref = (job.inputs[name][sample_of(key)] for name in ("clean", "reference"))
    found = search(
        clean, X_ref, adversary_arguments(job, key, attack), **attack.get("parameters", {})
    )
    print(f"{found.adversary} {found.params} did the most damage: {found.damage:.4f}")
    return case_records(found.contaminated, attack)


def search(
    clean: Labelled,
    X_ref: Any,
    arguments: dict[str, Any],
    budget: int = 12,
    learner: str = "boosting",
) -> Search:
    """Try ``budget`` attacks on our defence in front of ``learner``."""
    defence = partial(ours.weights, budget=Budget(arguments["Q"], arguments["eta"]), seed=0)
    fit = partial(fit_learner, learner)
    return adaptive_attack(clean.X, clean.y, X_ref, defence, fit, budget=budget, **arguments)
