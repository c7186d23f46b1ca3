"""The threshold on a score that makes the fewest mistakes."""

import numpy as np
from numpy.typing import ArrayLike

from polysieve.polynomials.samples import as_vector, as_weight

# L1 fits put many scores exactly on ±1, and the solver's accuracy must not tell those apart.
_TIE = 1e-6


def optimal_threshold(
    score: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
) -> float:
    """The t, possibly infinite, for which predicting +1 where score ≥ t errs least on ±1 labels.

    Scores are taken to be on the labels' scale, and those within 1e-6 of each other as equal.
    """
    rows = np.size(score)
    score, y = as_vector(score, "score", rows), as_vector(y, "y", rows)
    weight = as_weight(sample_weight, rows)
    order = np.argsort(score)
    order = order[weight[order] > 0]
    score = score[order]
    # Moving the threshold past a row adds a mistake if it is positive, and mends one if not.
    extra = np.concatenate([[0], np.cumsum(np.where(y > 0, weight, -weight)[order])])
    distinct = np.diff(score) > _TIE * np.maximum(np.abs(score[1:]), 1)
    extra[1:-1][~distinct] = np.inf
    thresholds = np.concatenate([[-np.inf], score[:-1] / 2 + score[1:] / 2, [np.inf]])
    best = thresholds[extra <= extra.min() + 1e-12 * weight.sum()]
    return float(best[np.argmin(np.abs(best))])
