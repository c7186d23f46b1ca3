"""Recheck a certificate from the two original files, and the results that lie beside it."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from polysieve.encoding.encoder import TableEncoder
from polysieve.encoding.schema import Schema
from polysieve.encoding.state import section
from polysieve.filtering.certificate import Certificate, verify_certificate
from polysieve.tabular.archive import Archive, load_archive
from polysieve.tabular.fingerprints import fingerprint, frame_digest
from polysieve.tabular.inputs import Inputs, read_inputs
from polysieve.tabular.options import ReadOptions
from polysieve.tabular.outputs import CERTIFICATE, ROWS, clean_name
from polysieve.tabular.result_checks import fault_in_clean, fault_in_rows
from polysieve.tabular.table import Table

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Check:
    passed: bool
    text: str


@dataclass(frozen=True)
class Audit:
    checks: list[Check]
    notes: list[str]

    @property
    def valid(self) -> bool:
        return all(check.passed for check in self.checks)


def verify_files(certificate: Path | str, train: Path | str, reference: Path | str) -> Audit:
    """What `polysieve verify` does. `certificate` is the file or the folder that holds it."""
    path = Path(certificate) / CERTIFICATE if Path(certificate).is_dir() else Path(certificate)
    stored = load_archive(path, "certificate")
    header, weight = stored.header, stored.arrays["weight"]
    schema, options = Schema.from_json(header["schema"]), ReadOptions(**header["options"])
    # A word written over a number is an altered row to report, not a reason to stop.
    lenient = replace(options, lenient=True)
    inputs = read_inputs(train, reference, schema.label, lenient, schema=schema)
    _log.info("Recomputing the moments")
    checks = [
        Check(
            stored.intact,
            f"{path} {'is as' if stored.intact else 'has changed since it was'} saved",
        ),
        _check_input(inputs.table, stored),
        _check_reference(inputs, stored),
    ]
    notes: list[str] = []
    if header["verdict"] == "inseparable":
        notes.append("The filter could not separate the poison, so the kept rows still hold some.")
    if weight.shape == (len(inputs.table),):
        checks.append(_check_moments(inputs, stored, notes))
        beside: dict[str, Callable[[Path, Inputs, np.ndarray], str]] = {
            ROWS: fault_in_rows,
            clean_name(train): fault_in_clean,
        }
        for name, find_fault in beside.items():
            if not (file := path.parent / name).exists():
                notes.append(f"No {name} lies beside the certificate, so none was checked.")
                continue
            try:
                fault = find_fault(file, inputs, weight)
            except ValueError as error:
                fault = str(error)
            checks.append(Check(not fault, fault or f"{file} agrees with the certified weights"))
    return Audit(checks, notes)


def _check_input(table: Table, stored: Archive) -> Check:
    certified = stored.arrays["row_checksums"]
    if not len(table) == len(certified) == stored.arrays["weight"].size:
        return Check(
            False, f"{table.path} has {len(table):,} rows; {len(certified):,} were certified"
        )
    if table.names != stored.header["columns"]:
        return Check(False, f"{table.path} has another header than the certified file")
    cells = fingerprint(table.columns)
    if cells.digest == stored.header["input_digest"]:
        return Check(
            True, f"{table.path} holds the {len(table):,} rows and labels that were filtered"
        )
    changed = np.flatnonzero(cells.rows != certified)
    where = (
        f": {len(changed):,} row(s), first on {table.locate(changed[0])}" if len(changed) else ""
    )
    return Check(False, f"{table.path} has been altered{where}")


def _check_reference(inputs: Inputs, stored: Archive) -> Check:
    same = inputs.marginal == stored.header["marginal"] and (
        inputs.marginal is not None
        or frame_digest(inputs.X_ref) == stored.header["reference_digest"]
    )
    return Check(
        same, f"{inputs.reference_name} is {'' if same else 'not '}the reference that was used"
    )


def _check_moments(inputs: Inputs, stored: Archive, notes: list[str]) -> Check:
    weight = stored.arrays["weight"]
    certificate = Certificate.from_arrays(section("certificate", stored.arrays))
    if not (((weight >= 0) & (weight <= 1)).all() and certificate.m > 0):
        return Check(False, "the weights are not all between 0 and 1")
    if weight[~inputs.labelled].any():
        return Check(False, "a row without a label has weight")
    encoder = TableEncoder.from_arrays(section("encoder", stored.arrays))
    encoded, reference = encoder.transform(inputs.X), encoder.transform(inputs.X_ref)
    # The proof is about encoded rows, so an encoding that hid the data would prove nothing.
    fresh = TableEncoder().fit(inputs.X_ref).focused(inputs.X_ref, inputs.X).transform(inputs.X_ref)
    if fresh.shape != reference.shape or not np.allclose(fresh, reference, atol=1e-6):
        notes.append(
            "This reference gives another encoding than the stored one (written by polysieve "
            f"{stored.header['written_by']}). The bound was checked under the stored one."
        )
    if certificate.basis.degree == 0:
        notes.append("The certificate has degree 0, and so proves nothing about the columns.")
    found = verify_certificate(certificate, encoded, reference, weight[inputs.labelled])
    if not found.valid:
        return Check(
            False, f"the kept rows' moments miss the certificate's by {found.residual:.1e}"
        )
    if found.bound > stored.header["bound"]:
        return Check(False, f"the bound is {found.bound:.4g}, above the one that is claimed")
    return Check(
        True,
        f"all {certificate.basis.size:,} moments up to degree {certificate.basis.degree} match to "
        f"{found.residual:.0e}: no such polynomial averages more on the kept rows than "
        f"{found.bound * certificate.m / weight.sum():.3g} times its mean size on the reference",
    )
