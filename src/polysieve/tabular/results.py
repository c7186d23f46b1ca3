"""The files that `polysieve clean` writes."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from polysieve.defence.result import FilterResult
from polysieve.polynomials.threads import block_threads, side_by_side
from polysieve.tabular.certificate_file import write_certificate
from polysieve.tabular.csv_writer import coded_column, write_own_csv
from polysieve.tabular.inputs import Inputs
from polysieve.tabular.invocation import Invocation
from polysieve.tabular.outputs import CERTIFICATE, REPORT, ROWS, clean_name, result_paths
from polysieve.tabular.report.page import render_report
from polysieve.tabular.review import keep_copy, place_review, write_review
from polysieve.tabular.sifting import Cleaning
from polysieve.tabular.staging import staged

_log = logging.getLogger(__name__)


def write_results(cleaning: Cleaning, run: Invocation) -> None:
    inputs, _, result = cleaning
    answers, questions = cleaning.answers, cleaning.questions
    review = cleaning.review = place_review(Path(run.out), inputs, answers, run.overwrite)
    if len(questions):
        cleaning.next_round = str(run.answering(review))
    elif all(source == run.reference for source in run.reference_labels):
        answers = np.full_like(answers, None)  # there is no next round to carry them to
    targets, keep = result_paths(run.out, run.train), inputs.per_file_row(result.keep, False)
    # The threads end before the unfinished folder is removed.
    with staged([review, *targets], run.overwrite) as stage, block_threads():

        def write_report() -> None:
            page = render_report(cleaning, run)
            (stage / REPORT).write_text(page, encoding="utf-8", errors="backslashreplace")

        def write_tables() -> None:
            _log.info("Writing to %s", run.out)
            write_review(stage / review.name, inputs, questions, answers)
            inputs.table.write_rows(stage / clean_name(run.train), keep)
            _write_rows(stage / ROWS, inputs, result)
            write_certificate(stage / CERTIFICATE, inputs, cleaning.encoder, result)

        side_by_side(write_tables, write_report)
        keep_copy(review, stage / review.name, inputs)


def _write_rows(path: Path, inputs: Inputs, result: FilterResult) -> None:
    table, schema = inputs.table, inputs.schema
    weight = inputs.per_file_row(result.keep.astype(np.int8), 0)
    group = inputs.per_file_row(result.group, 0)
    dropped, reasons = np.flatnonzero(~result.keep), np.ones(len(result.keep), dtype=np.int32)
    codes, wordings = pd.factorize(result.reason[dropped])
    reasons[dropped] = codes + 2
    descriptions = [""] * (group.max() + 1)
    for each in result.groups:
        descriptions[each.number] = each.description
    doubt = inputs.per_file_row(result.label_doubt.round(4), np.nan)
    findings = {
        "decision": coded_column(["drop", "keep"], weight),
        "weight": weight,
        "suspicion": inputs.per_file_row(np.floor(result.suspicion * 1e6) / 1e6, 0),
        "round": inputs.per_file_row(result.round, 0),
        "reason": coded_column(["no label", "", *wordings], inputs.per_file_row(reasons, 0)),
    }
    codes, suggestions = pd.factorize(np.array([*map(str, result.suggested.values())], object))
    suggested = np.zeros(len(result.keep), dtype=np.int32)
    suggested[list(result.suggested)] = codes + 1
    details = {
        "group": group,
        "group_description": coded_column(descriptions, group),
        "label_doubt": pa.chunked_array([pa.array(doubt, from_pandas=True)]),
        "suggested_label": coded_column(["", *suggestions], inputs.per_file_row(suggested, 0)),
    }
    others = [name for name in [schema.label, *inputs.carried] if name and name != schema.id]
    write_own_csv(
        path,
        [("row", np.arange(1, len(table) + 1))]
        + ([("id", table.column(schema.id))] if schema.id else [])
        + list(findings.items())
        + [(name, table.column(name)) for name in others]
        + [(name + " (polysieve)" * (name in others), cells) for name, cells in details.items()],
    )
