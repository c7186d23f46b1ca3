"""Does a table match the reference within total variation τ?

The distance is the largest excess, over all sets, of the input's share over the reference's.
So any set that was found without looking at the rows that measure it gives a lower bound.
"""

import logging
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import solve
from scipy.special import betaincinv

from polysieve.defence.crowding import Survey
from polysieve.defence.fitting import repeatable
from polysieve.defence.pool import Pool, stacked
from polysieve.encoding.encoder import TableEncoder
from polysieve.filtering.iterative import iterative_filter
from polysieve.learners.theorems import tester_accepts, tester_arguments
from polysieve.polynomials.threads import block_threads
from polysieve.tabular.summary import fine_percent

_log = logging.getLogger(__name__)
FALSE_REJECTION = 0.05
MIN_ROWS = 100
_MIN_DRAWS = 50  # fewer bound no share to within 15 points
_MOST_ROWS = 100_000
_MOST_FITTED = 15_000  # of each table; the models then score all rows
_FOLDS = 5
# The sets tried hold these shares of the reference; small and large ones are measured best.
_TAILS = np.array([0, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9])


class Match(NamedTuple):
    accepted: bool
    explanation: str


class Distance(NamedTuple):
    estimate: float
    lower: float


@block_threads()
def contrast_test(X: Any, X_ref: Any, tau: float, seed: int = 0) -> Match:
    """Reject only when the distance exceeds τ by more than sampling error."""
    encoded, reference, note = _encode(X, X_ref, seed)
    estimate, lower = measure_distance(encoded, reference, seed)
    found = f"found a distance of {estimate:.3f} from the reference"
    if lower > tau:
        sure = f"at least {lower:.3f}, with 95% confidence"
        return Match(False, f"{found} ({sure}), above tau = {tau:g}.{note}")
    if estimate > tau:
        doubt = f"sampling error allows as little as {lower:.3f}. More rows would settle it"
        return Match(True, f"{found}, above tau = {tau:g}, but {doubt}.{note}")
    return Match(True, f"{found}, within tau = {tau:g}.{note}")


def paper_test(X: Any, X_ref: Any, tau: float, degree: int, epsilon: float) -> Match:
    """Steps 1 and 2 of Theorem 4.8, on the encoded tables."""
    encoded, reference, note = _encode(X, X_ref, seed=0)
    rows = len(encoded)
    arguments = tester_arguments(rows, degree, epsilon, tau)
    run = iterative_filter(encoded, reference, **arguments._asdict())
    removed = int(np.count_nonzero(~run.keep))
    return Match(
        run.certified and tester_accepts(removed, rows, epsilon, tau),
        f"the filter of degree {degree} removed {fine_percent(removed / rows)} of the rows and "
        f"ended {run.status}; tau + epsilon/2 allows {fine_percent(tau + epsilon / 2)}.{note}",
    )


def _encode(X: Any, X_ref: Any, seed: int) -> tuple[np.ndarray, np.ndarray, str]:
    """Independent rows of both tables, and a sentence about the rows left out, if there are any."""
    for role, table in (("input", X), ("reference", X_ref)):
        if len(table) < MIN_ROWS:
            raise ValueError(f"The {role} has {len(table)} rows; a test needs at least {MIN_ROWS}.")
    encoder = TableEncoder().fit(X_ref)
    encoded = [encoder.transform(table) for table in (X, X_ref)]
    if not encoder.identifiers_:
        return encoded[0], encoded[1], ""
    rng, grouping = np.random.default_rng(seed), []
    owners = [encoder.typed(table)[encoder.identifiers_] for table in (X, X_ref)]
    rows = [rng.permutation(len(table)) for table in encoded]
    for name in sorted(encoder.identifiers_):
        drawn = _draws(*(table[name].iloc[part] for table, part in zip(owners, rows, strict=True)))
        if not all(mask.all() for mask in drawn):
            grouping.append(repr(name))
            rows = [part[mask] for part, mask in zip(rows, drawn, strict=True)]
    if not grouping:
        return encoded[0], encoded[1], ""
    note = (
        f"Rows that share their {' or '.join(grouping)} count as one observation, which leaves "
        f"{len(rows[0]):,} in the input and {len(rows[1]):,} in the reference"
    )
    if min(map(len, rows)) < _MIN_DRAWS:
        raise ValueError(f"{note}; a test needs at least {_MIN_DRAWS} in each.")
    return encoded[0][rows[0]], encoded[1][rows[1]], f" {note}."


