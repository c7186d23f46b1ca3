"""Weigh each suspect mark: a backdoor, or a harmless difference between the two files."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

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
from polysieve.encoding.spelling import percent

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
        case = _Trigger(scene, suspect, taken, fellows)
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


class _Charge(NamedTuple):
    """What is odd about a group's labels."""

    label: int  # the commonest
    one_label: bool
    accused: np.ndarray
    opinion: Opinion  # learnt without the group
    text: str


@dataclass(frozen=True)
class _Trigger:
    scene: Scene
    suspect: Suspect
    taken: np.ndarray
    fellows: np.ndarray  # the rows of all suspects

    @cached_property
    def marks(self) -> list[Mark]:
        return [self.scene.marks.marks[j] for j in self.suspect.marks]

    @cached_property
    def group(self) -> np.ndarray:
        return self.scene.mask(self.suspect.holders) & self.scene.free(self.taken)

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
        return evidence.likeness(rest, group, scene.labels, self.others) < _ALIKE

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
        if not (charge := self.charge(rng)):
            return None
        scene, tables = self.scene, self.scene.tables
        names, marks = tables.encoder.columns_, self.phrase(charge.accused, charge.opinion)
        rule = Rule.of(names, *(mark.condition() for mark in marks))
        nearly = Rule.of(names, *map(scene.whole.as_rounded, marks))
        rows = np.flatnonzero(rule.matches(tables.input) & ~self.taken)
        seen = nearly.matches(tables.reference).sum()
        if not lacks(len(rows), len(tables.codes), seen, tables.reference.shape[0]):
            return None
        if not (verdict := self.verdict(charge, len(marks), len(rows), seen)):
            return None
        drop, remark = verdict
        text = f"{charge.text} The reference has {seen:,} such row{'s' * int(seen != 1)}.{remark}"
        dropped = rows[tables.codes[rows] == charge.label] if charge.one_label else rows
        return Finding("trigger", rows, dropped if drop else rows[:0], text, drop, rule)

    def charge(self, rng: np.random.Generator) -> _Charge | None:
        """One label fills the group, or nearly all of its labels are false, beyond chance."""
        scene, group = self.scene, self.group
        label = int(np.bincount(scene.labels[group]).argmax())
        share = np.mean(scene.labels[group] == label)
        opinion, correlation = self.opinion(label, rng)
        independent = self.draws / (1 + (self.draws - 1) * correlation)
        if one_label := bool(share >= PURE):
            accused, expected = group & (scene.labels == label), opinion.chance(label)[group].mean()
            text = f"{percent(share)} are labelled {scene.tables.class_names[label]}"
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
        text += f", where a model of the other rows expects {percent(expected)}."
        return _Charge(label, one_label, accused, opinion, text)

    def verdict(self, charge: _Charge, marks: int, rows: int, seen: int) -> tuple[bool, str] | None:
        """Whether to drop or to doubt, with a remark; or None to acquit.

        The rule has so many `marks`, and matches `rows` of the input and `seen` of the reference.
        """
        scene, opinion = self.scene, charge.opinion
        inputs, references = len(scene.tables.codes), scene.tables.reference.shape[0]
        held, bar = rows * self.draws / self.group.sum(), SURE + self.suspect.trials
        # A reference with few rows of the label is bound to lack what goes with the label.
        comparable = opinion.presence(charge.label, scene.is_input) * references + 1
        shortcut = (
            charge.one_label
            and self.pasted
            and not self.in_identifier
            and evidence.excess(held, inputs, seen, comparable) > bar
            and not (self.in_text and replaces_a_word(scene, self.suspect))
        )
        shortfall = opinion.shortfall[charge.accused].mean()
        against = evidence.contradiction(opinion.surprise[charge.accused].mean(), self.draws)
        absent = evidence.excess(held, inputs, seen, references)
        if not (shortfall > FALSE and against > max(SURE, bar - absent)):
            remark = " The labels may be true, but a model would learn to go by this alone."
            return (True, remark) if shortcut else None
        glaring = shortfall > ALL_FALSE and against > 2 * bar and self.draws > 2 * LEAST_ROWS
        # One column can rightly overrule a row, so its absence from the reference must be no
        # accident, and among the many sets accidents are common. One word of a message cannot.
        unexplained = self.in_text or absent > (SURE if glaring or marks == 1 else 2 * SURE)
        plain = shortfall > ALL_FALSE or (self.pasted and not self.in_identifier)
        if shortcut or (unexplained and plain):
            return True, ""
        # A doubt fails the whole run, so it takes nearly all that a drop does.
        remark = " They may be a backdoor, or a real effect that the reference misses."
        return (False, remark) if glaring else None

    def phrase(self, accused: np.ndarray, opinion: Opinion) -> list[Mark]:
        """The marks, and the other words of their phrase if that spares only honest uses."""
        scene, marks = self.scene, self.marks
        shares = (accused @ scene.marks.held) * scene.lacking / accused.sum()
        for j in np.argsort(-shares, kind="stable")[:_PHRASE_WORDS] if self.in_text else ():
            mark, holds = scene.marks.marks[j], scene.mask(scene.marks.holders(j))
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
