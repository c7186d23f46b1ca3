"""The learners of Theorems 4.2, 4.4 and 4.8: Algorithm 1, then L1 polynomial regression."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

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


@dataclass(kw_only=True)
class _FilterThenRegress(ABC):
    """After `fit`: `run_` is the filter's record, and `hypothesis_` the model."""

    degree: int = 2
    epsilon: float = 0.1
    solver: str = "fast"

    @abstractmethod
    def filter_arguments(self, rows: int) -> FilterArguments: ...

    def fit(self, X: ArrayLike, y: ArrayLike, X_ref: ArrayLike | None = None) -> Self:
        name = type(self).__name__
        if X_ref is None:
            raise ValueError(f"{name} needs X_ref, an unlabelled sample of the target marginal")
        self._columns = list(getattr(X, "columns", []))
        X, X_ref, y = as_sample(X, "X"), as_sample(self._by_name(X_ref), "X_ref"), np.asarray(y)
        if y.shape != (len(X),) or (y != y).any():
            raise ValueError(f"y must hold one label for each of the {len(X)} rows of X")
        classes, positive = np.unique(y, return_inverse=True)
        if len(classes) != 2:
            found = "only one class" if len(classes) == 1 else f"{len(classes)} classes"
            remedy = "; FilteredClassifier takes more" if len(classes) > 2 else ""
            raise ValueError(f"{name} needs two classes, but y has {found}{remedy}")

        self.classes_ = classes
        self.hypothesis_: PolynomialThreshold | None = None
        arguments = self.filter_arguments(len(X))
        self.run_ = iterative_filter(X, X_ref, solver=self.solver, **arguments._asdict())
        if self._proceeds(self.run_):
            basis = fit_basis(X_ref, self.degree, X=X)
            self.hypothesis_ = fit_polynomial_threshold(X, 2 * positive - 1, basis, self.run_.keep)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        return self.classes_[(self.decision_function(X) >= 0).astype(int)]

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        if not hasattr(self, "run_"):
            raise ValueError(f"{type(self).__name__} is not fitted: call fit first")
        if self.hypothesis_ is None:
            raise ValueError(f"{type(self).__name__} rejected its input, so it has no hypothesis")
        return self.hypothesis_.decision_function(self._by_name(X))

    def _by_name(self, table: Any) -> ArrayLike:
        """A DataFrame's columns in the training order, if it has them all."""
        named = self._columns and set(self._columns) <= set(getattr(table, "columns", []))
        return table[self._columns] if named else table

    def _proceeds(self, run: FilterRun) -> bool:
        if run.status == "emptied":
            raise ValueError(
                "the filter removed every row: X is too far from X_ref, or X_ref has too few "
                f"rows for {run.basis.size:,} features; lower the degree or enlarge X_ref"
            )
        if not run.certified:
            raise RuntimeError("the filter stopped without a certificate; lower the degree")
        return True


@dataclass(kw_only=True)
class BoundedContaminationLearner(_FilterThenRegress):
    """Theorem 4.2: error 2η + ε when a fraction η of the rows was replaced. C is its constant."""

    C: float = 1

    def filter_arguments(self, rows: int) -> FilterArguments:
        return bounded_arguments(rows, self.degree, self.epsilon, self.C)


@dataclass(kw_only=True)
class HeavyContaminationLearner(_FilterThenRegress):
    """Theorem 4.4: error Q·opt_total + ε when at least one row in Q is clean."""

    contamination_ratio: float = 2

    def filter_arguments(self, rows: int) -> FilterArguments:
        return heavy_arguments(rows, self.degree, self.epsilon, self.contamination_ratio)


@dataclass(kw_only=True)
class TolerantTesterLearner(_FilterThenRegress):
    """Theorem 4.8: accepts within total variation τ of the target, and then errs opt + τ + ε.

    The verdict is `accepted_`. After a rejection there is no hypothesis.
    """

    tau: float = 0.1

    def filter_arguments(self, rows: int) -> FilterArguments:
        return tester_arguments(rows, self.degree, self.epsilon, self.tau)

    def _proceeds(self, run: FilterRun) -> bool:
        removed = int(np.sum(~run.keep))
        few_removed = tester_accepts(removed, len(run.keep), self.epsilon, self.tau)
        self.accepted_ = run.certified and few_removed
        return self.accepted_
