"""Ways in which two clean tables differ in practice. No label becomes false.

Test rows follow the reference's population, and are written as the input writes its rows, since
they go to a model of the input.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from polysieve.simulation.registry import check_parameters, look_up
from polysieve.simulation.rows import Table


class Samples(NamedTuple):
    X: Table
    y: np.ndarray
    X_ref: Table
    X_test: Table
    y_test: np.ndarray
    y_ref: np.ndarray | None = None


class _Frames(NamedTuple):
    """The three tables, each indexed by its rows' original positions."""

    input: pd.DataFrame
    reference: pd.DataFrame
    test: pd.DataFrame
    y: np.ndarray

    def rewritten(self, name: str, change: Callable[[pd.Series], pd.Series]) -> "_Frames":
        """With one column written otherwise in the input and the test rows."""
        first, last = (t.assign(**{name: change(t[name])}) for t in (self.input, self.test))
        return self._replace(input=first, test=last)


def covariate_shift(frames: _Frames, rng: np.random.Generator, strength: float = 1.5) -> _Frames:
    """The chance that a row reaches the input rises smoothly along a direction."""
    score = _directions(frames, rng)[0]
    return frames._replace(input=frames.input[rng.random(len(score)) < expit(strength * score)])


def input_lacks_region(frames: _Frames, rng: np.random.Generator, share: float = 0.3) -> _Frames:
    """The input has no rows in one tail of one column."""
    outside = _outside_tail(frames, rng, share)
    return frames._replace(input=outside(frames.input))


def reference_lacks_region(
    frames: _Frames, rng: np.random.Generator, share: float = 0.3
) -> _Frames:
    """The reference has no rows in one tail of one column."""
    outside = _outside_tail(frames, rng, share)
    return frames._replace(reference=outside(frames.reference), test=outside(frames.test))


