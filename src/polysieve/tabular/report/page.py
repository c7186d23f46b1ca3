"""Gather what the report shows, and fill in its template."""

import base64
import hashlib
import html
import logging
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from polysieve import __version__
from polysieve.defence.bound.error_bound import ErrorBound
from polysieve.defence.certification import DESCRIBED_ROWS, describe_certificate
from polysieve.defence.describing.rules import standout_columns
from polysieve.defence.result import FilterResult, Group
from polysieve.encoding.table import sample_rows
from polysieve.learners.error_bound import bound_error
from polysieve.polynomials.threads import side_by_side
from polysieve.tabular import summary
from polysieve.tabular.invocation import Invocation
from polysieve.tabular.outputs import clean_name
from polysieve.tabular.report.charts import Chart, column_chart
from polysieve.tabular.report.listings import Listing, index_rows, list_rows
from polysieve.tabular.report.sources import Source, find_sources
from polysieve.tabular.sifting import Cleaning

_log = logging.getLogger(__name__)

_MOST_GROUPS = 40
_MOST_CHARTS = 6
_GROUP_CHARTS = 3
_EXAMPLE_ROWS = 5
_DECIDING_COLUMNS = 4
_DOUBTED_ROWS = 10
_LONGEST_TEXT = 1_000


def _bounded(value: object, most: int = _LONGEST_TEXT) -> str:
    """Keeps both ends of a text that is too long, as names often differ in their last part."""
    text = str(value)
    return text if len(text) <= most else f"{text[: most // 2]} … {text[-most // 2 :]}"


def _table_rows(listing: Listing) -> str:
    """As HTML. A loop in the template takes ten times as long."""
    return "\n".join("<tr><td>" + "<td>".join(map(html.escape, row)) for row in listing.rows)


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("polysieve.tabular.report", "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    count=summary.counted,
    percent=summary.fine_percent,
    decision=summary.decision,
    bounded=_bounded,
    table_rows=_table_rows,
)


@dataclass(frozen=True)
class Card:
    """All that the page says of one group."""

    group: Group
    facts: list[str]
    charts: list[Chart]
    examples: Listing
    commands: dict[str, Invocation]  # by what they do


def render_report(cleaning: Cleaning, run: Invocation) -> str:
    _log.info("Making the report")
    error_bound, certificate, page, facts = side_by_side(
        partial(_error_bound, cleaning),
        partial(_certificate, cleaning),
        partial(_TEMPLATES.get_template, "page.html"),
        partial(_facts, cleaning, run),
    )
    return page.render(facts, error_bound=error_bound, certificate=certificate)


def _facts(cleaning: Cleaning, run: Invocation) -> dict[str, Any]:
    inputs, sieve, result = cleaning
    kept = np.flatnonzero(result.keep)
    worst = _most_doubted(result)
    script = files(__package__).joinpath("lookup.js").read_text(encoding="utf-8")
    return {
        "cleaning": cleaning,
        "inputs": inputs,
        "result": result,
        "run": run,
        "outcome": summary.outcome(cleaning),
        "headline": summary.headline(cleaning),
        "kept": len(kept),
        "measured": summary.measured_error(cleaning),
        "cards": [
            _card(cleaning, g, run) for g in summary.main_groups(result.groups, _MOST_GROUPS)
        ],
        "index": index_rows(cleaning),
        "difference_charts": _charts(
            cleaning, summary.columns_of(result.differences)[:_MOST_CHARTS], kept
        ),
        "sources": _sources(cleaning, worst),
        "doubted": list_rows(cleaning, worst[:_DOUBTED_ROWS], inputs.features[:_DECIDING_COLUMNS]),
        "classes": summary.class_counts(cleaning),
        "unused": summary.unused_columns(cleaning),
        "encoder": sieve.encoder_,
        "clean_name": clean_name(run.train),
        "script": script,
        "script_digest": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "version": __version__,
    }


def _most_doubted(result: FilterResult) -> np.ndarray:
    """As many kept rows as are estimated to have a wrong label, the worst first."""
    kept = np.flatnonzero(result.keep)
    count = round((result.wrong_label_share or 0) * len(kept))
    if not count:
        return kept[:0]
    trust = -result.label_doubt[kept]
    # Only the rows up to the cut need sorting.
    near = np.flatnonzero(~(trust > np.partition(trust, count - 1)[count - 1]))
    return kept[near[np.argsort(trust[near], kind="stable")[:count]]]


