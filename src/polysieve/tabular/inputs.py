"""Join a training table and its reference into what the filter takes."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from polysieve.encoding.kinds import ON_REQUEST
from polysieve.encoding.schema import UNUSED, Schema
from polysieve.encoding.spelling import listing
from polysieve.learners.named_reference import PIPELINE_HINT, resolve_reference
from polysieve.learners.target import read_quantity
from polysieve.polynomials.marginals import MARGINALS
from polysieve.polynomials.threads import block_threads
from polysieve.tabular.columns import choose_columns, refuse_uncalculated
from polysieve.tabular.file_table import FileTable
from polysieve.tabular.label_column import read_labels, read_target_column
from polysieve.tabular.options import DEFAULTS, ReadOptions
from polysieve.tabular.reading import find_columns, read_table, require_column
from polysieve.tabular.shelf import shelve

_log = logging.getLogger(__name__)

# What a caller needs of a large training file once its columns are typed: only their values; also
# what the results of `clean` quote from every row; or all its cells.
Need = Literal["values", "results", "cells"]


@dataclass
class Inputs:
    """`X` and `y` hold the training rows that have a label; `labelled` marks them in the file.

    `X` and `X_ref` have every column but the label, under the training file's names.
    """

    table: FileTable
    reference_name: str
    schema: Schema
    options: ReadOptions
    X: pd.DataFrame
    y: np.ndarray | None
    X_ref: pd.DataFrame
    labelled: np.ndarray
    notes: list[str]
    marginal: str | None = None
    reference: FileTable | None = None  # its cells, unless it is a marginal
    y_ref: np.ndarray | None = None  # trusted labels, as `labels_from` gives them

    @property
    def task(self) -> str:
        return self.schema.task

    @property
    def features(self) -> list[str]:
        return [column.name for column in self.schema.features]

    @property
    def unused(self) -> dict[str, str]:
        """The columns that are no features, with the reasons."""
        return self.schema.unused

    @cached_property
    def classes(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's class as a number, and the classes' names."""
        return pd.factorize(self.y)

    @property
    def settings(self) -> dict[str, Any]:
        """What the files and options say, as arguments of `PolynomialFilter`."""
        return {
            "task": self.task,
            "id_column": self.schema.id if self.options.id else None,
            "ignore": [name for name, why in self.unused.items() if why == ON_REQUEST],
        }

    def labels_from(self, table: FileTable, position: int) -> np.ndarray:
        """Another table's labels: numbers with NaN for a gap, or classes with None."""
        numbers, _ = read_quantity(table.cells(self.options), position, self.task)
        if numbers is not None:
            return numbers
        labels = read_labels(table, position, self.options.missing)
        labels[labels == ""] = None
        return labels

    @property
    def carried(self) -> list[str]:
        """The identifier, date and free-text columns, which help a person to recognise a row."""
        return _carried(self.schema)

    @contextmanager
    def in_users_terms(self) -> Iterator[None]:
        """Name the files in the library's errors, and add its warnings to the notes."""
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", UserWarning)
                yield
        except ValueError as error:
            cause = _without_hint(error)
            raise ValueError(f"{self.table.path} against {self.reference_name}: {cause}") from error
        for warning in caught:
            if warning.category is not UserWarning:
                warnings.warn(warning.message, stacklevel=3)
            elif (note := _without_hint(warning.message)) not in self.notes:
                self.notes.append(note)

    def per_file_row(self, values: np.ndarray, unlabelled: object) -> np.ndarray:
        """Spread one value per row of `X` over the rows of the file."""
        if len(values) == len(self.labelled):
            return values
        spread = np.full(len(self.labelled), unlabelled, dtype=values.dtype)
        spread[self.labelled] = values
        return spread


def _carried(schema: Schema) -> list[str]:
    return [name for name, why in schema.unused.items() if why != ON_REQUEST]


def _without_hint(message: object) -> str:
    """Advice on scikit-learn pipelines is no use to someone with two files."""
    return str(message).removesuffix(PIPELINE_HINT).strip()


