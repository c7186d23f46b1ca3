"""An order of the columns that depends on what they hold, not on where they stand."""

import numpy as np
from scipy import sparse

from polysieve.encoding.table import Matrix

_MOST_CELLS = 2_000_000
_DIGITS = 9


def content_order(scaled: Matrix, names: np.ndarray) -> np.ndarray:
    """Column positions, sorted by the shape of each column's values; names settle exact copies.

    `scaled` has no units, so neither has the order. The first key ignores the order of rows too.
    """
    if not sparse.issparse(scaled):
        scaled = scaled[: max(_MOST_CELLS // scaled.shape[1], 2_000)]
    bounded = scaled.copy()
    values = bounded.data if sparse.issparse(bounded) else bounded
    values /= 1 + np.abs(values)
    shape = (abs(bounded).mean(axis=0) + bounded.mean(axis=0) / np.pi).round(_DIGITS)
    rows = bounded.shape[0]
    placing = (bounded.T @ np.sin(np.arange(1, rows + 1) ** 2.0) / rows).round(_DIGITS)
    return np.lexsort([names, placing, shape])
