"""Files that releases 0.1 and 0.2 wrote from generated tables. They must never be written again."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from polysieve.tabular.model_file import load_model, save_model

MESSY = Path(__file__).parent / "version1/messy"
RELEASE_0_2 = Path(__file__).parent / "release_0_2"


@pytest.mark.parametrize("origin", ["", "python_"])
def test_a_model_predicts_as_it_did(bench, origin):
    path, expected = MESSY / f"{origin}model.npz", pd.read_csv(MESSY / f"{origin}predictions.csv")
    save_model(again := bench.fresh("model.npz"), load_model(path))
    for model in (path, again):
        found = pd.read_csv(bench.predict(model, MESSY / "new.csv").target)
        assert found.prediction.equals(expected.prediction)
        np.testing.assert_allclose(found.probability_yes, expected.probability_yes, atol=2e-6)
        chance = load_model(model).predict_proba(pd.read_csv(MESSY / "new.csv", na_filter=False))
        np.testing.assert_allclose(chance[:, 1], expected.probability_yes, atol=2e-6)


@pytest.mark.parametrize("name", ["classifier", "regressor"])
def test_a_model_of_release_0_2_writes_the_same_file(bench, name):
    save_model(again := bench.fresh("model.npz"), load_model(RELEASE_0_2 / f"{name}.npz"))
    for model in (RELEASE_0_2 / f"{name}.npz", again):
        found = pd.read_csv(bench.predict(model, RELEASE_0_2 / "new.csv").target)
        pd.testing.assert_frame_equal(found, pd.read_csv(RELEASE_0_2 / f"{name}.csv"), atol=2e-6)


@pytest.mark.parametrize("folder", [MESSY, RELEASE_0_2])
def test_the_certificate_is_still_valid(bench, folder):
    files = folder / "train.csv", "--reference", folder / "reference.csv"
    outcome = bench.run("verify", folder / "certificate.npz", *files)
    assert outcome.code == 0, outcome.out + outcome.err
    assert folder == MESSY or "proved afresh" not in outcome.out


def test_an_embedding_with_an_empty_list_is_read_as_it_was(bench):
    folder = MESSY.parent / "lists"
    files = folder / "train.parquet", "--reference", folder / "reference.parquet"
    outcome = bench.run("verify", folder / "certificate.npz", *files)
    assert outcome.code == 0, outcome.out + outcome.err
    found = pd.read_csv(bench.predict(folder / "model.npz", files[0]).target)
    pd.testing.assert_frame_equal(found, pd.read_csv(folder / "predictions.csv"), atol=2e-6)
