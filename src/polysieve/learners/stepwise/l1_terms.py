"""Choose the terms of an L1 regression: grow them by a score test, and judge them on other rows.

Variables are standardised, and hold one sample a column.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import orth

from polysieve.encoding.table import sample_rows
from polysieve.learners.stepwise.terms import Term, all_terms, evaluate_terms, likeliest_products
from polysieve.regression.l1 import l1_regression

_HIGHEST_DEGREE = 6
_MOST_ADDED = 150
_ROWS_PER_TERM = 10
_SEARCH_ROWS = 15_000
_FITTED_CELLS = 20_000_000
_SHORTLIST = 150
_ROUNDS = 12
_PATIENCE = 2
_HELD_OUT = 5  # one row in this many


def design(terms: Sequence[Term], variables: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """One row for each term. Products and powers see the variables held within `limits`."""
    features = evaluate_terms(terms, np.clip(variables, limits[0][:, None], limits[1][:, None]))
    for row, term in zip(features, terms, strict=True):
        if len(term) == 1:
            row[:] = variables[term[0]]
    return features


def fit_terms(
    terms: Sequence[Term],
    variables: np.ndarray,
    limits: np.ndarray,
    y: np.ndarray,
    weight: np.ndarray,
) -> np.ndarray:
    rows = sample_rows(len(y), max(_FITTED_CELLS // len(terms), _ROWS_PER_TERM * len(terms)))
    return l1_regression(design(terms, variables[:, rows], limits).T, y[rows], weight[rows]).coef


def choose_terms(
    variables: np.ndarray, limits: np.ndarray, binary: np.ndarray, y: np.ndarray, weight: np.ndarray
) -> list[Term]:
    """The linear terms, and those others that pass a score test and do no harm on held-out rows."""
    best = terms = all_terms(1, binary)
    rows = np.random.default_rng(0).permutation(len(y))[:_SEARCH_ROWS]
    held, seen = np.split(rows, [len(rows) // _HELD_OUT])
    most = min(len(terms) + _MOST_ADDED, len(seen) // _ROWS_PER_TERM)
    if len(terms) >= most:
        return best
    least, misses = None, 0
    for _ in range(_ROUNDS):
        features = design(terms, variables[:, rows], limits)
        test, training = np.split(features, [len(held)], axis=1)
        coef = l1_regression(training.T, y[seen], weight[seen], tolerance=1e-4).coef
        miss = np.abs(y[held] - coef @ test)
        if least is None:
            # A wild value would drown the others, in the sum and in its rounding.
            cap = 100 * np.quantile(miss, 0.9)
        error = np.minimum(miss, cap) * weight[held]
        least = error if least is None or error.sum() < least.sum() else least
        # The terms passed a test already, so they stay unless they do harm beyond chance.
        harm = error - least
        misses += 1
        if harm.mean() <= harm.std() / np.sqrt(len(harm)):
            best, misses = terms, 0
        residual = y[seen] - coef @ training
        size = np.median(np.abs(residual))
        if misses == _PATIENCE or len(terms) >= most or size <= 1e-9 * np.median(np.abs(y[seen])):
            break
        pull = np.clip(residual / size, -2, 2) * weight[seen]
        inside = np.clip(variables[:, seen], limits[0][:, None], limits[1][:, None])
        added = _promising(terms, training, inside, binary, pull, most - len(terms))
        if not added:
            break
        terms = [*terms, *added]
    return best


def _promising(
    terms: list[Term],
    features: np.ndarray,
    variables: np.ndarray,
    binary: np.ndarray,
    pull: np.ndarray,
    most: int,
) -> list[Term]:
    """Products of a term and a variable that explain more of `pull` than chance would."""
    basis = orth(features.T, 1e-7)
    pull = pull - basis @ (basis.T @ pull)
    rough = ((features * pull) @ variables.T) ** 2 / (features**2 @ (variables**2).T + 1e-12)
    shortlist = likeliest_products(rough, terms, binary, _HIGHEST_DEGREE, _SHORTLIST)
    # An odd curve shows in a cube though the square is of no use.
    shortlist += [(j,) * k for j in np.flatnonzero(~binary).tolist() for k in (2, 3)]
    candidates = [term for term in dict.fromkeys(shortlist) if term not in terms]
    if not candidates:
        return []
    news = evaluate_terms(candidates, variables)
    sizes = (news**2).sum(axis=1)
    news -= (news @ basis) @ basis.T
    gram, reach = news @ news.T, news @ pull
    # Each candidate's own noise level: a term that lives on a few rows proves little.
    noise = (news**2 @ pull**2) / np.maximum(np.diag(gram), 1e-300)
    noise = np.maximum(noise, pull.var())
    bar, added = 1.5 * np.log(rough.size) + 2, list[Term]()
    while len(added) < min(most, max(10, len(terms) // 2)):
        rest = np.diag(gram)
        score = np.where(rest > 1e-6 * sizes, reach**2 / np.maximum(rest * noise, 1e-300), 0)
        chosen = int(score.argmax())
        if score[chosen] <= bar:
            break
        added.append(candidates[chosen])
        share = gram[chosen] / gram[chosen, chosen]
        reach, gram = reach - share * reach[chosen], gram - np.outer(share, gram[chosen])
    return added
