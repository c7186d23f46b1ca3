"""The benchmark that excess error is measured from. No other defence is handed the truth."""

import numpy as np


def oracle_weight(clean: np.ndarray) -> np.ndarray:
    """Weight 1 on the clean rows, and 0 on the poison."""
    return np.asarray(clean, dtype=float)
