"""Whether two shares differ by more than chance."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import rel_entr


def deviance(first: ArrayLike, rows: ArrayLike, second: ArrayLike, others: ArrayLike) -> np.ndarray:
    """The G statistic of two shares, of `rows` and of `others` independent draws.

    For equal populations it is about χ² with one degree of freedom, even in small counts.
    """
    first, rows, second, others = map(np.asarray, (first, rows, second, others))
    pooled = (first * rows + second * others) / (rows + others)
    return 2 * sum(
        draws * (rel_entr(share, pooled) + rel_entr(1 - share, 1 - pooled))
        for share, draws in ((first, rows), (second, others))
    )
