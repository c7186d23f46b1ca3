"""Quick fits of scikit-learn's linear models and random trees, alike on any number of threads."""

import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.tree import ExtraTreeClassifier, ExtraTreeRegressor
from threadpoolctl import ThreadpoolController

from polysieve.polynomials.threads import block_threads, map_blocks

# Stopping early is part of the regularisation.
_STEPS = 25
_RIDGE = 6


@dataclass(frozen=True)
class Linear:
    coef: np.ndarray
    intercept: np.ndarray

    @classmethod
    def fit(cls, X: np.ndarray, target: np.ndarray, weight: np.ndarray, width: int) -> "Linear":
        with _unchecked():
            if target.dtype.kind == "f":
                ridge = Ridge(_RIDGE).fit(X, target, weight)
                return cls(ridge.coef_[:, None], np.atleast_1d(ridge.intercept_))
            coef, intercept = np.zeros((X.shape[1], width), X.dtype), np.full(width, -30, X.dtype)
            present = np.unique(target)
            intercept[present] = 0
            if len(present) > 1:
                model = LogisticRegression(max_iter=_STEPS).fit(X, target, weight)
                scored = present[-len(model.coef_) :]
                coef[:, scored], intercept[scored] = model.coef_.T, model.intercept_
        return cls(coef, intercept)

    def apply(self, X: np.ndarray) -> np.ndarray:
        # A row for each class, as numpy is slow across a short last axis.
        scores = self.coef.T @ X.T + self.intercept[:, None]
        if len(scores) > 1:
            scores = np.exp(scores - scores.max(axis=0))
            scores /= scores.sum(axis=0)
        return scores.T


@contextmanager
def repeatable() -> Iterator[None]:
    """Fit models inside this. Threads that share a sum would round it, and decisions, variously."""
    # `threadpool_limits` would also put back a BLAS count, which may be another caller's.
    openmp = ThreadpoolController().select(user_api="openmp")
    with block_threads(), openmp.limit(limits=1), warnings.catch_warnings():
        # The models stop early on purpose, and may meet a class with a single row.
        warnings.filterwarnings("ignore", module="sklearn")
        yield


def _unchecked() -> AbstractContextManager[None]:
    return config_context(skip_parameter_validation=True, assume_finite=True)


def grow_trees(
    Z: np.ndarray, target: np.ndarray, weight: np.ndarray, seeds: np.ndarray, leaf: int
) -> list[Any]:
    kind = ExtraTreeRegressor if target.dtype.kind == "f" else ExtraTreeClassifier
    Z, weight = np.asfortranarray(Z), weight.astype(float)

    def grown(seed: int) -> Any:
        with _unchecked():
            tree = kind(min_samples_leaf=leaf, max_features=0.4, random_state=seed)
            return tree.fit(Z, target, weight, check_input=False).tree_

    return list(map_blocks(grown, seeds))


def leaf_values(tree: Any, columns: Any, width: int) -> np.ndarray:
    values = np.zeros((tree.node_count, width), dtype=np.float32)
    values[:, columns] = tree.value[:, 0]
    return values
