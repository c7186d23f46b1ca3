"""The default defence, for users' own tables."""

import warnings
from collections.abc import Sequence
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from polysieve.defence.certification import affordable_degree, certify
from polysieve.defence.defence import LEAST_ROWS, SELECTIVITY, defend
from polysieve.defence.pool import Pool
from polysieve.defence.reporting import report
from polysieve.defence.result import FilterResult
from polysieve.encoding.alignment import match_reference
from polysieve.encoding.encoder import TableEncoder
from polysieve.encoding.table import as_table, column_names
from polysieve.learners.labels import as_labels
from polysieve.polynomials.basis import fit_basis


class PolynomialFilter(BaseEstimator):
    """Drops the rows of a table that a trusted, unlabelled reference cannot account for.

    Parameters
    ----------
    degree : the certificate's degree; "auto" takes the highest that the tables' sizes support.
    contamination_ratio : the paper's Q, input rows per clean row; "auto" estimates it.
    selectivity : line 8's R. A cut holds at least R input rows for each clean one.
    random_state : the same seed and tables give the same result.

    Attributes
    ----------
    encoder_ : the `TableEncoder` fitted to the reference. The certificate is about its output.
    """

    def __init__(
        self,
        degree: int | str = "auto",
        contamination_ratio: float | str = "auto",
        selectivity: float | str = "auto",
        random_state: int | None = 0,
        *,
        task: str = "auto",
        id_column: str | None = None,
        ignore: Sequence[str] = (),
    ) -> None:
        self.task = task
        self.id_column = id_column
        self.ignore = ignore
        self.degree = degree
        self.contamination_ratio = contamination_ratio
        self.selectivity = selectivity
        self.random_state = random_state

    def fit(self, X_ref: Any, y_ref: Any = None) -> Self:
        for name in ("degree", "contamination_ratio", "selectivity"):
            _check_setting(name, getattr(self, name))
        reference = as_table(X_ref, "reference")
        if reference.shape[0] < LEAST_ROWS:
            raise ValueError(
                f"The reference has {reference.shape[0]} rows, too few to judge anything by. It "
                f"needs at least {LEAST_ROWS}, and about 1,000 to find 1% of poison."
            )
        self._reference = reference
        self._encode(reference)
        return self

    def filter(
        self,
        X: Any,
        y: Any = None,
        keep_groups: Sequence[int] = (),
        drop_groups: Sequence[int] = (),
    ) -> FilterResult:
        """Judge the rows of X. Labels help to tell clean rows from the poison near them."""
        check_is_fitted(self)
        table = as_table(X, "input")
        labels = None if y is None else as_labels(y, table.shape[0])
        reference = match_reference(self._reference, table, y)
        if column_names(reference) != self._encoder.columns_:
            self._encode(reference)
        self.encoder_, Z_ref = self._encoder, self._encoded
        if self.encoder_.projected_:
            self.encoder_ = self._encoder.focused(reference, table)
            Z_ref = self.encoder_.transform(reference)
        Z = self.encoder_.transform(table)

        rng = np.random.default_rng(self.random_state)
        # Numbering labels by first appearance makes the result independent of their spelling.
        codes = np.zeros(len(Z), dtype=int) if labels is None else pd.factorize(labels)[0]
        given = None if self.contamination_ratio == "auto" else float(self.contamination_ratio)
        selectivity = SELECTIVITY if self.selectivity == "auto" else float(self.selectivity)
        outcome = defend(
            Pool.of(Z, codes, Z_ref, rng),
            unfamiliar=np.append(Z[:, -1], Z_ref[:, -1]) > 0,
            least_clean=len(Z) / given if given else 0,
            selectivity=selectivity,
            rng=rng,
        )
        kept = Z[outcome.keep]
        m = len(Z) / given if given else float(min(outcome.m, len(kept)))
        degree = affordable_degree(Z_ref, len(kept)) if self.degree == "auto" else int(self.degree)
        result = report(outcome, labels, selectivity, certify(kept, Z_ref, m, degree))
        if self.degree != "auto" and result.degree < degree:
            warnings.warn(
                f"The reference is too small or sparse to bound polynomials of degree {degree}; "
                f"the certificate has degree {result.degree}.",
                stacklevel=2,
            )
        self._name_unfamiliar_columns(result, Z)
        return result

    def _encode(self, reference: Any) -> None:
        self.encoder_ = self._encoder = TableEncoder(self.id_column, self.ignore).fit(reference)
        self._encoded = self.encoder_.transform(reference)
        if self.degree != "auto":
            fit_basis(self._encoded, int(self.degree))  # refuses a degree that cannot fit

    def _name_unfamiliar_columns(self, result: FilterResult, Z: np.ndarray) -> None:
        dropped = np.flatnonzero(~result.keep & (Z[:, -1] > 0))
        columns = self.encoder_.unfamiliar_columns(Z[dropped])
        result.reason[dropped] = [
            f"a value of {name!r} that the reference lacks" for name in columns
        ]


def _check_setting(name: str, value: Any) -> None:
    if isinstance(value, str) and value == "auto":
        return
    number = isinstance(value, Real) and not isinstance(value, bool) and 1 <= float(value) < np.inf
    if not number or (name == "degree" and value != int(value)):
        kind = "a whole number" if name == "degree" else "a number"
        raise ValueError(f'{name} must be "auto" or {kind} of at least 1, not {value!r}.')
