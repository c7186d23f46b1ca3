"""The view of a table that tree models take."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from polysieve.simulation.rows import Table


def tree_features(X_ref: Table) -> Callable[[Table], np.ndarray]:
    """Numbers as they are, and text as its rank by frequency (-1 if the reference lacks it)."""
    reference = pd.DataFrame(X_ref)
    levels = {
        name: values.value_counts().index
        for name, values in reference.select_dtypes(exclude=["number", "bool"]).items()
    }

    def transform(X: Table) -> np.ndarray:
        table = pd.DataFrame(X)[reference.columns]
        for name, known in levels.items():
            table[name] = known.get_indexer(table[name])
        return table.to_numpy(dtype=float)

    return transform
