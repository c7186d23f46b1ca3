"""The learners that we set against the construction, blind to its direction or told it."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from polysieve.learners.paper import BoundedContaminationLearner, HeavyContaminationLearner
from polysieve.learners.polynomial_classifier import PolynomialClassifier
from polysieve.polynomials.basis import fit_basis
from polysieve.regression.hypothesis import PolynomialThreshold, fit_polynomial_threshold
from polysieve.regression.threshold import optimal_threshold

Predictor = Callable[[np.ndarray], np.ndarray]


def blind_learners(
    X: np.ndarray, y: np.ndarray, X_ref: np.ndarray, degrees: Sequence[int]
) -> Iterator[tuple[str, Predictor]]:
    """Fit each learner that sees only the data. Filters work at the largest degree."""
    top = max(degrees)
    for degree in degrees:
        hypothesis = fit_polynomial_threshold(X, y, fit_basis(X_ref, degree))
        yield f"L1 regression, degree {degree}", hypothesis.predict
    yield f"least squares, degree {top}", least_squares(X, y, top)
    bounded = BoundedContaminationLearner(degree=max(1, top // 2))
    yield f"BC learner, degree {bounded.degree}", bounded.fit(X, y, X_ref).predict
    heavy = HeavyContaminationLearner(degree=top)
    yield f"HC learner, degree {top}", heavy.fit(X, y, X_ref).predict
    yield "PolynomialClassifier", PolynomialClassifier().fit(X, y).predict


def least_squares(X: np.ndarray, y: np.ndarray, degree: int) -> Predictor:
    """Unlike the L1 fit, this follows a trend in the labels even where −1 stays the minority."""
    basis = fit_basis(X, degree)
    features = basis.features(X)
    coef = np.linalg.lstsq(features, y)[0]
    return PolynomialThreshold(basis, coef, optimal_threshold(features @ coef, y)).predict


def histogram(X: np.ndarray, y: np.ndarray, direction: np.ndarray, width: float) -> Predictor:
    """The majority label in bins along a direction, and +1 in an empty or tied bin.

    Even along the true direction a low-degree fit stays near η: the teeth are too narrow for it.
    """
    bins, members = np.unique(X @ direction // width, return_inverse=True)
    negative = bins[np.bincount(members, y) < 0]
    return lambda X_new: np.where(np.isin(X_new @ direction // width, negative), -1.0, 1.0)


def tilt(direction: np.ndarray, angle: float, rng: np.random.Generator) -> np.ndarray:
    """A random unit vector at `angle` radians from a unit vector."""
    across = rng.standard_normal(len(direction))
    across -= (across @ direction) * direction
    return np.cos(angle) * direction + np.sin(angle) * across / np.linalg.norm(across)
