"""Row operations that treat arrays and DataFrames alike, and load pandas only for the latter."""

from typing import TYPE_CHECKING, TypeAlias

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

Table: TypeAlias = "np.ndarray | pd.DataFrame"


def take(X: Table, rows: np.ndarray) -> Table:
    """Rows by position. A DataFrame gets a new index, since the old one would tell their origin."""
    return X[rows] if isinstance(X, np.ndarray) else X.iloc[rows].reset_index(drop=True)


def stack(first: Table, second: Table) -> Table:
    if isinstance(first, np.ndarray):
        return np.vstack([first, second])
    import pandas as pd

    return pd.concat([first, second], ignore_index=True)
