"""Training on files, and scoring a file with the saved model."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from polysieve.encoding.numerals import read_numbers
from polysieve.encoding.spelling import listing
from polysieve.learners.labels import label_key
from polysieve.polynomials.threads import block_threads
from polysieve.tabular.csv_layout import is_compressed
from polysieve.tabular.csv_writer import write_own_csv
from polysieve.tabular.file_table import FileTable
from polysieve.tabular.inputs import Inputs, read_inputs
from polysieve.tabular.label_column import read_labels
from polysieve.tabular.model_file import estimator_class, read_model, save_model
from polysieve.tabular.options import DEFAULTS, ReadOptions
from polysieve.tabular.outputs import table_format
from polysieve.tabular.preloading import while_importing
from polysieve.tabular.reading import find_columns, read_table, require_column
from polysieve.tabular.staging import check_targets, staged

if TYPE_CHECKING:
    from polysieve.learners.filtered import FilteredEstimator

_log = logging.getLogger(__name__)
_ESTIMATORS = "polysieve.learners.filtered"


@dataclass
class Predictions:
    """Unpacks to `labels, correct, notes`."""

    labels: np.ndarray  # classes as text, or numbers
    correct: np.ndarray  # of a classifier, for each row that the file itself labels
    notes: list[str]
    errors: np.ndarray  # of a regressor, the absolute error on each such row

    def __iter__(self) -> Iterator[Any]:
        return iter((self.labels, self.correct, self.notes))


def fit_files(
    train: Path | str,
    reference: Path | str,
    label: str,
    out: Path | str,
    options: ReadOptions = DEFAULTS,
    overwrite: bool = False,
    *,
    reference_labels: Sequence[Path | str] = (),
    keep_groups: Sequence[int] = (),
    drop_groups: Sequence[int] = (),
    **settings: Any,
) -> tuple[Inputs, "FilteredEstimator"]:
    """What `polysieve fit` does. `settings` go to `FilteredClassifier` or `FilteredRegressor`."""
    check_targets([Path(out)], overwrite, [train, reference, *reference_labels])
    read = partial(read_inputs, train, reference, label, options)
    inputs = while_importing(_ESTIMATORS, read)
    from polysieve.tabular.sifting import filter_inputs

    _, sieve, result = filter_inputs(inputs, reference_labels, keep_groups, drop_groups, **settings)
    _log.info("Fitting %s rows", f"{result.keep.sum():,}")
    if inputs.task == "classification":
        settings.setdefault("error_bound", True)
    model = estimator_class(inputs.task)(**settings)
    with inputs.in_users_terms():
        model.fit_filtered(inputs.X, inputs.y, sieve, result, inputs.X_ref, inputs.y_ref)
    save_model(out, model, inputs.schema, options, overwrite)
    return inputs, model


@block_threads()
def predict_file(
    model_path: Path | str,
    data: Path | str,
    out: Path | str,
    options: ReadOptions = DEFAULTS,
    overwrite: bool = False,
) -> Predictions:
    """What `polysieve predict` does."""
    out = Path(out)
    if table_format(out) != "csv" or is_compressed(out):
        raise ValueError(f"{out}: predictions are written as plain CSV. End --out in .csv.")
    check_targets([out], overwrite, [model_path, data])
    stored = read_model(model_path)
    schema = replace(stored.schema, columns=stored.schema.features).with_missing(options.missing)
    options = replace(options, missing=schema.missing)

    def read() -> tuple[FileTable, pd.DataFrame]:
        _log.info("Reading %s", data)
        table = read_table(data, [column.name for column in schema.columns], options)
        return table, schema.read(table.cells(options), np.nan if options.lenient else None)

    table, X = while_importing(_ESTIMATORS, read)
    model = stored.estimator()
    _log.info("Scoring %s rows", f"{len(X):,}")
    found = find_columns(table, [name for name in (schema.id, schema.label) if name])
    given = found.get(schema.label or "")
    correct, errors, chances = np.empty(0, dtype=bool), np.empty(0), []
    if schema.task == "classification":
        probability = model.predict_proba(X)
        labels = model.classes_.astype(str)[probability.argmax(axis=1)]
        names = [f"probability_{label}" for label in model.classes_]
        chances = list(zip(names, probability.round(6).T, strict=True))
        if given is not None:
            correct = _compare(table, given, labels, options)
    else:
        labels = model.predict(X)
        if given is not None:
            errors = np.abs(read_numbers(table.cells(options), given).values - labels)
    identifier = (
        require_column(table, options.id, "--id") if options.id else found.get(schema.id or "")
    )
    columns = [
        ("row", np.arange(1, len(table) + 1)),
        *([] if identifier is None else [("id", table.columns[identifier])]),
        ("prediction", labels),
        *chances,
    ]
    with staged([out], overwrite) as stage:
        write_own_csv(stage / out.name, columns)
    notes = [*table.notes]
    if foreign := model.foreign_columns(X):
        notes.append(
            f"{table.path}: in column {listing(foreign)}, most cells are empty or unlike the "
            "training data's. Check the units and codes before you use these predictions."
        )
    return Predictions(labels, correct, notes, errors[~np.isnan(errors)])


def _compare(
    table: FileTable, position: int, predicted: np.ndarray, options: ReadOptions
) -> np.ndarray:
    given = read_labels(table, position, options.missing)
    codes, spellings = pd.factorize(np.concatenate([given, predicted]))
    classes = np.unique([label_key(label) for label in spellings], return_inverse=True)[1]
    left, right = classes[codes.reshape(2, -1)]
    return (left == right)[given != ""]
