"""Weigh the regions of a wide table: poison, or a topic that the reference happens to lack."""

from dataclasses import dataclass, replace

import numpy as np

from polysieve.defence.conditions import percent
from polysieve.defence.findings import Finding
from polysieve.defence.screens import evidence
from polysieve.defence.screens.evidence import FALSE, PURE, SURE
from polysieve.defence.screens.marks import LEAST_ROWS, lacks
from polysieve.defence.screens.opinion import Opinion, learn
from polysieve.defence.screens.regions import Region, Search
from polysieve.defence.screens.scene import Scene
from polysieve.defence.screens.similarity import Similarity

_LEAST_COLUMNS = 32  # in fewer, the general defence sees every direction
_ROUNDS = 3  # a strong group can hide a weak one, so the search is repeated after a drop
_VARIED = 0.8  # shifted rows keep over 0.9 of their variety, and topics have under 0.7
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
        search = Search(scene.labels, free, scene.is_input, {k: first.chance(k) for k in labels})
        suspects = _suspects(scene, search, search.regions(similarity, rng))
        if not suspects:
            break
        # One model is learnt without any of them, so that none is judged by another's labels.
        taught = scene.taught(free & ~np.any([region.inside for region in suspects], axis=0))
        opinion = learn(scene.X, scene.labels, taught, scene.fold, rng)
        found = [_Case(scene, region, opinion).weigh(taken) for region in suspects]
        findings += filter(None, found)
        if not any(finding and finding.settled for finding in found):
            break
    return findings


def _suspects(scene: Scene, search: Search, regions: list[Region]) -> list[Region]:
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
class _Case:
    scene: Scene
    region: Region
    opinion: Opinion  # learnt without the region

    def weigh(self, taken: np.ndarray) -> Finding | None:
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
        seen = self.region.inside[inputs:].sum()
        unexplained = evidence.excess(draws, inputs, seen, references)
        present = evidence.presence(opinion, label, scene.is_input)
        # The search itself can assemble a few rows that the reference lacks, but not far out.
        real = unexplained > 3 * SURE or (unexplained > SURE and self.apart(members))
        source = self.pasted(members) if real else None
        name = scene.tables.class_names[label]
        text = (
            f"All are labelled {name}, where a model of the other rows expects {percent(expected)}"
        )
        settled = True
        if source == "others" and shortfall > 0.25:
            text += ". They are ordinary rows of other labels, all moved the same way."
        elif source == "any" and shortfall > FALSE:
            text += ". They are ordinary rows, all moved the same way."
        elif shortfall > FALSE and self.harm(members) > SURE:
            text += ". A model that learns from them does worse on the other rows."
        elif (
            source == "own"
            and evidence.excess(draws, inputs, seen, present * references + 1) > 2 * SURE
            and draws < (opinion.labels[opinion.taught] == label).sum()
        ):
            text += (
                ". They are its ordinary rows, all moved the same way, which a model would learn."
            )
        elif real and shortfall > evidence.ALL_FALSE:
            text, settled = text + ". They may be a new topic, and harm no other rows.", False
        else:
            return None
        rows = self.rows(self.widened(chance, free) if settled else self.region.threshold, taken)
        taken[rows] = True
        dropped = rows if settled else rows[:0]
        return Finding("direction", rows, dropped, text, settled, None, self.describe(members))

    def apart(self, members: np.ndarray) -> bool:
        """Whether the rows lie further out than the closest rows of this number do by chance."""
        values, scene = self.region.values, self.scene
        usual = values[~scene.is_input]
        reach = 2 * np.sqrt(1 + np.log(len(values) / members.sum()))
        return bool(np.median(values[members]) > usual.mean() + reach * usual.std())

    def pasted(self, members: np.ndarray) -> str | None:
        """Whose variety the rows have: their "own" label's, the "others'", "any", or none."""
        opinion, label, X = self.opinion, self.region.label, self.scene.numbers
        leaning = opinion.scores[members].mean(axis=0)
        leaning[label] = -np.inf
        parts = opinion.labels == label, opinion.labels != label, opinion.labels == leaning.argmax()
        own, *others = (evidence.variety(X, members, part & opinion.taught) for part in parts)
        if max(own, *others) < _VARIED:
            return None
        return "any" if min(own, max(others)) > _VARIED else "own" if own > _VARIED else "others"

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
        """A lower threshold, for as long as most of the label's rows that it adds are surplus."""
        region = self.region
        rows = np.flatnonzero(free & ~region.inside & (region.values > region.threshold / 2))
        rows = rows[np.argsort(-region.values[rows])]
        gain = np.cumsum((self.scene.labels[rows] == region.label) - 2 * chance[rows])
        return region.values[rows[gain.argmax()]] if gain.max(initial=0) > 0 else region.threshold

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
