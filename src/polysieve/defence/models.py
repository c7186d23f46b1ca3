"""The one kind of model that the defence uses, for crowding and for labels alike.

A smooth part (a quadratic, plus bumps around some rows) reaches into regions that it has not seen.
Extra trees, which may also split on the smooth part's output, follow sharp edges. Every row is
scored by the copies of both that were fitted without its fold.
"""

from collections.abc import Callable
from functools import partial
from math import comb
from typing import Any

import numpy as np
from scipy.linalg import cholesky, inv

from polysieve.defence.fitting import Linear, grow_trees, leaf_values
from polysieve.defence.pool import FOLDS, Pool
from polysieve.polynomials.rows import row_slices
from polysieve.polynomials.threads import map_blocks, side_by_side

# About 200 features at most, which a few thousand rows can fit.
_CROSSED_COLUMNS, _BUMPS = 16, 64
# Sizes of products and bumps beside linear terms: the ridge then prefers the simpler account.
_PRODUCT_SIZE, _BUMP_SIZE = 0.25, 6
# Beyond this many deviations, a value pulls on the smooth part no harder.
_REACH = 4
# Leaves this small see a cluster of a dozen rows, and averaging the trees removes their noise.
_TREES, _LEAF = 8, 4


class Space:
    """The rows that models learn from, with features that favour the columns of use for `target`.

    `target` holds classes, or floats for a quantity. Rows of weight 0 are only scored.
    """

    def __init__(
        self, pool: Pool, target: np.ndarray, weight: np.ndarray, rng: np.random.Generator
    ) -> None:
        self.pool, rows = pool, np.flatnonzero(weight)
        seeds = rng.integers(2**31, size=_TREES)
        trees = grow_trees(pool.Z[rows], target[rows], weight[rows], seeds, 4 * _LEAF)
        use = sum(tree.compute_feature_importances() for tree in trees) + 1e-6
        self._crossed = np.sort(np.argsort(-use, kind="stable")[:_CROSSED_COLUMNS])
        z = pool.Z.clip(-_REACH, _REACH)
        self._centre = z.mean(axis=0)
        self._metric = np.sqrt(use / max(use @ z.var(axis=0), 1e-9)).astype(np.float32)
        self._bumps = np.unique(self.place(pool.Z[rng.integers(len(z), size=_BUMPS)]), axis=0)
        gram = self._kernel(self._bumps).astype(float) + 1e-3 * np.eye(len(self._bumps))
        self._white = (_BUMP_SIZE * inv(cholesky(gram))).astype(np.float32)
        self.features = np.ascontiguousarray(self.expand(pool.Z))
        bumps = self.features[:, -len(gram) :]
        bumps[:] = bumps @ self._white
        self._mean = self.features.mean(axis=0)
        self.features -= self._mean
        # Its models share their luck, so they differ by what they are taught, in any order.
        self.seed = int(rng.integers(2**63))

    def place(self, Z: np.ndarray) -> np.ndarray:
        """Coordinates in which distance counts each column by its use."""
        return (Z.clip(-_REACH, _REACH) - self._centre) * self._metric

    def expand(self, Z: np.ndarray) -> np.ndarray:
        """The features, neither whitened nor centred: `for_expanded` does that to a model."""
        # One row a column, so that each product runs along contiguous memory.
        z = np.subtract(Z.clip(-_REACH, _REACH).T, self._centre[:, None], order="C")
        crossed, at = z[self._crossed], len(z)
        features = np.empty((at + comb(len(crossed) + 1, 2) + len(self._bumps), len(Z)), z.dtype)
        features[:at] = z
        for first, column in enumerate(_PRODUCT_SIZE * crossed):
            np.multiply(column, crossed[first:], out=features[at : at + len(crossed) - first])
            at += len(crossed) - first
        self._kernel(z.T * self._metric, features[at:])
        return features.T

    def for_expanded(self, linear: "Linear") -> "Linear":
        """`linear` may use only the first of the features."""
        coef = np.pad(linear.coef, [(0, len(self._mean) - len(linear.coef)), (0, 0)])
        rest, bumps = np.split(coef, [-len(self._bumps)])
        return Linear(np.vstack([rest, self._white @ bumps]), linear.intercept - self._mean @ coef)

    def _kernel(self, places: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """1 / (1 + squared distance). scikit-learn's distances would need double precision."""
        squares = np.matmul(-2 * self._bumps, places.T, out=out)
        squares += 1 + np.square(self._bumps).sum(axis=1, keepdims=True)
        squares += np.einsum("ij,ij->i", places, places)
        return np.reciprocal(squares, out=squares)


class Model:
    """Cross-fitted chances of `width` classes or, if `target` holds floats, its expected value.

    A `frugal` model keeps its curved terms only if they gain a standard error. Terms that earn
    nothing among the rows would still rule its guesses far from them.
    """

    def __init__(
        self,
        space: Space,
        target: np.ndarray,
        weight: np.ndarray,
        width: int,
        care: int = 1,
        frugal: bool = False,
    ) -> None:
        self.space, self.width, pool = space, width, space.pool
        seeds = np.random.default_rng(space.seed).integers(2**31, size=(FOLDS, care * _TREES))
        taught = weight > 0.01 * weight.max()
        # Where one fold holds all there is to learn from, scoring in sample beats not scoring.
        others = [taught & (pool.fold != fold) for fold in range(FOLDS)]
        rows = [np.flatnonzero(each if each.any() else taught) for each in others]

        def fitted(features: np.ndarray) -> tuple[list[Linear], np.ndarray]:
            def fit(r: np.ndarray) -> Linear:
                return Linear.fit(features[r], target[r], weight[r], width)

            linear = side_by_side(*(partial(fit, r) for r in rows))
            return linear, self._by_fold(pool, lambda k, r: linear[k].apply(features[r]))

        def grow(r: np.ndarray, seeds: np.ndarray) -> list[tuple[Any, np.ndarray]]:
            trees = grow_trees(guided[r], target[r], weight[r], seeds, _LEAF)
            columns = [0] if target.dtype.kind == "f" else np.unique(target[r])
            return [(tree, leaf_values(tree, columns, width)) for tree in trees]

        linear, smooth = fitted(space.features)
        if frugal:
            plain = fitted(space.features[:, : pool.Z.shape[1]])
            gain = weight * (_loss(plain[1], target) - _loss(smooth, target))
            if gain.sum() <= np.linalg.norm(gain):
                linear, smooth = plain
        self._smooth = [space.for_expanded(each) for each in linear]
        guided = _guided(pool.Z, smooth)
        self._trees = list(map(grow, rows, seeds))
        self._known = np.stack([smooth, self._by_trees(pool, guided)])

    def parts(self, pool: Pool) -> np.ndarray:
        """The smooth part's answer and the trees', each with a row for each row of the pool."""
        if pool is self.space.pool:
            return self._known
        blocks = (pool.take(part) for part in row_slices(len(pool.Z), _BUMPS // 4))
        return np.concatenate(list(map_blocks(self._parts_of_block, blocks)), axis=1)

    def _parts_of_block(self, pool: Pool) -> np.ndarray:
        expand = self.space.expand
        smooth = self._by_fold(pool, lambda k, r: self._smooth[k].apply(expand(pool.Z[r])))
        return np.stack([smooth, self._by_trees(pool, _guided(pool.Z, smooth))])

    def _by_trees(self, pool: Pool, guided: np.ndarray) -> np.ndarray:
        def mean(fold: int, rows: np.ndarray) -> np.ndarray:
            part, total = guided[rows], np.zeros((len(rows), self.width), dtype=np.float32)
            for tree, values in self._trees[fold]:
                total += values.take(tree.apply(part), axis=0)
            return total / len(self._trees[fold])

        return self._by_fold(pool, mean)

    def _by_fold(self, pool: Pool, score: Callable[[int, np.ndarray], np.ndarray]) -> np.ndarray:
        scores = np.empty((len(pool.Z), self.width), dtype=np.float32)
        for fold in range(FOLDS):
            if len(rows := np.flatnonzero(pool.fold == fold)):
                scores[rows] = score(fold, rows)
        return scores


def _loss(scores: np.ndarray, target: np.ndarray) -> np.ndarray:
    if target.dtype.kind == "f":
        return np.square(scores[:, 0] - target)
    return 1.0 * (scores.argmax(axis=1) != target)


def _guided(Z: np.ndarray, smooth: np.ndarray) -> np.ndarray:
    """The columns, and the smooth part's output, repeated so that wide tables do not drown it."""
    guide = smooth[:, :1] if smooth.shape[1] == 2 else smooth
    return np.hstack([Z, *[guide] * max(1, Z.shape[1] // (4 * guide.shape[1]))])
