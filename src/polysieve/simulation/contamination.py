"""The contamination models. This is the one place where budgets are enforced."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from polysieve.simulation.adversaries import ADVERSARIES, none
from polysieve.simulation.attacks.view import LabelFunction, Poison, View
from polysieve.simulation.registry import check_parameters, look_up
from polysieve.simulation.rows import Table, stack, take

# Enough rows of the poison to tell where it lies.
POISON_SAMPLE = 500
# A label is dense where it has this share of a neighbourhood's clean rows.
NEIGHBOURS, DENSE = 20, 0.8


@dataclass(frozen=True)
class Contaminated:
    """Shuffled rows for a learner, and the truth, ``clean``, which no learner may see."""

    X: Table
    y: np.ndarray
    clean: np.ndarray


def contaminate(
    X: Table,
    y: np.ndarray,
    adversary: str,
    rng: np.random.Generator,
    eta: float = 0,
    Q: float = 1,
    concept: LabelFunction | None = None,
    **params: Any,
) -> Contaminated:
    """Let an adversary replace ⌊η·n⌋ of n clean rows, and add more up to ⌊Q·n⌋ rows in all.

    ``eta`` alone is bounded contamination (Definition 1.1, or 5.1 if the labels are noisy), ``Q``
    alone is heavy contamination (Definition 1.3), and both make the hybrid of Remark 4.6.
    Without a ``concept``, the adversary learns the true labels from the clean sample.
    """
    attack = look_up(ADVERSARIES, adversary, "adversary")
    check_parameters(attack, params, adversary)
    y = np.asarray(y, dtype=float)
    if not (0 <= eta < 1 and 1 <= Q < math.inf):
        raise ValueError(f"The budget needs 0 ≤ eta < 1 and a finite Q ≥ 1, not {eta} and {Q}.")
    signed = adversary == "none" or np.all(np.abs(y) == 1)
    if len(y) == 0 or y.shape != (len(X),) or not signed:
        raise ValueError("The clean sample needs at least one row, and one label of ±1 per row.")
    # The nudge keeps a product such as 0.29 · 100 from rounding down to 28.
    removals, total = (math.floor(share * len(y) + 1e-9) for share in (eta, Q))
    view = View(X, y, removals + total - len(y), removals, rng, concept)
    poison = attack(view, **params) if view.count else none(view)
    if len(poison.y) > view.count:
        raise ValueError(f"{adversary!r} made {len(poison.y)} rows on a budget of {view.count}.")

    kept = np.ones(len(y), dtype=bool)
    if removed := min(removals, len(poison.y)):
        victims = _contradicting(view, poison) if poison.victims is None else poison.victims
        kept[victims[:removed]] = False
    if kept.sum() + len(poison.y) > total:
        raise ValueError(f"{adversary!r} must name {removed} distinct rows to remove.")
    order = rng.permutation(np.flatnonzero(np.append(kept, np.ones(len(poison.y), dtype=bool))))
    return Contaminated(
        take(stack(X, poison.X), order), np.append(y, poison.y)[order], order < len(y)
    )


def opt_total_bound(concept: LabelFunction, X: Table, y: np.ndarray) -> float:
    """The true concept's error on the whole input: at least opt_total, and equal to it when 0."""
    return float(np.mean(concept(np.asarray(X)) != y))


def contested_share(
    X: Table,
    y: np.ndarray,
    rows: Contaminated,
    rng: np.random.Generator,
    concept: LabelFunction | None = None,
) -> float:
    """The share of the clean sample X around which true and false labels are both dense.

    Either label could there be the clean rows' own, for all that an unlabelled reference tells.
    """
    from scipy.spatial.distance import cdist

    if rows.clean.all():
        return 0.0
    view = View(X, y, 0, 0, rng, concept)
    false = ~rows.clean & (rows.y != view.true_labels(rows.X))
    probes = view.scores[rng.permutation(len(y))[:POISON_SAMPLE]]
    apart = cdist(probes, view.scores)
    # The slack keeps tied rows together.
    reach = np.sort(apart, axis=1)[:, [min(NEIGHBOURS, len(y)) - 1]] + 1e-9
    near = cdist(probes, view.latent.encode(rows.X)) <= reach
    thinner = np.minimum(near[:, false].sum(axis=1), near[:, ~false].sum(axis=1))
    return float(np.mean(thinner >= DENSE * (apart <= reach).sum(axis=1)))


def _contradicting(view: View, poison: Poison) -> np.ndarray:
    """Clean rows by their distance to poison of the other label, nearest first."""
    from scipy.spatial import KDTree

    sample = view.rng.permutation(len(poison.y))[:POISON_SAMPLE]
    Z, labels = view.latent.encode(take(poison.X, sample)), poison.y[sample]
    distance = np.full(len(view.y), np.inf)
    for label in np.unique(labels):
        others = view.y != label
        distance[others] = KDTree(Z[labels == label]).query(view.scores[others])[0]
    return np.argsort(distance, kind="stable")
