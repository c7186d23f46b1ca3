"""Number the defence's findings, apply the user's decisions, and give the verdict."""

from collections.abc import Sequence

import numpy as np

from polysieve.defence.describing.rules import describe, fit_rule
from polysieve.defence.findings import Finding, Tables
from polysieve.defence.grouping import describes
from polysieve.defence.result import Decision, Group, Verdict

# A clean file may lose this share to extreme values and still be called clean.
_NEGLIGIBLE = 0.002
_REASONS = {
    "extreme": "a value far outside the reference's range",
    "copies": "one of more copies than the reference explains",
    "density": "in an over-represented region whose labels do harm",
    "trigger": "a value or word that the reference lacks, tied to a label",
    "direction": "in a tight group that the reference lacks, with a label that does not fit",
    "labels": "a label that the trusted labels contradict",
}


def number_groups(
    findings: list[Finding], tables: Tables, keep_groups: Sequence[int], drop_groups: Sequence[int]
) -> list[Group]:
    for number in (*keep_groups, *drop_groups):
        if number not in range(1, len(findings) + 1):
            found = f"groups 1 to {len(findings)}"
            found = {0: "no groups", 1: "only group 1"}.get(len(findings), found)
            raise ValueError(f"There is no group {number!r}: this run has {found}.")
        if number in keep_groups and number in drop_groups:
            raise ValueError(f"Group {number} cannot be both kept and dropped.")
    groups = []
    for number, finding in enumerate(findings, start=1):
        rows, rule, words = finding.rows, finding.rule, finding.description
        arguments = tables.input, rows, tables.reference, tables.encoder.columns_
        if not (rule or words):
            rule = fit_rule(*arguments, tables.encoder.ignored_)
            rule = rule if rule and describes(rule, rows, tables) else None
        rule = rule and rule.shortened(tables.input, tables.reference)
        words = words or (rule.text if rule else describe(*arguments, tables.encoder.ignored_))
        asked = number in keep_groups or number in drop_groups
        dropped = (rows if number in drop_groups else rows[:0]) if asked else finding.dropped
        decision: Decision = (
            "drop" if len(dropped) == len(rows) else "trim" if len(dropped) else "keep"
        )
        groups.append(
            Group(
                number=number,
                description=words,
                rows=rows,
                evidence=finding.evidence,
                decision=decision,
                kind=finding.kind,
                dropped=dropped,
                settled=finding.settled or asked,
                overridden=asked,
                rule=rule,
            )
        )
    return groups


def by_row(groups: list[Group], rows: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's group, whether it stays, and why not."""
    number, keep = np.zeros(rows, dtype=int), np.ones(rows, dtype=bool)
    reason = np.full(rows, "", dtype=object)
    for group in groups:
        number[group.rows], keep[group.dropped] = group.number, False
        why = "dropped on request" if group.overridden else _REASONS[group.kind]
        reason[group.dropped] = f"{why} (group {group.number})"
    if not keep.any():
        raise ValueError("Dropping these groups would leave no rows.")
    return number, keep, reason


def verdict(groups: list[Group], keep: np.ndarray, differs: bool) -> Verdict:
    if not all(group.settled for group in groups):
        return "inseparable"
    accidents = sum(len(g.dropped) for g in groups if g.kind == "extreme" and not g.overridden)
    if np.count_nonzero(~keep) > min(accidents, _NEGLIGIBLE * len(keep)):
        return "filtered"
    return "differs" if differs or any(len(g.dropped) < len(g.rows) for g in groups) else "clean"
