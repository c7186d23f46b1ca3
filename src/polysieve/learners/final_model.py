"""Fit the classifier behind the filter on the form of the table that it can use."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from polysieve.encoding.encoder import TableEncoder
from polysieve.encoding.table import Table, dense, take_columns

# The user's own table; its numeric feature columns; or the encoder's features.
View = Literal["table", "numbers", "encoded"]


def fit_final_model(
    estimator: Any,
    encode: bool | str,
    encoder: TableEncoder,
    table: Table,
    labels: np.ndarray,
    params: Mapping[str, Any],
) -> tuple[Any, View]:
    """A fitted clone of the estimator, and the view that it was fitted on."""

    def fitted(view: View) -> tuple[Any, View]:
        model = clone(estimator)
        model.fit(in_view(view, model, encoder, table), labels, **params)
        return model, view

    def numeric_view() -> View:
        return "numbers" if _is_plain(in_view("numbers", estimator, encoder, table)) else "encoded"

    if isinstance(encode, bool):
        return fitted("encoded" if encode else "table")
    if encode != "auto":
        raise ValueError(f'encode must be "auto", True or False, not {encode!r}')
    if not _preprocesses(estimator):
        return fitted(numeric_view())
    try:
        return fitted("table")
    except (ValueError, TypeError) as refusal:
        if _is_plain(table):
            raise
        # The pipeline's steps do not cope with text or gaps.
        try:
            return fitted(numeric_view())
        except (ValueError, TypeError, KeyError):
            raise refusal from None


def in_view(view: View, estimator: Any, encoder: TableEncoder, table: Table) -> Table:
    if view == "table":
        return encoder.align(table)
    if view == "encoded":
        matrix = encoder.features(encoder.read(table, None))
    else:
        ignored = encoder.ignored_
        used = np.flatnonzero([name not in ignored for name in encoder.columns_])
        matrix = take_columns(encoder.align(table), used)
    if sparse.issparse(matrix) and not get_tags(estimator).input_tags.sparse:
        return dense(matrix)
    return matrix


def _preprocesses(estimator: Any) -> bool:
    parts = [estimator, *estimator.get_params(deep=True).values()]
    return any(isinstance(part, Pipeline | ColumnTransformer) for part in parts)


def _is_plain(table: Table) -> bool:
    """Whether it holds finite numbers only."""
    if isinstance(table, pd.DataFrame):
        if not all(dtype.kind in "biuf" for dtype in table.dtypes):
            return False
        table = table.to_numpy(np.float64, na_value=np.nan)
    return bool(np.isfinite(table.data if sparse.issparse(table) else table).all())
