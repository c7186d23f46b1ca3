"""Write the version-1 fixtures. Once a release has used version 1, they must not change.

The rows are a part of examples/, whose README credits them.
"""

import tempfile
from pathlib import Path

import pandas as pd

from polysieve.tabular.cleaning import clean_files
from polysieve.tabular.modelling import fit_files, predict_file

HERE = Path(__file__).parent
COLUMNS = ["id", "age", "workclass", "sex", "hours_per_week", "income"]

train, reference = HERE / "train.csv", HERE / "reference.csv"
for path in (train, reference):
    example = pd.read_csv(HERE.parents[2] / "examples" / path.name, dtype=str, nrows=400)
    example.filter(COLUMNS).to_csv(path, index=False, lineterminator="\n")
with tempfile.TemporaryDirectory() as out:
    clean_files(train, reference, "income", out)
    (HERE / "certificate.npz").write_bytes((Path(out) / "certificate.npz").read_bytes())
fit_files(train, reference, "income", HERE / "model.npz", overwrite=True)
predict_file(HERE / "model.npz", train, HERE / "predictions.csv", overwrite=True)
