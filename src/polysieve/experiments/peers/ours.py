"""Polysieve's default defence."""

from typing import Any

import numpy as np

from polysieve.defence.asking import QUESTIONS
from polysieve.defence.defence import PARTS
from polysieve.defence.result import FilterResult
from polysieve.experiments.peers.budget import Budget, Labeller
from polysieve.experiments.peers.ruling import Ruling
from polysieve.experiments.pipeline.costs import remembered
from polysieve.learners.polynomial_filter import PolynomialFilter
from polysieve.simulation.registry import look_up
from polysieve.simulation.rows import Table

ROUND = 10
_SWITCHED_OFF = {"nothing": (), **{part: (part,) for part in PARTS}}


def weights(
    X: Table,
    y: np.ndarray,
    X_ref: Table,
    budget: Budget,
    seed: int,
    labeller: Labeller,
    **settings: Any,
) -> Ruling:
    """The budget goes unread. The first labels go, in rounds, to the rows that it asks for."""

    def run() -> FilterResult:
        return _filter(X, y, X_ref, labeller.known, random_state=seed, **settings)

    for _ in range(QUESTIONS // ROUND):
        if labeller.left:
            labeller.ask(run().review[:ROUND])
    labeller.ask_any(seed)
    result, suggested = run(), np.full(len(y), np.nan)
    suggested[list(result.suggested)] = list(result.suggested.values())
    return Ruling(result.weight, result.label_doubt, suggested)


@remembered(8)
def _filter(
    X: Table,
    y: np.ndarray,
    X_ref: Table,
    known: np.ndarray,
    without: str = "nothing",
    **settings: Any,
) -> FilterResult:
    parts = look_up(_SWITCHED_OFF, without, "part of the defence")

    class Lessened(PolynomialFilter):
        without = parts

    return Lessened(**settings).fit(X_ref, None if np.isnan(known).all() else known).filter(X, y)
