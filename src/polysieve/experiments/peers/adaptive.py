"""An attack that searches for the adversary and parameters that best survive a given defence."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from polysieve.simulation.attacks.view import LabelFunction, View
from polysieve.simulation.contamination import Contaminated, contaminate
from polysieve.simulation.rows import Table

# Each parameter's first value, least value and greatest value. The likeliest families come first,
# for the sake of small budgets. Label flips are left out: no filter on features can see them.
SEARCH_SPACE: dict[str, dict[str, tuple[float, float, float]]] = {
    "jittered_copies": {"mass": (0.5, 0.05, 1), "spread": (0.3, 0.1, 2)},
    "cluster": {"clusters": (3, 1, 300), "spread": (0.7, 0.1, 1.2), "scale": (0.7, 0.2, 2)},
    "gradient": {"sites": (100, 3, 300), "limit": (1.5, 0.5, 3), "spread": (0.5, 0.1, 1)},
    "hidden_direction": {"norm": (1.1, 0.5, 2), "alignment": (0.8, 0.3, 1)},
    "decoy": {"mass": (0.4, 0.05, 0.5), "lies": (1.5, 0.5, 4), "spread": (0.3, 0.05, 1)},
    "shell": {"radius": (1.3, 0.5, 3)},
    "flood": {"mass": (0.3, 0.02, 0.5), "spread": (0.3, 0.05, 1)},
}
WHOLE_NUMBERS = {"clusters", "sites"}


@dataclass(frozen=True)
class Trial:
    """One attack, and the error on the reference of the learner behind the defence."""

    adversary: str
    params: dict[str, float]
    damage: float


@dataclass(frozen=True)
class Search(Trial):
    """The most damaging trial, its rows, and every trial in the order made."""

    contaminated: Contaminated
    trials: list[Trial]


def adaptive_attack(
    X: Table,
    y: np.ndarray,
    X_ref: Table,
    defence: Callable[[Table, np.ndarray, Table], np.ndarray],
    learner: Callable[[Table, np.ndarray, np.ndarray, Table], Callable[[Table], np.ndarray]],
    rng: np.random.Generator,
    eta: float = 0,
    Q: float = 1,
    concept: LabelFunction | None = None,
    budget: int = 12,
) -> Search:
    """Run the defence and learner ``budget`` times, and return the rows that hurt most.

    Every family is tried once, and the rest of the budget perturbs the best trial so far.
    The attacker knows the clean sample and the reference, but never the test rows. It scores
    a trial on the reference, labelled by ``concept`` or by its surrogate, because a learner can
    memorise the clean rows that it trains on.
    """
    if budget < 1:
        raise ValueError(f"The search needs a budget of at least 1 trial, not {budget}.")
    openings = list(SEARCH_SPACE)
    truth = View(X, y, 0, 0, rng, concept).true_labels(X_ref)
    trials: list[Trial] = []
    for number in range(budget):
        if number < len(openings):
            adversary = openings[number]
            params = {name: values[0] for name, values in SEARCH_SPACE[adversary].items()}
        else:
            adversary, params = _perturb(_strongest(trials), rng)
        rows = contaminate(X, y, adversary, rng, eta, Q, concept, **params)
        predict = learner(rows.X, rows.y, defence(rows.X, rows.y, X_ref), X_ref)
        trials.append(Trial(adversary, params, float(np.mean(predict(X_ref) != truth))))
        if _strongest(trials) is trials[-1]:
            best_rows = rows
    best = _strongest(trials)
    return Search(best.adversary, best.params, best.damage, best_rows, trials)


def _strongest(trials: list[Trial]) -> Trial:
    return max(trials, key=lambda trial: trial.damage)


def _perturb(trial: Trial, rng: np.random.Generator) -> tuple[str, dict[str, float]]:
    """A log-normal step in each parameter, of about a quarter of its range."""
    params = {}
    for name, (_, low, high) in SEARCH_SPACE[trial.adversary].items():
        moved = trial.params[name] * (high / low) ** rng.normal(0, 0.25)
        value = float(np.clip(moved, low, high))
        params[name] = round(value) if name in WHOLE_NUMBERS else round(value, 3)
    return trial.adversary, params
