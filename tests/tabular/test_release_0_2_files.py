"""Files that release 0.2 wrote from a messy, generated table. They must never be written again."""

from pathlib import Path

import pandas as pd
import pytest

from polysieve.tabular.model_file import load_model, save_model

STORED = Path(__file__).parent / "release_0_2"


@pytest.mark.parametrize("name", ["classifier", "regressor"])
def test_a_model_predicts_as_it_did(bench, name):
    path, expected = STORED / f"{name}.npz", pd.read_csv(STORED / f"{name}.csv")
    save_model(again := bench.fresh("model.npz"), load_model(path))
    for model in (path, again):
        found = pd.read_csv(bench.predict(model, STORED / "new.csv").target)
        pd.testing.assert_frame_equal(found, expected, atol=2e-6)


def test_the_certificate_is_still_valid(bench):
    files = STORED / "train.csv", "--reference", STORED / "reference.csv"
    outcome = bench.run("verify", STORED / "certificate.npz", *files)
    assert outcome.code == 0, outcome.out + outcome.err
    assert "proved afresh" not in outcome.out
