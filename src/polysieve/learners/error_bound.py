"""Refit a learner without each fold of the kept rows, and bound its error from the mistakes."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from polysieve.defence.asking import set_aside
from polysieve.defence.bound.error_bound import ErrorBound, Mistakes, bound_mistakes
from polysieve.defence.bound.sample import FOLDS, Sample, local_densities
from polysieve.defence.defence import MANY_DOUBTED
from polysieve.defence.pool import Pool
from polysieve.defence.result import FilterResult
from polysieve.encoding.table import Table, take_rows
from polysieve.learners.polynomial_filter import PolynomialFilter

Predict = Callable[[Table], np.ndarray]

# The forest only informs a report, which must not wait for it.
MOST_ROWS, _MOST_FOREST_ROWS = 10_000, 4_000
_LEAST_DRAWS = 4 * FOLDS
_MOST_HALVINGS = 6
_NO_ANSWER = -1


class Learner(NamedTuple):
    """`fit` trains afresh on positions of `X` and of `X_ref`; `predict` is the delivered model."""

    X: Table
    X_ref: Table
    fit: Callable[[np.ndarray, np.ndarray], Predict]
    predict: Predict | None = None


def bound_error(
    sieve: PolynomialFilter,
    result: FilterResult,
    y: Any,
    *,
    trusted: tuple[np.ndarray, np.ndarray] | None = None,
    learner: Learner | None = None,
) -> ErrorBound:
    """The bound for a classifier of the rows that `sieve` last kept, by default a small forest.

    `trusted` holds positions in the reference, and their labels as `y` spells them.
    """
    known, truths = trusted or (np.empty(0, dtype=int), [])
    labels = np.append(np.asarray(y, dtype=object), np.asarray(truths, dtype=object))
    found, classes = pd.factorize(labels)
    pool, inputs = sieve.pool_, len(result.keep)
    codes = np.full(len(pool.Z), _NO_ANSWER)
    codes[np.append(np.arange(inputs), inputs + known)] = found
    rng = np.random.default_rng(sieve.random_state)
    most = MOST_ROWS if learner else _MOST_FOREST_ROWS
    sample = Sample.of(pool, codes[:inputs], np.asarray(known), most, rng)

    rows = sample.position + inputs * ~sample.is_input
    truth = codes[rows]
    trained = np.append(result.keep, codes[inputs:] != _NO_ANSWER)[rows]
    model = "the model" if learner else "a small forest of the kept rows"
    learner = learner or _forest(pool, inputs, codes, classes)
    tables = (trained & sample.is_input, ~sample.is_input)
    if min(len(np.unique(sample.clump[table])) for table in tables) < _LEAST_DRAWS:
        return ErrorBound(withheld="there are too few different rows", model=model)
    try:
        predicted, drift = _cross_fit(learner, sample, truth, trained, pd.Index(classes))
    except ValueError as error:
        reason = f"it could not be fitted to a part of the rows ({str(error).splitlines()[0]})"
        return ErrorBound(withheld=reason, model=model)

    labelled = truth != _NO_ANSWER
    vouching = answered = labelled & ~sample.is_input
    if result.suggested:
        # Labels that corrected the input's have shaped every fold's training rows.
        of_known_class = np.isin(found[inputs:], found[:inputs])
        vouching = answered & np.isin(sample.position, set_aside(known[of_known_class])[1])
    mistakes = Mistakes(labelled & (predicted != truth), answered, vouching, drift)
    densities = local_densities(sample, sample.label_mass * mistakes.wrong, predicted, trained, rng)
    given = 1.0 if sieve.contamination_ratio == "auto" else float(sieve.contamination_ratio)
    doubted = result.wrong_label_share or 0.0
    bound = bound_mistakes(sample, mistakes, densities, given)
    return replace(bound, model=model, doubted=doubted if doubted >= MANY_DOUBTED else 0.0)


def _cross_fit(
    learner: Learner, sample: Sample, truth: np.ndarray, trained: np.ndarray, classes: pd.Index
) -> tuple[np.ndarray, float]:
    """Each row's class by the model that did not see its fold, and the delivered model's drift.

    The drift is how much more it disagrees with those models than they do with each other.
    """
    is_input, position = sample.is_input, sample.position
    reference = take_rows(learner.X_ref, position[~is_input])
    predicted, votes = np.full(len(truth), _NO_ANSWER), []
    for fold in range(FOLDS):
        held = sample.fold == fold
        fitted = trained & ~held
        # Some estimators need every class. A row that is lent for this counts as a mistake.
        unseen = np.flatnonzero(trained & ~np.isin(truth, truth[fitted]))
        lent = unseen[np.unique(truth[unseen], return_index=True)[1]]
        fitted[lent] = True
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the delivered model has given them once
            predict = learner.fit(position[fitted & is_input], position[fitted & ~is_input])
            for part in (held & is_input & trained, held & is_input & ~trained):
                predicted[part] = _answers(predict, take_rows(learner.X, position[part]), classes)
            votes.append(_answers(predict, reference, classes))
        predicted[held & ~is_input] = votes[-1][held[~is_input]]
        predicted[lent] = _NO_ANSWER
    if learner.predict is None:
        return predicted, 0.0
    delivered = _answers(learner.predict, reference, classes)
    among_folds = np.mean([np.mean(first != second) for first, second in combinations(votes, 2)])
    return predicted, max(float(np.mean(np.array(votes) != delivered) - among_folds), 0.0)


def _answers(predict: Predict, table: Table, classes: pd.Index, halvings: int = 0) -> np.ndarray:
    """Class codes. Rows that the model refuses, such as absurd ones, count as its mistakes."""
    rows = table.shape[0]
    try:
        return classes.get_indexer(np.ravel(predict(table)).astype(object) if rows else [])
    except ValueError:
        if rows == 1 or halvings == _MOST_HALVINGS:
            return np.full(rows, _NO_ANSWER)
    halves = (take_rows(table, part) for part in np.array_split(np.arange(rows), 2))
    return np.concatenate([_answers(predict, half, classes, halvings + 1) for half in halves])


def _forest(pool: Pool, inputs: int, codes: np.ndarray, classes: np.ndarray) -> Learner:
    from sklearn.ensemble import ExtraTreesClassifier

    def fit(rows: np.ndarray, trusted_rows: np.ndarray) -> Predict:
        rows = np.append(rows, inputs + trusted_rows)
        forest = ExtraTreesClassifier(20, min_samples_leaf=3, max_features=0.4, random_state=0)
        forest.fit(pool.Z[rows], codes[rows])
        return lambda Z: classes[forest.predict(Z)]

    return Learner(pool.Z[:inputs], pool.Z[inputs:], fit)
