"""What the data-making stages write. Learners are handed ``Input`` and the reference alone."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

Predictor = Callable[[Any], np.ndarray]


class Labelled(NamedTuple):
    X: Any
    y: np.ndarray

    def error(self, predict: Predictor) -> float:
        return float(np.mean(predict(self.X) != self.y))


class Truth(NamedTuple):
    """Of a sample. The ideal rows have no label noise and no shift; real data has no concept."""

    about: dict[str, Any]
    concept: Predictor | None
    test: Labelled
    ideal_train: Labelled
    ideal_test: Labelled


class Input(NamedTuple):
    """Shuffled, contaminated rows, with the budget, which some methods are told."""

    X: Any
    y: np.ndarray
    eta: float
    Q: float


class Planted(NamedTuple):
    """Of a case: the attack, and which rows of the input are clean."""

    about: dict[str, Any]
    clean: np.ndarray
