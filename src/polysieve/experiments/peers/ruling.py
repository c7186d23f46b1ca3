"""What a defence hands back."""

from typing import NamedTuple

import numpy as np


class Ruling(NamedTuple):
    """All but ``weight`` is optional. In ``suggested`` and ``known``, NaN stands for no label."""

    weight: np.ndarray
    doubt: np.ndarray | None = None
    """Ranks the rows by how wrong their labels look."""
    suggested: np.ndarray | None = None
    """Labels with which dropped rows come back."""
    known: np.ndarray | None = None
    """The labels of reference rows that the defence was told."""
