"""A polynomial of degree k as a bilinear form in the monomials of degree at most k/2.

Evaluation and moments then cost matrix products on a basis of about √size features.
"""

import itertools
from dataclasses import replace
from functools import lru_cache
from math import prod

import numpy as np
from numpy.polynomial import Polynomial
from scipy import sparse

from polysieve.polynomials.basis import Basis, feature_count, standard_basis
from polysieve.polynomials.rows import product, row_slices
from polysieve.polynomials.threads import map_blocks

# Above this degree, cancellation between monomials costs more digits than certificates allow.
MAX_FORM_DEGREE = 6


class QuadraticForm:
    """Products run in the given precision, and come back in double."""

    def __init__(self, basis: Basis, X: np.ndarray, precision: type = np.float64) -> None:
        self._half, narrow, self._expansion = _expansion(
            basis.degree, tuple(basis.binary.tolist()), basis.family
        )
        self._shape, self._precision = (narrow, self._half.size), precision

        def stored(part: slice) -> tuple[slice, np.ndarray]:
            z = basis.standardise(X[part])
            return part, np.concatenate([np.ones_like(z[:1]), z], dtype=precision)

        self._blocks = list(map_blocks(stored, row_slices(len(X), self._half.size)))

    def values(self, coef: np.ndarray) -> np.ndarray:
        form = (self._expansion @ coef).reshape(self._shape).astype(self._precision)

        def of_block(block: tuple[slice, np.ndarray]) -> np.ndarray:
            monomials = self._monomials(block[1])
            return np.einsum("ij,ij->j", form @ monomials, monomials[: len(form)])

        return np.concatenate(list(map_blocks(of_block, self._blocks)), dtype=float)

    def moments(self, weight: np.ndarray) -> np.ndarray:
        weight, form = weight.astype(self._precision, copy=False), np.zeros(self._shape)

        def of_block(block: tuple[slice, np.ndarray]) -> np.ndarray:
            monomials = self._monomials(block[1])
            return product(monomials[: len(form)] * weight[block[0]], monomials.T)

        return sum(map_blocks(of_block, self._blocks), form).ravel() @ self._expansion

    def _monomials(self, linear: np.ndarray) -> np.ndarray:
        return linear if self._half.degree == 1 else self._half.products_of(linear[1:])


@lru_cache(maxsize=4)
def _expansion(
    degree: int, binary: tuple[bool, ...], family: str
) -> tuple[Basis, int, sparse.csr_array]:
    """The form's monomials, how many of them index its rows, and the map to its flat matrix."""
    basis = replace(standard_basis(len(binary), 0, family), degree=degree, binary=np.array(binary))
    half = replace(basis, degree=(degree + 1) // 2, family="monomial")
    narrow = feature_count(basis.dimension, degree // 2, sum(binary))
    columns = np.arange(basis.dimension)
    position = {tuple(columns.repeat(row).tolist()): i for i, row in enumerate(half.exponents)}
    terms = [
        [(power, value) for power, value in enumerate((Polynomial([0]) + factor).coef) if value]
        for factor in basis.univariate(Polynomial([0, 1]))
    ]
    entries = []
    for feature, exponent in enumerate(basis.exponents):
        used = exponent.nonzero()[0].tolist()
        for choice in itertools.product(*(terms[exponent[column]] for column in used)):
            monomial = tuple(c for c, (k, _) in zip(used, choice, strict=True) for _ in range(k))
            middle = len(monomial) // 2
            cell = position[monomial[:middle]] * half.size + position[monomial[middle:]]
            entries.append((prod(value for _, value in choice), cell, feature))
    values, cells, features = zip(*entries, strict=True)
    shape = (narrow * half.size, basis.size)
    return half, narrow, sparse.csr_array((values, (cells, features)), shape=shape)
