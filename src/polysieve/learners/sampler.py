"""The filter as a step of an imbalanced-learn pipeline."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from polysieve.learners.named_reference import left_out, resolve_reference


class SamplerMixin:
    """Gives `fit_resample` to a filter that has a `reference` parameter."""

    def fit_resample(
        self: Any, X: Any, y: Any, X_ref: Any = None, y_ref: Any = None
    ) -> tuple[Any, Any]:
        """The kept rows of X and y, in the types that they came in.

        `X_ref` replaces `reference`. Afterwards `filter_result_` holds the findings, and
        `sample_indices_` the positions of the kept rows.
        """
        given = self.reference if X_ref is None else X_ref
        reference = resolve_reference(given, X, y, self.random_state, left_out(self), y_ref)
        self.filter_result_ = self.fit(reference, y_ref).filter(X, y)
        self.sample_indices_ = np.flatnonzero(self.filter_result_.keep)
        return _rows(X, self.sample_indices_), _rows(y, self.sample_indices_)


def _rows(data: Any, rows: np.ndarray) -> Any:
    if isinstance(data, pd.DataFrame | pd.Series):
        return data.iloc[rows]
    if isinstance(data, list | tuple):
        return [data[row] for row in rows]
    if sparse.issparse(data):
        return data.tocsr()[rows].asformat(data.format)
    return None if data is None else data[rows]
