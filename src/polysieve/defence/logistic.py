"""The two logistic models of the default defence."""

import warnings
from functools import cache

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from polysieve.polynomials.basis import Basis, feature_count, standard_basis
from polysieve.polynomials.rows import row_slices

# Wider tables get squares but no products.
MOST_CROSSED_COLUMNS = 21
_REACH = 4
_FEW_FEATURES = 40
# Shrinking the higher terms makes the ridge prefer a linear fit.
_SHRINK = 0.25
_STEPS = 30


def log_odds(share: np.ndarray, floor: float) -> np.ndarray:
    """The logit, kept finite by adding `floor` to both sides."""
    return np.log((share + floor) / (1 - share + floor))


def polynomial_shares(
    Z_fit: np.ndarray, classes: np.ndarray, Z: np.ndarray, width: int
) -> np.ndarray:
    """Probabilities of `width` classes at the rows Z, from a polynomial of low degree."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    shares = np.zeros((len(Z), width), dtype=np.float32)
    if np.ptp(classes) == 0:
        shares[:, classes[0]] = 1
        return shares
    features = _features(Z_fit)
    centre = features.mean(axis=0)
    features -= centre
    with warnings.catch_warnings():
        # Stopping early is part of the regularisation, and many classes may have one row each.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        model = LogisticRegression(max_iter=_STEPS).fit(features, classes)
    model.intercept_ -= model.coef_ @ centre
    for part in row_slices(len(Z), len(centre) // 4):
        shares[part, model.classes_] = model.predict_proba(_features(Z[part]))
    return shares


def _features(Z: np.ndarray) -> np.ndarray:
    z = np.clip(Z.T, -_REACH, _REACH, order="C")
    if len(z) > MOST_CROSSED_COLUMNS:
        return np.concatenate([z, _SHRINK * z * z]).T
    basis, scale = _basis(len(z))
    return (basis.products_of(z)[1:] * scale).astype(np.float32).T


def model_degree(dimension: int) -> int:
    """2, or up to 5 where that takes few features."""
    return max((k for k in (3, 4, 5) if feature_count(dimension, k) <= _FEW_FEATURES), default=2)


@cache
def _basis(dimension: int) -> tuple[Basis, np.ndarray]:
    basis = standard_basis(dimension, model_degree(dimension))
    return basis, np.where(basis.exponents.sum(axis=1) > 1, _SHRINK, 1)[1:, None]


def blend(scores: np.ndarray, target: np.ndarray) -> np.ndarray:
    """An intercept, then a coefficient for each score.

    None is negative: a score that runs backwards has found an artefact, such as rows that are in
    both tables, and no crowding.
    """
    design = np.column_stack([np.ones(len(scores)), scores])
    sign = np.where(target, 1.0, -1.0)

    def loss(coef: np.ndarray) -> tuple[float, np.ndarray]:
        margin = sign * (design @ coef)
        value = np.logaddexp(0, -margin).sum() + coef[1:] @ coef[1:] / 2
        return value, np.append(0, coef[1:]) - (sign * expit(-margin)) @ design

    bounds = [(None, None)] + [(0, None)] * scores.shape[1]
    return minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x
