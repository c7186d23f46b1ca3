"""Proposition B.3: a flipped copy of the sample erases every trace of its labels.

The space has three equally likely points, the class holds all eight functions on it, and each of
them serves in turn as the truth on the same features.
"""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from polysieve.learners.paper import HeavyContaminationLearner
from polysieve.simulation.streams import stream
from polysieve.theory.lower_bounds.rows import Row, Section, at_least, equal_to

_NAME = "Proposition B.3"
_SPACE = np.array([[-1.0], [0.0], [1.0]])
_TRUTHS = np.array(list(product((-1, 1), repeat=len(_SPACE))))
_ROUNDING = 1e-12


def count_table(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The rows labelled −1 and +1 at each point: all that a shuffled input reveals."""
    return np.bincount(2 * points + (labels > 0), minlength=2 * len(_SPACE)).reshape(-1, 2)


def contaminated_table(
    clean: np.ndarray, padding: np.ndarray, truth: np.ndarray, flip: bool = True
) -> np.ndarray:
    """The clean points, their flipped copy, and padding labelled by a fixed function, +1."""
    copy_labels = -truth[clean] if flip else truth[clean]
    labels = np.concatenate([truth[clean], copy_labels, np.ones(len(padding))])
    return count_table(np.concatenate([clean, clean, padding]), labels)


def duplication_rows(
    seed: int, seeds: int, ratios: Sequence[int] = (2, 3, 5), m: int = 60
) -> Iterator[Row]:
    for Q in ratios:
        if Q < 2:
            raise ValueError(f"the flipped copy needs Q of 2 or more, not {Q}")
        section = Section(_NAME, f"Q={Q}, m={m}, {len(_SPACE)} points")
        trials = [_trial(Q, m, stream(seed, _NAME, Q, index)) for index in range(seeds)]
        distinct, benchmark, mean, worst, unflipped, clean = np.transpose(trials)
        yield section.claim("distinct inputs over all truths", distinct, equal_to(1))
        yield section.claim("Q*opt_total", benchmark, equal_to(1))
        yield section.claim("HC learner's mean error", mean, equal_to(0.5, _ROUNDING))
        yield section.claim("HC learner's worst error", worst, equal_to(1))
        yield section.control(
            "distinct inputs, copy not flipped", unflipped, at_least(len(_TRUTHS))
        )
        yield section.control("worst error, no adversary", clean, equal_to(0))


def _trial(Q: int, m: int, rng: np.random.Generator) -> list[float]:
    clean, padding = np.split(rng.integers(len(_SPACE), size=(Q - 1) * m), [m])
    X_ref = _SPACE[rng.integers(len(_SPACE), size=Q * m)]

    def errors(tables: np.ndarray, truths: np.ndarray) -> list[float]:
        distinct, which = np.unique(tables, axis=0, return_inverse=True)
        hypotheses = np.array([_learn(table, X_ref, Q) for table in distinct])
        return list(np.mean(hypotheses[which] != truths, axis=1))

    flipped, unflipped = (
        np.array([contaminated_table(clean, padding, truth, flip) for truth in _TRUTHS])
        for flip in (True, False)
    )
    attacked = errors(flipped, _TRUTHS)
    # A learner needs both labels, which a clean sample of a constant does not have.
    varying = _TRUTHS[1:-1]
    return [
        len(np.unique(flipped, axis=0)),
        flipped.min(axis=2).sum(axis=1).mean() / m,
        float(np.mean(attacked)),
        max(attacked),
        len(np.unique(unflipped, axis=0)),
        max(errors(np.array([count_table(clean, truth[clean]) for truth in varying]), varying)),
    ]


def _learn(table: np.ndarray, X_ref: np.ndarray, Q: int) -> np.ndarray:
    """The learner's labels for the space. Rows come sorted, so their order tells it nothing."""
    points, positive = np.divmod(np.repeat(np.arange(table.size), table.ravel()), 2)
    learner = HeavyContaminationLearner(degree=len(_SPACE) - 1, contamination_ratio=Q)
    return learner.fit(_SPACE[points], 2.0 * positive - 1, X_ref=X_ref).predict(_SPACE)
