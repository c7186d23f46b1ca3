"""Saving and loading a fitted polynomial `FilteredClassifier` or `FilteredRegressor`."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from polysieve.encoding.schema import Schema
from polysieve.encoding.state import prefixed, section
from polysieve.tabular.archive import load_archive, save_archive
from polysieve.tabular.options import DEFAULTS, ReadOptions
from polysieve.tabular.staging import staged

if TYPE_CHECKING:
    from polysieve.learners.filtered import FilteredEstimator


def estimator_class(task: str) -> Any:
    """Imported late, so that files can be read meanwhile."""
    from polysieve.learners.classifier import FilteredClassifier
    from polysieve.learners.regressor import FilteredRegressor

    return {"classification": FilteredClassifier, "regression": FilteredRegressor}[task]


class StoredModel(NamedTuple):
    schema: Schema
    arrays: dict[str, np.ndarray]

    def estimator(self) -> Any:
        return estimator_class(self.schema.task).from_arrays(self.arrays, self.schema)


def save_model(
    path: Path | str,
    model: "FilteredEstimator",
    schema: Schema | None = None,
    options: ReadOptions = DEFAULTS,
    overwrite: bool = True,
) -> None:
    """`schema` and `options` say how the training file was read, so that others are read alike."""
    path = Path(path)
    arrays = prefixed("model", model.to_arrays())
    task = "regression" if isinstance(model, estimator_class("regression")) else "classification"
    schema = replace(schema or model.encoder_.schema_, task=task)
    header = {"schema": asdict(schema), "missing": options.missing or schema.missing}
    with staged([path], overwrite) as stage:
        save_archive(stage / path.name, "model", header, arrays)


def load_model(path: Path | str) -> "FilteredEstimator":
    return read_model(path).estimator()


def read_model(path: Path | str) -> StoredModel:
    header, arrays, intact = load_archive(Path(path), "model")
    if not intact:
        raise ValueError(f"{path}: changed since it was saved. Fit the model again.")
    schema = replace(Schema.from_json(header["schema"]), missing=header["missing"])
    return StoredModel(schema, section("model", arrays))
