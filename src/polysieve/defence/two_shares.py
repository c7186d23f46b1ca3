"""Whether two shares differ by more than chance."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import rel_entr


def deviance(first: ArrayLike, rows: float, second: ArrayLike, others: float) -> np.ndarray:
    """The G statistic of two shares, of `rows` and of `others` independent draws.

    For equal populations it is about χ² with one degree of freedom, even in small counts.
    """
    both = np.array(np.broadcast_arrays(first, second))
    pooled = (both[0] * rows + both[1] * others) / (rows + others)
    entropy = rel_entr(both, pooled) + rel_entr(1 - both, 1 - pooled)
    return 2 * (rows * entropy[0] + others * entropy[1])
