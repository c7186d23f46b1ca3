"""Weigh the regions of a wide table: poison, or a topic that the reference happens to lack."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from polysieve.defence.findings import Finding
from polysieve.defence.screens import evidence
from polysieve.defence.screens.evidence import ALL_FALSE, FALSE, PURE, SURE
from polysieve.defence.screens.marks import LEAST_ROWS, lacks
from polysieve.defence.screens.opinion import Opinion, learn
from polysieve.defence.screens.regions import Region, RegionSearch
from polysieve.defence.screens.scene import Scene
from polysieve.defence.screens.similarity import Similarity
from polysieve.encoding.spelling import percent
from polysieve.encoding.table import sample_rows

_LEAST_COLUMNS = 32  # in fewer, the general defence sees every direction
_ROUNDS = 3  # a strong group can hide a weak one, so the search is repeated after a drop
_VARIED = 0.85  # shifted rows keep over 0.9 of their variety, and topics have under 0.8
_VARIETY_NOISE = 0.05  # between two groups of a hundred rows that vary alike
_NEIGHBOURHOODS = 5
_MOST_ADDED = 0.3  # to a group, from the rows just short of its threshold
_BLOCK_ROWS = 10_000


def find_directions(
    scene: Scene, first: Opinion, taken: np.ndarray, rng: np.random.Generator
) -> list[Finding]:
    """`taken` marks the input rows that are in a finding, and gains those found here."""
    if len(scene.input.numeric) < _LEAST_COLUMNS:
        return []
    similarity = Similarity.of(scene.numbers, ~scene.is_input, rng)
    findings: list[Finding] = []
    for _ in range(_ROUNDS):
        free = scene.free(taken)
        if taken.any():
            first = scene.first_opinion(free)
        labels = np.flatnonzero(np.bincount(scene.labels[free]) >= LEAST_ROWS).tolist()
        if len(labels) < 2:
            break
        chances = {label: first.chance(label) for label in labels}
        search = RegionSearch(scene.labels, free, scene.is_input, chances)
        suspects = _suspects(scene, search, search.regions(similarity, rng))
        if not suspects:
            break
        # One model is learnt without any of them, so that none is judged by another's labels.
        taught = free & ~np.any([region.inside for region in suspects], axis=0)
        opinion = learn(scene.X, scene.labels, taught, scene.fold, rng)
        before = len(findings)
        for region in suspects:
            attacked = any(finding.settled for finding in findings)
            if finding := _Direction(scene, region, opinion).weigh(taken, attacked):
                findings.append(finding)
        if not any(finding.settled for finding in findings[before:]):
            break
    return findings


def _suspects(scene: Scene, search: RegionSearch, regions: list[Region]) -> list[Region]:
    """The distinct regions that the reference nearly lacks and that one label fills."""
    (inputs, references), suspects = scene.sizes, []
    seen = np.zeros(len(scene.labels), dtype=bool)
    for region in regions:
        if region.score < 2 * SURE or seen[search.members(region)].mean() > 0.5:
            continue
        seen |= search.members(region)
        # Choosing columns could also sharpen a region of noise, and those score up to 30 nats.
        region = search.sharpen(region) if region.score > 5 * SURE else region
        members, inside = search.members(region), region.inside
        seen |= members
        if (
            lacks(members.sum(), inputs, inside[inputs:].sum(), references)
            and members.sum() >= PURE * (inside & search.free).sum()
            and len(np.unique(scene.cell[members])) >= LEAST_ROWS
        ):
            suspects.append(region)
    return suspects


@dataclass(frozen=True)
class _Direction:
    scene: Scene
    region: Region
    opinion: Opinion  # learnt without the region

    def weigh(self, taken: np.ndarray, attacked: bool) -> Finding | None:
        """In a file known to be `attacked`, slight harm is enough."""
        scene, opinion, label = self.scene, self.opinion, self.region.label
        (inputs, references), free = scene.sizes, scene.free(taken)
        group = self.region.inside & free
        members = group & (scene.labels == label)
        draws = len(np.unique(scene.cell[members]))
        if draws < LEAST_ROWS or not opinion.knows(label):
            return None
        chance = opinion.chance(label)
        expected, shortfall = chance[group].mean(), opinion.shortfall[members].mean()
        if evidence.surplus(members.sum() / group.sum(), expected, draws) < SURE:
            return None
        seen, apart = self.region.inside[inputs:].sum(), self.apart(members)
        # The search itself can assemble a few rows that the reference lacks, but not far out.
        absent = evidence.excess(draws, inputs, seen, references)
        real = absent > (1 if apart else 3) * SURE
        ordinary = real and self.variety(members) > _VARIED
        comparable = opinion.presence(label, scene.is_input) * references + 1
        unexplained = evidence.excess(draws, inputs, seen, comparable) > SURE
        presumed = attacked and draws >= 2 * LEAST_ROWS
        # A new topic can fall halfway between the labels, and cost a linear model a little.
        least_shortfall, least_harm = (FALSE, 1) if presumed else (ALL_FALSE, SURE)
        # In a sparse table a shift on true labels is a word, and was weighed as a trigger.
        counted = sparse.issparse(scene.numbers)
        settled = True
        if ordinary and (shortfall > ALL_FALSE or (shortfall > FALSE and self.has_topics(members))):
            why = "They are ordinary rows of other labels, all moved one way."
        elif shortfall > least_shortfall and self.harm(members) > least_harm:
            why = "A model that learns from them does worse on the other rows."
        elif ordinary and apart and unexplained and not counted and self.has_topics(members):
            why = "They are ordinary rows all moved one way, and a model would learn to go by that."
        elif absent > 3 * SURE and shortfall > ALL_FALSE:
            why, settled = "They may be poison, or a new topic: they harm no other rows.", False
        else:
            return None
        text = (
            f"All are labelled {scene.tables.class_names[label]}, where a model of the other rows "
            f"expects {percent(expected)}. {why}"
        )
        # Moved rows trail off into the others, where a forged group ends sharply.
        rows = self.rows(self.widened(chance, free) if ordinary else self.region.threshold, taken)
        taken[rows] = True
        dropped = rows if settled else rows[:0]
        return Finding("direction", rows, dropped, text, settled, None, self.describe(members))

    def apart(self, members: np.ndarray) -> bool:
        """Whether the rows lie further out than the closest rows of this number do by chance."""
        values, scene = self.region.values, self.scene
        usual = values[~scene.is_input]
        reach = 2 * np.sqrt(1 + np.log(len(values) / members.sum()))
        return bool(np.median(values[members]) > usual.mean() + reach * usual.std())

    def variety(self, members: np.ndarray) -> float:
        """How far the rows vary as those of the labels that they may have come from."""
        opinion, label = self.opinion, self.region.label
        leaning = opinion.scores[members].mean(axis=0)
        leaning[label] = -np.inf
        parts = opinion.labels == label, opinion.labels != label, opinion.labels == leaning.argmax()
        X, taught = self.scene.numbers, opinion.taught
        return max(evidence.variety(X, members, part & taught) for part in parts)

    def has_topics(self, members: np.ndarray) -> bool:
        """Whether true neighbours have clearly less variety, so that the rows are no topic."""
        own = np.flatnonzero(self.opinion.taught & (self.scene.labels == self.region.label))
        if len(own) < 2 * (size := members.sum()):
            return False
        rows = np.arange(len(self.scene.labels))
        near = rows[:, None] == own[sample_rows(len(own), _NEIGHBOURHOODS)]
        for _ in range(3):  # each drifts to the heart of its topic
            closeness = self.region.similarity.to_others(near)[own]
            near[own] = closeness >= np.sort(closeness, axis=0)[-size]
        X, is_own = self.scene.numbers, self.scene.mask(own)
        varieties = [evidence.variety(X, group, is_own & ~group) for group in near.T]
        return bool(np.median(varieties) < self.variety(members) - _VARIETY_NOISE)

    def harm(self, members: np.ndarray) -> float:
        """Nats that a linear model does worse on the other rows for learning from these."""
        scene, taught = self.scene, self.opinion.taught
        before, after = (
            np.maximum(scene.linear_opinion(rows).shortfall[taught], 0) ** 2
            for rows in (taught, taught | members)
        )
        rise = after - before
        return evidence.contradiction(rise.mean() / (rise.std() + 1e-12), len(rise))

    def widened(self, chance: np.ndarray, free: np.ndarray) -> float:
        """A lower threshold, while under half of the label's rows that it adds are expected."""
        scene, region, (inputs, references) = self.scene, self.region, self.scene.sizes
        own = free & (scene.labels == region.label)
        rows = np.flatnonzero(~region.inside & (region.values > region.threshold / 2))
        rows = rows[np.argsort(-region.values[rows])]
        rows = rows[np.cumsum(own[rows]) <= _MOST_ADDED * (own & region.inside).sum()]
        # Either estimate will do: the input's counts the poison too, and the reference's is noisy.
        expected = chance * np.array([free, ~scene.is_input * inputs / references])
        gain = np.cumsum((own - 2 * expected)[:, rows], axis=1)
        added = np.pad(gain, [(0, 0), (1, 0)]).argmax(axis=1).max()
        return region.values[rows[added - 1]] if added else region.threshold

    def rows(self, threshold: float, taken: np.ndarray) -> np.ndarray:
        """The label's rows beyond the threshold, in the whole input."""
        scene, region = self.scene, self.region
        own = (scene.tables.codes == region.label) & ~taken
        values = np.full(len(own), -np.inf)
        values[scene.rows] = region.values[scene.is_input]
        form = region.similarity.form(region.weights[:, None])
        unseen = np.flatnonzero(own & np.isinf(values))
        for start in range(0, len(unseen), _BLOCK_ROWS):
            block = unseen[start : start + _BLOCK_ROWS]
            moved = replace(region.similarity, X=scene.scaled(scene.whole.numbers[block]))
            values[block] = moved.values(form)[:, 0]
        return np.flatnonzero(own & (values >= threshold))

    def describe(self, members: np.ndarray) -> str:
        scene, similarity = self.scene, self.region.similarity
        shift = scene.numbers[members].mean(axis=0) * similarity.scale - similarity.centre
        order = np.argsort(-np.abs(shift))
        count = np.searchsorted(np.cumsum(shift[order] ** 2), PURE * (shift @ shift)) + 1
        named = [
            f"{'high' if shift[j] > 0 else 'low'} {scene.input.numeric[j]}"
            for j in order[: min(count, 5)]
        ]
        more = f", and a shift in {count - 5:,} more columns" if count > 6 else ""
        return f"rows that share {', '.join(named)}{more}"
