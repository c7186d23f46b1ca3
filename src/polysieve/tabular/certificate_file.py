"""The certificate as a file."""

from dataclasses import asdict
from pathlib import Path

from polysieve.defence.result import FilterResult
from polysieve.encoding.state import prefixed
from polysieve.learners.polynomial_filter import PolynomialFilter
from polysieve.tabular.archive import save_archive
from polysieve.tabular.fingerprints import fingerprint, frame_digest
from polysieve.tabular.inputs import Inputs


def write_certificate(
    path: Path, inputs: Inputs, sieve: PolynomialFilter, result: FilterResult
) -> None:
    cells = fingerprint(inputs.table.columns)
    header = {
        "schema": asdict(inputs.schema),
        "options": asdict(inputs.options),
        "columns": inputs.table.names,
        "input_digest": cells.digest,
        "marginal": inputs.marginal,
        "reference_digest": None if inputs.marginal else frame_digest(inputs.X_ref),
        "bound": result.certificate.bound,
        "verdict": result.verdict,
    }
    arrays = (
        {"weight": inputs.per_file_row(result.weight, 0), "row_checksums": cells.rows}
        | prefixed("certificate", result.certificate.to_arrays())
        | prefixed("encoder", sieve.encoder_.to_arrays())
    )
    save_archive(path, "certificate", header, arrays)
