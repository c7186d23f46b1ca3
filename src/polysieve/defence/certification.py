"""The polynomial certificate for the rows that the default defence keeps, and its yardsticks."""

from collections.abc import Callable
from dataclasses import replace
from decimal import ROUND_CEILING, Context
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from polysieve.encoding.encoder import TableEncoder
from polysieve.encoding.table import Table, sample_rows, take_rows
from polysieve.filtering.certificate import DEPENDENT, Certificate, columns_of
from polysieve.filtering.reference import Reference
from polysieve.filtering.witness import tighten
from polysieve.polynomials.basis import Basis, feature_count, fit_basis
from polysieve.polynomials.decorrelation import correlations
from polysieve.polynomials.design import Design
from polysieve.polynomials.threads import block_threads, map_blocks
from polysieve.polynomials.whitening import independent_columns

_HIGHEST_DEGREE = 4
# With fewer reference rows for each feature, the bound measures sampling noise.
_ROWS_PER_FEATURE = 20
_MOST_FEATURES = 300
# Long tables get fewer features, down to a hundred, so that the proof stays a small part of a run.
_MOST_ENTRIES, _FEATURES_AT_ANY_LENGTH = 20_000_000, 100
_PRECISION = 0.1
_BLOCK_ROWS = 50_000
_YARDSTICK_ROWS = 20_000
# The yardsticks read no more of a table than `sample_rows` picks with this limit.
DESCRIBED_ROWS = 2 * _YARDSTICK_ROWS
_HALVINGS = 3
# Two figures closer than this factor say the same, given the search's precision and chance.
_CLEAR_FACTOR = 1.5
_NO_YARDSTICK = (
    "Its factor cannot be judged: the reference is so small or sparse that one half of it does "
    "not bound the other."
)


def _affordable_degree(Z_ref: np.ndarray, rows: int) -> int:
    """The highest degree whose moments both tables estimate well, and at least 1."""
    sample = Z_ref[:10_000]
    binary = fit_basis(sample, 0).binary[np.ptp(sample, axis=0) > 0]
    limit = min(
        min(rows, len(Z_ref)) / _ROWS_PER_FEATURE,
        np.clip(_MOST_ENTRIES / max(rows, len(Z_ref)), _FEATURES_AT_ANY_LENGTH, _MOST_FEATURES),
    )
    degrees = range(2, _HIGHEST_DEGREE + 1)
    return max(
        (k for k in degrees if feature_count(len(binary), k, int(binary.sum())) <= limit), default=1
    )


def certify(kept: np.ndarray, Z_ref: np.ndarray, m: float, degree: int) -> Certificate:
    """A certificate of the highest degree up to `degree` that has one, nearly as tight as any.

    Sparse columns can give a clean row a monomial that vanishes on the whole reference. No bound
    holds then, and lowering the degree is better than dropping the row. Degree 0 always succeeds.
    """
    return _Claim.of(kept.__getitem__, len(kept), Z_ref, degree).proved(Z_ref, m)


@block_threads()
def certify_tables(
    encoder: TableEncoder,
    table: Table,
    keep: np.ndarray,
    reference: Table,
    m: float,
    degree: int | None = None,
) -> Certificate:
    """`certify`, by default at the affordable degree. The kept rows are never held at once."""
    rows, Z_ref = np.flatnonzero(keep), encoder.transform(reference)
    degree = degree or _affordable_degree(Z_ref, len(rows))

    def read(part: slice) -> np.ndarray:
        return encoder.transform(take_rows(table, rows[part]))

    return _Claim.of(read, len(rows), Z_ref, degree).proved(Z_ref, m)


class _Claim(NamedTuple):
    """The mean moments of some rows, which a weighting of the reference is to reproduce."""

    basis: Basis
    moments: np.ndarray
    rows: int

    @classmethod
    @block_threads()
    def of(
        cls, read: Callable[[slice], np.ndarray], rows: int, Z_ref: np.ndarray, degree: int
    ) -> Self:
        """`read` gives some of the rows."""
        blocks = [slice(start, start + _BLOCK_ROWS) for start in range(0, rows, _BLOCK_ROWS)]
        low, high = Z_ref.min(axis=0), Z_ref.max(axis=0)

        def summed(basis: Basis, block: slice) -> tuple[np.ndarray, np.ndarray]:
            """The block's moments, and a row for each two-valued column that has a third here."""
            Z, (covering, used) = read(block), _covered(basis)
            two = used[covering.binary]
            third = (Z[:, two] != low[two]) & (Z[:, two] != high[two])
            moments = Design(covering, columns_of(Z, used)).moments(np.ones(len(Z)))
            return moments, Z[third.argmax(axis=0)[third.any(axis=0)]]

        # A column with a third value needs higher powers, and then the sums start again.
        odd = Z_ref[:0]
        while (basis := covering_basis(odd, Z_ref, degree)).degree and rows:
            moments, found = zip(*map_blocks(partial(summed, basis), blocks), strict=True)
            if not any(map(len, found)):
                return cls(basis, np.sum(moments, axis=0) / rows, rows)
            odd = np.vstack([odd, *found])
        return cls(basis, np.empty(0), rows)

    @block_threads()
    def weights(self, Z_ref: np.ndarray) -> np.ndarray | None:
        if self.basis.degree == 0 or not self.rows:
            return np.ones(len(Z_ref))
        basis, used = _covered(self.basis)
        # Features are in order of degree, so a lower degree's moments come first.
        moments = self.moments[: basis.size]
        return tighten(Reference(basis, columns_of(Z_ref, used)), moments, _PRECISION).weights

    def proved(self, Z_ref: np.ndarray, m: float) -> Certificate:
        if (weights := self.weights(Z_ref)) is None:
            lower = replace(self.basis, degree=self.basis.degree - 1)
            return self._replace(basis=lower).proved(Z_ref, m)
        return Certificate(self.basis, m, weights * (self.rows / m))


