"""The two logistic models of the default defence."""

import warnings

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from polysieve.polynomials.rows import row_slices

# Wider tables get squares but no products.
MOST_CROSSED_COLUMNS = 21
_REACH = 4
# Shrinking the quadratic terms makes the ridge prefer a linear fit.
_QUADRATIC_SCALE = 0.25
_STEPS = 30


def log_odds(share: np.ndarray, floor: float) -> np.ndarray:
    """The logit, kept finite by adding `floor` to both sides."""
    return np.log((share + floor) / (1 - share + floor))


def quadratic_shares(
    Z_fit: np.ndarray, classes: np.ndarray, Z: np.ndarray, width: int
) -> np.ndarray:
    """Probabilities of `width` classes at the rows Z, from a polynomial of degree 2."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    shares = np.zeros((len(Z), width), dtype=np.float32)
    if np.ptp(classes) == 0:
        shares[:, classes[0]] = 1
        return shares
    features = _quadratic_features(Z_fit)
    centre = features.mean(axis=0)
    features -= centre
    with warnings.catch_warnings():
        # Stopping early is part of the regularisation, and many classes may have one row each.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        model = LogisticRegression(max_iter=_STEPS).fit(features, classes)
    model.intercept_ -= model.coef_ @ centre
    for part in row_slices(len(Z), len(centre) // 4):
        shares[part, model.classes_] = model.predict_proba(_quadratic_features(Z[part]))
    return shares


def _quadratic_features(Z: np.ndarray) -> np.ndarray:
    z = np.clip(Z.T, -_REACH, _REACH, order="C")
    scaled = z * np.float32(_QUADRATIC_SCALE)
    if len(z) > MOST_CROSSED_COLUMNS:
        return np.concatenate([z, scaled * z]).T
    return np.concatenate([z, *(scaled[j] * z[j:] for j in range(len(z)))]).T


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
