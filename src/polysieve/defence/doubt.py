"""How well each label fits a model of the other rows, and how well that model does."""

import numpy as np

from polysieve.defence.concepts import Chances, Concept, Forecast
from polysieve.defence.models import Space
from polysieve.defence.pool import Pool

# Honest labels seldom contradict a model on this share of the rows, where it is surest.
_SUREST = 0.25


def learn(pool: Pool, labels: np.ndarray, rng: np.random.Generator) -> Concept:
    return Concept(Space(pool, labels, pool.draws, rng), labels, pool.draws)


def label_doubt(forecast: Forecast, labels: np.ndarray) -> np.ndarray:
    fit = forecast.likelihood(labels)
    return 1 - (fit if isinstance(forecast, Chances) else fit / forecast.likelihood(forecast.best))


def wrong_share(forecast: Forecast, labels: np.ndarray, rows: np.ndarray) -> float | None:
    """The share of wrong labels among `rows`, if it is everywhere as where the model is surest.

    Elsewhere a wrong label cannot be told from a hard row.
    """
    if not isinstance(forecast, Chances):
        return None
    rows = rows[:: 1 + len(rows) // 100_000]
    best, sureness, wrong = forecast.best[rows], forecast.sureness[rows], 0.0
    for label in np.unique(best):
        members = best == label
        surest = members & (sureness >= np.quantile(sureness[members], 1 - _SUREST))
        wrong += members.sum() * np.mean(labels[rows[surest]] != label)
    return float(wrong / len(rows))
