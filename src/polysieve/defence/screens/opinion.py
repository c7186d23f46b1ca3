"""What a model of the other rows says about each row's label.

`defence.models` cannot serve here. It reads the pool's few dense coordinates, where a backdoor
hides in one of thousands of sparse columns. And each suspect needs a model learnt without it, with
folds of its own, which ridge regression gives in a few passes over the stored cells.
"""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.isotonic import IsotonicRegression
from sklearn.tree import ExtraTreeRegressor
from sklearn.utils.extmath import row_norms

from polysieve.defence.pool import FOLDS
from polysieve.defence.screens.marks import LEAST_ROWS
from polysieve.encoding.encoder import MAX_UNPROJECTED
from polysieve.encoding.table import Matrix
from polysieve.polynomials.threads import side_by_side

_STEPS = 12  # of conjugate gradients; more change no ranking of rows
_TREES, _TREE_ROWS = 16, 2_000  # for each fold
_TRIED = 12  # columns for each split, at most


@dataclass(frozen=True)
class Opinion:
    """Scores out of sample, scaled so that a label's own rows average 1 and the others 0."""

    scores: np.ndarray  # rows by labels
    labels: np.ndarray
    taught: np.ndarray  # the rows that the model learnt from
    noise: np.ndarray  # per label, the deviation among its own rows; infinite if nothing is known

    @classmethod
    def of(cls, raw: list[np.ndarray], labels: np.ndarray, taught: np.ndarray) -> Self:
        """Averages several models' scores, each label by how well each model tells it apart."""
        own = _one_hot(labels)[taught].astype(bool)
        rows = own.sum(axis=0)
        total, weights = np.zeros(raw[0].shape), np.full(own.shape[1], 1e-30)
        for scores in raw:
            inside = (scores[taught] * own).sum(axis=0) / np.maximum(rows, 1)
            outside = (scores[taught] * ~own).sum(axis=0) / np.maximum(len(own) - rows, 1)
            gap = np.maximum(inside - outside, 0)
            precision = gap / (scores[taught].var(axis=0) + 1e-12)
            total += precision * (scores - outside)
            weights += precision * gap
        scores = total / weights
        noise = np.sqrt(((scores[taught] - 1) ** 2 * own).sum(axis=0) / np.maximum(rows, 1))
        known = (rows >= LEAST_ROWS) & (weights > 1e-20)
        return cls(scores, labels, taught, np.where(known, np.maximum(noise, 0.1), np.inf))

    def knows(self, label: int) -> bool:
        return bool(np.isfinite(self.noise[label]))

    @cached_property
    def shortfall(self) -> np.ndarray:
        """0 for a row that is typical of its label, and 1 for one typical of the other labels."""
        return 1 - self.scores[np.arange(len(self.labels)), self.labels]

    @cached_property
    def surprise(self) -> np.ndarray:
        """The shortfall in deviations, bounded so that a few odd rows cannot accuse a group."""
        return np.clip(self.shortfall / self.noise[self.labels], -3, 3)

    def presence(self, label: int, is_input: np.ndarray) -> float:
        """How common a label is in the reference at least, as a share of its rate in the input."""
        scores = self.scores[~is_input, label]
        least = scores.mean() - 2 * scores.std() / np.sqrt(len(scores))
        return float(np.clip(least / np.mean(self.labels[is_input] == label), 1e-6, 1))

    def chance(self, label: int) -> np.ndarray:
        """For each row, the share of this label among the taught rows that score alike."""
        scores = self.scores[:, label]
        curve = IsotonicRegression(y_min=0.01, y_max=0.99, out_of_bounds="clip")
        return curve.fit(scores[self.taught], self.labels[self.taught] == label).predict(scores)


def ridge_scores(
    X: Matrix, labels: np.ndarray, taught: np.ndarray, fold: np.ndarray, penalty: float = 1
) -> np.ndarray:
    """Least squares on each label, for all labels and folds at once, in time linear in X.

    The penalty is in units of a row's mean squared length.
    """
    targets = _one_hot(labels)
    width = targets.shape[1]
    fitted = np.repeat(taught[:, None] & (fold[:, None] != np.arange(FOLDS)), width, axis=1)
    fitted = fitted.astype(np.float32)
    shares = fitted / np.maximum(fitted.sum(axis=0), 1)

    def centred(values: np.ndarray) -> np.ndarray:
        return values - np.einsum("ij,ij->j", shares, values)

    targets = np.tile(targets, FOLDS)
    ridge = penalty * row_norms(X, squared=True).mean() + 1e-12
    step = residual = X.T @ (fitted * centred(targets))
    scores, size = targets - centred(targets), (residual**2).sum(axis=0)
    for _ in range(_STEPS):
        moved = centred(X @ step)
        bent = X.T @ (fitted * moved) + ridge * step
        length = size / np.maximum((step * bent).sum(axis=0), 1e-30)
        scores += length * moved
        residual = residual - length * bent
        size, before = (residual**2).sum(axis=0), size
        step = residual + size / np.maximum(before, 1e-30) * step
    return _out_of_fold(scores.reshape(len(labels), FOLDS, width), taught, fold)


def learn(
    X: Matrix, labels: np.ndarray, taught: np.ndarray, fold: np.ndarray, rng: np.random.Generator
) -> Opinion:
    """A linear model, with a forest beside it unless the table is wide."""
    raw = [ridge_scores(X, labels, taught, fold)]
    if not sparse.issparse(X) and X.shape[1] <= MAX_UNPROJECTED:
        # Ordering columns by their content keeps the trees independent of the file's order.
        X = X[:, np.argsort(rng.random(len(X)) @ X)].astype(np.float32)
        targets = _one_hot(labels)
        scores = np.zeros((len(X), FOLDS, targets.shape[1]))

        def score(k: int, rows: np.ndarray, seed: int) -> None:
            scores[:, k] = _forest_scores(X, targets, rows, seed)

        tasks = []
        for k in range(FOLDS):
            if len(rows := rng.permutation(np.flatnonzero(taught & (fold != k)))[:_TREE_ROWS]):
                tasks.append(partial(score, k, rows, int(rng.integers(2**31))))
        side_by_side(*tasks)
        raw.append(_out_of_fold(scores, taught, fold))
    return Opinion.of(raw, labels, taught)


def draw_folds(cell: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return rng.permutation(cell.max() + 1)[cell] % FOLDS


def _out_of_fold(scores: np.ndarray, taught: np.ndarray, fold: np.ndarray) -> np.ndarray:
    return np.where(taught[:, None], scores[np.arange(len(fold)), fold], scores.mean(axis=1))


def _one_hot(labels: np.ndarray) -> np.ndarray:
    return (labels[:, None] == np.arange(labels.max() + 1)).astype(np.float32)


def _forest_scores(X: np.ndarray, targets: np.ndarray, rows: np.ndarray, seed: int) -> np.ndarray:
    """Tree by tree: scikit-learn's forests reset the warnings filters, which all threads share."""
    taught, tried = X[rows], min(X.shape[1] // 2 + 1, _TRIED)
    total = np.zeros(targets.shape)
    for state in np.random.RandomState(seed).randint(2**31 - 1, size=_TREES):
        tree = ExtraTreeRegressor(min_samples_leaf=3, max_features=tried, random_state=state)
        tree.fit(taught, targets[rows], check_input=False)
        total += tree.predict(X, check_input=False).reshape(total.shape)
    return total / _TREES
