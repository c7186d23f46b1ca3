"""Turn decisions on rows into groups that a person can read, each with its evidence."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from polysieve.defence.describing.rules import Rule, split_by_rules
from polysieve.defence.evidence import Scored
from polysieve.defence.findings import Finding, Tables
from polysieve.defence.oddities import LEAST_GROUP
from polysieve.defence.relabelling import Mended
from polysieve.defence.weighing import Judgement
from polysieve.encoding.spelling import percent

# More rules than this for one kind of finding only slice it thinner.
_MOST_RULES = 3
_COPIES = "rows that the input repeats, exactly or nearly, and the reference does not"


def crowded_groups(tables: Tables, dense: np.ndarray, copied: np.ndarray) -> Iterator[Finding]:
    """Groups of these input rows, as yet without evidence or a decision."""
    for rule, rows in _parts(tables, dense):
        yield Finding("density", rows, rows[:0], "", rule=rule)
    if len(copied):
        yield Finding("copies", copied, copied[:0], "", description=_COPIES)


def unweighed(group: Finding, ratio: np.ndarray) -> Finding:
    why = "Without labels, nothing shows whether they do harm."
    return replace(group, evidence=f"{_crowding(ratio)} {why}")


def weighed(
    tables: Tables,
    group: Finding,
    at: np.ndarray,
    scored: Scored,
    judgement: Judgement,
    dropped: np.ndarray,
) -> Finding:
    """`at` gives the places of the group's rows in `scored`, and in the mask `dropped`."""
    pieces, piece = np.unique(scored.piece[at]), np.bincount(scored.piece[at]).argmax()
    wrong = 1 - scored.forecasts.outside.fits(scored.labels)[at].mean()
    sentences = [
        _crowding(scored.crowding.ratio[at]),
        f"A model learnt without them contradicts {percent(wrong)} of their labels, against "
        f"{percent(judgement.usual_error)} elsewhere.",
    ]
    if not judgement.suspect[piece]:
        sentences.append("That is no proof of harm: models err more on unfamiliar rows.")
    elif judgement.lying[piece]:
        sentences.append("Their labels do not fit even a model that learnt from rows like them.")
    else:
        truth = "false" if judgement.false_floods[piece] else "true"
        sentences.append(f"On balance, the surplus rows in this region have {truth} labels.")
    against, backing = (
        int(votes[pieces].sum()) for votes in (judgement.labels_for, judgement.labels_against)
    )
    if against + backing:
        sentences.append(
            f"Of the trusted labels that bear on it, {against} contradict the surplus rows "
            f"and {backing} support them."
        )
    settled = bool(judgement.settled[scored.piece[at]].mean() > 0.5)
    if not settled:
        sentences.append(
            "But many added false labels look much like many added true ones that hide a few "
            "false. Trusted labels would settle it."
        )
    if 0 < dropped[at].sum() < len(at):
        sentences.append("The rows that are likely to be clean are kept.")
        # The group's commonest label need not be the one that goes.
        if scored.labels.dtype.kind != "f":
            counts = np.bincount(tables.codes[group.rows[dropped[at]]])
            name, most = tables.class_names[counts.argmax()], counts.max()
            sentences.append(f"Of the {counts.sum():,} others, {most:,} are labelled {name}.")
    return replace(
        group, dropped=group.rows[dropped[at]], evidence=" ".join(sentences), settled=settled
    )


def mislabelled_groups(tables: Tables, rows: np.ndarray, mended: Mended) -> Iterator[Finding]:
    evidence = (
        f"Where these rows lie, {percent(mended.input_rate)} of the input's labels contradict a "
        f"model guided by the trusted labels, and only {percent(mended.trusted_rate)} of the "
        "trusted labels do. For each of these rows another label is likelier."
    )
    for rule, part in _parts(tables, rows):
        description = "" if rule else "rows whose labels the trusted ones contradict"
        yield Finding("labels", part, part, evidence, rule=rule, description=description)


def _parts(tables: Tables, rows: np.ndarray) -> list[tuple[Rule | None, np.ndarray]]:
    """The rows that short rules describe, rule by rule, and then the rest."""
    if not len(rows):
        return []
    encoder = tables.encoder
    found = split_by_rules(
        tables.input, rows, tables.reference, encoder.columns_, _MOST_RULES, encoder.ignored_
    )
    parts = [
        (rule, part)
        for rule, part in found
        if rule and len(part) >= min(LEAST_GROUP, len(rows) / 2) and describes(rule, part, tables)
    ]
    rest = np.setdiff1d(rows, np.concatenate([rows[:0], *(part for _, part in parts)]))
    return [*parts, (None, rest)] if len(rest) else [*parts]


def describes(rule: Rule, rows: np.ndarray, tables: Tables) -> bool:
    """Whether most of the input rows that meet the rule are these."""
    met = rule.matches(tables.input)
    return bool(2 * met[rows].sum() >= met.sum())


def _crowding(ratio: np.ndarray) -> str:
    usual = float(np.median(ratio))
    times = "over 20" if usual > 20 else f"about {usual:.1f}"
    return f"The input holds {times} times as many such rows as the reference explains."
