"""A polynomial of degree k as a bilinear form in the monomials of degree at most k/2.

Evaluation and moments then cost matrix products on a basis of about √size features.
"""

from dataclasses import replace
from itertools import product
from math import prod

import numpy as np
from numpy.polynomial import Polynomial
from scipy import sparse

from polysieve.polynomials.basis import Basis, feature_count
from polysieve.polynomials.rows import row_slices

# Above this degree, cancellation between monomials costs more digits than certificates allow.
MAX_FORM_DEGREE = 6


class QuadraticForm:
    def __init__(self, basis: Basis, X: np.ndarray) -> None:
        self._z = basis.standardise(X)
        self._half = replace(basis, degree=(basis.degree + 1) // 2, family="monomial")
        narrow = feature_count(basis.dimension, basis.degree // 2, int(basis.binary.sum()))
        self._shape = (narrow, self._half.size)
        self._expansion = _expansion(basis, self._half, narrow)

    def values(self, coef: np.ndarray) -> np.ndarray:
        form = (self._expansion @ coef).reshape(self._shape)
        values = np.empty(self._z.shape[1])
        for part in row_slices(len(values), 4 * self._half.size):
            monomials = self._half.products_of(self._z[:, part])
            values[part] = np.einsum("ij,ij->j", form @ monomials, monomials[: len(form)])
        return values

    def moments(self, weight: np.ndarray) -> np.ndarray:
        form = np.zeros(self._shape)
        for part in row_slices(len(weight), 4 * self._half.size):
            monomials = self._half.products_of(self._z[:, part])
            form += (monomials[: len(form)] * weight[part]) @ monomials.T
        return form.ravel() @ self._expansion


def _expansion(basis: Basis, half: Basis, narrow: int) -> sparse.csr_array:
    """The map from coefficients in `basis` to the flattened matrix of the form."""
    columns = np.arange(basis.dimension)
    position = {tuple(columns.repeat(row).tolist()): i for i, row in enumerate(half.exponents)}
    terms = [
        [(power, value) for power, value in enumerate((Polynomial([0]) + factor).coef) if value]
        for factor in basis.univariate(Polynomial([0, 1]))
    ]
    entries = []
    for feature, exponent in enumerate(basis.exponents):
        used = np.flatnonzero(exponent).tolist()
        for choice in product(*(terms[exponent[column]] for column in used)):
            monomial = tuple(c for c, (k, _) in zip(used, choice, strict=True) for _ in range(k))
            middle = len(monomial) // 2
            cell = position[monomial[:middle]] * half.size + position[monomial[middle:]]
            entries.append((prod(value for _, value in choice), cell, feature))
    values, cells, features = zip(*entries, strict=True)
    return sparse.csr_array((values, (cells, features)), shape=(narrow * half.size, basis.size))
