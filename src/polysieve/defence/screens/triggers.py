"""Weigh each suspect mark: a backdoor, or a harmless difference between the two files."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd
from scipy import sparse

from polysieve.defence.conditions import percent
from polysieve.defence.findings import Finding
from polysieve.defence.rules import Rule
from polysieve.defence.screens import evidence
from polysieve.defence.screens.evidence import PURE, SURE
from polysieve.defence.screens.marks import LEAST_ROWS, Mark, lacks, shared_codes
from polysieve.defence.screens.opinion import Opinion, draw_folds, learn
from polysieve.defence.screens.scene import Scene
from polysieve.defence.screens.suspects import Suspect, find_suspects, trials
from polysieve.encoding.table import Matrix, dense

_MOST_ACQUITTALS = 6  # each costs a model, and the suspects come strongest first
_ALIKE = 0.02


def find_triggers(
    scene: Scene, first: Opinion, taken: np.ndarray, rng: np.random.Generator
) -> list[Finding]:
    """`taken` marks the input rows that are in a finding, and gains those found here."""
    if not scene.marks.marks:
        return []
    suspects = find_suspects(scene, first, scene.free(taken))
    findings, acquittals, cleared = [], 0, np.zeros(len(scene.labels), dtype=bool)
    for suspect in suspects:
        case = _Case(scene, suspect, suspects, taken)
        if cleared[case.group].sum() >= PURE * case.group.sum() or not case.worth_a_model(first):
            continue
        if finding := case.weigh(rng):
            findings.append(finding)
            taken[finding.rows] = True
            continue
        cleared |= case.group
        if (acquittals := acquittals + 1) == _MOST_ACQUITTALS:
            break
    return findings


@dataclass
class _Case:
    scene: Scene
    suspect: Suspect
    suspects: list[Suspect]
    taken: np.ndarray

    def __post_init__(self) -> None:
        scene = self.scene
        self.marks = [scene.marks.marks[j] for j in self.suspect.marks]
        self.free = scene.free(self.taken)
        self.holds = self.holders(self.suspect)
        self.group = self.holds & self.free
        self.bar = SURE + evidence_trials(scene, self.suspect)
        unused = scene.tables.encoder.ignored_
        self.in_identifier = any(m.kind == "level" and m.column in unused for m in self.marks)
        self.in_text = all(
            mark.kind == "word" or (mark.kind != "level" and sparse.issparse(scene.input.numbers))
            for mark in self.marks
        )

    def holders(self, suspect: Suspect) -> np.ndarray:
        holds = np.zeros(len(self.free), dtype=bool)
        holds[reduce(np.intersect1d, map(self.scene.marks.holders, suspect.marks))] = True
        return holds

    def worth_a_model(self, first: Opinion) -> bool:
        """The checks that need no model. They set what `weigh` goes on from."""
        scene, group = self.scene, self.group
        # An identifier's rows are one cell because of the very value that is in question.
        self.draws = group.sum() if self.in_identifier else len(np.unique(scene.cell[group]))
        others = self.free & ~group
        if (
            self.draws < LEAST_ROWS
            or group.sum() > others.sum()
            or any(map(self.renamed, self.marks))
        ):
            return False
        self.label = int(np.bincount(scene.labels[group]).argmax())
        self.share = float(np.mean(scene.labels[group] == self.label))
        shared = (group @ scene.marks.held >= 0.9 * group.sum()) & (
            scene.counts[1] < scene.sizes[1] / 2
        )
        self.parts = np.union1d(self.suspect.marks, np.flatnonzero(shared & ~self.in_identifier))
        rest = _without(scene.X, scene.column_of_mark[self.parts])
        self.likeness = evidence.likeness(rest, group, scene.labels, others)
        self.pasted = self.likeness < _ALIKE
        return self.pasted or (
            not (self.in_text or self.in_identifier) and first.shortfall[group].mean() > 0.25
        )

    def values(self, column: str) -> np.ndarray:
        """A code for each row's value in the column."""
        own, other = self.scene.input, self.scene.reference
        if column in own.others:
            return shared_codes(own.others[column], other.others[column])[0]
        j = own.numeric.index(column)
        cells = np.vstack([dense(part.numbers[:, [j]]) for part in (own, other)])
        return pd.factorize(cells.ravel())[0] + 1

    def renamed(self, mark: Mark) -> bool:
        """Whether the input lacks one of the reference's values, which this one may stand for."""
        if mark.kind == "word" or self.in_identifier:
            return False
        scene, values = self.scene, self.values(mark.column)
        own, other = (
            np.bincount(values[part], minlength=values.max() + 1)
            for part in (scene.is_input, ~scene.is_input)
        )
        vanished = other[lacks(other, scene.sizes[1], own, scene.sizes[0])].sum() / scene.sizes[1]
        lacking = scene.lacking[scene.marks.marks.index(mark)]
        return bool(lacking and 2 * vanished > self.group.sum() / scene.sizes[0])

    def families(self) -> np.ndarray | None:
        """For a category or a number, the rows' other values of that kind; 0 for none.

        If these carry labels of their own too, as customers and products do, so may this one.
        """
        scene = self.scene
        pairs = zip(self.suspect.marks, self.marks, strict=True)
        new = [mark for j, mark in pairs if scene.lacking[j] and mark.kind in ("level", "number")]
        if not new:
            return None
        values = self.values(new[0].column)
        if new[0].kind == "number":
            values = np.where(np.isin(values, values[~scene.is_input]), 0, values)
        return np.where(self.free & ~self.group, values, 0)

    def weigh(self, rng: np.random.Generator) -> Finding | None:
        scene, group, label = self.scene, self.group, self.label
        taught = (self.free & ~group) | (~scene.is_input & (scene.labels >= 0))
        X, cell, families = scene.X, scene.cell, self.families()
        if families is not None:
            # The model must meet each family as it meets the suspect: for the first time.
            small = (families > 0) & (np.bincount(families)[families] < 0.05 * len(scene.rows))
            cell = np.where(small & ~self.in_identifier, cell.max() + families, cell)
            columns = {mark.column for mark in self.marks if mark.kind == "level"}
            X = _without(X, scene.column_of_mark[[m.column in columns for m in scene.marks.marks]])
        opinion = learn(X, scene.labels, taught, draw_folds(cell, rng), rng)
        pure = self.share >= PURE
        accused = group & (scene.labels == label) if pure else group
        if (np.bincount(scene.labels[taught], minlength=label + 1)[label]) < LEAST_ROWS:
            return None
        shortfall = opinion.shortfall[accused].mean()
        against = evidence.contradiction(opinion.surprise[accused].mean(), self.draws)
        chance = opinion.chance(label)
        kinship = None
        if families is not None:
            fellows = np.any(
                [self.holders(s) for s in self.suspects if len(s.marks) == 1] or [group], axis=0
            )
            kin = (families > 0) & ~(fellows & (2 * fellows[scene.is_input].mean() < 1))
            kinship = evidence.kinship(((scene.labels == label) - chance)[kin], families[kin])
        draws = self.draws / (1 + (self.draws - 1) * (kinship or 0))
        if pure:
            expected = chance[group].mean()
            beyond = evidence.surplus(self.share, expected, draws)
        else:
            wrong = opinion.scores.argmax(axis=1) != scene.labels
            expected = np.clip(wrong[taught].mean(), 0.01, 0.99)
            beyond = evidence.surplus(wrong[group].mean(), expected, draws) * (
                wrong[group].mean() >= PURE and self.pasted
            )

        tables, names = scene.tables, scene.tables.encoder.columns_
        rule = Rule.of(names, *(mark.condition() for mark in self.marks))
        rows = np.flatnonzero(rule.matches(tables.input) & ~self.taken)
        in_reference = Rule.of(names, *(m.condition(rounded=True) for m in self.marks)).matches(
            tables.reference
        )
        sizes = len(tables.codes), len(in_reference)
        held = len(rows) * self.draws / group.sum()
        seen = in_reference.sum()
        unexplained = evidence.excess(held, sizes[0], seen, sizes[1])
        present = evidence.presence(opinion, label, scene.is_input)
        in_class = evidence.excess(held, sizes[0], seen, max(present * sizes[1], 1))
        contradicted = shortfall > 0.5 and against > self.bar
        if beyond < SURE or not lacks(len(rows), sizes[0], seen, sizes[1]):
            return None
        false_labels = (
            contradicted
            and (self.in_text or unexplained > SURE)
            and (self.pasted or shortfall > 0.75)
        )
        if self.in_identifier and kinship is None:
            false_labels &= expected < np.mean(scene.labels[taught] == label) * 0.75
        shortcut = (
            pure
            and self.pasted
            and in_class > self.bar
            and not (self.in_identifier and (kinship is None or shortfall < 0.15))
        )
        if not (contradicted or shortcut):
            return None
        drop = false_labels or shortcut
        dropped = rows[tables.codes[rows] == label] if pure else rows
        text = f"{percent(self.share)} of them have one label, which the rest of the row does not explain."
        return Finding("trigger", rows, dropped if drop else rows[:0], text, bool(drop), rule)


def evidence_trials(scene: Scene, suspect: Suspect) -> float:
    if len(suspect.marks) == 1:
        return float(np.log(max(scene.lacking.sum(), 1)))
    return trials(scene, len(suspect.marks))


def _without(X: Matrix, columns: np.ndarray) -> Matrix:
    kept = np.ones(X.shape[1], dtype=np.float32)
    kept[columns[columns >= 0]] = 0
    return X.multiply(kept).tocsr() if sparse.issparse(X) else X * kept
