"""The findings in words, for the terminal and the report alike."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from polysieve.defence.comparing.differences import Difference
from polysieve.defence.defence import MANY_DOUBTED
from polysieve.defence.result import Group
from polysieve.encoding.spelling import percent, shorten
from polysieve.tabular.sifting import Findings

_MOST_LISTED = 5
_MOST_GROUPS = 10

fine_percent = partial(percent, decimals=1)


class ClassCount(NamedTuple):
    label: str
    rows: int
    dropped: int


def counted(count: int, noun: str = "") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}" if noun else f"{count:,}"


def number(value: float, digits: int = 3) -> str:
    """With no exponent where a person would write none, and no comma in a year."""
    if 10 ** (digits - 1) <= abs(value) < 1e7:
        return f"{value:,.0f}" if abs(value) >= 1e4 else f"{value:.0f}"
    return f"{value + 0.0:.{digits}g}"


def outcome(findings: Findings) -> str:
    """The verdict, unless it would mislead: then "unchecked", "doubted" or "overridden"."""
    result = findings.result
    if result.verdict in ("clean", "differs"):
        if result.unchecked:
            return "unchecked"
        if (result.wrong_label_share or 0) >= MANY_DOUBTED:
            return "doubted"
    if result.verdict != "inseparable" and any(group.overridden for group in result.groups):
        return "overridden"
    return result.verdict


def headline(findings: Findings) -> str:
    """Counts the rows of the file, as rows.csv and the clean file do."""
    inputs, result = findings.inputs, findings.result
    rows = len(inputs.table)
    dropped, unlabelled = rows - np.count_nonzero(result.keep), rows - len(result.keep)
    action = f"dropped {dropped:,} of {rows:,} rows ({fine_percent(dropped / rows)})"
    action = action if dropped else f"kept all {counted(rows, 'row')}"
    if unlabelled:
        action += f", {'all' if unlabelled == dropped else f'{unlabelled:,}'} for lack of a label"
    sentence = action.capitalize()
    doubt = "Labels in doubt"
    if result.verdict == "differs":
        doubt = "Differs from the reference, and labels are in doubt"
    return {
        "clean": f"No contamination found: {action}.",
        "differs": f"Differs from the reference, with no sign of harm: {action}.",
        "filtered": f"Contamination found: {action}.",
        "inseparable": f"Not cleaned: the poison cannot be told from clean rows. {sentence}.",
        "unchecked": f"Could not check: {result.unchecked.rstrip('.')}. {sentence}.",
        "doubted": f"{doubt}: about {result.wrong_label_share or 0:.0%} look wrong. {sentence}.",
        "overridden": f"With your decisions on the groups: {action}.",
    }[outcome(findings)]


def main_groups(groups: list[Group], most: int) -> list[Group]:
    """Those that lost most rows, and then the largest, in the order of their numbers."""
    ranked = sorted(groups, key=lambda group: (-len(group.dropped), -len(group.rows)))
    return sorted(ranked[:most], key=lambda group: group.number)


def decision(group: Group) -> str:
    rows, dropped = len(group.rows), len(group.dropped)
    text = f"dropped {dropped:,} of {rows:,} rows"
    if dropped in (0, rows):
        text = f"{'dropped' if dropped else 'kept'} {counted(rows, 'row')}"
    return text + (" as you asked" if group.overridden else "" if group.settled else ", in doubt")


def rule_count(findings: Findings, group: Group) -> str:
    """A rule sums a group up, and may take in other rows or miss some."""
    if group.rule is None:
        return ""
    met = group.rule.matches(findings.typed[0])
    total, inside = int(met.sum()), int(met[group.rows].sum())
    rows = counted(total, "row" if findings.inputs.labelled.all() else "labelled row")
    which = (
        "exactly this group" if total == inside == len(group.rows) else f"{inside:,} in this group"
    )
    return f"The rule matches {rows} of the file, {which}."


def measured_error(findings: Findings) -> str:
    if (measured := findings.result.measured) is None:
        return ""
    numeric = findings.inputs.task == "regression"
    cleaned, unfiltered = (
        number(error, 4) if numeric else fine_percent(error)
        for error in (measured.cleaned, measured.unfiltered)
    )
    name = "Mean absolute error" if numeric else "Error"
    labels = counted(measured.labels, "trusted label")
    return f"{name} measured on {labels}: {cleaned} with cleaning, {unfiltered} without."


def class_counts(findings: Findings) -> list[ClassCount]:
    """Those that lost most come first."""
    inputs, result = findings.inputs, findings.result
    if inputs.y is None or inputs.task == "regression":
        return []
    codes, classes = inputs.classes
    dropped = np.bincount(codes[~result.keep], minlength=len(classes))
    counts = map(ClassCount, classes.tolist(), np.bincount(codes).tolist(), dropped.tolist())
    return sorted(counts, key=lambda count: (-count.dropped, count.label))


def columns_of(differences: list[Difference]) -> list[str]:
    return list(dict.fromkeys(each.column for each in differences if each.column))


def unused_columns(findings: Findings) -> dict[str, str]:
    return findings.encoder.unused_ | findings.inputs.unused


def summary_lines(findings: Findings) -> list[str]:
    return [headline(findings), *(f"  {line}" for line in _details(findings) if line)]


def _details(findings: Findings) -> Iterator[str]:
    inputs, result = findings.inputs, findings.result
    for group in main_groups(result.groups, _MOST_GROUPS):
        yield f"Group {group.number}, {decision(group)}: {shorten(group.description, 400)}"
        if group.rule:
            yield f"  {rule_count(findings, group)}"
    if more := len(result.groups[_MOST_GROUPS:]):
        yield f"And {counted(more, 'more group')}."
    if result.verdict == "inseparable" and all(group.settled for group in result.groups):
        ratio = result.contamination_ratio
        yield f"--contamination-ratio {ratio:g} implies more poison than was found."
    if inputs.y is None and any(group.decision == "keep" for group in result.groups):
        yield "Without --label, few groups can be shown to do harm. To drop one, give --drop-group."
    if not result.keep.all() and (counts := class_counts(findings)):
        by_class = [f"{shorten(c.label)!r}: {c.dropped:,} of {c.rows:,}" for c in counts]
        yield f"Dropped by class: {_first(by_class)}"
    for difference in result.differences[:_MOST_LISTED]:
        yield f"Differs: {difference.text}"
    if rest := columns_of(result.differences[_MOST_LISTED:]):
        yield f"Also differs in: {_first([repr(name) for name in rest])}"
    if result.unchecked and outcome(findings) != "unchecked":
        yield f"Could not check in full: {result.unchecked.rstrip('.')}."
    if result.wrong_label_share:
        share = fine_percent(result.wrong_label_share)
        yield f"Labels that look wrong: an estimated {share} of those kept. rows.csv scores each."
    if result.trusted_labels:
        yield f"Used {counted(result.trusted_labels, 'trusted label')}."
    yield measured_error(findings)
    if result.degree == 0:
        yield "The certificate has degree 0, and so proves nothing about the columns."
    if unused := unused_columns(findings):
        yield f"Not used: {_first([f'{name!r} ({why})' for name, why in unused.items()])}"
    if findings.encoder.projected_:
        yield f"The {len(inputs.features):,} feature columns were filtered on a projection."


def _first(items: list[str]) -> str:
    more = len(items) - _MOST_LISTED
    return "; ".join(items[:_MOST_LISTED]) + (f"; and {more:,} more" if more > 0 else "")