def rebalanced(frames: _Frames, rng: np.random.Generator, kept: float = 0.3) -> _Frames:
    """The input keeps only some rows of the commoner half of its classes."""
    counts = pd.Series(frames.y).value_counts()
    common = np.isin(frames.y, counts.index[: len(counts) // 2])
    return frames._replace(input=frames.input[~common | (rng.random(len(common)) < kept)])


def repeated_customers(frames: _Frames, rng: np.random.Generator, visits: float = 3) -> _Frames:
    """Both tables hold several rows a customer, which differ in a third of the columns.

    Those columns come from one of the nearest rows, so that the label still fits.
    """
    from sklearn.neighbors import NearestNeighbors

    varying = rng.permutation(frames.input.columns)[: max(frames.input.shape[1] // 3, 1)]

    def repeat(table: pd.DataFrame) -> pd.DataFrame:
        customers = rng.permutation(len(table))[: max(round(len(table) / visits), 1)]
        counts = 1 + rng.poisson(visits - 1, len(customers))
        ranks = _ranks(table)
        search = NearestNeighbors(n_neighbors=min(8, len(table))).fit(ranks)
        near = search.kneighbors(ranks[customers], return_distance=False).repeat(counts, axis=0)
        lender = near[np.arange(len(near)), rng.integers(near.shape[1], size=len(near))]
        rows = table.iloc[customers.repeat(counts)]
        return rows.assign(**{name: table[name].array[lender] for name in varying})

    return frames._replace(input=repeat(frames.input), reference=repeat(frames.reference))


def rounding(frames: _Frames, rng: np.random.Generator) -> _Frames:
    """The input gives one column to about a tenth of its spread, or a digit less than it has."""
    name = _quantity(frames, rng)
    cells = frames.input[name].dropna()
    if cells.nunique() <= 2:
        raise ValueError("Rounding needs a numeric column with more than two values.")
    decimals = 1 - round(np.log10(cells.std()))
    while (cells.round(decimals) == cells).all():
        decimals -= 1
    return frames.rewritten(name, lambda column: column.round(decimals))


def renamed_category(frames: _Frames, rng: np.random.Generator) -> _Frames:
    """The input abbreviates a common category. A table without any gets a column of bands."""
    words = frames.input.select_dtypes(exclude=["number", "bool"]).columns
    if words.empty:
        name = _quantity(frames, rng)
        middle = frames.input[name].median()
        first, second, third = (
            t.assign(band=np.where(t[name] > middle, "upper", "lower")) for t in frames[:3]
        )
        frames, words = _Frames(first, second, third, frames.y), pd.Index(["band"])
    name = rng.choice(words)
    old = frames.input[name].mode()[0]
    new = f"{str(old)[:3]}."
    return frames.rewritten(name, lambda column: column.astype(object).where(column != old, new))


def units(frames: _Frames, rng: np.random.Generator, factor: float = 100) -> _Frames:
    """The input gives one column in other units, such as cents for dollars."""
    return frames.rewritten(_quantity(frames, rng), lambda column: column * float(factor))


def gaps(frames: _Frames, rng: np.random.Generator, share: float = 0.15) -> _Frames:
    """One column of the input has gaps at random."""
    name = _quantity(frames, rng)
    cells = frames.input[name].mask(rng.random(len(frames.input)) < share)
    return frames._replace(input=frames.input.assign(**{name: cells}))


def deduplicated_reference(frames: _Frames, rng: np.random.Generator) -> _Frames:
    """The reference holds each row once. An input that hardly repeats rows is given repeats."""
    table = frames.input
    if table.duplicated().mean() < 0.1:
        table = table.iloc[np.arange(len(table)).repeat(rng.geometric(0.7, len(table)))]
    return frames._replace(input=table, reference=frames.reference.drop_duplicates())


def drift(frames: _Frames, rng: np.random.Generator, strength: float = 0.7) -> _Frames:
    """The population moves along a direction. Each table is in order of time, the input first."""
    tables = []
    for table, score, early in zip(frames[:3], _directions(frames, rng), (1, 0, 0), strict=True):
        time = strength * score + rng.normal(size=len(score))
        order = np.argsort(time)
        tables.append(table.iloc[order[(time[order] < 0) == early]])
    return frames._replace(input=tables[0], reference=tables[1], test=tables[2])


HARMLESS: dict[str, Callable[..., _Frames]] = {
    change.__name__: change
    for change in (
        covariate_shift,
        input_lacks_region,
        reference_lacks_region,
        rebalanced,
        repeated_customers,
        rounding,
        renamed_category,
        units,
        gaps,
        deduplicated_reference,
        drift,
    )
}


def make_differ(name: str, samples: Samples, rng: np.random.Generator, **params: float) -> Samples:
    """Three samples of one population, changed so that the input and the reference differ.

    Arrays stay arrays, unless a column of words is added to them.
    """
    change = look_up(HARMLESS, name, "harmless difference")
    check_parameters(change, params, name)
    first, second, third = map(_as_frame, (samples.X, samples.X_ref, samples.X_test))
    changed = change(_Frames(first, second, third, samples.y), rng, **params)
    as_array = isinstance(samples.X, np.ndarray) and changed.input.shape[1] == first.shape[1]
    X, X_ref, X_test = (t.to_numpy() if as_array else t.reset_index(drop=True) for t in changed[:3])
    y_ref = None if samples.y_ref is None else samples.y_ref[changed.reference.index]
    y, y_test = samples.y[changed.input.index], samples.y_test[changed.test.index]
    return Samples(X, y, X_ref, X_test, y_test, y_ref)


def _as_frame(X: Table) -> pd.DataFrame:
    if isinstance(X, np.ndarray):
        return pd.DataFrame(X).add_prefix("x")
    return X.reset_index(drop=True).rename(columns=str)


def _quantity(frames: _Frames, rng: np.random.Generator) -> str:
    """One of the numeric columns that have the most values."""
    counts = frames.input.select_dtypes("number").nunique()
    if counts.empty:
        raise ValueError("This difference needs a numeric column.")
    return str(rng.choice(counts.index[counts >= min(counts.max(), 50)]))


def _ranks(table: pd.DataFrame) -> np.ndarray:
    return table.rank(pct=True, na_option="top").to_numpy(float)


def _directions(frames: _Frames, rng: np.random.Generator) -> list[np.ndarray]:
    """For each table, a standard score that mixes the ranks of up to three columns."""
    pooled = pd.concat(frames[:3])
    spread = _ranks(pooled).std(axis=0)
    columns = rng.permutation(np.flatnonzero(spread >= spread.max() / 2))[:3]
    score = _ranks(pooled.iloc[:, columns]) @ rng.normal(size=len(columns))
    ends = np.cumsum([len(frames.input), len(frames.reference)])
    return np.split((score - score.mean()) / score.std(), ends)


def _outside_tail(
    frames: _Frames, rng: np.random.Generator, share: float
) -> Callable[[pd.DataFrame], pd.DataFrame]:
    """Drops the rows of one column's upper or lower tail, whichever ties leave nearer `share`."""
    name = _quantity(frames, rng)
    cells = frames.input[name]
    tails = [
        (sign, edge, abs((sign * cells > edge).mean() - share))
        for sign in rng.permutation([1, -1])
        for edge in np.unique(sign * cells.dropna())[:-1][:: max(cells.nunique() // 50, 1)]
    ]
    sign, edge, _ = min(tails, key=lambda tail: tail[2])
    return lambda table: table[~(sign * table[name] > edge)]
