"""Gather what the report shows, and fill in its template."""

from collections import Counter
from dataclasses import dataclass

import jinja2
import numpy as np

from polysieve import __version__
from polysieve.filtering.result import FilterResult, Round
from polysieve.learners.polynomial_filter import PolynomialFilter
from polysieve.tabular.csv_writer import as_text
from polysieve.tabular.inputs import Inputs
from polysieve.tabular.outputs import clean_name
from polysieve.tabular.report.charts import Chart, category_chart, number, number_chart
from polysieve.tabular.report.conditions import Description, describe
from polysieve.tabular.summary import class_counts, headline, percent, unused_columns
from polysieve.tabular.table import shorten

_COLUMN_CHARTS = 2
_EXAMPLE_ROWS = 5
_EXAMPLE_COLUMNS = 5


@dataclass(frozen=True)
class Cut:
    number: int
    round: Round
    reasons: list[tuple[str, int]]
    description: Description
    charts: list[Chart]
    example_names: list[str]
    examples: list[list[str]]


def render_report(inputs: Inputs, sieve: PolynomialFilter, result: FilterResult) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("polysieve.tabular.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(count="{:,}".format, percent=percent, number=number, short=shorten)
    certificate, kept = result.certificate, int(result.keep.sum())
    rounds = enumerate(result.rounds, start=1)
    return environment.get_template("page.html").render(
        inputs=inputs,
        result=result,
        headline=headline(result),
        rows=len(result.keep),
        kept=kept,
        classes=class_counts(inputs, result),
        cuts=[_cut(inputs, result, number, cut) for number, cut in rounds if len(cut.removed)],
        unused=unused_columns(inputs, sieve.encoder_),
        projected=sieve.encoder_.projected_,
        encoded_width=len(sieve.encoder_.sources_),
        ratio_given=sieve.contamination_ratio != "auto",
        bound=certificate.bound * certificate.m / max(kept, 1),
        clean_name=clean_name(inputs.table.path),
        version=__version__,
    )


def _cut(inputs: Inputs, result: FilterResult, position: int, cut: Round) -> Cut:
    X, X_ref = inputs.X, inputs.X_ref
    description = describe(X.iloc[cut.removed], X_ref)
    kept = np.flatnonzero(result.keep)
    parts = [kept, cut.removed]
    scores = [cut.scores[rows] for rows in parts]
    charts = [
        number_chart("the cut's score", [*scores, cut.reference_scores], len(kept), cut.threshold)
    ]
    for name in description.columns[:_COLUMN_CHARTS]:
        cells = [*(X[name].iloc[rows] for rows in parts), X_ref[name]]
        if X[name].dtype.kind == "f":
            charts.append(number_chart(name, [part.to_numpy() for part in cells], len(kept)))
        else:
            charts.append(category_chart(name, cells, len(kept)))

    ranked = cut.removed[np.argsort(-result.suspicion[cut.removed], kind="stable")]
    # Spread over the ranking, since the most suspicious rows tend to be alike.
    shown = np.flatnonzero(inputs.labelled)[ranked[:: -(-len(ranked) // _EXAMPLE_ROWS)]]
    names = [name for name in (inputs.schema.id, inputs.schema.label) if name]
    names += description.columns[:_EXAMPLE_COLUMNS]
    columns = [as_text(inputs.table.column(name).take(shown)).to_pylist() for name in names]
    examples = [list(row) for row in zip(map(str, shown + 1), *columns, strict=True)]
    reasons = Counter(result.reason[cut.removed].tolist()).most_common(3)
    return Cut(position, cut, reasons, description, [*charts[1:], charts[0]], names, examples)
