"""A certificate file with good checksums and false contents never gets a false bound printed."""

import re
import shutil
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest

from polysieve.defence.certification import certify
from polysieve.encoding.encoder import TableEncoder
from polysieve.encoding.schema import Schema
from polysieve.encoding.state import prefixed, section
from polysieve.polynomials.marginals import draw_by_default_generator
from polysieve.tabular.archive import load_archive, save_archive
from polysieve.tabular.certificate_file import reference_digest
from polysieve.tabular.inputs import read_inputs


@pytest.fixture(scope="module")
def inputs(baseline):
    return read_inputs(baseline.train, baseline.reference, "label")


@pytest.fixture
def stored(baseline):
    return load_archive(baseline.target / "certificate.npz", "certificate")[:2]


@pytest.fixture
def check(bench, baseline, inputs, least_bound, tmp_path):
    """Verifies the contents. If they pass, a linear program must confirm what is printed."""
    encoder = TableEncoder().fit(inputs.X_ref)
    Z, Z_ref = encoder.transform(inputs.X), encoder.transform(inputs.X_ref)
    varying = np.ptp(Z_ref, axis=0) > 0

    def verify(header, arrays):
        save_archive(tmp_path / "certificate.npz", "certificate", header, arrays)
        outcome = bench.verify(replace(baseline, target=tmp_path))
        assert "Traceback" not in outcome.err
        if outcome.code == 0 and "proves nothing" not in outcome.out:
            degree, figure = re.search(r"degree (\d+) .* than (\S+) times", outcome.out).groups()
            share = arrays["weight"] / arrays["weight"].sum()
            assert least_bound(Z[:, varying], Z_ref[:, varying], share, int(degree)) <= float(
                figure
            )
        return outcome

    return verify


def forged_under(encoder, inputs, header, arrays):
    """Every row kept, with a proof that is sound for whatever this encoder shows."""
    Z, Z_ref = encoder.transform(inputs.X), encoder.transform(inputs.X_ref)
    certificate = certify(Z, Z_ref, len(Z), 2)
    others = {name: array for name, array in arrays.items() if not name.startswith("encoder.")}
    return header | {"bound": certificate.bound}, (
        others
        | {"weight": np.ones(len(Z))}
        | prefixed("certificate", certificate.to_arrays())
        | prefixed("encoder", encoder.to_arrays())
    )


def test_every_array_altered(check, stored):
    header, arrays = stored
    rng, codes = np.random.default_rng(0), set()
    for name, array in arrays.items():
        if array.dtype.kind in "biuf":
            factor = rng.choice([0, 1e-9, 0.5, 2, 1e9])
            with np.errstate(invalid="ignore"):
                changed = ~array if array.dtype == bool else (array * factor).astype(array.dtype)
            codes.add(check(header, arrays | {name: changed}).code)
    assert {0, 1} <= codes


@pytest.mark.parametrize("value", [None, float("nan")])
def test_every_header_field_altered(check, stored, value):
    header, arrays = stored
    codes = {name: check(header | {name: value}, arrays).code for name in header}
    assert all(codes[name] for name in ("bound", "schema", "input_digest", "reference_digest"))


def test_a_huge_normaliser(check, stored):
    header, arrays = stored
    arrays["weight"][:] = 1
    arrays["certificate.m"] = np.array(3e15)
    arrays["certificate.reference_weight"][:] = len(arrays["weight"]) / 3e15
    assert check(header, arrays).code == 1


def test_an_encoder_that_hides_the_poison(check, stored, inputs):
    header, arrays = stored
    state = section("encoder", arrays)
    state["units.unit"][:2] = np.inf
    outcome = check(*forged_under(TableEncoder.from_arrays(state), inputs, header, arrays))
    assert outcome.code == 1
    assert "another encoding" in outcome.out


