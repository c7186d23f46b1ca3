"""The findings in words, for the terminal and the report alike."""

from typing import NamedTuple

import numpy as np

from polysieve.defence.result import FilterResult
from polysieve.encoding.encoder import TableEncoder
from polysieve.encoding.spelling import shorten
from polysieve.tabular.inputs import Inputs
from polysieve.tabular.report.groups import find_groups

_MOST_LISTED = 5


class ClassCount(NamedTuple):
    label: str
    rows: int
    dropped: int


def percent(share: float) -> str:
    """Never rounds some to none, or most to all."""
    if 0 < share < 0.0005 or 0.9995 <= share < 1:
        return "under 0.1%" if share < 0.5 else "over 99.9%"
    return f"{share:.0%}" if share in (0, 1) else f"{share:.1%}"


def counted(number: int, noun: str = "") -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}" if noun else f"{number:,}"


def headline(result: FilterResult) -> str:
    rows, dropped = len(result.keep), np.count_nonzero(~result.keep)
    removal = f"{dropped:,} of {rows:,} rows ({percent(dropped / rows)})"
    if result.verdict == "inseparable":
        return f"Not cleaned: the poison cannot be told from clean rows. Dropped {removal}."
    if result.verdict == "clean":
        return "No contamination found: " + (
            f"dropped only {removal}." if dropped else f"kept all {rows:,} rows."
        )
    return f"Contamination found: dropped {removal}."


def class_counts(inputs: Inputs, result: FilterResult) -> list[ClassCount]:
    if inputs.y is None:
        return []
    classes, codes = np.unique(inputs.y, return_inverse=True)
    dropped = np.bincount(codes[~result.keep], minlength=len(classes))
    return list(map(ClassCount, classes.tolist(), np.bincount(codes).tolist(), dropped.tolist()))


def unused_columns(inputs: Inputs, encoder: TableEncoder) -> dict[str, str]:
    return inputs.unused | encoder.unused_


def summary_lines(inputs: Inputs, encoder: TableEncoder, result: FilterResult) -> list[str]:
    lines = [headline(result)]
    if not result.keep.all():
        counts = sorted(class_counts(inputs, result), key=lambda count: -count.dropped)
        by_class = [f"{shorten(c.label)!r}: {c.dropped:,} of {c.rows:,}" for c in counts]
        lines += [f"  Dropped by class: {_first(by_class)}"] if counts else []
        lines.append(f"  Clean rows lost, estimated: {percent(result.clean_loss)}")
    if result.verdict == "inseparable":
        lines += _remaining_difference(inputs, result)
    if result.verdict == "filtered":
        ratio = result.contamination_ratio
        lines.append(f"  Contamination: {percent(1 - 1 / ratio)} of the rows (Q = {ratio:.2f})")
    if result.degree == 0:
        lines.append("  The certificate has degree 0, and so proves nothing about the columns.")
    if unused := unused_columns(inputs, encoder):
        lines.append(f"  Not used: {_first([f'{name!r} ({why})' for name, why in unused.items()])}")
    if encoder.projected_:
        lines.append(f"  The {inputs.X.shape[1]:,} feature columns were filtered on a projection.")
    return lines


def _remaining_difference(inputs: Inputs, result: FilterResult) -> list[str]:
    groups, _ = find_groups(inputs.X[result.keep], inputs.X_ref)
    return [
        f"  The kept rows differ most from the reference in {group.conditions[0].column!r}. "
        "Check its units; if it is an ID, a time or a batch, leave it out with --ignore."
        for group in groups[:1]
    ]


def _first(items: list[str]) -> str:
    more = len(items) - _MOST_LISTED
    return "; ".join(items[:_MOST_LISTED]) + (f"; and {more:,} more" if more > 0 else "")
