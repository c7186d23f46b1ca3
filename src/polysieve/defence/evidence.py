"""What the calm rows, which lie outside the floods, say about a flood's labels."""

import numpy as np

from polysieve.defence.label_model import Reading
from polysieve.defence.pool import Pool

_FAR_BETTER = 0.08
_NEIGHBOURS = 3
_BORDER_SHARE, _LEAST_BORDER = 1 / 12, 30
# Where ordinary neighbours agree less often than this, less is expected across a border too.
_USUAL_AGREEMENT = 0.75
_PROBES = 500
_SCARCE = 0.4


def preference(false: Reading, true: Reading, calm: np.ndarray) -> tuple[float, bool]:
    """By how many standard errors the first concept predicts more calm labels, and who judged.

    The polynomial does, since it cannot bend around a flood, unless trees (True) are far better.
    """
    right = np.array([false.margins > 0, true.margins > 0], dtype=float)
    by_trees, by_polynomial = (calm @ right / calm.sum()).max(axis=0)
    trees_judge = bool(by_trees > by_polynomial + _FAR_BETTER)
    gain = calm * (right[0] - right[1])[:, 0 if trees_judge else 1]
    return float(gain.sum() / max(np.linalg.norm(gain), 1)), trees_judge


def continuity(pool: Pool, calm: np.ndarray, flood: np.ndarray) -> float:
    """How often the calm rows nearest to a flood share its labels. Both arguments are masks.

    True labels run on across the flood's border, and false ones change there.
    """
    from sklearn.neighbors import NearestNeighbors

    if calm.sum() < _LEAST_BORDER:
        return 0.5
    Z, labels = pool.Z[calm], pool.classes[calm]
    distance, nearest = NearestNeighbors(n_neighbors=_NEIGHBOURS).fit(pool.Z[flood]).kneighbors(Z)
    border = np.argsort(distance[:, 0])[: max(int(_BORDER_SHARE * len(Z)), _LEAST_BORDER)]
    across = np.mean(pool.classes[flood][nearest[border]] == labels[border, None])
    probes = slice(None, None, 1 + len(Z) // _PROBES)
    nearest = NearestNeighbors(n_neighbors=_NEIGHBOURS + 1).fit(Z).kneighbors(Z[probes])[1]
    usual = np.mean(labels[nearest[:, 1:]] == labels[probes, None])
    return float(across / np.clip(usual / _USUAL_AGREEMENT, 0.01, 1))


def skill(pool: Pool, reading: Reading, calm: np.ndarray) -> float:
    """Balanced accuracy on the calm rows, scaled so that a constant guess scores 0."""
    weight = np.bincount(pool.classes, calm)
    present = weight > 0.01 * weight.sum()
    hits = [np.bincount(pool.classes, calm * (margin > 0)) for margin in reading.margins.T]
    recall = max((right[present] / weight[present]).mean() for right in hits)
    guess = 1 / max(present.sum(), 2)
    return float((recall - guess) / (1 - guess))


def buries_class(pool: Pool, calm: np.ndarray, outnumbered: np.ndarray) -> bool:
    """Whether the floods outnumber a class that is scarce elsewhere, as when one is relabelled.

    With two classes that could as well be a decoy's lies, in a table with few positives.
    """
    buried, elsewhere = (np.bincount(pool.classes, weight) for weight in (outnumbered, calm))
    label = buried.argmax()
    scarce = elsewhere[label] / calm.sum() < _SCARCE * buried[label] / len(calm)
    return bool(pool.reference_class > 2 and scarce)
