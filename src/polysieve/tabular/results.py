"""The four files that `polysieve clean` writes."""

import logging
from pathlib import Path

import numpy as np
import pyarrow as pa

from polysieve.defence.result import FilterResult
from polysieve.learners.polynomial_filter import PolynomialFilter
from polysieve.tabular.certificate_file import write_certificate
from polysieve.tabular.csv_writer import text_column, write_own_csv
from polysieve.tabular.inputs import Inputs
from polysieve.tabular.outputs import CERTIFICATE, REPORT, ROWS, clean_name, result_paths
from polysieve.tabular.report.page import render_report
from polysieve.tabular.staging import check_targets, staged

_log = logging.getLogger(__name__)


def write_results(
    out: Path | str,
    inputs: Inputs,
    sieve: PolynomialFilter,
    result: FilterResult,
    overwrite: bool = False,
) -> None:
    targets = result_paths(out, inputs.table.path)
    check_targets(targets, overwrite, [inputs.table.path])
    _log.info("Writing to %s", out)
    with staged(targets, overwrite) as stage:
        keep = inputs.per_file_row(result.keep, False)
        inputs.table.write_rows(stage / clean_name(inputs.table.path), keep)
        _write_rows(stage / ROWS, inputs, result)
        (stage / REPORT).write_text(render_report(inputs, sieve, result), encoding="utf-8")
        write_certificate(stage / CERTIFICATE, inputs, sieve, result)


def _write_rows(path: Path, inputs: Inputs, result: FilterResult) -> None:
    table, schema = inputs.table, inputs.schema
    weight = inputs.per_file_row(result.weight, 0)
    findings = {
        "decision": pa.chunked_array([pa.array(["drop", "keep"]).take((weight > 0).astype(int))]),
        "weight": weight,
        "suspicion": inputs.per_file_row(np.floor(result.suspicion * 1e6) / 1e6, 0),
        "round": inputs.per_file_row(result.round, 0),
        "reason": text_column(inputs.per_file_row(result.reason.astype(object), "no label")),
    }
    others = [name for name in [schema.label, *inputs.carried] if name and name != schema.id]
    write_own_csv(
        path,
        [("row", np.arange(1, len(table) + 1))]
        + ([("id", table.column(schema.id))] if schema.id else [])
        + list(findings.items())
        + [(name, table.column(name)) for name in others],
    )
