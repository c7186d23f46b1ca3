"""Turn decisions on rows into groups that a person can read, each with its evidence."""

from collections.abc import Callable, Iterator

import numpy as np

from polysieve.defence.conditions import percent
from polysieve.defence.findings import Finding, Tables
from polysieve.defence.relabelling import Mended
from polysieve.defence.result import Kind
from polysieve.defence.rules import Rule, split_by_rules
from polysieve.defence.weighing import Judgement, Scored

# More rules than this for one kind of finding only slice it thinner.
_MOST_RULES = 3
_COPIES = "rows that the input repeats, exactly or nearly, and the reference does not"


def crowded_groups(
    tables: Tables,
    positions: np.ndarray,
    members: np.ndarray,
    copied: np.ndarray,
    finding: Callable[[Kind, np.ndarray], Finding],
) -> Iterator[Finding]:
    """Masks are over `positions`, and `finding` is given indices into them."""
    from dataclasses import replace

    for rule, rows in _parts(tables, positions[members & ~copied]):
        yield replace(finding("density", np.searchsorted(positions, rows)), rule=rule)
    if (members & copied).any():
        yield replace(finding("copies", np.flatnonzero(members & copied)), description=_COPIES)


def unweighed(kind: Kind, rows: np.ndarray, ratio: np.ndarray, why: str) -> Finding:
    return Finding(kind, rows, rows[:0], f"{_crowding(ratio)} {why}")


def weighed(
    kind: Kind,
    rows: np.ndarray,
    positions: np.ndarray,
    scored: Scored,
    judgement: Judgement,
    dropped: np.ndarray,
) -> Finding:
    """`rows` index `positions`, `scored` and the mask `dropped`."""
    pieces, piece = np.unique(scored.piece[rows]), np.bincount(scored.piece[rows]).argmax()
    outside = scored.forecasts.outside
    fits, calm = outside.fits(scored.labels), ~scored.crowding.crowded & scored.pool.is_input
    usual = f", against {percent(1 - fits[calm].mean())} elsewhere" if calm.any() else ""
    sentences = [
        _crowding(scored.crowding.ratio[rows]),
        f"A model learnt without them contradicts {percent(1 - fits[rows].mean())} of their "
        f"labels{usual}.",
    ]
    if not judgement.suspect[piece]:
        sentences.append("That is no sign of harm, as models err more on unfamiliar rows.")
    elif judgement.lying[piece]:
        sentences.append("Their labels do not fit even a model that learnt from rows like them.")
    elif judgement.false_floods[piece]:
        sentences.append("The rows around them favour other labels than the commonest ones here.")
    else:
        sentences.append("The rows around them do not show the commonest labels here to be false.")
    against, backing = (
        int(votes[pieces].sum()) for votes in (judgement.labels_for, judgement.labels_against)
    )
    if against + backing:
        sentences.append(
            f"Of the trusted labels that bear on it, {against} contradict the commonest labels "
            f"and {backing} support them."
        )
    settled = judgement.settled[scored.piece[rows]].mean() > 0.5
    if not settled:
        sentences.append(
            "A flood of false labels would look much like a flood of true ones that hides some "
            "lies. Trusted labels would settle it."
        )
    if 0 < dropped[rows].sum() < len(rows):
        sentences.append("The rows that pass for the region's clean ones stay.")
    evidence = " ".join(sentences)
    return Finding(kind, positions[rows], positions[rows[dropped[rows]]], evidence, bool(settled))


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
    if not len(rows):
        return []
    encoder = tables.encoder
    return split_by_rules(
        tables.input, rows, tables.reference, encoder.columns_, _MOST_RULES, encoder.ignored_
    )


def _crowding(ratio: np.ndarray) -> str:
    usual = float(np.median(ratio))
    times = "over 20" if usual > 20 else f"about {usual:.1f}"
    return f"The input holds {times} times as many such rows as the reference explains."
