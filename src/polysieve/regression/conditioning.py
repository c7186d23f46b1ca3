"""The regression's matrix in coordinates where single precision is enough to guide a search."""

import numpy as np
from scipy.linalg import lapack

from polysieve.polynomials.rows import STORED_ENTRIES, MappedRows, Rows
from polysieve.polynomials.whitening import whiten
from polysieve.regression.cholesky import Cholesky

# Least eigenvalues, with unit columns. Above the first, a row's norm shows its leverage; above
# the second, single precision resolves the Gram matrix; above the third, it resolves the rows.
_NEARLY_ORTHOGONAL = 0.02
_GRAM_RESOLVED = 1e-4
_ROWS_RESOLVED = 1e-10
_SAMPLED_ROWS_PER_FEATURE = 14
_SAMPLED_SHARE = 1 / 16
_PROBES = 16

# Once glibc has freed a block this large, it keeps smaller ones for reuse. Otherwise it hands them
# back after every call, and faulting them in again takes a quarter of a small fit's time.
np.empty(2**24, np.uint8)


class Conditioned:
    """`rows` has full rank, `guide` approximates it, and `norms` are its rows' sizes, mean 1.

    `gram` is estimated from `sample`, which is the guide's rows at `sampled`. `tickets` are spread
    evenly over [0, 1], to draw rows by.
    """

    def __init__(self, original: Rows) -> None:
        self.rows = original
        self.transform: np.ndarray | None = None
        self._factor: Cholesky | None = None
        # Multiples of the golden ratio, modulo 1, spread more evenly than random numbers do.
        turns = np.arange(original.rows, dtype=np.uint32) * np.uint32(0x9E3779B9)
        self.tickets = turns.astype(np.float32) * 2.0**-32
        with np.errstate(all="ignore"):
            self.guide = single_precision(original)
            self.norms = _norms(self._leverages())

    def norms_under(self, factor: Cholesky) -> np.ndarray:
        """`norms` in the coordinates that whiten another Gram matrix."""
        return _norms(self._probed(factor))

    @property
    def sampled_share(self) -> float:
        return self.sample.rows / self.rows.rows

    def least_squares(self, y: np.ndarray, precise: bool = False) -> np.ndarray:
        """On the sampled rows. Only a guide that was whitened can be too rough to be `precise`."""
        rows = self.rows if precise and self.transform is not None else self.sample
        return self._solve(rows.moments(y[self.sampled]))

    def feasible(self, dual: np.ndarray, drift: np.ndarray, tolerance: float) -> np.ndarray:
        """`dual`, changed in place to lie in [-1, 1] and to lose its `drift`, which is Aᵀ dual."""
        change = self.sample.values(self._solve(drift))
        if self.sample is self.guide or np.abs(change).max() <= tolerance:
            dual[self.sampled] -= change
        else:
            dual -= self.guide.values(Cholesky(self.guide.gram()).solve(drift))
        dual /= max(1, dual.max(), -dual.min())
        return dual

    def original_coef(self, coef: np.ndarray) -> np.ndarray:
        return coef if self.transform is None else self.transform @ coef

    def _solve(self, moments: np.ndarray) -> np.ndarray:
        """Divides by the sampled rows' Gram matrix."""
        if self._factor:
            return self._factor.solve(moments)
        return moments.astype(float) / self.rows.rows

    def _leverages(self) -> np.ndarray:
        """`_squares`, after finding the Gram matrix in the cheapest way that is good enough."""
        rows, size = self.guide.rows, self.guide.size
        share = max(_SAMPLED_ROWS_PER_FEATURE * size / rows, _SAMPLED_SHARE)
        hopeless = False
        if share < 0.3 and share * rows * size <= STORED_ENTRIES:
            index = (self.tickets < share).nonzero()[0]
            least = self._measure(index, self.guide.gathered(index))
            # More rows can only add to every direction. It is enough that none adds vastly more.
            if least > _GRAM_RESOLVED and (squares := self._squares(least)).max() <= 100 * rows:
                return squares
            hopeless = bool(self._factor) and least <= _GRAM_RESOLVED
        if hopeless or (least := self._measure(slice(None), self.guide)) <= _GRAM_RESOLVED:
            self._whiten()
            least = 1
        return self._squares(least)

    def _measure(self, sampled: np.ndarray | slice, sample: Rows) -> float:
        """Factors a sample's Gram matrix, and estimates its least eigenvalue."""
        self.sampled, self.sample, self._factor = sampled, sample, None
        gram = sample.gram()
        self.gram, norm = gram * (self.guide.rows / sample.rows), np.sqrt(gram.diagonal())
        if not (norm.min() > 1e-6 and norm.max() < 1e10):  # Out of single precision's range.
            return 0
        self._factor = Cholesky(gram)
        least = lapack.dpocon(self._factor.lower / norm[:, None], 1.0, uplo="L")[0]
        return least if self._factor.ridge < 1e-9 else 0

    def _whiten(self) -> None:
        original, whitening = self.rows, whiten(self.rows)
        self.transform, self.rows = whitening.transform, MappedRows(original, whitening.transform)
        stretch = np.square(self.transform * whitening.scale[:, None]).sum()
        in_range = whitening.scale.min() > 1e-10 and whitening.scale.max() < 1e10
        if stretch * _ROWS_RESOLVED < 1 and in_range and self.guide is not original:
            self.guide = single_precision(MappedRows(self.guide, self.transform.astype(np.float32)))
        else:
            self.rows = self.rows.for_many_grams()
            self.guide = single_precision(self.rows)
        self.sampled, self.sample, self._factor = slice(None), self.guide, None
        self.gram = np.eye(self.rows.size) * self.rows.rows

    def _squares(self, least: float) -> np.ndarray:
        """Each row's squared norm once whitened, roughly."""
        if least > _NEARLY_ORTHOGONAL or not self._factor:
            return self.guide.squares((self.guide.rows / self.gram.diagonal()).astype(np.float32))
        return self.sample.rows * self._probed(self._factor)

    def _probed(self, factor: Cholesky) -> np.ndarray:
        """A few random directions measure it for a small part of the cost of whitening."""
        probes = factor.probes(np.random.default_rng(0).standard_normal((self.guide.size, _PROBES)))
        return MappedRows(self.guide, probes.astype(np.float32)).squares()


def _norms(squares: np.ndarray) -> np.ndarray:
    norms = np.sqrt(squares)
    return np.maximum(norms * (len(norms) / (float(norms.sum()) or 1)), 1e-6)


def single_precision(rows: Rows) -> Rows:
    """A stored single-precision copy, or `rows` itself where a copy would be large."""
    return rows if rows.rows * rows.size > 2 * STORED_ENTRIES else rows.copied(np.float32)
