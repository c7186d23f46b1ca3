"""Join a training table and its reference into what the filter takes."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from polysieve.learners.named_reference import PIPELINE_HINT, resolve_reference
from polysieve.polynomials.marginals import MARGINALS
from polysieve.tabular.columns import ON_REQUEST, choose_columns
from polysieve.tabular.labels import check_classes, read_labels
from polysieve.tabular.numerals import NumberReader
from polysieve.tabular.options import DEFAULTS, ReadOptions
from polysieve.tabular.reading import find_columns, read_table, require_column
from polysieve.tabular.schema import Schema, read_features
from polysieve.tabular.table import Table, listing

_log = logging.getLogger(__name__)


@dataclass
class Inputs:
    """`X` and `y` hold the training rows that have a label; `labelled` marks them in the file."""

    table: Table
    reference_name: str
    schema: Schema
    options: ReadOptions
    X: pd.DataFrame
    y: np.ndarray | None
    X_ref: pd.DataFrame
    labelled: np.ndarray
    unused: dict[str, str]  # columns kept from the filter, with the reasons
    notes: list[str]
    marginal: str | None = None

    @property
    def carried(self) -> list[str]:
        """The identifier, date and free-text columns, which help a person to recognise a row."""
        return [name for name, why in self.unused.items() if why != ON_REQUEST]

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
        spread = np.full(len(self.labelled), unlabelled, dtype=values.dtype)
        spread[self.labelled] = values
        return spread


def _without_hint(message: object) -> str:
    """Advice on scikit-learn pipelines is no use to someone with two files."""
    return str(message).removesuffix(PIPELINE_HINT).strip()


def read_inputs(
    train: Path | str,
    reference: Path | str,
    label: str | None = None,
    options: ReadOptions = DEFAULTS,
    classes: bool = True,
    schema: Schema | None = None,
) -> Inputs:
    """Read both files; `reference` may name a marginal.

    Without `classes` the label column is only set aside, and may be in either file.
    A `schema` replaces inspection.
    """
    _log.info("Reading %s", train)
    table = read_table(train, [label] if label else [], options)
    if label and classes:
        require_column(table, label, "--label")
    trusted = read_reference(reference, table, options)
    in_reference = label and isinstance(trusted, Table) and find_columns(trusted, [label])
    if label and in_reference and not find_columns(table, [label]):
        options = replace(options, ignore=(*options.ignore, label))
        label = None
    return join_tables(table, trusted, label, options, classes, schema)


def read_reference(
    reference: Path | str, train: Table | None = None, options: ReadOptions = DEFAULTS
) -> Table | str:
    """The reference's cells, or the name of a marginal. `train` helps to find the header."""
    if not Path(reference).is_file():
        if (name := str(reference).lower()) in MARGINALS:
            return name
        if name.isalpha():
            raise ValueError(
                f"{reference}: no such file or marginal. The marginals are {', '.join(MARGINALS)}."
            )
    _log.info("Reading %s", reference)
    return read_table(reference, train.names if train else [], options, reference=True)


def join_tables(
    train: Table,
    reference: Table | str,
    label: str | None = None,
    options: ReadOptions = DEFAULTS,
    classes: bool = True,
    schema: Schema | None = None,
) -> Inputs:
    reader = NumberReader(train, options)
    trusted = None if isinstance(reference, str) else NumberReader(reference, options)
    notes = [*train.notes]
    unused: dict[str, str] = {}
    y, labelled = None, np.ones(len(train), dtype=bool)
    label = label and train.names[require_column(train, label, "--label")]
    if label and classes:
        position = train.names.index(label)
        labels, merges = read_labels(train, position, options.missing)
        notes += merges + check_classes(train, position, labels)
        labelled = labels != ""
        y = labels[labelled]
    if schema is None:
        schema, unused = choose_columns(reader, trusted, label)
    # The filter takes an infinite value for one that the reference never holds.
    X = read_features(reader, schema, stray=np.inf)
    if not labelled.all():
        X = X[labelled].reset_index(drop=True)
    if trusted is None:
        X_ref, name = _sample_marginal(train, str(reference), schema, X), str(reference)
    else:
        X_ref, name = read_features(trusted, schema), trusted.table.path.name
        notes += trusted.table.notes
        if trusted.table.separator and options.reference_encoding is None:
            notes += _encoding_notes(trusted.table, options.encoding)
        if X_ref.equals(X):
            notes.append(
                "The reference holds the same rows as the input, so it can expose nothing."
            )
    marginal = None if trusted else name
    return Inputs(train, name, schema, options, X, y, X_ref, labelled, unused, notes, marginal)


def _encoding_notes(reference: Table, encoding: str) -> list[str]:
    if encoding == DEFAULTS.encoding:
        return []
    return [f"{reference.path}: also read as {encoding}. If it differs, give --reference-encoding."]


def _sample_marginal(train: Table, name: str, schema: Schema, X: pd.DataFrame) -> pd.DataFrame:
    if text := [column.name for column in schema.columns if column.spellings is not None]:
        raise ValueError(
            f"{train.path}: column {listing(text)} holds text, and the marginal {name!r} is "
            "numeric. Give a reference file, or leave the column out with --ignore."
        )
    return resolve_reference(name, X)
