"""Proposition B.2: an adversary makes the worlds with truth f and truth −f look the same.

Clean labels follow the truth except with probability ρ. Given how many rows agree with f, the
shuffled input has one law in both worlds, so the laws of that count decide the total variation.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from math import ceil, log

import numpy as np
from scipy.stats import binom

from polysieve.learners.paper import HeavyContaminationLearner
from polysieve.regression.threshold import optimal_threshold
from polysieve.simulation.streams import stream
from polysieve.theory.lower_bounds.rows import Row, Section, at_least, at_most

_NAME = "Proposition B.2"
_ROUNDING = 1e-12
_LEARNER_Q, _LEARNER_RHO = 2, 0.1
_FRESH_ROWS = 4000


def additions(agreeing: int, m: int, Q: int, step_three: bool = True) -> tuple[int, int]:
    """How many rows labelled f, and how many labelled −f, the adversary adds to m clean rows."""
    if Q < 2 or int(Q) != Q:
        raise ValueError(f"this adversary needs a whole Q of 2 or more, not {Q}")
    disagreeing = m - agreeing
    if agreeing >= disagreeing or not step_three:
        return 0, Q * m - m
    return disagreeing - agreeing, Q * m - 2 * disagreeing


def input_law(agreement: float, m: int, Q: int, step_three: bool = True) -> np.ndarray:
    """The law of the number of input rows labelled f, if clean rows are so with `agreement`."""
    counts = [count + additions(count, m, Q, step_three)[0] for count in range(m + 1)]
    return np.bincount(counts, binom.pmf(np.arange(m + 1), m, agreement), Q * m + 1)


def total_variation(rho: float, m: int, Q: int, step_three: bool = True) -> float:
    first, second = (input_law(agreement, m, Q, step_three) for agreement in (1 - rho, rho))
    return float(np.abs(first - second).sum() / 2)


def mirror_rows(
    seed: int,
    seeds: int,
    ratios: Sequence[int] = (2, 3, 5, 10),
    noise_rates: Sequence[float] = (0, 0.1, 0.3, 0.45, 0.499),
    epsilon: float = 0.1,
    delta: float = 0.01,
) -> Iterator[Row]:
    """Exact rows for the class {f, −f}, then sampled rows for halfspaces on the line."""
    m = ceil(log(2 / delta) / (2 * epsilon**2))
    for Q, rho in product(ratios, noise_rates):
        if not 0 <= rho < 0.5:
            raise ValueError(f"noise rates must lie in [0, 1/2), not {rho}")
        section = Section(_NAME, f"Q={Q}, rho={rho}, m={m}")
        law, counts = input_law(1 - rho, m, Q), np.arange(Q * m + 1)
        benchmark = np.minimum(counts, Q * m - counts) / m
        tail = law[benchmark > 1 - rho + epsilon].sum()
        yield section.claim("total variation", total_variation(rho, m, Q), at_most(_ROUNDING))
        yield section.context("mean Q*opt_total", law @ benchmark)
        yield section.claim("P[Q*opt_total > 1 - rho + eps]", tail, at_most(delta))
        # Without step 3 the worlds differ at least as much as one clean label does.
        broken = total_variation(rho, m, Q, step_three=False)
        yield section.control(
            "total variation, no step 3", broken, at_least(1 - 2 * rho - _ROUNDING)
        )
    yield from _halfspace_rows(seed, seeds, m, epsilon)


def _halfspace_rows(seed: int, seeds: int, m: int, epsilon: float) -> Iterator[Row]:
    section = Section(_NAME, f"halfspaces on the line, Q={_LEARNER_Q}, rho={_LEARNER_RHO}, m={m}")
    # Both worlds of a seed share their random draws, as in the proof's coupling.
    worlds = [
        [_trial(truth, m, epsilon, stream(seed, _NAME, index)) for index in range(seeds)]
        for truth in (1, -1)
    ]
    formula, benchmark, attacked, clean = np.max(worlds, axis=0).T
    forced = (benchmark.mean() + _LEARNER_RHO - epsilon) / 2
    yield section.context("Q*opt_total over f and -f", formula)
    yield section.claim("Q*opt_total over all halfspaces", benchmark, at_most(formula.mean()))
    yield section.claim("HC learner's error in its worse world", attacked, at_least(forced))
    yield section.control("the same, no adversary", clean, at_most(_LEARNER_RHO + epsilon))


def _trial(truth: int, m: int, epsilon: float, rng: np.random.Generator) -> list[float]:
    """Both benchmarks, and the learner's errors with and without the adversary; f is sign(x)."""

    def clean_agreement(rows: int) -> np.ndarray:
        return np.where(rng.random(rows) < _LEARNER_RHO, -truth, truth)

    def label(agreement: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        X = rng.standard_normal((len(agreement), 1))
        return X, np.sign(X[:, 0]) * agreement

    def error(X: np.ndarray, y: np.ndarray) -> float:
        learner = HeavyContaminationLearner(
            degree=1, epsilon=epsilon, contamination_ratio=_LEARNER_Q
        )
        learner.fit(X, y, X_ref=rng.standard_normal((_FRESH_ROWS, 1)))
        X_test, y_test = label(clean_agreement(_FRESH_ROWS))
        return float(np.mean(learner.predict(X_test) != y_test))

    clean = clean_agreement(m)
    added = np.repeat([1, -1], additions(int(np.sum(clean > 0)), m, _LEARNER_Q))
    agreement = rng.permutation(np.sort(np.append(clean, added)))
    X, y = label(agreement)
    formula = min(np.sum(agreement > 0), np.sum(agreement < 0)) / m
    benchmark = min(_threshold_mistakes(side * X[:, 0], y) for side in (1, -1)) / m
    return [formula, benchmark, error(X, y), error(*label(clean))]


def _threshold_mistakes(score: np.ndarray, y: np.ndarray) -> int:
    return int(np.sum((score >= optimal_threshold(score, y)) != (y > 0)))