def test_a_schema_that_omits_the_poisoned_columns(check, stored, inputs):
    header, arrays = stored
    columns = header["schema"]["columns"]
    header["schema"]["columns"] = [column for column in columns if column["name"] == "colour"]
    encoder = TableEncoder().fit(inputs.X_ref[["colour"]])
    assert check(*forged_under(encoder, inputs, header, arrays)).code == 1


def test_a_true_claim_under_a_slightly_other_encoding_is_proved_afresh(check, stored, inputs):
    header, arrays = stored
    state = section("encoder", arrays)
    state["narrow.curves.knots"] = state["narrow.curves.knots"] * 0.99
    outcome = check(*forged_under(TableEncoder.from_arrays(state), inputs, header, arrays))
    assert outcome.code == 0
    assert "proved afresh" in outcome.out


def test_a_certificate_that_took_na_for_a_gap_still_verifies(bench, train, reference):
    tables = [table.copy() for table in (train, reference)]
    for table, count in zip(tables, (30, 2), strict=True):
        table.loc[:60, "colour"] = ["NA"] * count + ["null"] * (40 - count) + [""] * 21
    cleaned = bench.clean(*tables)
    header, arrays, _ = load_archive(cleaned.target / "certificate.npz", "certificate")
    columns = [{"name": "size"}, {"name": "price"}]
    columns.append({"name": "colour", "spellings": ["red", "sea green", "café"]})
    header["schema"] = {"columns": columns, "label": "label", "id": "id"}
    schema = Schema.from_json(header["schema"])
    old = read_inputs(cleaned.train, cleaned.reference, "label", schema=schema)
    header, arrays = forged_under(TableEncoder().fit(old.X_ref), old, header, arrays)
    header["reference_digest"] = reference_digest(old)
    cleaned.target = bench.fresh("certificate.npz")
    save_archive(cleaned.target, "certificate", header, arrays)
    outcome = bench.verify(cleaned)
    assert outcome.code == 0, outcome.out
    assert "proved afresh" in outcome.out


def test_columns_that_the_claim_leaves_out_are_named(bench, train, reference):
    outcome = bench.verify(bench.clean(train, reference, "--ignore", "size"))
    assert outcome.code == 0
    assert "Columns left out: 'id', 'size'" in outcome.out
    assert "--ignore" in outcome.out


def test_a_named_marginal_under_another_numpy(bench, train):
    table = train[["size", "label"]]
    current = bench.clean(table, "gaussian")

    def as_release_1(name, rows, dimension, _):
        return draw_by_default_generator(name, rows, dimension)

    with mock.patch("polysieve.learners.named_reference.draw_reference", as_release_1):
        old = bench.clean(table, "gaussian")
    header, arrays, _ = load_archive(old.target / "certificate.npz", "certificate")
    del header["frozen_stream"]
    save_archive(old.target / "certificate.npz", "certificate", header, arrays)
    assert bench.verify(old).code == 0

    def other_stream(seed=None):
        return np.random.Generator(np.random.PCG64DXSM(seed))

    with mock.patch("numpy.random.default_rng", other_stream):
        assert bench.verify(current).code == 0
        assert "random stream" in bench.verify(old).out


def test_a_flipped_bit_is_damage_or_changes_nothing(baseline, stored, tmp_path):
    path = shutil.copy(baseline.target / "certificate.npz", tmp_path / "certificate.npz")
    original, refusals = path.read_bytes(), []
    directory = original.index(b"PK\x01\x02")
    for place in [*range(directory, directory + 46), *range(len(original) - 22, len(original))]:
        for bit in (0x01, 0x10, 0x80):
            flipped = bytearray(original)
            flipped[place] ^= bit
            path.write_bytes(flipped)
            try:
                header, _, intact = load_archive(path, "certificate")
            except ValueError as error:
                refusals.append(str(error))
            else:
                assert header == stored[0] or not intact
    assert refusals
    assert all("damaged" in refusal for refusal in refusals)
