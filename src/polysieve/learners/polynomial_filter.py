"""The default defence, for users' own tables."""

import warnings
from collections.abc import Collection, Sequence
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from polysieve.defence.certification import certify_tables
from polysieve.defence.comparing.differences import find_differences
from polysieve.defence.crowds import SELECTIVITY, Settings
from polysieve.defence.defence import LEAST_ROWS, Defence
from polysieve.defence.findings import Tables
from polysieve.defence.preparing import Coded, comparable_pool
from polysieve.defence.reporting import by_row, number_groups, verdict
from polysieve.defence.result import FilterResult
from polysieve.encoding.alignment import match_reference
from polysieve.encoding.encoder import TableEncoder
from polysieve.encoding.table import Table, as_table, column_names, take_rows
from polysieve.filtering.certificate import Certificate
from polysieve.learners.named_reference import left_out
from polysieve.learners.sampler import SamplerMixin
from polysieve.learners.target import read_target
from polysieve.learners.trusted import read_trusted
from polysieve.polynomials.basis import fit_basis
from polysieve.polynomials.threads import block_threads


class PolynomialFilter(SamplerMixin, BaseEstimator):
    """Finds the groups of rows that a trusted reference does not explain, and drops the harmful.

    Parameters
    ----------
    degree : the certificate's degree; "auto" takes the highest that the tables' sizes support.
    contamination_ratio : input rows per clean row; "auto" estimates it.
    selectivity : how many times denser than clean data a region must be; "auto" is 1.25.
    random_state : the same seed and tables give the same result.
    task : "classification" or "regression"; "auto" goes by the labels.
    id_column, ignore : a column of IDs, and other columns that are no features.
    reference : the reference for `fit_resample`.

    Attributes
    ----------
    encoder_ : the `TableEncoder` fitted to the reference. The certificate is about its output.
    pool_, task_ : the last run's encoded rows, and its task (None without labels).
    """

    # The parts of the defence to switch off, for a subclass that measures them.
    without: ClassVar[Collection[str]] = ()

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
        reference: Any = None,
    ) -> None:
        self.degree = degree
        self.contamination_ratio = contamination_ratio
        self.selectivity = selectivity
        self.random_state = random_state
        self.task = task
        self.id_column = id_column
        self.ignore = ignore
        self.reference = reference

    def fit(self, X_ref: Any, y_ref: Any = None) -> Self:
        """`y_ref` holds a trusted label, or NaN or None, for each row of the reference."""
        for name in ("degree", "contamination_ratio", "selectivity"):
            _check_setting(name, getattr(self, name))
        reference = as_table(X_ref, "reference")
        if reference.shape[0] < LEAST_ROWS:
            raise ValueError(
                f"The reference has {reference.shape[0]} rows, too few to judge anything by. It "
                f"needs at least {LEAST_ROWS}, and about 1,000 to find 1% of poison."
            )
        self._reference, self._y_ref = reference, None if y_ref is None else np.array(y_ref, object)
        self._fit_encoder(reference)
        return self

    @block_threads()
    def filter(
        self,
        X: Any,
        y: Any = None,
        keep_groups: Sequence[int] = (),
        drop_groups: Sequence[int] = (),
    ) -> FilterResult:
        """Judge the rows of X. Without labels, only extreme values and surplus copies go.

        `keep_groups` and `drop_groups` override the decisions on groups of an earlier, equal run.
        """
        check_is_fitted(self)
        table = as_table(X, "input")
        rows, coded = table.shape[0], self._code(y, table.shape[0])
        reference = match_reference(self._reference, table, y, left_out(self))
        if column_names(reference) != self._encoder.columns_:
            self._fit_encoder(reference)
        self.encoder_ = encoder = self._encoder.focused(reference, table)
        typed = encoder.typed(table), encoder.typed(reference)

        rng = np.random.default_rng(self.random_state)
        pool, infinite = comparable_pool(encoder, typed, coded.codes, rng, self.without)
        self.pool_ = pool
        tables = Tables(encoder, *typed, coded.codes, coded.names, pool.cell)
        given = (
            None if self.contamination_ratio == "auto" else rows / float(self.contamination_ratio)
        )
        selectivity = SELECTIVITY if self.selectivity == "auto" else float(self.selectivity)
        settings = Settings(selectivity, (given or 0) / rows, self.without)
        defence = Defence(tables, pool, coded, settings, int(rng.integers(2**63)))
        defence.run(infinite)

        groups = number_groups(defence.findings, tables, keep_groups, drop_groups)
        group, keep, reason = by_row(groups, rows)
        differences = find_differences(
            *typed, encoder.columns_, pool.cell, encoder.ignored_, np.flatnonzero(keep)
        )
        clean_rows = max(min(defence.clean_rows, float(keep.sum())), 1.0)
        certificate = self._certify(typed[0], keep, typed[1], given or clean_rows)
        # A given Q can promise more poison than was found.
        hidden = given and clean_rows > 1.5 * given
        doubt = 1 - (1 - np.nan_to_num(defence.label_doubt)) / np.maximum(defence.ratio, 1)
        return FilterResult(
            weight=keep.astype(float),
            suspicion=0.5 * ~keep + 0.499 * doubt,
            reason=reason,
            certificate=certificate,
            contamination_ratio=rows / certificate.m,
            degree=certificate.basis.degree,
            verdict="inseparable" if hidden else verdict(groups, keep, bool(differences)),
            group=group,
            groups=groups,
            label_doubt=defence.label_doubt,
            suggested={
                row: coded.classes[code]
                for row, code in defence.suggested.items()
                if not groups[group[row] - 1].overridden
            },
            differences=differences,
            review=defence.review,
            wrong_label_share=defence.wrong_share,
            trusted_labels=len(coded.trusted),
            measured=defence.measure(keep),
            unchecked=defence.unchecked,
        )

    def _code(self, y: Any, rows: int) -> Coded:
        if y is None:
            self.task_ = None
            return Coded.unlabelled(rows)
        target, references = read_target(y, rows, self.task), self._reference.shape[0]
        self.task_ = target.task
        code = Coded.of_quantity if target.task == "regression" else Coded.of_classes
        return code(target.values, references, *read_trusted(self._y_ref, references, target))

    def _fit_encoder(self, reference: Table) -> None:
        self.encoder_ = self._encoder = TableEncoder(self.id_column, self.ignore).fit(reference)
        if self.degree != "auto":
            head = self._encoder.transform(take_rows(reference, slice(10_000)))
            try:
                fit_basis(head, int(self.degree))
            except ValueError as error:
                raise ValueError(f"{error} (columns are counted after encoding)") from None

    def _certify(self, table: Table, keep: np.ndarray, reference: Table, m: float) -> Certificate:
        # Encoded afresh, as holding both tables through the search would raise the peak of memory.
        degree = None if self.degree == "auto" else int(self.degree)
        certificate = certify_tables(self.encoder_, table, keep, reference, m, degree)
        if degree and certificate.basis.degree < degree:
            warnings.warn(
                f"The reference is too small or sparse to bound polynomials of degree {degree}; "
                f"the certificate has degree {certificate.basis.degree}.",
                stacklevel=3,
            )
        return certificate


def _check_setting(name: str, value: Any) -> None:
    if isinstance(value, str) and value == "auto":
        return
    number = isinstance(value, Real) and not isinstance(value, bool) and 1 <= float(value) < np.inf
    if not number or (name == "degree" and value != int(value)):
        kind = "a whole number" if name == "degree" else "a number"
        raise ValueError(f'{name} must be "auto" or {kind} of at least 1, not {value!r}.')
