"""The feature matrix of a basis on a sample."""

import numpy as np

from polysieve.polynomials.basis import Basis
from polysieve.polynomials.quadratic import MAX_FORM_DEGREE, QuadraticForm
from polysieve.polynomials.rows import STORED_ENTRIES, Rows, StoredRows


class Design(Rows):
    """Stored when small; otherwise recomputed block by block, in memory linear in the sample.

    `precision` is the least that `values` and `moments` must have.
    """

    def __init__(self, basis: Basis, X: np.ndarray, precision: type = np.float64) -> None:
        self.basis, self.X = basis, X
        self.rows, self.size = len(X), basis.size
        self._products: StoredRows | QuadraticForm | None = None
        has_form = 1 <= basis.degree <= MAX_FORM_DEGREE
        # Once the matrix outgrows the processor's cache, the form is faster than reading it.
        if self.rows * self.size <= STORED_ENTRIES // (8 if has_form else 1):
            self._products = StoredRows(basis.features(X))
        elif has_form:
            self._products = QuadraticForm(basis, X, precision)

    def take(self, index: slice | np.ndarray) -> np.ndarray:
        if isinstance(self._products, StoredRows) and isinstance(index, slice):
            return self._products.take(index)
        # Recomputing scattered rows is faster than gathering them from a column-major matrix.
        return self.basis.features(self.X[index])

    def values(self, coef: np.ndarray) -> np.ndarray:
        if self._products:
            return self._products.values(coef)
        return np.concatenate(list(self.map_blocks(lambda _, block: block @ coef)))

    def moments(self, weight: np.ndarray) -> np.ndarray:
        if self._products:
            return self._products.moments(weight)
        return sum(self.map_blocks(lambda part, block: weight[part] @ block), np.zeros(self.size))