def _draws(owners: pd.Series, reference_owners: pd.Series) -> list[np.ndarray]:
    """In each table, the first row of each owner, and every row that has none.

    A flood must not hide behind one ID, so an owner with k times the rows of the reference's
    largest counts k times.
    """
    usual = reference_owners.value_counts().max() if reference_owners.notna().any() else np.inf
    masks = []
    for cells in owners, reference_owners:
        codes = pd.factorize(cells)[0]
        turn = pd.Series(codes).groupby(codes).cumcount().to_numpy()
        masks.append(
            (codes < 0) | (turn == 0) | (turn + 1 <= np.bincount(codes + 1)[codes + 1] / usual)
        )
    return masks


def measure_distance(encoded: np.ndarray, reference: np.ndarray, seed: int = 0) -> Distance:
    """The largest excess over the level sets of out-of-sample scores, and its lower bound."""
    rng = np.random.default_rng(seed)
    encoded, reference = (
        table[rng.permutation(len(table))[:_MOST_ROWS]] for table in (encoded, reference)
    )
    _log.info("Comparing %s rows with %s", f"{len(encoded):,}", f"{len(reference):,}")
    pool = Pool.of(stacked(encoded, reference), np.zeros(len(encoded), dtype=int), rng)
    # Crowding finds local and sharp differences; the polynomial finds slight ones in many columns.
    counts = []
    for pooled in (_crowding_scores(pool, rng), _polynomial_scores(encoded, reference)):
        scores, reference_scores = np.split(pooled, [len(encoded)])
        thresholds = np.quantile(reference_scores, 1 - _TAILS, method="higher")
        # Where the input lacks part of the reference, the best set ends at its lowest scores.
        thresholds = np.append(thresholds, np.quantile(scores, [0, 0.01, 0.05], method="lower"))
        counts.append([(s[:, None] > thresholds).sum(axis=0) for s in (scores, reference_scores)])
    inside, outside = np.hstack(counts)
    level = FALSE_REJECTION / len(inside)
    excess = inside / len(encoded) - outside / len(reference)
    # Newcombe's interval for a difference of two shares.
    lower = excess - np.hypot(
        _margin(inside, len(encoded), level),
        _margin(len(reference) - outside, len(reference), level),
    )
    best = lower.argmax()
    return Distance(max(float(excess[best]), 0.0), max(float(lower[best]), 0.0))


def _margin(count: np.ndarray, rows: int, level: float) -> np.ndarray:
    """How far a share lies above its Clopper-Pearson lower bound."""
    least = betaincinv(np.maximum(count, 1), rows - count + 1, level)
    return np.where(count > 0, count / rows - least, 0)


def _crowding_scores(pool: Pool, rng: np.random.Generator) -> np.ndarray:
    """Each row's, by models that did not see its fold. Rows must be shuffled."""
    tables = np.split(np.arange(len(pool.Z)), [pool.inputs])
    fitted = np.concatenate([rows[:_MOST_FITTED] for rows in tables])
    with repeatable():
        survey = Survey(pool.take(fitted), 1, 0, rng)
    if len(fitted) == len(pool.Z):
        return survey.score
    # A count of a row's own copies would not be out of sample.
    return survey.crowding(replace(pool, copies=np.ones_like(pool.copies))).ratio


def _polynomial_scores(encoded: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """A cross-fitted discriminant on the columns and their squares. Rows must be shuffled."""
    pooled = np.vstack([encoded, reference])
    features = np.hstack([pooled, pooled**2])
    features -= features.mean(axis=0)
    features /= np.maximum(features.std(axis=0), 1e-9)
    is_input, fold = np.arange(len(pooled)) < len(encoded), np.arange(len(pooled)) % _FOLDS
    gram, scores = features.T @ features, np.empty(len(pooled))
    ridge = (10 * features.shape[1]) * np.eye(features.shape[1])
    for held in (fold == k for k in range(_FOLDS)):
        part = features[held]
        sides = [~held & is_input, ~held & ~is_input]
        shift = (sides[0] / sides[0].sum() - sides[1] / sides[1].sum()) @ features
        scores[held] = part @ solve(gram - part.T @ part + ridge, shift, assume_a="pos")
    return scores
