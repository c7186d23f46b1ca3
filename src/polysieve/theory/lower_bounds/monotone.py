"""Theorem 5.2: monotone functions cannot be learned from few samples under 2-heavy contamination.

The adversary doubles a sample labelled by a constant with fresh points of the other label. That
input is the same for both constants, so a learner errs half the time. The content of the theorem
is that some monotone function still fits the input, which makes the permitted error 1/4.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from math import sqrt

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from polysieve.learners.paper import HeavyContaminationLearner
from polysieve.simulation.marginals import sample_marginal
from polysieve.simulation.streams import stream
from polysieve.theory.lower_bounds.rows import (
    Row,
    Section,
    at_least,
    at_most,
    equal_to,
    sampling_slack,
)

_NAME = "Theorem 5.2"
_Q, _EPSILON = 2, 0.25
_BRUTE_FORCE_DIMENSION = 4
_FRESH_ROWS = 1000


def fewest_mistakes(positives: np.ndarray, negatives: np.ndarray) -> int:
    """The fewest mistakes that a monotone function makes on these points of the cube.

    A positive point below a negative one forces a mistake on one of them. The mistakes are a
    vertex cover of these conflicts, and by König's theorem the least is a maximum matching.
    """
    bits_above = (positives > 0).astype(np.float32) @ (negatives < 0).astype(np.float32).T
    return int(np.sum(maximum_bipartite_matching(csr_array(bits_above == 0)) >= 0))


def monotone_functions(dimension: int) -> np.ndarray:
    """The truth tables of all monotone functions, with the first coordinate most significant."""
    tables = np.array([[False], [True]])
    for _ in range(dimension):
        pairs = product(tables, repeat=2)
        tables = np.array([np.append(low, high) for low, high in pairs if np.all(low <= high)])
    return tables


def conflict_bound(dimension: int, m: int) -> float:
    """The union bound on P[opt_total > 0] over the m² pairs of opposite labels."""
    return min(1.0, m**2 * 0.75**dimension)


def sharp_sample_size(dimension: int) -> int:
    """The largest m for which `conflict_bound` is at most 1/10."""
    return int(sqrt(0.1 / 0.75**dimension))


def monotone_rows(
    seed: int,
    seeds: int,
    dimensions: Sequence[int] = (30, 40, 50),
    trials: int = 400,
    crossings: Sequence[Sequence[int]] = ((10, 9), (14, 46), (18, 200), (22, 970)),
) -> Iterator[Row]:
    """`crossings` are pairs (d, m) near which Q·opt_total reaches 1/4 and the argument ends."""
    yield _brute_force_row(stream(seed, _NAME, "brute force"), trials)
    for dimension in dimensions:
        yield from _sharp_rows(seed, seeds, dimension, trials)
    for dimension, m in crossings:
        section = Section(_NAME, f"d={dimension}, m={m}")
        yield section.context("Q*opt_total", _benchmarks(seed, dimension, m, 4 * seeds))
    # So many points in so small a cube conflict everywhere, and guessing is within the benchmark.
    crowded = _benchmarks(seed, 10, 500, 4 * seeds)
    yield Section(_NAME, "d=10, m=500").control("Q*opt_total", crowded, at_least(0.5))


def _draw(dimension: int, m: int, rng: np.random.Generator) -> list[np.ndarray]:
    return np.split(sample_marginal("cube", _Q * m, dimension, rng), _Q)


def _benchmarks(seed: int, dimension: int, m: int, trials: int) -> np.ndarray:
    rng = stream(seed, _NAME, dimension, m)
    return np.array([fewest_mistakes(*_draw(dimension, m, rng)) / m for _ in range(trials)])


def _brute_force_row(rng: np.random.Generator, trials: int) -> Row:
    tables = monotone_functions(_BRUTE_FORCE_DIMENSION)
    place_values = 2 ** np.arange(_BRUTE_FORCE_DIMENSION)[::-1]
    differences = 0
    for m in rng.integers(1, 13, trials):
        sample = _draw(_BRUTE_FORCE_DIMENSION, m, rng)
        on_positives, on_negatives = (tables[:, (X > 0) @ place_values] for X in sample)
        mistakes = np.sum(~on_positives, axis=1) + np.sum(on_negatives, axis=1)
        differences += mistakes.min() != fewest_mistakes(*sample)
    section = Section(_NAME, f"d={_BRUTE_FORCE_DIMENSION}, {trials} inputs")
    return section.claim("inputs where matching and brute force differ", differences, equal_to(0))


def _sharp_rows(seed: int, seeds: int, dimension: int, trials: int) -> Iterator[Row]:
    m = sharp_sample_size(dimension)
    if m < 1:
        raise ValueError(f"no sample is free of conflicts at d = {dimension}; use d of 9 or more")
    section = Section(_NAME, f"d={dimension}, m={m}")
    benchmarks, bound = _benchmarks(seed, dimension, m, trials), conflict_bound(dimension, m)
    permitted = benchmarks.mean() + _EPSILON
    yield section.context("the paper's m", 2 ** (dimension / 10) / 10)
    yield section.context("union bound on P[opt_total > 0]", bound)
    limit = at_most(bound + sampling_slack(bound, trials))
    yield section.claim("P[opt_total > 0]", benchmarks > 0, limit)
    yield section.context("Q*opt_total", benchmarks)
    yield section.claim("permitted error; 1/2 is forced", benchmarks + _EPSILON, at_most(0.5))
    streams = (stream(seed, _NAME, "learner", dimension, index) for index in range(seeds))
    errors = [_learner_error(dimension, m, rng) for rng in streams]
    yield section.claim("HC learner's error", errors, at_least(permitted))


def _learner_error(dimension: int, m: int, rng: np.random.Generator) -> float:
    """The mean error over both constant truths, each learned from a sample of its own."""
    errors = []
    for truth in (-1.0, 1.0):
        y = rng.permutation(np.repeat([truth, -truth], m))
        X, X_ref, X_test = (
            sample_marginal("cube", rows, dimension, rng)
            for rows in (len(y), _FRESH_ROWS, _FRESH_ROWS)
        )
        learner = HeavyContaminationLearner(degree=1, epsilon=_EPSILON, contamination_ratio=_Q)
        learner.fit(X, y, X_ref=X_ref)
        errors.append(np.mean(learner.predict(X_test) != truth))
    return float(np.mean(errors))
