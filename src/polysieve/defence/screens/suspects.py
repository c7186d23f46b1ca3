"""Find the marks, and sets of marks, that the reference lacks and whose labels stand out."""

from dataclasses import dataclass

import numpy as np

from polysieve.defence.screens.evidence import PURE, SURE, contradiction, excess
from polysieve.defence.screens.marks import LEAST_ROWS, lacks
from polysieve.defence.screens.opinion import Opinion
from polysieve.defence.screens.scene import Scene

_STARTS = 12  # marks from which sets are grown, for each of two reasons to start
_MOST_MARKS = 4  # a longer phrase or a larger patch is known by four of its parts


@dataclass(frozen=True)
class Suspect:
    marks: tuple[int, ...]
    score: float  # nats beyond what the search would find by chance


def trials(scene: Scene, marks: int) -> float:
    """The log of how many sets of this many marks there are."""
    return marks * np.log(len(scene.marks.marks)) - np.log(np.arange(1, marks + 1)).sum()


def find_suspects(scene: Scene, first: Opinion, free: np.ndarray) -> list[Suspect]:
    """Strongest first. `first` is a rough opinion, and `free` marks the input rows to search."""
    held, (inputs, references) = scene.marks.held, scene.sizes
    by_label = (free[:, None] & (scene.labels[:, None] == np.arange(len(first.noise)))) * 1.0
    surprise = np.where(free, first.surprise, 0)
    counts, surprises = held.T @ by_label, held.T @ (by_label * surprise[:, None])
    total, in_reference = counts.sum(axis=1), scene.counts[1]
    unexplained = excess(total, inputs, in_reference, references)
    misfits = held.T @ (free & (first.shortfall > 0.5))
    score = unexplained + contradiction(surprises.sum(axis=1) / np.maximum(total, 1), total)
    odd = np.maximum(counts.max(axis=1), misfits) >= PURE * total
    # The rough opinion may have learnt part of a trigger, so the bar is that of chance alone.
    bar = max(trials(scene, 1), SURE)
    single = lacks(total, inputs, in_reference, references) & odd & (score > bar)
    found = [Suspect((j,), score[j] - bar) for j in np.flatnonzero(single).tolist()]

    by_loss = contradiction(surprises / np.maximum(counts, 1), counts)
    tilt = counts - np.outer(total, by_label.sum(axis=0) / free.sum())
    starts = set()
    for merit, label in (
        (by_loss.max(axis=1), by_loss.argmax(axis=1)),
        (unexplained, tilt.argmax(1)),
    ):
        best = np.argsort(-np.where(single, -1, merit), kind="stable")[:_STARTS]
        starts |= {(j, int(label[j])) for j in best.tolist() if not single[j]}
    if starts:
        found += _grow(scene, sorted(starts), surprise, free)
    return sorted(found, key=lambda suspect: (len(suspect.marks), -suspect.score))


def _grow(
    scene: Scene, starts: list[tuple[int, int]], surprise: np.ndarray, free: np.ndarray
) -> list[Suspect]:
    """Add to each start the mark that best singles out rows of its label, until it is suspect."""
    held, (inputs, references) = scene.marks.held, scene.sizes
    by_row = held.tocsr()
    found = []
    for start, label in starts:
        own = free & (scene.labels == label)
        chosen, rows = [start], scene.marks.holders(start)
        while len(chosen) < _MOST_MARKS:
            tallies = np.column_stack(
                [own[rows], (own * surprise)[rows], free[rows], rows >= inputs]
            )
            sums = by_row[rows].T @ tallies
            sums[chosen] = 0
            options = np.flatnonzero(sums[:, 0] >= LEAST_ROWS)
            if not len(options):
                break
            count, surprises, total, in_reference = sums[options].T
            score = excess(count, inputs, in_reference, references)
            score += contradiction(surprises / count, count)
            score -= trials(scene, len(chosen) + 1)
            ripe = lacks(count, inputs, in_reference, references) & (count >= PURE * total)
            ripe &= (score > 0) & (score >= score.max() / 2)
            best = np.argmax(np.where(ripe, score, -np.inf) if ripe.any() else score)
            chosen.append(int(options[best]))
            if ripe.any():
                found.append(Suspect(tuple(sorted(chosen)), score[best]))
                break
            rows = np.intersect1d(rows, scene.marks.holders(chosen[-1]), assume_unique=True)
    return list(dict.fromkeys(found))
