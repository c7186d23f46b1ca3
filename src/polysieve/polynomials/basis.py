"""Tensor-product polynomial bases of bounded total degree."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from math import comb, sqrt
from typing import Any, Self

import numpy as np

from polysieve.polynomials.rows import row_slices
from polysieve.polynomials.threads import map_blocks

MAX_DEGREE = 40
# The most whose Gram matrix fits. Algorithm 1 can do without that matrix, and goes further.
MAX_FEATURES = 12_000
MAX_QUADRATIC_FEATURES = 50_000

# x·p_k = a(k+1)·p_(k+1) + a(k)·p_(k-1) for the orthonormal polynomials of a unit-variance law.
_RECURRENCES: dict[str, Callable[[int], float]] = {
    "hermite": sqrt,
    "legendre": lambda k: k * sqrt(3 / (4 * k * k - 1)) if k else 0.0,
}
_FAMILIES = (*_RECURRENCES, "monomial")


def feature_count(dimension: int, degree: int, binary: int = 0) -> int:
    """Number of basis polynomials when `binary` of the columns take powers 0 and 1 only."""
    free = dimension - binary
    return sum(comb(binary, k) * comb(free + degree - k, free) for k in range(degree + 1))


def check_size(dimension: int, degree: int, binary: int = 0, limit: int = MAX_FEATURES) -> None:
    """Refuse a basis of more than `limit` features, naming a degree that would."""
    if not isinstance(degree, int | np.integer) or not 0 <= degree <= MAX_DEGREE:
        raise ValueError(f"degree must be a whole number from 0 to {MAX_DEGREE}, not {degree!r}")
    count = feature_count(dimension, degree, binary)
    if count > limit:
        fits = max(k for k in range(degree) if feature_count(dimension, k, binary) <= MAX_FEATURES)
        remedy = f"degree {fits} would fit" if fits else "use fewer columns"
        raise ValueError(
            f"degree {degree} on {dimension} columns needs {count:,} features, "
            f"above the limit of {limit:,}; {remedy}"
        )


@dataclass(frozen=True, eq=False)
class Basis:
    """Products of univariate polynomials in z = (x - center) / scale, in graded order.

    Binary columns take powers 0 and 1 only, which on the cube gives the Walsh basis.
    """

    degree: int
    center: np.ndarray
    scale: np.ndarray
    binary: np.ndarray
    family: str = "hermite"

    def __post_init__(self) -> None:
        if self.family not in _FAMILIES:
            raise ValueError(f"family must be one of {_FAMILIES}, not {self.family!r}")
        limit = MAX_QUADRATIC_FEATURES if self.degree == 2 else MAX_FEATURES
        check_size(self.dimension, self.degree, int(self.binary.sum()), limit)

    @property
    def dimension(self) -> int:
        return len(self.center)

    @cached_property
    def size(self) -> int:
        return feature_count(self.dimension, self.degree, int(self.binary.sum()))

    @cached_property
    def _products(self) -> list[tuple[slice, slice, int, int]]:
        """(features, parents, column, power): each run is a run of parents times one factor.

        Within a degree, features are ordered by their last column, so those that use only
        earlier columns are contiguous.
        """
        products = []
        starts = [[0] + [1] * self.dimension]
        end = 1
        for total in range(1, self.degree + 1):
            starts.append([end])
            for column in range(self.dimension):
                starts[total].append(end)
                for power in range(1, (1 if self.binary[column] else total) + 1):
                    first, last = starts[total - power][0], starts[total - power][column + 1]
                    if last > first:
                        run = slice(end, end + last - first)
                        products.append((run, slice(first, last), column, power))
                        end = run.stop
        return products

    @cached_property
    def exponents(self) -> np.ndarray:
        exponents = np.zeros((self.size, self.dimension), dtype=np.int8)
        for run, parents, column, power in self._products:
            exponents[run] = exponents[parents]
            exponents[run, column] = power
        return exponents

    def standardise(self, X: np.ndarray) -> np.ndarray:
        """z for each row, transposed, and capped where a squared feature would overflow."""
        if X.ndim != 2 or X.shape[1] != self.dimension:
            raise ValueError(f"expected rows of {self.dimension} columns, got shape {X.shape}")
        cap = 10 ** (120 / max(self.degree, 1))
        with np.errstate(over="ignore"):
            z = np.subtract(X.T, self.center[:, None], order="C")
            z /= self.scale[:, None]
        return np.clip(z, -cap, cap, out=z)

    def univariate(self, z: Any) -> list[Any]:
        """The family's polynomials of degree 0 to `degree` at z, an array or a `Polynomial`."""
        values = [1.0, z]
        for k in range(1, self.degree):
            value = z * values[k]
            if a := _RECURRENCES.get(self.family):
                value = (value - a(k) * values[k - 1]) / a(k + 1)
            values.append(value)
        return values

    def features(self, X: np.ndarray) -> np.ndarray:
        """The (rows, size) matrix of basis values; column 0 is the constant."""
        return self.products_of(self.standardise(np.asarray(X, dtype=float))).T

    def products_of(self, z: np.ndarray) -> np.ndarray:
        """The (size, rows) matrix of basis values at standardised, transposed rows, as precise."""
        factors = self.univariate(z)
        features = np.empty((self.size, z.shape[1]), np.result_type(z, np.float32))
        features[0] = 1
        for run, parents, column, power in self._products:
            np.multiply(features[parents], factors[power][column], out=features[run])
        return features

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {field.name: np.asarray(getattr(self, field.name)) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(
            int(arrays["degree"]),
            arrays["center"],
            arrays["scale"],
            arrays["binary"],
            str(arrays["family"]),
        )


def standard_basis(dimension: int, degree: int, family: str = "hermite") -> Basis:
    """Orthonormal for the Gaussian (hermite), the cube (walsh) or a uniform box (legendre)."""
    walsh = family == "walsh"
    return Basis(
        degree,
        np.zeros(dimension),
        np.ones(dimension),
        np.full(dimension, walsh),
        "hermite" if walsh else family,
    )


def fit_basis(
    X_ref: np.ndarray, degree: int, family: str = "hermite", X: np.ndarray | None = None
) -> Basis:
    """A basis standardised by `X_ref` that spans every polynomial on the rows of both samples."""
    X_ref = np.asarray(X_ref, dtype=float)
    parts = row_slices(*X_ref.shape)
    ends = np.array(list(map_blocks(lambda part: _ends(X_ref[part]), parts)))
    low, high = ends[:, 0].min(axis=0), ends[:, 1].max(axis=0)
    binary = np.ones(len(low), dtype=bool)
    for sample in (X_ref,) if X is None else (X_ref, X):
        for part in row_slices(*sample.shape):
            seen = sample[part][:, binary]
            binary[binary] = ((seen == low[binary]) | (seen == high[binary])).all(axis=0)
    # In units of each column's largest value, squares cannot overflow and constants stay exact.
    unit = np.maximum(-low, high)
    unit[unit == 0] = 1
    origin = X_ref[0] / unit

    def moments(part: slice) -> np.ndarray:
        offset = X_ref[part] / unit - origin
        return np.array([offset.sum(axis=0), np.einsum("ij,ij->j", offset, offset)]) / len(X_ref)

    mean, square = sum(map_blocks(moments, parts), np.zeros((2, len(low))))
    spread = np.sqrt(np.where(square > mean**2, square - mean**2, 1))
    return Basis(degree, (origin + mean) * unit, spread * unit, binary, family)


def _ends(block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # numpy reduces along a contiguous axis many times faster.
    columns = np.ascontiguousarray(block.T)
    return columns.min(axis=1), columns.max(axis=1)
