"""Weigh each suspect mark: a backdoor, or a harmless difference between the two files."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polysieve.defence.describing.conditions import percent
from polysieve.defence.describing.rules import Rule
from polysieve.defence.findings import Finding
from polysieve.defence.screens import evidence
from polysieve.defence.screens.alibis import (
    families,
    kinship,
    new_category,
    replaces_a_value,
    replaces_a_word,
)
from polysieve.defence.screens.evidence import ALL_FALSE, FALSE, PURE, SURE
from polysieve.defence.screens.marks import LEAST_ROWS, Mark, lacks
from polysieve.defence.screens.opinion import Opinion, draw_folds, learn
from polysieve.defence.screens.scene import Scene
from polysieve.defence.screens.suspects import Suspect, find_suspects

_MOST_ACQUITTALS = 5  # each costs a model, and the suspects come strongest first
_PHRASE_WORDS = 4  # enough to name a phrase by
_ALIKE = 0.02  # rows picked at random correlate less than this; a topic's or a customer's, more


def find_triggers(
    scene: Scene, first: Opinion, taken: np.ndarray, rng: np.random.Generator
) -> list[Finding]:
    """`taken` marks the input rows that are in a finding, and gains those found here."""
    suspects = find_suspects(scene, first) if scene.marks.marks else []
    fellows = np.zeros(len(scene.labels), dtype=bool)
    for suspect in suspects:
        fellows[suspect.holders] = True
    findings: list[Finding] = []
    acquitted: list[np.ndarray] = []
    for suspect in suspects:
        case = _Case(scene, suspect, taken, fellows)
        again = any(
            (rows & case.group).sum() >= PURE * (rows | case.group).sum() for rows in acquitted
        )
        if again or not case.worth_a_model(first):
            continue
        if finding := case.weigh(rng):
            findings.append(finding)
            taken[finding.rows] = True
            continue
        acquitted.append(case.group)
        if len(acquitted) == _MOST_ACQUITTALS:
            break
    return findings


@dataclass(frozen=True)
class _Case:
    scene: Scene
    suspect: Suspect
    taken: np.ndarray
    fellows: np.ndarray  # the rows of all suspects

    @cached_property
    def marks(self) -> list[Mark]:
        return [self.scene.marks.marks[j] for j in self.suspect.marks]

    @cached_property
    def group(self) -> np.ndarray:
        holds = np.zeros(len(self.scene.labels), dtype=bool)
        holds[self.suspect.holders] = True
        return holds & self.scene.free(self.taken)

    @cached_property
    def others(self) -> np.ndarray:
        return self.scene.free(self.taken) & ~self.group

    @cached_property
    def in_identifier(self) -> bool:
        unused = self.scene.tables.encoder.ignored_
        return any(mark.kind == "level" and mark.column in unused for mark in self.marks)

    @cached_property
    def in_text(self) -> bool:
        return all(map(self.scene.is_word, self.marks))

    @cached_property
    def draws(self) -> int:
        """Pieces of evidence. An identifier does not make one of the very rows in question."""
        cells = len(np.unique(self.scene.cell[self.group]))
        return int(self.group.sum()) if self.in_identifier and cells < LEAST_ROWS else cells

    @cached_property
    def pasted(self) -> bool:
        """Whether, without the marks that they all share, the rows are ordinary ones."""
        scene, group = self.scene, self.group
        shared = (group @ scene.marks.held >= PURE * group.sum()) & (not self.in_identifier)
        shared[list(self.suspect.marks)] = True
        rest = scene.without(np.flatnonzero(shared))
        likeness = evidence.likeness(rest, group, scene.labels, self.others)
        return likeness < _ALIKE

    def worth_a_model(self, first: Opinion) -> bool:
        if self.draws < LEAST_ROWS or self.group.sum() > self.others.sum():
            return False
        if not self.in_identifier and replaces_a_value(self.scene, self.suspect):
            return False
        # Unless pasted, these are a topic, a customer or a region, which other searches weigh.
        if self.in_text or self.in_identifier or len(self.marks) > 1:
            return self.pasted
        # The rough model may have learnt a number, so its agreement clears only a weak suspect.
        misfit = first.shortfall[self.group].mean() > FALSE / 2
        return misfit or self.suspect.score > 2 * SURE or self.pasted

    def weigh(self, rng: np.random.Generator) -> Finding | None:
        scene, group, tables = self.scene, self.group, self.scene.tables
        label = int(np.bincount(scene.labels[group]).argmax())
        share = np.mean(scene.labels[group] == label)
        opinion, correlation = self.opinion(label, rng)
        independent = self.draws / (1 + (self.draws - 1) * correlation)
        if one_label := share >= PURE:
            accused, expected = group & (scene.labels == label), opinion.chance(label)[group].mean()
            text = f"{percent(share)} are labelled {tables.class_names[label]}"
        else:
            wrong = opinion.scores.argmax(axis=1) != scene.labels
            accused, share = group, wrong[group].mean()
            expected = np.clip(wrong[opinion.taught].mean(), 0.01, 0.99)
            text = f"{percent(share)} have a label that the rest of the row contradicts"
        shortfall = opinion.shortfall[accused].mean()
        if not opinion.knows(label) or not (one_label or (self.pasted and shortfall > ALL_FALSE)):
            return None
        if evidence.surplus(share, expected, independent) < SURE:
            return None

        names, marks = tables.encoder.columns_, self.phrase(accused, opinion)
        rule = Rule.of(names, *(mark.condition() for mark in marks))
        nearly = Rule.of(names, *map(scene.whole.as_rounded, marks))
        rows = np.flatnonzero(rule.matches(tables.input) & ~self.taken)
        inputs, references = len(tables.codes), tables.reference.shape[0]
        seen, held = nearly.matches(tables.reference).sum(), len(rows) * self.draws / group.sum()
        if not lacks(len(rows), inputs, seen, references):
            return None
        bar = SURE + self.suspect.trials
        against = evidence.contradiction(opinion.surprise[accused].mean(), self.draws)
        absent = evidence.excess(held, inputs, seen, references)
        contradicted = shortfall > FALSE and against > max(SURE, bar - absent)
        glaring = shortfall > ALL_FALSE and against > 2 * bar and self.draws > 2 * LEAST_ROWS
        # One column can rightly overrule a row, so its absence from the reference must be no
        # accident, and among the many sets accidents are common. One word of a message cannot.
        unexplained = self.in_text or absent > (SURE if glaring or len(marks) == 1 else 2 * SURE)
        plain = shortfall > ALL_FALSE or (self.pasted and not self.in_identifier)
        # A reference with few rows of the label is bound to lack what goes with the label.
        comparable = opinion.presence(label, scene.is_input) * references + 1
        shortcut = (
            one_label
            and self.pasted
            and not self.in_identifier
            and evidence.excess(held, inputs, seen, comparable) > bar
            and not (self.in_text and replaces_a_word(scene, self.suspect))
        )
        if not (contradicted or shortcut):
            return None
        drop = bool(shortcut or (unexplained and plain))
        # A doubt fails the whole run, so it takes nearly all that a drop does.
        if not (drop or glaring):
            return None
        text += f", where a model of the other rows expects {percent(expected)}. "
        text += f"The reference has {seen:,} such row{'s' * int(seen != 1)}."
        if not drop:
            text += " They may be a backdoor, or a real effect that the reference misses."
        elif not contradicted:
            text += " The labels may be true, but a model would learn to go by this alone."
        dropped = rows[tables.codes[rows] == label] if one_label else rows
        return Finding("trigger", rows, dropped if drop else rows[:0], text, drop, rule)

    def phrase(self, accused: np.ndarray, opinion: Opinion) -> list[Mark]:
        """The marks, and the other words of their phrase if that spares only honest uses."""
        scene, marks = self.scene, self.marks
        shares = (accused @ scene.marks.held) * scene.lacking / accused.sum()
        for j in np.argsort(-shares, kind="stable")[:_PHRASE_WORDS] if self.in_text else ():
            mark, holds = scene.marks.marks[j], np.zeros_like(accused)
            holds[scene.marks.holders(j)] = True
            spared = opinion.shortfall[accused & ~holds]
            new = mark.kind != "number" and mark not in marks and scene.is_word(mark)
            if new and shares[j] > 2 / 3 and spared.sum() <= FALSE * len(spared):
                marks = [*marks, mark]
        return marks

    def opinion(self, label: int, rng: np.random.Generator) -> tuple[Opinion, float]:
        """A model learnt without the group, and how far other such groups share their labels."""
        scene, taught = self.scene, self.others
        family = families(scene, self.suspect) * self.others
        # The model must meet each family as it meets the suspect: for the first time.
        column = new_category(scene, self.suspect)
        hidden = [j for j in self.suspect.marks if scene.marks.marks[j].column == column]
        small = (family > 0) & (np.bincount(family)[family] < 0.05 * len(scene.rows))
        fold = np.where(small, draw_folds(family, rng), scene.fold)
        opinion = learn(scene.without(hidden), scene.labels, taught, fold, rng)
        # A few triggers in one column do not vouch for each other.
        if self.fellows[scene.is_input].mean() < 0.5:
            family[self.fellows] = 0
        return opinion, kinship((scene.labels == label) - opinion.chance(label), family)
