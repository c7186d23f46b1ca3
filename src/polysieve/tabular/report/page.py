"""Gather what the report shows, and fill in its template."""

from collections import Counter
from dataclasses import dataclass

import jinja2
import numpy as np

from polysieve import __version__
from polysieve.defence.result import FilterResult, Round
from polysieve.encoding.cells import as_text
from polysieve.encoding.spelling import shorten
from polysieve.learners.polynomial_filter import PolynomialFilter
from polysieve.tabular.inputs import Inputs
from polysieve.tabular.outputs import clean_name
from polysieve.tabular.report.charts import Chart, category_chart, number, number_chart
from polysieve.tabular.report.groups import Group, find_groups
from polysieve.tabular.summary import class_counts, counted, headline, percent, unused_columns

_EXAMPLE_ROWS = 6
_EXAMPLE_COLUMNS = 5
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("polysieve.tabular.report", "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(count=counted, percent=percent, number=number, short=shorten)


@dataclass(frozen=True)
class Finding:
    group: Group
    reference_share: float
    kept_alike: int
    label: str | None  # the commonest among the group's rows
    label_share: float


@dataclass(frozen=True)
class Cut:
    number: int
    round: Round
    reasons: list[tuple[str, int]]
    findings: list[Finding]
    ungrouped: int
    columns: list[str]
    charts: list[Chart]
    example_names: list[str]
    examples: list[list[str]]


def render_report(inputs: Inputs, sieve: PolynomialFilter, result: FilterResult) -> str:
    certificate, kept = result.certificate, int(result.keep.sum())
    rounds = enumerate(result.rounds, start=1)
    return _TEMPLATES.get_template("page.html").render(
        inputs=inputs,
        result=result,
        headline=headline(result),
        rows=len(result.keep),
        kept=kept,
        classes=class_counts(inputs, result),
        cuts=[_cut(inputs, result, number, cut) for number, cut in rounds if len(cut.removed)],
        differences=_differences(inputs, result) if result.verdict == "inseparable" else [],
        unused=unused_columns(inputs, sieve.encoder_),
        projected=sieve.encoder_.projected_,
        encoded_width=len(sieve.encoder_.sources_),
        ratio_given=sieve.contamination_ratio != "auto",
        bound=certificate.bound * certificate.m / max(kept, 1),
        clean_name=clean_name(inputs.table.path),
        version=__version__,
    )


def _cut(inputs: Inputs, result: FilterResult, position: int, cut: Round) -> Cut:
    groups, columns = find_groups(inputs.X.iloc[cut.removed], inputs.X_ref)
    members = [cut.removed[group.rows] for group in groups]
    rest = np.setdiff1d(cut.removed, np.concatenate([[], *members]))
    # A few of the most suspicious rows of each group.
    each = max(_EXAMPLE_ROWS // max(len(groups), 1), 2)
    chosen = [
        rows[np.argsort(-result.suspicion[rows], kind="stable")[:each]]
        for rows in members or [rest]
    ]
    shown = np.flatnonzero(inputs.labelled)[np.concatenate(chosen)]
    names = [name for name in (inputs.schema.id, inputs.schema.label) if name]
    names += columns[:_EXAMPLE_COLUMNS]
    cells = [as_text(inputs.table.column(name).take(shown)).to_pylist() for name in names]
    return Cut(
        number=position,
        round=cut,
        reasons=Counter(result.reason[cut.removed].tolist()).most_common(3),
        findings=[_finding(inputs, result, cut, group) for group in groups],
        ungrouped=len(rest),
        columns=columns,
        charts=_charts(inputs, result, cut, columns[: 2 if len(groups) <= 2 else 5]),
        example_names=names,
        examples=[list(row) for row in zip(map(str, shown + 1), *cells, strict=True)],
    )


def _finding(inputs: Inputs, result: FilterResult, cut: Round, group: Group) -> Finding:
    label, count = None, 0
    if inputs.y is not None:
        label, count = Counter(inputs.y[cut.removed[group.rows]].tolist()).most_common(1)[0]
    kept_alike = int((group.matches(inputs.X) & result.keep).sum())
    share = group.matches(inputs.X_ref).mean()
    return Finding(group, share, kept_alike, label, count / len(group.rows))


def _charts(inputs: Inputs, result: FilterResult, cut: Round, columns: list[str]) -> list[Chart]:
    parts, clean_rows = [np.flatnonzero(result.keep), cut.removed], result.certificate.m
    scores = [*(cut.scores[rows] for rows in parts), cut.reference_scores]
    score_chart = number_chart("The cut's score", scores, clean_rows, cut.threshold)
    return [*_column_charts(inputs, columns, parts, clean_rows), score_chart]


def _differences(inputs: Inputs, result: FilterResult) -> list[Chart]:
    """Where the rows that were kept still differ most from the reference."""
    kept = np.flatnonzero(result.keep)
    _, columns = find_groups(inputs.X.iloc[kept], inputs.X_ref)
    return _column_charts(inputs, columns[:3], [kept, kept[:0]], len(kept))


def _column_charts(
    inputs: Inputs, columns: list[str], parts: list[np.ndarray], clean_rows: float
) -> list[Chart]:
    charts = []
    for name in columns:
        cells = [*(inputs.X[name].iloc[rows] for rows in parts), inputs.X_ref[name]]
        if cells[0].dtype.kind == "f":
            charts.append(number_chart(name, [part.to_numpy() for part in cells], clean_rows))
        else:
            charts.append(category_chart(name, cells, clean_rows))
    return charts
