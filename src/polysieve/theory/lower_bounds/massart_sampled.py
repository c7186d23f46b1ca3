"""What samples of the Massart construction show: the noise and the learners.

These rows illustrate the statistical-query bound and do not prove it: they try a few learners,
in a dimension small enough that a search over directions would succeed.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from polysieve.simulation.geometric import directions
from polysieve.simulation.streams import stream
from polysieve.theory.lower_bounds.massart_exact import massart_section
from polysieve.theory.lower_bounds.rows import Row, at_least, at_most, equal_to, sampling_slack
from polysieve.theory.massart.construction import Construction
from polysieve.theory.massart.embedding import EmbeddedHalfspace
from polysieve.theory.massart.exact import ExactConstruction
from polysieve.theory.massart.learners import blind_learners, histogram, tilt

# This leaves B's moments far enough from the Gaussian's for a blind learner.
_LEARNABLE_SHIFT = 1.25
# The outermost bins hold too few rows for a sure majority, which adds about this over `rows`.
_SPARSE_BIN_COST = 3


def noise_rows(
    seed: int,
    seeds: int,
    rows: int = 200_000,
    embedded_rows: int = 200,
    dimension: int = 3,
    **shape: Any,
) -> Iterator[Row]:
    """The Massart condition, and the embedding of the planted classifier as a halfspace."""
    construction = Construction(**shape)
    exact = ExactConstruction(construction)

    def trial(rng: np.random.Generator) -> dict[str, float]:
        direction = directions(1, dimension, rng).ravel()
        X, y = construction.sample(rows, direction, rng)
        planted = construction.planted_labels(X @ direction)
        flipped, inner = planted != y, construction.is_inner(X @ direction)
        halfspace = EmbeddedHalfspace(construction.roots, direction)
        embedded = np.sign(halfspace.decision_function(X[:embedded_rows]))
        # Teeth moved by their own half width still overlap those of A.
        overlapping = replace(construction, broken_shift=construction.half_width)
        position = overlapping.sample_line(y < 0, rng)
        wrong = overlapping.planted_labels(position) != y
        return {
            "inner": flipped[inner].sum(),
            "outer": flipped[~inner].mean(),
            "error": flipped.mean(),
            "coordinates": len(halfspace.weights),
            "mismatches": np.sum(embedded != planted[:embedded_rows]),
            "overlap": wrong[overlapping.is_inner(position)].mean(),
        }

    found = repeat(trial, seed, seeds, "noise")
    section = massart_section(construction, f"dimension={dimension}, rows={rows}")
    eta, opt, draws = construction.eta, float(exact.opt), rows * seeds
    outer_slack = sampling_slack(eta, draws * float(exact.outer_mass))
    yield section.claim("flipped labels on inner teeth", found.inner, equal_to(0))
    yield section.control("inner flip rate, teeth moved by eps", found.overlap, at_least(eta))
    yield section.claim("flip rate on outer teeth", found.outer, equal_to(eta, outer_slack))
    yield section.claim(
        "planted PTF's error", found.error, equal_to(opt, sampling_slack(opt, draws))
    )
    yield section.context("coordinates of the embedding", found.coordinates[0])
    quantity = f"sign mismatches of the embedded halfspace in {min(embedded_rows, rows)} points"
    yield section.claim(quantity, found.mismatches, equal_to(0))


def learner_rows(
    seed: int,
    seeds: int,
    dimension: int = 6,
    rows: int = 20_000,
    degrees: Sequence[int] = (1, 2, 3, 4),
    angles: Sequence[float] = (0.001, 0.01),
    **shape: Any,
) -> Iterator[Row]:
    """Test errors, each on `rows` fresh points. `angles` put the histogram's direction off."""
    construction = Construction(**shape)
    broken = replace(construction, broken_shift=_LEARNABLE_SHIFT)

    def blind_trial(source: Construction, rng: np.random.Generator) -> dict[str, float]:
        direction = directions(1, dimension, rng).ravel()
        (X, y), (X_test, y_test) = (source.sample(rows, direction, rng) for _ in range(2))
        learners = blind_learners(X, y, rng.standard_normal(X.shape), degrees)
        return {name: np.mean(predict(X_test) != y_test) for name, predict in learners}

    def informed_trial(rng: np.random.Generator) -> dict[str, float]:
        direction = directions(1, dimension, rng).ravel()
        (X, y), (X_test, y_test) = (construction.sample(rows, direction, rng) for _ in range(2))
        errors = {"constant": float(np.mean(y_test < 0))}
        for angle in (0, *angles):
            predict = histogram(X, y, tilt(direction, angle, rng), 2 * construction.half_width)
            name = f"off by {angle:g} rad" if angle else "known"
            errors[f"histogram, direction {name}"] = float(np.mean(predict(X_test) != y_test))
        return errors

    section = massart_section(construction, f"dimension={dimension}, rows={rows}")
    eta, opt = construction.eta, float(ExactConstruction(construction).opt)
    stuck = eta - sampling_slack(eta, rows * seeds)
    for name, errors in repeat(partial(blind_trial, construction), seed, seeds, "blind").items():
        yield section.claim(f"error: {name}", errors, at_least(stuck))
    for name, errors in repeat(informed_trial, seed, seeds, "informed").items():
        if name == "histogram, direction known":
            reached = at_most(opt + _SPARSE_BIN_COST / rows + sampling_slack(opt, rows * seeds))
            yield section.claim(f"error: {name}", errors, reached)
        else:
            yield section.context(f"error: {name}", errors)
    for name, errors in repeat(partial(blind_trial, broken), seed, seeds, "broken").items():
        quantity = f"error: {name}, teeth moved by {_LEARNABLE_SHIFT}"
        # The best linear fit in L1 is the constant +1 at this shift too, so it controls nothing.
        if name.endswith("degree 1"):
            yield section.context(quantity, errors)
        else:
            yield section.control(quantity, errors, at_most(stuck))


def repeat(
    trial: Callable[[np.random.Generator], dict[str, float]], seed: int, seeds: int, name: str
) -> pd.DataFrame:
    """One row of measurements for each seed."""
    return pd.DataFrame(trial(stream(seed, "Massart", name, index)) for index in range(seeds))