def _sources(cleaning: Cleaning, doubted: np.ndarray) -> list[Source]:
    inputs, _, result = cleaning
    flags = {"dropped": ~result.keep, "kept with a doubted label": np.zeros_like(result.keep)}
    flags["kept with a doubted label"][doubted] = True
    explained = {name for group in result.groups if group.rule for name in group.rule.columns}
    if result.keep.all() and summary.outcome(cleaning) != "doubted":
        explained = set(inputs.features)  # even honest labels are doubted more in some regions
    return find_sources(inputs, flags, explained)


def _card(cleaning: Cleaning, group: Group, run: Invocation) -> Card:
    table, reference = cleaning.typed
    facts = [_labels(cleaning, group), summary.rule_count(cleaning, group)]
    if group.rule:
        columns = list(group.rule.columns)
        usual = np.count_nonzero(group.rule.matches(reference))
        facts.append(f"In the reference it matches {usual:,} of {len(cleaning.inputs.X_ref):,}.")
    else:
        encoder = cleaning.encoder
        columns = standout_columns(table, group.rows, reference, encoder.columns_, encoder.ignored_)
    commands = {}
    if group.overridden:
        commands["To leave it to the filter again"] = run.deciding(group.number, None)
    if len(group.dropped):
        commands["To keep all these rows"] = run.deciding(group.number, "keep")
    if len(group.dropped) < len(group.rows):
        commands["To drop all these rows"] = run.deciding(group.number, "drop")
    return Card(
        group,
        list(filter(None, facts)),
        _charts(cleaning, columns[:_GROUP_CHARTS], group.rows),
        list_rows(cleaning, _examples(cleaning, group), columns[:_DECIDING_COLUMNS]),
        commands,
    )


def _labels(cleaning: Cleaning, group: Group) -> str:
    if (y := cleaning.inputs.y) is None:
        return ""
    if cleaning.inputs.task == "regression":
        inside, overall = (summary.number(np.median(values), 4) for values in (y[group.rows], y))
        return f"Their median {cleaning.inputs.schema.label} is {inside}; the file's is {overall}."
    codes, classes = cleaning.inputs.classes
    shares = np.bincount(codes[group.rows]) / len(group.rows)
    share = "All" if shares.max() == 1 else summary.fine_percent(shares.max())
    return f"{share} are labelled “{classes[shares.argmax()]}”."


def _examples(cleaning: Cleaning, group: Group) -> np.ndarray:
    """The first dropped rows and the first kept ones, if the group has both."""
    keep = cleaning.result.keep[group.rows]
    dropped, kept = group.rows[~keep], group.rows[keep]
    dropped = dropped[: _EXAMPLE_ROWS - min(len(kept), 2)]
    return np.append(dropped, kept[: _EXAMPLE_ROWS - len(dropped)])


def _charts(cleaning: Cleaning, columns: list[str], rows: np.ndarray) -> list[Chart]:
    X, X_ref = cleaning.inputs.X, cleaning.inputs.X_ref
    charts = [column_chart(X[name], rows, X_ref[name]) for name in columns if name in X]
    return [chart for chart in charts if chart.telling]


def _error_bound(cleaning: Cleaning) -> ErrorBound | None:
    inputs, sieve, result = cleaning
    if inputs.y is None or inputs.task == "regression":
        return None
    if inputs.y_ref is None:
        return bound_error(sieve, result, inputs.y)
    rows = np.flatnonzero(pd.notna(inputs.y_ref))
    return bound_error(sieve, result, inputs.y, trusted=(rows, inputs.y_ref[rows]))


def _certificate(cleaning: Cleaning) -> str:
    inputs, sieve, result = cleaning
    Z, Z_ref = (
        sieve.encoder_.transform(table, sample_rows(len(table), DESCRIBED_ROWS))
        for table in (inputs.X, inputs.X_ref)
    )
    return describe_certificate(result.certificate, Z, Z_ref, result.keep)