@block_threads()
def read_inputs(
    train: Path | str,
    reference: Path | str,
    label: str | None = None,
    options: ReadOptions = DEFAULTS,
    classes: bool = True,
    schema: Schema | None = None,
    expected: Sequence[str] = (),
    need: Need = "values",
) -> Inputs:
    """Read both files; `reference` may name a marginal.

    Without `classes` the label column is only set aside, and may be in either file.
    A `schema` replaces inspection. `expected` are further names of the training file's columns.
    """
    _log.info("Reading %s", train)
    fill_merged = schema is None or schema.fill_merged
    table = read_table(train, [*filter(None, [label]), *expected], options, fill_merged=fill_merged)
    if label and classes:
        require_column(table, label, "--label")
    trusted = _read_reference(reference, table, options, fill_merged)
    in_reference = label and isinstance(trusted, FileTable) and find_columns(trusted, [label])
    if label and in_reference and not find_columns(table, [label]):
        options = replace(options, ignore=(*options.ignore, label))
        label = None
    return _join_tables(table, trusted, label, options, classes, schema, need)


def _read_reference(
    reference: Path | str, train: FileTable, options: ReadOptions, fill_merged: bool
) -> FileTable | str:
    """The reference's cells, or the name of a marginal. `train` helps to find the header."""
    if not Path(reference).is_file():
        if (name := str(reference).lower()) in MARGINALS:
            return name
        if name.isalpha():
            raise ValueError(
                f"{reference}: no such file or named distribution. The distributions are "
                f"{', '.join(MARGINALS)}."
            )
    _log.info("Reading %s", reference)
    return read_table(reference, train.names, options, True, fill_merged)


def _join_tables(
    train: FileTable,
    reference: FileTable | str,
    label: str | None,
    options: ReadOptions,
    classes: bool,
    schema: Schema | None,
    need: Need,
) -> Inputs:
    trusted = None if isinstance(reference, str) else reference
    notes = [*train.notes]
    y, labelled = None, np.ones(len(train), dtype=bool)
    label = label and train.names[require_column(train, label, "--label")]
    if label and classes:
        if schema is None:
            refuse_uncalculated(train, train.names.index(label))
        as_stored = replace(options, task=schema.task) if schema else options
        values, labelled, said = read_target_column(train, train.names.index(label), as_stored)
        y, notes = values[labelled], notes + said
    if schema is None:
        task = "regression" if y is not None and y.dtype.kind == "f" else "classification"
        schema = replace(choose_columns(train, trusted, label, options), task=task)
    # The filter takes an infinite value for one that the reference never holds.
    X = schema.read(train.cells(options), np.inf if options.lenient else None)
    labels = [label] if label else []
    if need == "results":
        _ = train.fingerprint  # now, while the cells are at hand
        shelve(train, [*labels, *_carried(schema)])
    elif need == "values":
        shelve(train, labels)
    X.attrs[UNUSED] = schema.unused
    if not labelled.all():
        X = X[labelled].reset_index(drop=True)
    if trusted is None:
        X_ref, name = _sample_marginal(train, str(reference), schema, X), str(reference)
    else:
        X_ref = schema.read(trusted.cells(options), np.nan if options.lenient else None)
        shelve(trusted, labels)
        name = trusted.path.name
        notes += trusted.notes
        if trusted.separator and options.reference_encoding is None:
            notes += _encoding_notes(trusted, options.encoding)
        features = [column.name for column in schema.features]
        if all(X_ref[name].equals(X[name]) for name in features):
            notes.append(
                "The reference holds the same rows as the input, so it can expose nothing."
            )
    X_ref.attrs[UNUSED] = schema.unused
    marginal = None if trusted else name
    return Inputs(train, name, schema, options, X, y, X_ref, labelled, notes, marginal, trusted)


def _encoding_notes(reference: FileTable, encoding: str) -> list[str]:
    if encoding == DEFAULTS.encoding:
        return []
    return [f"{reference.path}: also read as {encoding}. If it differs, give --reference-encoding."]


def _sample_marginal(train: FileTable, name: str, schema: Schema, X: pd.DataFrame) -> pd.DataFrame:
    if text := [column.name for column in schema.columns if column.spellings is not None]:
        raise ValueError(
            f"{train.path}: column {listing(text)} holds text, and the distribution {name!r} "
            "is numeric. Give a reference file, or leave the column out with --ignore."
        )
    return resolve_reference(name, X)
