"""`verify` fails on anything altered, and old files still load."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from polysieve.tabular.archive import load_archive, save_archive
from polysieve.tabular.fingerprints import fingerprint
from polysieve.tabular.reading import read_table

VERSION_1 = Path(__file__).parent / "version1"


@pytest.fixture
def copy(baseline, tmp_path):
    return replace(baseline, target=shutil.copytree(baseline.target, tmp_path / "out"))


def assert_invalid(outcome, words):
    assert outcome.code == 1, outcome.out + outcome.err
    assert any(words in line for line in outcome.out.splitlines() if "FAILED" in line), outcome.out


def test_the_original_files_verify_even_with_other_line_ends(bench, baseline):
    outcome = bench.verify(baseline, baseline.train.read_bytes().replace(b"\n", b"\r\n"))
    assert (outcome.code, outcome.out.count("  ok ")) == (0, 6)
    assert "Note" not in outcome.out


@pytest.mark.parametrize("row", [0, 5], ids=["kept", "dropped"])
@pytest.mark.parametrize(
    ("column", "value"), [("size", "0.1"), ("size", "x"), ("label", "maybe"), ("id", "9")]
)
def test_an_altered_cell(bench, baseline, train, row, column, value):
    altered = train.astype(str)
    altered.loc[row, column] = value
    assert_invalid(bench.verify(baseline, altered), f"first on line {row + 2}")


def test_a_lost_row_and_another_reference(bench, baseline, train, reference):
    assert_invalid(bench.verify(baseline, train[1:]), "479 rows")
    assert_invalid(bench.verify(baseline, reference=reference[1:]), "not the reference")
    assert_invalid(
        bench.verify(baseline, reference=reference.assign(size=reference["size"] + 0.5)), "moments"
    )


@pytest.mark.parametrize(
    ("name", "column", "value"),
    [
        ("rows.csv", "weight", "0.999"),
        ("rows.csv", "decision", "drop"),
        ("rows.csv", "label", "maybe"),
        ("rows.csv", "id", "1"),
        ("clean.csv", "price", "1"),
        ("clean.csv", "label", "maybe"),
    ],
)
def test_an_altered_result(bench, copy, name, column, value):
    frame = pd.read_csv(copy.target / name, dtype=str)
    frame.loc[1, column] = value
    frame.to_csv(copy.target / name, index=False)
    assert_invalid(bench.verify(copy), f"{name}, line 3, column '{column}'")


def test_an_altered_array(bench, copy):
    arrays = dict(np.load(copy.target / "certificate.npz"))
    arrays["weight"][5] = 1
    np.savez(copy.target / "certificate.npz", **arrays)
    assert_invalid(bench.verify(copy), "has changed")


@pytest.mark.parametrize("forged", ["weight", "certificate.reference_weight", "row"])
def test_the_mathematics_fails_a_forgery_with_good_checksums(bench, copy, train, forged):
    path = copy.target / "certificate.npz"
    header, arrays, _ = load_archive(path, "certificate")
    if forged == "row":
        copy.train = bench.save(train.replace({"size": {train["size"][0]: 0.123}}), "train.csv")
        header["input_digest"] = fingerprint(read_table(copy.train).columns).digest
    else:
        arrays[forged][0] /= 2
    for name in ("rows.csv", "clean.csv"):
        (copy.target / name).unlink()
    save_archive(path, "certificate", header, arrays)
    outcome = bench.verify(copy)
    assert_invalid(outcome, "moments")
    assert outcome.out.count("FAILED") == 1


def test_wrong_files_are_errors_and_pickles_are_not_loaded(bench, baseline, model, new, tmp_path):
    bench.predict(baseline.target / "certificate.npz", new).assert_error("not a model")
    bench.predict(baseline.train, new).assert_error("not a polysieve model")
    arrays = dict(np.load(model, allow_pickle=False))
    np.savez(tmp_path / "later.npz", **arrays | {"version": np.array(3)})
    bench.predict(tmp_path / "later.npz", new).assert_error("version 3", "Upgrade")
    np.savez(tmp_path / "pickle.npz", **arrays | {"header": np.array({}, dtype=object)})
    bench.predict(tmp_path / "pickle.npz", new).assert_error("damaged")


def test_a_version_1_certificate_verifies(bench):
    files = [VERSION_1 / name for name in ("certificate.npz", "train.csv", "reference.csv")]
    outcome = bench.run("verify", *files[:2], "--reference", files[2])
    assert outcome.code == 0, outcome.out + outcome.err


def test_a_version_1_model_predicts_as_it_did(bench):
    found = bench.predict(VERSION_1 / "model.npz", VERSION_1 / "train.csv").target
    expected = pd.read_csv(VERSION_1 / "predictions.csv")
    pd.testing.assert_frame_equal(pd.read_csv(found), expected, atol=1e-5)


def test_a_wide_table_with_a_trigger_verifies_under_its_own_encoding(bench):
    rows = np.random.default_rng(0).normal(size=(2, 200, 140)).round(2)
    rows[0, :40, 77] = 9
    train, reference = (pd.DataFrame(part).add_prefix("x") for part in rows)
    outcome = bench.verify(bench.clean(train.assign(label=train.x0 > 0), reference))
    assert outcome.code == 0
    assert "another encoding" not in outcome.out


def test_overrides_and_trusted_labels_verify(bench, train, draw):
    reference = draw(400, 3)
    reference.loc[30:, "label"] = None
    for options in (["--keep-group", "1"], ["--drop-group", "1"], ["--reference-labels"]):
        outcome = bench.verify(bench.clean(train, reference, *options))
        assert (outcome.code, outcome.out.count("  ok ")) == (0, 6), outcome.out
