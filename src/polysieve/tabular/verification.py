"""Recheck a certificate from the two original files, and the results that lie beside it."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd

from polysieve.defence.certification import certify, covering_basis, describe_chance, figure_text
from polysieve.encoding.encoder import TableEncoder
from polysieve.encoding.kinds import Column
from polysieve.encoding.schema import Schema
from polysieve.encoding.spelling import listing
from polysieve.filtering.certificate import Certificate, Verification, verify_certificate
from polysieve.polynomials.marginals import draw_by_default_generator
from polysieve.polynomials.threads import block_threads
from polysieve.tabular.certificate_file import StoredCertificate, read_certificate, reference_digest
from polysieve.tabular.file_table import FileTable
from polysieve.tabular.fingerprints import cells_digest
from polysieve.tabular.inputs import Inputs, read_inputs
from polysieve.tabular.outputs import CERTIFICATE, ROWS, clean_name, table_format
from polysieve.tabular.result_checks import fault_in_clean, fault_in_rows

_log = logging.getLogger(__name__)

# How far a bound proved afresh may exceed the claim, which was made under another encoding.
_OTHER_ENCODING = 1.25
# The reading options that change what the claim is about.
_CLAIM_OPTIONS = ("ignore", "id", "text", "missing", "decimal")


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


@block_threads()
def verify_files(certificate: Path | str, train: Path | str, reference: Path | str) -> Audit:
    """What `polysieve verify` does. `certificate` is the file or the folder that holds it."""
    path = Path(certificate) / CERTIFICATE if Path(certificate).is_dir() else Path(certificate)
    stored = read_certificate(path)
    readings = _Readings(stored, train, reference)
    inputs, input_check = readings.fresh, _check_input(readings.fresh.table, stored)
    # Release 0.1 read a workbook's merged cells as gaps, and took its digest so.
    if not (input_check.passed or stored.schema.fill_merged) and readings.as_written:
        inputs, input_check = readings.as_written, _check_input(readings.as_written.table, stored)
    _log.info("Recomputing the moments")
    checks = [
        Check(
            stored.intact,
            f"{path} {'is as' if stored.intact else 'has changed since it was'} saved",
        ),
        input_check,
        _check_reference(readings, stored),
    ]
    notes = _notes_on_claim(stored)
    if len(stored.weight) == len(inputs.table):
        checks.append(_check_moments(readings, stored, notes))
        beside: dict[str, Callable[[Path, Inputs, np.ndarray], str]] = {
            ROWS: partial(fault_in_rows, id_column=stored.schema.id),
            clean_name(train): fault_in_clean,
        }
        for name, find_fault in beside.items():
            if not (file := path.parent / name).exists():
                notes.append(f"No {name} lies beside the certificate, so none was checked.")
                continue
            try:
                fault = find_fault(file, inputs, stored.weight)
            except ValueError as error:
                fault = str(error)
            checks.append(Check(not fault, fault or f"{file} agrees with the certified weights"))
    return Audit(checks, notes)


@dataclass
class _Readings:
    """The two files, with their columns typed afresh or as the certificate's writer typed them."""

    stored: StoredCertificate
    train: Path | str
    reference: Path | str

    @cached_property
    def fresh(self) -> Inputs:
        return self._read(None)

    @cached_property
    def as_written(self) -> Inputs | None:
        try:
            return self._read(self.stored.schema)
        except (TypeError, ValueError):
            return None

    def impartial(self) -> Iterator[Inputs]:
        """The fresh reading, then that of release 0.1, which took NA and the like for gaps.

        The second only where it has the same features, and no setting that could hide a cell.
        """
        yield self.fresh
        stored, fresh = self.stored.schema, self.fresh.schema
        plain = [Column(column.name, column.spellings) for column in stored.columns]
        kinds = [{c.name: c.holds_numbers for c in each.features} for each in (stored, fresh)]
        if stored == Schema(plain, stored.label, stored.id) and kinds[0] == kinds[1]:
            yield from filter(None, [self.as_written])

    def _read(self, schema: Schema | None) -> Inputs:
        # A word written over a number is an altered row to report, not a reason to stop.
        options = replace(self.stored.options, lenient=True, task=self.stored.schema.task)
        label = self.stored.schema.label
        # Release 0.1 left an embedding that has an empty list as one column of text.
        names = self.stored.columns if table_format(self.train) == "parquet" else []
        inputs = read_inputs(
            self.train, self.reference, label, options, True, schema, names, need="cells"
        )
        if inputs.marginal and not self.stored.frozen_stream:
            names = inputs.features
            drawn = draw_by_default_generator(inputs.marginal, len(inputs.X_ref), len(names))
            inputs.X_ref[names] = pd.DataFrame(drawn, columns=names)
        return inputs


def _notes_on_claim(stored: StoredCertificate) -> list[str]:
    notes = []
    given = {name: value for name in _CLAIM_OPTIONS if (value := getattr(stored.options, name))}
    if given:
        options = "; ".join(f"--{name} {value!r}" for name, value in given.items())
        notes.append(f"The claim is about the files as read with {options}.")
    if stored.verdict == "inseparable":
        notes.append("The filter could not separate the poison, so the kept rows still hold some.")
    return notes


