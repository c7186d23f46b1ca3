"""Saving and loading a fitted polynomial `FilteredClassifier`."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

from polysieve.encoding.schema import Schema
from polysieve.encoding.state import prefixed, section
from polysieve.learners.classifier import FilteredClassifier
from polysieve.tabular.archive import load_archive, save_archive
from polysieve.tabular.options import DEFAULTS, ReadOptions
from polysieve.tabular.staging import staged


class SavedModel(NamedTuple):
    model: FilteredClassifier
    schema: Schema


def save_model(
    path: Path | str,
    model: FilteredClassifier,
    schema: Schema | None = None,
    options: ReadOptions = DEFAULTS,
    overwrite: bool = True,
) -> None:
    """`schema` and `options` say how the training file was read, so that others are read alike."""
    path = Path(path)
    arrays = prefixed("model", model.to_arrays())
    schema = schema or model.encoder_.schema_
    header = {"schema": asdict(schema), "missing": options.missing or schema.missing}
    with staged([path], overwrite) as stage:
        save_archive(stage / path.name, "model", header, arrays)


def load_model(path: Path | str) -> FilteredClassifier:
    return load_saved_model(path).model


def load_saved_model(path: Path | str) -> SavedModel:
    header, arrays, intact = load_archive(Path(path), "model")
    if not intact:
        raise ValueError(f"{path}: changed since it was saved. Fit the model again.")
    model = FilteredClassifier.from_arrays(section("model", arrays))
    schema = replace(Schema.from_json(header["schema"]), missing=header["missing"])
    # A DataFrame is then read as the training file was.
    model.encoder_ = model.encoder_.reading_by(schema)
    return SavedModel(model, schema)
