"""Find regions, each the far side of a linear form, that one label fills beyond expectation."""

from dataclasses import dataclass

import numpy as np

from polysieve.defence.screens.evidence import excess, surplus
from polysieve.defence.screens.marks import LEAST_ROWS
from polysieve.defence.screens.similarity import Similarity

_FORMS = 6  # sought for each label and weighting; a table of many labels gets fewer
_FOLLOWED = 12  # the best starts are refined
_STEPS = 5  # of the power method, and of refinement; a group that is there shows within three
_WIDEST = 0.25  # of all rows; a larger group shows in any view of the table
_TIGHT = 0.6  # a member scores this share of the members' mean, so that two groups come apart


@dataclass(frozen=True)
class Region:
    label: int
    similarity: Similarity
    weights: np.ndarray  # of the rows that make up the form
    values: np.ndarray  # of the form, each fitted without its own row
    threshold: float
    score: float  # nats

    @property
    def inside(self) -> np.ndarray:
        return self.values >= self.threshold


@dataclass(frozen=True)
class RegionSearch:
    labels: np.ndarray
    free: np.ndarray  # the input rows to search
    is_input: np.ndarray
    chances: dict[int, np.ndarray]  # for each label to search, its chance in each row

    def regions(self, similarity: Similarity, rng: np.random.Generator) -> list[Region]:
        """Best first."""
        found = self._cut_all(similarity, *self._starts(similarity, rng))
        found = sorted(found, key=lambda region: -region.score)[:_FOLLOWED]
        for _ in range(_STEPS):
            weights = np.column_stack([self.members(region) for region in found])
            found = self._cut_all(similarity, [region.label for region in found], weights)
        return sorted(found, key=lambda region: -region.score)

    def members(self, region: Region) -> np.ndarray:
        return region.inside & self.free & (self.labels == region.label)

    def sharpen(self, region: Region) -> Region:
        """The same region in the columns that matter, if the others only add noise to it."""
        whole = region.similarity
        for _ in range(_STEPS):
            members = self.members(region)
            shift = np.abs(whole.X[members].mean(axis=0) * whole.scale - whole.centre)
            # Most columns hold noise, so their median tells how far noise goes: √(2 log d) sigmas.
            columns = shift > np.median(shift) / 0.6745 * np.sqrt(2 * np.log(len(shift)))
            if not columns.any():
                break
            (sharper,) = self._cut_all(whole.within(columns), [region.label], members[:, None])
            if sharper.score <= region.score:
                break
            region = sharper
        return region

    def _cut_all(
        self, similarity: Similarity, labels: list[int], weights: np.ndarray
    ) -> list[Region]:
        values = similarity.to_others(weights)
        return [
            Region(label, similarity, weights[:, j], values[:, j], *self._cut(label, values[:, j]))
            for j, label in enumerate(labels)
        ]

    def _cut(self, label: int, values: np.ndarray) -> tuple[float, float]:
        """The tail that most surprises the model and the reference together, and by how much."""
        rows = np.flatnonzero(self.free | ~self.is_input)
        widest = int(_WIDEST * len(rows))
        rows = rows[np.argpartition(-values[rows], widest)[:widest]]
        rows = rows[np.argsort(-values[rows])]
        free, ranked = self.free[rows], values[rows]
        own = free & (self.labels[rows] == label)
        held, total = np.cumsum(own), np.maximum(np.cumsum(free), 1)
        tight = ranked * held >= _TIGHT * np.cumsum(ranked * own)
        ends = np.flatnonzero(own & (held >= LEAST_ROWS) & (tight | (held == LEAST_ROWS)))
        if not len(ends):
            return ranked[-1], 0
        expected = np.cumsum(self.chances[label][rows] * free) / total
        inputs, trusted = int(self.is_input.sum()), np.cumsum(~free)
        score = surplus(held[ends] / total[ends], expected[ends], total[ends])
        references = len(values) - inputs
        # Where the reference accounts for the rows, a surprise is the model's own fault.
        score *= np.maximum(1 - trusted[ends] * inputs / references / total[ends], 0.1)
        score += excess(held[ends], inputs, trusted[ends], references)
        return ranked[ends[score.argmax()]], score.max()

    def _starts(
        self, similarity: Similarity, rng: np.random.Generator
    ) -> tuple[list[int], np.ndarray]:
        """Label by label, the forms whose mean square is largest, and two means.

        Rows are weighted by their loss and also equally, since a model can learn a tight group.
        """
        each = int(np.clip(4 * _FORMS // len(self.chances), 1, _FORMS))
        blocks = []
        for label, chance in self.chances.items():
            own = self.free & (self.labels == label)
            blocks += [own * (1 - chance), own]
        weights = np.repeat(np.array(blocks, dtype=np.float32).T, each, axis=1)
        vectors = rng.standard_normal(weights.shape, dtype=np.float32)
        for _ in range(_STEPS):
            vectors *= weights
            vectors = weights * (similarity.to_others(vectors) + vectors)
            for start in range(0, vectors.shape[1], each):
                vectors[:, start : start + each] = np.linalg.qr(vectors[:, start : start + each])[0]
        # A group lies in the long tail.
        vectors = np.maximum(vectors * np.sign((vectors**3).sum(axis=0)), 0)
        # The reference's likeliest rows of a label show where the label's mean should be.
        contrasts = []
        for own, chance in zip(blocks[1::2], self.chances.values(), strict=True):
            likely = chance**2 * ~self.is_input
            contrasts.append(own - likely * own.sum() / likely.sum())
        labels = [*np.repeat(list(self.chances), 2 * each).tolist(), *2 * list(self.chances)]
        return labels, np.column_stack([weights * vectors, *blocks[::2], *contrasts])
