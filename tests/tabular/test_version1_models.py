"""Files that release 0.1 wrote from a messy, generated table. They must never be written again."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from polysieve.tabular.model_file import load_model, save_model

MESSY = Path(__file__).parent / "version1/messy"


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


def test_the_certificate_is_still_valid(bench):
    files = MESSY / "certificate.npz", MESSY / "train.csv", "--reference", MESSY / "reference.csv"
    outcome = bench.run("verify", *files)
    assert outcome.code == 0, outcome.out + outcome.err


def test_an_embedding_with_an_empty_list_is_read_as_it_was(bench):
    folder = MESSY.parent / "lists"
    files = folder / "train.parquet", "--reference", folder / "reference.parquet"
    outcome = bench.run("verify", folder / "certificate.npz", *files)
    assert outcome.code == 0, outcome.out + outcome.err
    found = pd.read_csv(bench.predict(folder / "model.npz", files[0]).target)
    pd.testing.assert_frame_equal(found, pd.read_csv(folder / "predictions.csv"), atol=2e-6)
