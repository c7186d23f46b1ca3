"""Saving and loading a fitted polynomial `FilteredClassifier` or `FilteredRegressor`."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

from polysieve.encoding.schema import Schema
from polysieve.encoding.state import prefixed, section
from polysieve.learners.classifier import FilteredClassifier
from polysieve.learners.filtered import FilteredEstimator
from polysieve.learners.regressor import FilteredRegressor
from polysieve.tabular.archive import load_archive, save_archive
from polysieve.tabular.options import DEFAULTS, ReadOptions
from polysieve.tabular.staging import staged

ESTIMATORS: dict[str, type[FilteredEstimator]] = {
    "classification": FilteredClassifier,
    "regression": FilteredRegressor,
}


class SavedModel(NamedTuple):
    model: FilteredEstimator
    schema: Schema


def save_model(
    path: Path | str,
    model: FilteredEstimator,
    schema: Schema | None = None,
    options: ReadOptions = DEFAULTS,
    overwrite: bool = True,
) -> None:
    """`schema` and `options` say how the training file was read, so that others are read alike."""
    path = Path(path)
    arrays = prefixed("model", model.to_arrays())
    task = next(task for task, kind in ESTIMATORS.items() if isinstance(model, kind))
    schema = replace(schema or model.encoder_.schema_, task=task)
    header = {"schema": asdict(schema), "missing": options.missing or schema.missing}
    with staged([path], overwrite) as stage:
        save_archive(stage / path.name, "model", header, arrays)


def load_model(path: Path | str) -> FilteredEstimator:
    return load_saved_model(path).model


def load_saved_model(path: Path | str) -> SavedModel:
    header, arrays, intact = load_archive(Path(path), "model")
    if not intact:
        raise ValueError(f"{path}: changed since it was saved. Fit the model again.")
    schema = replace(Schema.from_json(header["schema"]), missing=header["missing"])
    return SavedModel(ESTIMATORS[schema.task].from_arrays(section("model", arrays), schema), schema)
