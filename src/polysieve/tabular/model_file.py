"""Saving and loading a fitted polynomial `FilteredClassifier`."""

from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from polysieve.encoding.state import prefixed, section
from polysieve.learners.classifier import FilteredClassifier
from polysieve.tabular.archive import load_archive, save_archive
from polysieve.tabular.options import DEFAULTS, ReadOptions
from polysieve.tabular.schema import Schema
from polysieve.tabular.staging import staged


class SavedModel(NamedTuple):
    model: FilteredClassifier
    schema: Schema
    missing: tuple[str, ...]  # the values that marked gaps in the training file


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
    schema = schema or Schema.from_encoder(model.encoder_)
    header = {"schema": asdict(schema), "missing": options.missing}
    with staged([path], overwrite) as stage:
        save_archive(stage / path.name, "model", header, arrays)


def load_model(path: Path | str) -> FilteredClassifier:
    return load_saved_model(path).model


def load_saved_model(path: Path | str) -> SavedModel:
    header, arrays, intact = load_archive(Path(path), "model")
    if not intact:
        raise ValueError(f"{path}: changed since it was saved. Fit the model again.")
    return SavedModel(
        FilteredClassifier.from_arrays(section("model", arrays)),
        Schema.from_json(header["schema"]),
        tuple(header["missing"]),
    )
