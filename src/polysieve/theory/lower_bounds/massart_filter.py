"""What the filters and the tester see of the Massart construction's marginal."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from polysieve.filtering.iterative import iterative_filter
from polysieve.learners.paper import TolerantTesterLearner
from polysieve.learners.polynomial_filter import PolynomialFilter
from polysieve.simulation.geometric import directions
from polysieve.theory.lower_bounds.massart_exact import massart_section
from polysieve.theory.lower_bounds.massart_sampled import repeat
from polysieve.theory.lower_bounds.rows import Row, at_least, at_most
from polysieve.theory.massart.construction import Construction

_Sample = Callable[[int, np.ndarray, np.random.Generator], tuple[np.ndarray, np.ndarray]]

# This moves B into the Gaussian's tail, where a polynomial can find it.
_DETECTABLE_SHIFT = 3.0
_FILTER_R, _FILTER_EPSILON, _TESTER_TAU = 2, 0.1, 0.05


def filter_rows(
    seed: int,
    seeds: int,
    dimension: int = 6,
    rows: int = 10_000,
    degrees: Sequence[int] = (2, 4),
    **shape: Any,
) -> Iterator[Row]:
    """The filter and the tester, against a Gaussian reference.

    The marginal is nearly as far from the Gaussian as total variation allows, but its low moments
    match. The tester may accept it, since Definition 4.7 never requires a rejection.
    """
    construction = Construction(**shape)
    broken = replace(construction, broken_shift=_DETECTABLE_SHIFT)

    def trial(sample: _Sample, degree: int, rng: np.random.Generator) -> dict[str, float]:
        X, _, X_ref = _draw(sample, dimension, rows, rng)
        run = iterative_filter(X, X_ref, degree=degree, R=_FILTER_R, epsilon=_FILTER_EPSILON)
        tester = TolerantTesterLearner(degree=degree, epsilon=_FILTER_EPSILON, tau=_TESTER_TAU)
        return {"removed": 1 - run.keep.mean(), "accepted": tester.accepts(tester.filter(X, X_ref))}

    # Part 1 of Theorem 3.2 lets the filter take this share of a truly Gaussian sample.
    allowance = _FILTER_EPSILON / 2 / (1 - 1 / _FILTER_R)
    checks = (
        ("share that the filter removes", "removed", at_most(allowance), at_least(allowance)),
        (f"tester's acceptance at tau={_TESTER_TAU}", "accepted", at_least(0.5), at_most(0.5)),
    )
    for degree in degrees:
        section = massart_section(
            construction, f"dimension={dimension}, rows={rows}, degree={degree}"
        )
        hidden, null, moved = (
            repeat(partial(trial, sample, degree), seed, seeds, "filter")
            for sample in (construction.sample, construction.sample_null, broken.sample)
        )
        for quantity, column, unseen, seen in checks:
            yield section.claim(quantity, hidden[column], unseen)
            yield section.context(f"{quantity}, Gaussian input", null[column])
            control = f"{quantity}, teeth moved by {_DETECTABLE_SHIFT:g}"
            # Below degree 4 the tester tolerates even this shift, so it controls nothing.
            if column == "accepted" and degree < 4:
                yield section.context(control, moved[column])
            else:
                yield section.control(control, moved[column], seen)

    yield from _defence_rows(construction, broken, seed, seeds, dimension, rows)


def _defence_rows(
    construction: Construction,
    broken: Construction,
    seed: int,
    seeds: int,
    dimension: int,
    rows: int,
) -> Iterator[Row]:
    """The defence also examines labels and neighbourhoods, so matching moments promises nothing."""

    def trial(sample: _Sample, rng: np.random.Generator) -> dict[str, float]:
        X, y, X_ref = _draw(sample, dimension, rows, rng)
        return {"removed": 1 - PolynomialFilter().fit(X_ref).filter(X, y).keep.mean()}

    section = massart_section(construction, f"dimension={dimension}, rows={rows}")
    quantity = "share that PolynomialFilter removes"
    hidden, moved = (
        repeat(partial(trial, source.sample), seed, seeds, "filter").removed
        for source in (construction, broken)
    )
    yield section.context(quantity, hidden)
    yield section.context(f"{quantity}, teeth moved by {_DETECTABLE_SHIFT:g}", moved)


def _draw(
    sample: _Sample, dimension: int, rows: int, rng: np.random.Generator
) -> tuple[np.ndarray, ...]:
    """Labelled rows along a random direction, and a Gaussian reference."""
    X, y = sample(rows, directions(1, dimension, rng).ravel(), rng)
    return X, y, rng.standard_normal(X.shape)
