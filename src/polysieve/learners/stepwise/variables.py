"""The standardised variables that the polynomial learner builds its terms from.

They are the columns, if those are few. Of many columns they are linear summaries: each class's
score under ridge logistic regression, the leading principal components, and the columns that
tell most on their own. So a polynomial in the variables is one in the columns, of that degree.
"""

import warnings
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.utils.extmath import randomized_svd, row_norms

from polysieve.encoding.encoder import MAX_UNPROJECTED
from polysieve.encoding.screening import telling_columns
from polysieve.encoding.table import Matrix, dense, sample_rows
from polysieve.encoding.units import Units
from polysieve.polynomials.rows import row_slices

# Variables are capped here, so that high powers stay within single precision.
_CAP = 12.0
_CAP_IN_UNITS = 60.0
_FITTED_ROWS = 100_000
_SUMMARIES = 20
_FOLDS = 5


@dataclass(frozen=True)
class Variables:
    units: Units
    columns: np.ndarray
    summaries: np.ndarray  # one linear form a column
    center: np.ndarray
    scale: np.ndarray

    def apply(self, X: Matrix, dtype: type = np.float64) -> np.ndarray:
        """One sample a column."""
        variables: np.ndarray = np.empty((len(self.center), X.shape[0]), dtype)
        for part in row_slices(X.shape[0], len(self.center)):
            variables[:, part] = self.standardise(self.collect(_scaled(self.units, X[part]))).T
        return variables

    def collect(self, scaled: Matrix) -> np.ndarray:
        return np.hstack([dense(scaled[:, self.columns]), scaled @ self.summaries])

    def standardise(self, values: np.ndarray) -> np.ndarray:
        return np.clip((values - self.center) / self.scale, -_CAP, _CAP)


def fit_variables(
    X: Matrix, classes: np.ndarray, weight: np.ndarray
) -> tuple[Variables, np.ndarray]:
    """The map, and its values on X in single precision. `classes` counts from 0.

    A row's class scores come from fits that did not see it, as a new row's will.
    """
    rows = np.union1d(sample_rows(len(classes), _FITTED_ROWS), _first_of_each(classes))
    part = X if len(rows) == len(classes) else X[rows]
    units = Units.fit(part)
    if not sparse.issparse(part):
        # Where most values crowd together, the cap must still leave room for the others.
        reach = np.quantile(np.abs(units.apply(part[:: 1 + len(rows) // 2000])), 0.98, axis=0)
        units = replace(units, unit=units.unit * np.maximum(1, 3 * reach / _CAP_IN_UNITS))
    scaled = _scaled(units, part)
    columns = np.flatnonzero(units.varied)
    summaries, scores = np.empty((X.shape[1], 0)), np.empty((len(rows), 0))
    if len(columns) > MAX_UNPROJECTED:
        if units.varied.mean() < 0.1:
            scaled = sparse.csr_array(scaled)
        columns = telling_columns(scaled, classes[rows], _SUMMARIES)
        forms, scores = _class_scores(scaled.astype(np.float32), classes[rows], weight[rows])
        components = randomized_svd(scaled, _SUMMARIES, n_iter=2, random_state=0)[2]
        summaries = np.hstack([components.T, forms])
    mapping = Variables(units, columns, summaries, np.empty(0), np.empty(0))
    values = mapping.collect(scaled)
    values[:, values.shape[1] - scores.shape[1] :] = scores
    # A rare value is not blown up to unit variance, which would free it from the ridge.
    least = np.append(np.full(len(columns), 0.5), np.full(summaries.shape[1], 1e-9))
    mapping = replace(
        mapping, center=values.mean(axis=0), scale=np.maximum(values.std(axis=0), least)
    )
    variables = mapping.apply(X, np.float32)
    if scores.size:
        variables[:, rows] = mapping.standardise(values).T
    return mapping, variables


def _scaled(units: Units, X: Matrix) -> Matrix:
    return units.apply(X, _CAP_IN_UNITS)


def _first_of_each(classes: np.ndarray) -> np.ndarray:
    return np.unique(classes, return_index=True)[1]


def _class_scores(
    scaled: Matrix, classes: np.ndarray, weight: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The folds' mean coefficients, one class a column, and each row's out-of-fold scores."""
    shuffled = np.random.default_rng(0).permutation(len(classes))
    fold = np.empty(len(classes), dtype=int)
    fold[shuffled] = np.arange(len(classes)) % _FOLDS
    everywhere = np.isin(np.arange(len(classes)), _first_of_each(classes))
    splits = [((fold != k) | everywhere, fold == k) for k in range(min(_FOLDS, len(classes)))]
    with warnings.catch_warnings():
        # Stopping early is one more ridge, and the folds measure its effect.
        warnings.simplefilter("ignore", ConvergenceWarning)
        strength = _inverse_ridge(scaled, classes, weight, *splits[0])
        models = [_logistic(strength).fit(scaled[s], classes[s], weight[s]) for s, _ in splits]
    scores = np.empty((len(classes), len(models[0].coef_)))
    intercept = np.mean([model.intercept_ for model in models], axis=0)
    for model, (_, held) in zip(models, splits, strict=True):
        scores[held] = scaled[held] @ model.coef_.T + model.intercept_ - intercept
    return np.mean([model.coef_ for model in models], axis=0).T, scores


def _inverse_ridge(
    scaled: Matrix, classes: np.ndarray, weight: np.ndarray, seen: np.ndarray, held: np.ndarray
) -> float:
    """Weaken the ridge until the loss on the held-out rows stops falling."""
    model = _logistic(0.1 / row_norms(scaled, squared=True).mean(dtype=np.float64))
    training, test, least = scaled[seen], scaled[held], np.inf
    for _ in range(8):
        chance = model.fit(training, classes[seen], weight[seen]).predict_proba(test)
        loss = log_loss(classes[held], chance, sample_weight=weight[held], labels=model.classes_)
        if loss > least:
            break
        least, model.C = loss, 4 * model.C
    return model.C / 4


def _logistic(strength: float) -> LogisticRegression:
    return LogisticRegression(C=strength, max_iter=60, tol=1e-4, warm_start=True)
