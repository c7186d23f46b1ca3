"""How many more input rows than the reference explains lie around each row."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from polysieve.defence.copies import Copies
from polysieve.defence.forest import class_shares
from polysieve.defence.logistic import blend, log_odds
from polysieve.defence.neighbours import find_twins, merge_twins, twins_are_natural
from polysieve.defence.pool import Pool

_FITTED_ROWS = 12_000
_TREES, _LEAF = 16, 5
_FLOOR = 0.005
_RIDGE = 0.01
# By chance, one row passes each end of a range for every `len(known)` rows.
_SHARED = 8
# Encoded units past the range; light tails seldom get so far.
_CLEARLY = 1


@dataclass
class Crowding:
    """Per row of a pool. The first two are logs of input rows per reference row."""

    score: np.ndarray  # from all witnesses
    regional: np.ndarray  # without near copies, which make the clean row they copy look crowded
    label_share: np.ndarray  # of the input rows nearby, those with this row's label
    twin: np.ndarray
    same_class_twin: np.ndarray

    @property
    def level(self) -> np.ndarray:
        return np.maximum(self.score, self.regional)

    @property
    def majority(self) -> np.ndarray:
        """Positive where the row's label is the usual one nearby."""
        return log_odds(self.label_share, 0.05)

    @classmethod
    def neutral(cls, rows: int, level: float) -> "Crowding":
        return cls(*(np.full(rows, float(value)) for value in (level, level, 1, 0, 0)))

    @classmethod
    def of_cells(cls, copies: Copies, clean_per_reference: float) -> "Crowding":
        """By exact counts, for cells that are large enough to speak for themselves."""
        inputs = np.maximum(copies.inputs, 1)
        score = np.log(inputs / copies.due(clean_per_reference) * clean_per_reference)
        return cls(score, score, copies.same_class / inputs, *np.zeros((2, len(score))))

    def put(self, rows: np.ndarray, other: "Crowding") -> None:
        for name, values in vars(other).items():
            getattr(self, name)[rows] = values

    def take(self, rows: np.ndarray) -> "Crowding":
        return Crowding(**{name: values[rows] for name, values in vars(self).items()})


def measure_crowding(pool: Pool, rng: np.random.Generator) -> tuple[Crowding, float]:
    """Blend out-of-sample witnesses by how well each tells the two tables apart.

    Also returns the factor by which duplicates inflate the variance of counts of rows.
    """
    passes = 4 if len(pool.Z) < 50_000 else 2
    twins = find_twins(pool, passes, rng)
    near, same_class = twins.score, twins.same_class
    if natural := twins_are_natural(pool, near):
        pool = merge_twins(pool, passes, rng)
        near = same_class = np.zeros(len(near))

    fitted = pool.balanced_sample(max(_FITTED_ROWS, len(pool.Z) // 40), rng)
    shares = class_shares(pool, fitted, _TREES, _LEAF, rng)
    by_trees, by_polynomial = (1 - share[:, -1] for share in shares)
    own = shares.trees[np.arange(len(pool.Z)), pool.classes]
    label_share = np.minimum((own + 1e-3) / (by_trees + 1e-3), 1)

    copies = Copies(pool)
    exact = copies.witness(label_share)
    exact *= not (natural or twins_are_natural(pool, exact))
    same_class = np.maximum(same_class, exact * (copies.same_class > 1))
    regional = [
        log_odds(by_trees, _FLOOR),
        log_odds(by_polynomial, _FLOOR),
        _boost(pool, fitted),
        _outlying(pool, fitted, _leverage),
        _outlying(pool, fitted, _overshoot),
    ]
    crowding = Crowding(
        score=_blended(pool, fitted, [*regional, near, exact]),
        regional=_blended(pool, fitted, regional),
        label_share=label_share,
        twin=np.maximum(near, exact),
        same_class_twin=same_class,
    )
    return crowding, copies.clumping()


def _blended(pool: Pool, fitted: np.ndarray, witnesses: list[np.ndarray]) -> np.ndarray:
    columns, is_input = np.column_stack(witnesses), pool.is_input[fitted]
    coef = blend(columns[fitted], is_input)
    sampling = np.log(pool.inputs / is_input.sum() * (~is_input).sum() / pool.references)
    return sampling + coef[0] + columns @ coef[1:]


def _boost(pool: Pool, fitted: np.ndarray) -> np.ndarray:
    """Greedy splits find the narrow tell-tales, such as odd values, that random ones miss."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    scores = np.zeros(len(pool.Z))
    for fold in (0, 1):
        grown, scored = fitted[pool.fold[fitted] == fold], pool.fold != fold
        if scored.any() and len(np.unique(pool.is_input[grown])) == 2:
            model = HistGradientBoostingClassifier(
                learning_rate=0.25,
                max_iter=25,
                max_leaf_nodes=16,
                max_bins=63,
                l2_regularization=1,
                early_stopping=False,
                random_state=0,
            )
            model.fit(pool.Z[grown], pool.is_input[grown])
            scores[scored] = model.decision_function(pool.Z[scored])
    return scores


def _outlying(
    pool: Pool, fitted: np.ndarray, distance: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> np.ndarray:
    """How far into the reference's tail a row's distance lies; 0 for all but the outer 5%.

    Scattered outliers have no neighbours in common, so trees overlook them.
    """
    scores = np.zeros(len(pool.Z))
    for fold in (0, 1):
        known = pool.Z[fitted[(pool.fold[fitted] == fold) & ~pool.is_input[fitted]]]
        scored = pool.fold != fold
        if len(known) > 1 and (held_out := ~pool.is_input[scored]).any():
            far = distance(pool.Z[scored], known)
            tail = held_out.sum() - np.searchsorted(np.sort(far[held_out]), far, "right")
            scores[scored] = (far > 0) * np.maximum(np.log(0.05 * held_out.sum() / (tail + 2)), 0)
    return scores


def _leverage(rows: np.ndarray, known: np.ndarray) -> np.ndarray:
    covariance = np.cov(known.T) + _RIDGE * np.eye(known.shape[1])
    white = np.linalg.inv(np.linalg.cholesky(covariance)).T.astype(np.float32)
    rows = rows.clip(known.min(axis=0), known.max(axis=0)) - known.mean(axis=0)
    return np.linalg.norm(rows @ white, axis=1)


def _overshoot(rows: np.ndarray, known: np.ndarray) -> np.ndarray:
    """How far past the known range the worst column lies. In a wide table, nothing else sees it."""
    beyond = np.maximum(rows - known.max(axis=0), known.min(axis=0) - rows) - _CLEARLY
    # The encoder has seen the reference's extremes but not the input's, so a few clean rows stand
    # out in every heavy-tailed column. Only a column that many rows overshoot is evidence.
    shared = (beyond > 0).sum(axis=0) > _SHARED * len(rows) / len(known)
    return beyond[:, shared].max(axis=1, initial=0)
