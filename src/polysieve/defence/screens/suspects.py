"""Find the marks, and sets of marks, that the reference lacks and whose labels stand out."""

from dataclasses import dataclass
from functools import partial, reduce
from math import factorial
from typing import Any

import numpy as np
from scipy import sparse

from polysieve.defence.screens.evidence import (
    FALSE,
    PURE,
    SURE,
    contradiction,
    excess,
    label_matrix,
    surplus,
)
from polysieve.defence.screens.marks import LEAST_ROWS, lacks
from polysieve.defence.screens.opinion import Opinion
from polysieve.defence.screens.scene import Scene

_PRODUCTS = 1_000_000  # spent on counting pairs: all of a small table's, or the likeliest
_FOLLOWED = 12  # pairs that may grow into larger sets
_MOST_SUSPECTS = 100  # shifted files have thousands of weak ones
_MOST_MARKS = 4  # a longer phrase or a larger patch is known by four of its parts


@dataclass(frozen=True)
class Suspect:
    marks: tuple[int, ...]
    holders: np.ndarray  # the rows of the scene that hold all of them
    trials: float  # the log of how many such sets the search could have found
    score: float  # nats beyond those


def find_suspects(scene: Scene, first: Opinion) -> list[Suspect]:
    """Strongest first. `first` is a rough opinion of the labels."""
    inputs, (total, _) = scene.sizes[0], scene.counts
    by_label = label_matrix(scene.labels[:inputs], len(first.noise))
    misfit, held = first.shortfall[:inputs] > FALSE, scene.marks.held[:inputs].T
    counts, misfits = (held @ by_label).toarray(), (held @ (by_label * misfit[:, None])).toarray()
    score = _score(scene, total, held @ first.surprise[:inputs], scene.counts[1])
    odd = (counts.max(axis=1) >= PURE * total) | (misfits.sum(axis=1) > FALSE * total)
    trials = np.log(max(scene.lacking.sum(), 1))
    single = scene.lacking & odd & (score > SURE / 2 + trials)
    found: dict[tuple[int, ...], Suspect] = {
        (j,): Suspect((j,), scene.marks.holders(j), trials, score[j] - trials)
        for j in np.flatnonzero(single).tolist()
    }

    # A part of a trigger has more rows, or more that misfit, than it should.
    usual = (misfit @ by_label + 1) / (by_label.sum(axis=0) + 2)
    merit = surplus(misfits / np.maximum(counts, 1), usual, counts)
    merit += excess(total, inputs, scene.counts[1], scene.sizes[1])[:, None]
    merit[single[:, None] | (counts < LEAST_ROWS)] = -1
    by_row = scene.marks.held.tocsr()
    for *pair, label in _pairs(scene, by_row, first, merit, single):
        if grown := _grow(scene, by_row, first, pair, label):
            found[grown.marks] = grown
    return _in_order(list(found.values()), len(scene.labels))


def _in_order(suspects: list[Suspect], rows: int) -> list[Suspect]:
    """By score, but each after the simpler suspects that hold nearly all of its rows."""
    suspects = sorted(suspects, key=lambda suspect: -suspect.score)[:_MOST_SUSPECTS]
    holds = np.zeros((len(suspects), rows), dtype=np.float32)
    for row, suspect in zip(holds, suspects, strict=True):
        row[suspect.holders] = 1
    sizes = holds.sum(axis=1)
    covers = holds @ holds.T >= 0.9 * sizes
    ranks = [(covers[j].argmax(), len(s.marks), -sizes[j]) for j, s in enumerate(suspects)]
    return [suspects[j] for j in sorted(range(len(suspects)), key=ranks.__getitem__)]


def _score(scene: Scene, held: Any, surprise: Any, in_reference: Any) -> Any:
    """Nats against rows, from their number and their summed surprise."""
    inputs, references = scene.sizes
    # Rows of a label that is rare in their region always surprise; the reference accounts for them.
    unexplained = np.maximum(held - in_reference * inputs / references, 0)
    against = contradiction(surprise / held, unexplained)
    return excess(held, inputs, in_reference, references) + against


def _pairs(
    scene: Scene, by_row: Any, first: Opinion, merit: np.ndarray, single: np.ndarray
) -> list[list[int]]:
    """The best pairs of marks, each with a label. `merit` says which marks to start from."""
    inputs, lengths = scene.sizes[0], np.diff(by_row.indptr)
    marks, labels = np.nonzero(merit >= 0)
    order = np.argsort(-merit[marks, labels], kind="stable")
    cost = np.cumsum((lengths @ scene.marks.held)[marks[order]]) / merit.shape[1]
    order = order[: max(np.searchsorted(cost, _PRODUCTS), _FOLLOWED)]
    marks, labels = marks[order], labels[order]
    holders = scene.marks.held[:inputs][:, marks].tocoo()
    own = scene.labels[holders.row] == labels[holders.col]
    rows, starts = holders.row[own], holders.col[own]
    # One product counts the rows, in its real part, and sums their surprise.
    tallies = sparse.csr_array((1 + 1j * first.surprise[rows], (starts, rows)), holders.T.shape)
    sums = (tallies @ by_row[:inputs]).tocoo()
    common = (sums.data.real >= LEAST_ROWS) & (sums.col != marks[sums.row]) & ~single[sums.col]
    if not common.any():
        return []
    starts, partners, tally = sums.row[common], sums.col[common], sums.data[common]
    distinct, which = np.unique(marks, return_inverse=True)
    together = by_row[inputs:][:, distinct].T.tocsr() @ by_row[inputs:]
    together.sort_indices()
    score = _score(scene, tally.real, tally.imag, together[which[starts], partners])
    best = np.argsort(-score, kind="stable")[: 4 * _FOLLOWED]
    best = best[score[best] > SURE]
    pairs = np.sort(np.column_stack([marks[starts[best]], partners[best]]))
    triples = np.column_stack([pairs, labels[starts[best]]])
    return triples[np.sort(np.unique(triples, axis=0, return_index=True)[1])[:_FOLLOWED]].tolist()


def _grow(
    scene: Scene, by_row: Any, first: Opinion, marks: list[int], label: int
) -> Suspect | None:
    """Add the marks that best single out rows of the label, until the set is suspect."""
    inputs, references = scene.sizes
    while True:
        rows = reduce(partial(np.intersect1d, assume_unique=True), map(scene.marks.holders, marks))
        own = (rows < inputs) & (scene.labels[rows] == label)
        tallies = np.column_stack([own, own * first.surprise[rows], rows < inputs, rows >= inputs])
        held, surprise, total, in_reference = tallies.sum(axis=0)
        trials = len(marks) * np.log(by_row.shape[1]) - np.log(factorial(len(marks)))
        score = _score(scene, held, surprise, in_reference) - trials
        absent = excess(held, inputs, in_reference, references)
        if absent > SURE:  # the rough model may have learnt the set, and be surprised by nothing
            tie = surplus(held / total, np.mean(scene.labels[:inputs] == label), total)
            score = max(score, absent + tie - trials)
        if score > 0 and held >= PURE * total and lacks(held, inputs, in_reference, references):
            return Suspect(tuple(sorted(marks)), rows, trials, score)
        sums = by_row[rows].T @ tallies
        options = np.flatnonzero((sums[:, 0] >= LEAST_ROWS) & (sums[:, 2:].sum(axis=1) < len(rows)))
        if len(marks) == _MOST_MARKS or not len(options):
            return None
        held, surprise, _, in_reference = sums[options].T
        marks = [*marks, int(options[_score(scene, held, surprise, in_reference).argmax()])]
