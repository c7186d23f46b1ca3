"""The paper's learners: L1 polynomial regression, alone or after Algorithm 1."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from polysieve.filtering.iterative import FilterRun, iterative_filter
from polysieve.learners.theorems import (
    FilterArguments,
    bounded_arguments,
    heavy_arguments,
    tester_accepts,
    tester_arguments,
)
from polysieve.polynomials.basis import fit_basis
from polysieve.polynomials.samples import as_sample
from polysieve.regression.hypothesis import PolynomialThreshold, fit_polynomial_threshold


@dataclass(kw_only=True, repr=False, eq=False)
class LabelNoiseLearner(ClassifierMixin, BaseEstimator):
    """Theorem A.3: L1 polynomial regression with no filter, which errs opt + ε under label noise.

    After `fit`, `hypothesis_` is the model. `X_ref` only sets the scale of its basis.
    """

    degree: int = 2

    def fit(self, X: ArrayLike, y: ArrayLike, X_ref: ArrayLike | None = None) -> Self:
        name = type(self).__name__
        columns = list(getattr(X, "columns", []))
        X, y = as_sample(X, "X"), np.asarray(y)
        reference = None if X_ref is None else as_sample(_by_name(X_ref, columns), "X_ref")
        if y.shape != (len(X),) or (y != y).any():
            raise ValueError(f"y must hold one label for each of the {len(X)} rows of X")
        classes, positive = np.unique(y, return_inverse=True)
        if len(classes) != 2:
            found = "only one class" if len(classes) == 1 else f"{len(classes)} classes"
            remedy = "; FilteredClassifier takes more" if len(classes) > 2 else ""
            raise ValueError(f"{name} needs two classes, but y has {found}{remedy}")

        hypothesis: PolynomialThreshold | None = None
        if (keep := self._rows_to_fit(X, reference)) is not None:
            basis = fit_basis(X if reference is None else reference, self.degree, X=X)
            hypothesis = fit_polynomial_threshold(X, 2 * positive - 1, basis, keep)
        self.hypothesis_, self.classes_ = hypothesis, classes
        self._columns, self.n_features_in_ = columns, X.shape[1]
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        positive = self.decision_function(X) >= 0
        return self.classes_[positive.astype(int)]

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "hypothesis_")
        if self.hypothesis_ is None:
            raise ValueError(f"{type(self).__name__} rejected its input, so it has no hypothesis")
        return self.hypothesis_.decision_function(_by_name(X, self._columns))

    def _rows_to_fit(self, X: np.ndarray, X_ref: np.ndarray | None) -> np.ndarray | None:
        return np.ones(len(X), dtype=bool)


@dataclass(kw_only=True, repr=False, eq=False)
class _FilterThenRegress(LabelNoiseLearner, ABC):
    """`fit` is `filter`, then `LabelNoiseLearner` on the kept rows. `run_` is the filter's record.

    `solver` and `rule` go to `iterative_filter`.
    """

    epsilon: float = 0.1
    solver: str = "fast"
    rule: str = "smallest"

    @abstractmethod
    def filter_arguments(self, rows: int) -> FilterArguments: ...

    def filter(self, X: ArrayLike, X_ref: ArrayLike, **options: Any) -> FilterRun:
        """The first step alone: `iterative_filter` with the theorem's arguments, and `options`."""
        X_ref, X = _by_name(X_ref, list(getattr(X, "columns", []))), as_sample(X, "X")
        arguments = self.filter_arguments(len(X))._asdict() | options
        return iterative_filter(X, X_ref, solver=self.solver, rule=self.rule, **arguments)

    def _rows_to_fit(self, X: np.ndarray, X_ref: np.ndarray | None) -> np.ndarray | None:
        if X_ref is None:
            raise ValueError(
                f"{type(self).__name__} needs X_ref, an unlabelled sample of the target marginal"
            )
        self.run_ = self.filter(X, X_ref)
        return self.run_.keep if self._proceeds(self.run_) else None

    def _proceeds(self, run: FilterRun) -> bool:
        if run.status == "emptied":
            raise ValueError(
                "the filter removed every row: X is too far from X_ref, or X_ref has too few "
                f"rows for {run.basis.size:,} features; lower the degree or enlarge X_ref"
            )
        if not run.certified:
            raise RuntimeError("the filter stopped without a certificate; lower the degree")
        return True


@dataclass(kw_only=True, repr=False, eq=False)
class BoundedContaminationLearner(_FilterThenRegress):
    """Theorem 4.2: error 2η + ε when a fraction η of the rows was replaced. C is its constant."""

    C: float = 1

    def filter_arguments(self, rows: int) -> FilterArguments:
        return bounded_arguments(rows, self.degree, self.epsilon, self.C)


@dataclass(kw_only=True, repr=False, eq=False)
class HeavyContaminationLearner(_FilterThenRegress):
    """Theorem 4.4: error Q·opt_total + ε when at least one row in Q is clean.

    `R` replaces the proof's 6Q/ε. A smaller R removes more, and R ≤ Q can remove every row.
    """

    contamination_ratio: float = 2
    R: float | None = None

    def filter_arguments(self, rows: int) -> FilterArguments:
        return heavy_arguments(rows, self.degree, self.epsilon, self.contamination_ratio, self.R)


@dataclass(kw_only=True, repr=False, eq=False)
class TolerantTesterLearner(_FilterThenRegress):
    """Theorem 4.8: accepts within total variation τ of the target, and then errs opt + τ + ε.

    The verdict is `accepted_`. After a rejection there is no hypothesis.
    """

    tau: float = 0.1

    def filter_arguments(self, rows: int) -> FilterArguments:
        return tester_arguments(rows, self.degree, self.epsilon, self.tau)

    def accepts(self, run: FilterRun) -> bool:
        """The theorem's test, which looks only at how many rows the filter removed."""
        return tester_accepts(int(np.sum(~run.keep)), len(run.keep), self.epsilon, self.tau)

    def _proceeds(self, run: FilterRun) -> bool:
        # A failed search says nothing about the input, so it is an error and not a rejection.
        self.accepted_ = self.accepts(run) and super()._proceeds(run)
        return self.accepted_


def _by_name(table: Any, columns: list[Any]) -> ArrayLike:
    """A DataFrame's columns in the training order, if it has them all."""
    named = columns and set(columns) <= set(getattr(table, "columns", []))
    return table[columns] if named else table
