"""Pick out, from many columns, the few that set groups of rows apart."""

import numpy as np
from scipy import sparse

from polysieve.encoding.table import Matrix, dense


def telling_columns(scaled: Matrix, classes: np.ndarray, most: int) -> np.ndarray:
    """The columns whose mean or mean square differs most between classes, beyond chance."""
    member = sparse.csr_array((np.ones(len(classes)), (classes, np.arange(len(classes)))))
    counts = member.sum(axis=1)[:, None]
    evidence = np.zeros(scaled.shape[1])
    for values in (scaled, scaled**2):
        mean = values.mean(axis=0)
        variance = np.maximum((values**2).mean(axis=0) - mean**2, 1e-12)
        excess = dense(member @ values) - counts * mean
        statistic = excess**2 / (counts * (1 - counts / len(classes)) * variance)
        evidence = np.maximum(evidence, statistic.max(axis=0))
    best = np.argsort(-evidence, kind="stable")[:most]
    return np.sort(best[evidence[best] > 2 * np.log(len(counts) * len(evidence)) + 6])