def _check_input(table: FileTable, stored: StoredCertificate) -> Check:
    certified = stored.row_checksums
    if not len(table) == len(certified) == len(stored.weight):
        return Check(
            False, f"{table.path} has {len(table):,} rows; {len(certified):,} were certified"
        )
    if table.names != stored.columns:
        return Check(False, f"{table.path} has another header than the certified file")
    if cells_digest(table.columns) == stored.input_digest:
        return Check(
            True, f"{table.path} holds the {len(table):,} rows and labels that were filtered"
        )
    changed = np.flatnonzero(table.fingerprint.rows != certified)
    where = (
        f": {len(changed):,} row(s), first on {table.locate(changed[0])}" if len(changed) else ""
    )
    return Check(False, f"{table.path} has been altered{where}")


def _check_reference(readings: _Readings, stored: StoredCertificate) -> Check:
    def matches(inputs: Inputs | None) -> bool:
        return inputs is not None and reference_digest(inputs) == stored.reference_digest

    inputs = readings.fresh
    same = inputs.marginal == stored.marginal and (
        inputs.marginal is not None or matches(inputs) or matches(readings.as_written)
    )
    return Check(
        same, f"{inputs.reference_name} is {'' if same else 'not '}the reference that was used"
    )


def _check_moments(readings: _Readings, stored: StoredCertificate, notes: list[str]) -> Check:
    """The proof. The stored types, encoder and basis could hide any row, so it uses none."""
    weight, claim = stored.weight, stored.certificate
    if not (((weight >= 0) & (weight <= 1)).all() and 0 < claim.m < np.inf):
        return Check(False, "the weights are not all between 0 and 1")
    if weight[~readings.fresh.labelled].any():
        return Check(False, "a row without a label has weight")
    if not weight.any():
        return Check(True, "no row was kept, so there are no moments to bound")
    encoded = _Encoded(readings.fresh, weight)
    given = replace(claim, basis=covering_basis(encoded.kept, encoded.Z_ref, claim.basis.degree))
    if found := encoded.verify(given):
        if not claim.bound <= stored.bound:
            return Check(False, f"the bound is {found.bound:.4g}, above the one that is claimed")
        return encoded.describe(given, found, notes)
    if not _holds_as_written(readings.as_written, stored):
        return Check(False, _describe_miss(found, stored))

    origin = f"another encoding (by polysieve {stored.written_by!r}) than this reference gives"
    for inputs in readings.impartial():
        encoded = _Encoded(inputs, weight)
        again = certify(encoded.kept, encoded.Z_ref, claim.m, claim.basis.degree)
        found = encoded.verify(again)
        as_claimed = found.bound <= _OTHER_ENCODING * stored.bound
        if found and as_claimed and again.basis.degree == claim.basis.degree:
            notes.append(f"The stored weights are for {origin}, so the bound was proved afresh.")
            return encoded.describe(again, found, notes)
    return Check(
        False,
        f"the moments were matched under {origin}, and the claimed bound holds only there. "
        "Run `polysieve clean` again",
    )


class _Encoded:
    """The kept rows and the reference, under an encoder fitted here."""

    def __init__(self, inputs: Inputs, weight: np.ndarray) -> None:
        self.inputs, weight = inputs, weight[inputs.labelled]
        self.encoder = TableEncoder().fit(inputs.X_ref).focused(inputs.X_ref, inputs.X)
        rows = np.flatnonzero(weight > 0)
        self.kept, self.weight = self.encoder.transform(inputs.X, rows), weight[rows]
        self.Z_ref = self.encoder.transform(inputs.X_ref)

    def verify(self, certificate: Certificate) -> Verification:
        return verify_certificate(certificate, self.kept, self.Z_ref, self.weight)

    def describe(self, certificate: Certificate, found: Verification, notes: list[str]) -> Check:
        degree, encoder = certificate.basis.degree, self.encoder
        if degree == 0:
            notes.append("The certificate has degree 0, and so proves nothing about the columns.")
            return Check(True, "the moments of degree 0 match")
        sources = encoder.sources_
        covered = {sources[column] for column in found.columns}
        if encoder.projected_:
            covered = set(encoder.columns_) - set(encoder.ignored_)
            notes.append("The table is wide, so the polynomials are in a projection of it.")
        covered.add(self.inputs.schema.label or "")
        left_out = [name for name in self.inputs.table.names if name not in covered]
        figure = found.bound * certificate.m / self.weight.sum()
        return Check(
            True,
            f"the moments up to degree {degree} match to {found.residual:.0e}: no such polynomial "
            f"averages more on the kept rows than {figure_text(figure)} times its mean size on "
            f"the reference. {describe_chance(figure, self.Z_ref, len(self.kept), degree)}"
            + (f" Columns left out: {listing(left_out, len(left_out))}." if left_out else ""),
        )


def _holds_as_written(inputs: Inputs | None, stored: StoredCertificate) -> bool:
    """Whether the weights fit the stored encoding. That earns a second look, and proves nothing."""
    if inputs is None or not stored.certificate.bound <= stored.bound:
        return False
    try:
        encoder = TableEncoder.from_arrays(stored.encoder)
        Z, Z_ref = encoder.transform(inputs.X), encoder.transform(inputs.X_ref)
        weight = stored.weight[inputs.labelled]
        return verify_certificate(stored.certificate, Z, Z_ref, weight).valid
    except (LookupError, TypeError, ValueError):
        return False


def _describe_miss(found: Verification, stored: StoredCertificate) -> str:
    text = f"the kept rows' moments miss the certificate's by {found.residual:.1e}"
    if stored.marginal and not stored.frozen_stream:
        text += (
            ". This older certificate drew its marginal from numpy's default random stream, which "
            "differs between versions: verify with the numpy that wrote it, or clean again"
        )
    return text