def _covered(basis: Basis) -> tuple[Basis, np.ndarray]:
    """The basis without the columns that it leaves out, and the positions of the others."""
    used = np.flatnonzero(np.isfinite(basis.scale))
    return Basis(basis.degree, basis.center[used], basis.scale[used], basis.binary[used]), used


def covering_basis(kept: np.ndarray, Z_ref: np.ndarray, degree: int) -> Basis:
    """Leaves out the columns that are constant in the reference, or linear in its others.

    On the reference they add no polynomial, and one odd row in them would rule out any bound.
    """
    basis = fit_basis(Z_ref, 0, X=kept if len(kept) else None)
    covered = independent_columns(correlations(basis, Z_ref), DEPENDENT)
    scale = np.where(covered, basis.scale, np.inf)
    return Basis(degree if covered.any() else 0, basis.center, scale, basis.binary | ~covered)


def describe_certificate(
    certificate: Certificate, Z: np.ndarray, Z_ref: np.ndarray, keep: np.ndarray
) -> str:
    """What the certificate's figure says, beside those of a clean sample and of the whole input."""
    degree, kept = certificate.basis.degree, int(np.count_nonzero(keep))
    if degree == 0 or not kept:
        return "The certificate has degree 0, and so proves nothing about the columns."
    figure, chance = certificate.bound * certificate.m / kept, _chance_figure(Z_ref, kept, degree)
    if chance == np.inf:
        return f"The certificate bounds polynomials of degree up to {degree}. {_NO_YARDSTICK}"
    text = (
        f"No polynomial of degree up to {degree} averages more on the kept rows than "
        f"{figure_text(figure)} times its mean size on the reference. {_compared(figure, chance)}"
    )
    if kept == len(keep):
        return text
    whole = _figure(_at_most(Z), _at_most(Z_ref), degree)
    if whole == np.inf:
        return f"{text} Before cleaning, no bound held."
    if whole > _CLEAR_FACTOR * max(figure, chance):
        return f"{text} Before cleaning, the factor was {figure_text(whole)}."
    return f"{text} The uncleaned input does not score clearly worse."


def describe_chance(figure: float, Z_ref: np.ndarray, rows: int, degree: int) -> str:
    """Sets the figure of `rows` kept rows beside that of a clean sample."""
    chance = _chance_figure(Z_ref, rows, degree)
    return _NO_YARDSTICK if chance == np.inf else _compared(figure, chance)


def figure_text(figure: float) -> str:
    """Three digits, rounded up as a bound must be."""
    return f"{Context(prec=3, rounding=ROUND_CEILING).create_decimal(f'{figure:.9g}'):f}"


def _compared(figure: float, chance: float) -> str:
    reading = (
        "differ from the reference by more than chance"
        if figure > _CLEAR_FACTOR * chance
        else "are as close to the reference as this measure can tell"
    )
    return (
        f"Chance alone gives about {figure_text(chance)} (one half of the reference against the "
        f"other), so the kept rows {reading}."
    )


def _chance_figure(Z_ref: np.ndarray, rows: int, degree: int) -> float:
    """The median figure of up to `rows` of the reference's rows, against another half of it."""
    Z_ref = Z_ref[sample_rows(len(Z_ref), DESCRIBED_ROWS)]
    rng, half, figures = np.random.RandomState(0), len(Z_ref) // 2, []
    for _ in range(_HALVINGS):
        drawn = Z_ref[rng.permutation(len(Z_ref))[: half + min(half, rows)]]
        figures.append(_figure(drawn[half:], drawn[:half], degree) if half else np.inf)
    return float(np.median(figures))


def _figure(Z: np.ndarray, Z_ref: np.ndarray, degree: int) -> float:
    weights = _Claim.of(Z.__getitem__, len(Z), Z_ref, degree).weights(Z_ref)
    return np.inf if weights is None else float(np.abs(weights).max())


def _at_most(Z: np.ndarray) -> np.ndarray:
    return Z[sample_rows(len(Z), _YARDSTICK_ROWS)]
