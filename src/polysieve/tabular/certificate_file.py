"""The certificate as a file: a claim, the weights that prove it, and digests of the two tables."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from polysieve.encoding.encoder import TableEncoder
from polysieve.encoding.schema import Schema
from polysieve.encoding.state import prefixed, section
from polysieve.filtering.certificate import Certificate
from polysieve.tabular.archive import damaged, load_archive, save_archive
from polysieve.tabular.fingerprints import frame_digest
from polysieve.tabular.inputs import Inputs
from polysieve.tabular.options import ReadOptions

if TYPE_CHECKING:  # `verify` starts sooner without the defence
    from polysieve.defence.result import FilterResult


@dataclass(frozen=True)
class StoredCertificate:
    """What a file says. It is well formed, and none of it is to be believed."""

    path: Path
    intact: bool
    written_by: str
    verdict: str
    schema: Schema
    options: ReadOptions
    columns: list[str]
    input_digest: str
    row_checksums: np.ndarray
    marginal: str | None
    frozen_stream: bool  # False if the marginal was drawn from numpy's default generator
    reference_digest: str | None
    weight: np.ndarray
    bound: float
    certificate: Certificate
    encoder: dict[str, np.ndarray]


def write_certificate(
    path: Path, inputs: Inputs, encoder: TableEncoder, result: "FilterResult"
) -> None:
    cells = inputs.table.fingerprint
    header = {
        "schema": asdict(inputs.schema),
        "options": asdict(inputs.options),
        "columns": inputs.table.names,
        "input_digest": cells.digest,
        "marginal": inputs.marginal,
        "frozen_stream": True,
        "reference_digest": None if inputs.marginal else reference_digest(inputs),
        "bound": result.certificate.bound,
        "verdict": result.verdict,
    }
    arrays = (
        {"weight": inputs.per_file_row(result.weight, 0), "row_checksums": cells.rows}
        | prefixed("certificate", result.certificate.to_arrays())
        | prefixed("encoder", encoder.to_arrays())
    )
    save_archive(path, "certificate", header, arrays)


def reference_digest(inputs: Inputs) -> str:
    """Of the feature values alone, so that labels can be added to the reference later."""
    return frame_digest(inputs.X_ref, inputs.features)


def read_certificate(path: Path) -> StoredCertificate:
    header, arrays, intact = load_archive(path, "certificate")
    try:
        proof = section("certificate", arrays)
        proof["reference_weight"] = proof["reference_weight"].astype(float).ravel()
        return StoredCertificate(
            path=path,
            intact=intact,
            written_by=str(header["written_by"]),
            verdict=header["verdict"],
            schema=Schema.from_json(header["schema"]),
            options=ReadOptions(**header["options"]),
            columns=header["columns"],
            input_digest=header["input_digest"],
            row_checksums=arrays["row_checksums"].ravel(),
            marginal=header["marginal"],
            frozen_stream=bool(header.get("frozen_stream")),
            reference_digest=header["reference_digest"],
            weight=arrays["weight"].astype(float).ravel(),
            bound=float(header["bound"]),
            certificate=Certificate.from_arrays(proof),
            encoder=section("encoder", arrays),
        )
    except (KeyError, OverflowError, TypeError, ValueError):
        raise damaged(path, "certificate") from None
