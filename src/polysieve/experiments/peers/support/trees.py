"""The view of a table that tree models take."""

from collections.abc import Callable, Hashable
from functools import partial

import numpy as np
import pandas as pd

from polysieve.simulation.rows import Table


def tree_features(X_ref: Table) -> Callable[[Table], np.ndarray]:
    """Numbers as they are, and text as its rank by frequency (-1 if the reference lacks it)."""
    reference = pd.DataFrame(X_ref)
    text = reference.select_dtypes(exclude=["number", "bool"])
    levels = {name: values.value_counts().index for name, values in text.items()}
    return partial(_encode, reference.columns, levels)


def _encode(columns: pd.Index, levels: dict[Hashable, pd.Index], X: Table) -> np.ndarray:
    table = pd.DataFrame(X)[columns].copy()
    for name, known in levels.items():
        table[name] = known.get_indexer(table[name])
    return table.to_numpy(dtype=float)
