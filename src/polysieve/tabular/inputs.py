"""Join a training table and its reference into what the filter takes."""

import logging
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from polysieve.learners.named_reference import PIPELINE_HINT, resolve_reference
from polysieve.polynomials.marginals import MARGINALS
from polysieve.tabular.labels import check_classes, read_labels
from polysieve.tabular.numerals import NumberReader
from polysieve.tabular.options import DEFAULTS, ReadOptions
from polysieve.tabular.reading import UNNAMED_INDEX, find_columns, read_table, require_column
from polysieve.tabular.schema import Column, Schema, inspect_column, read_features
from polysieve.tabular.table import Table, listing

_log = logging.getLogger(__name__)
_IDENTIFIER = "an identifier"
_ON_REQUEST = "left out on request"
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|key)$)|[a-z]I[dD]$")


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
        return [name for name, why in self.unused.items() if why != _ON_REQUEST]

    @contextmanager
    def in_users_terms(self) -> Iterator[None]:
        """Name the files in the library's errors, and add its warnings to the notes."""
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", UserWarning)
                yield
            # Advice on scikit-learn pipelines is no use to someone with two files.
            texts = (str(w.message).removesuffix(PIPELINE_HINT).strip() for w in caught)
            self.notes.extend(dict.fromkeys(texts))
        except ValueError as error:
            cause = str(error).removesuffix(PIPELINE_HINT).strip()
            raise ValueError(f"{self.table.path} against {self.reference_name}: {cause}") from error

    def per_file_row(self, values: np.ndarray, unlabelled: object) -> np.ndarray:
        """Spread one value per row of `X` over the rows of the file."""
        spread = np.full(len(self.labelled), unlabelled, dtype=values.dtype)
        spread[self.labelled] = values
        return spread


def read_inputs(
    train: Path | str,
    reference: Path | str,
    label: str | None = None,
    options: ReadOptions = DEFAULTS,
    classes: bool = True,
    schema: Schema | None = None,
) -> Inputs:
    """Read both files; `reference` may name a marginal.

    Without `classes` the label column is only set aside. A `schema` replaces inspection.
    """
    _log.info("Reading %s", train)
    table = read_table(train, [label] if label else [], options)
    if label:
        require_column(table, label, "--label")
    trusted = read_reference(reference, table, options)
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
        schema, unused = _inspect(reader, trusted, label)
    # The filter takes an infinite value for one that the reference never holds.
    X = read_features(reader, schema, stray=np.inf)
    if not labelled.all():
        X = X[labelled].reset_index(drop=True)
    if trusted is None:
        X_ref, name = _sample_marginal(train, str(reference), schema, X), str(reference)
    else:
        X_ref, name = read_features(trusted, schema), trusted.table.path.name
        notes += trusted.table.notes
        if X_ref.equals(X):
            notes.append(
                "The reference holds the same rows as the input, so it can expose nothing."
            )
    marginal = None if trusted else name
    return Inputs(train, name, schema, options, X, y, X_ref, labelled, unused, notes, marginal)


def _sample_marginal(train: Table, name: str, schema: Schema, X: pd.DataFrame) -> pd.DataFrame:
    if text := [column.name for column in schema.columns if column.spellings is not None]:
        raise ValueError(
            f"{train.path}: column {listing(text)} holds text, and the marginal {name!r} is "
            "numeric. Give a reference file, or leave the column out with --ignore."
        )
    return resolve_reference(name, X)


def _inspect(
    reader: NumberReader, trusted: NumberReader | None, label: str | None
) -> tuple[Schema, dict[str, str]]:
    """Type every column by the reference, and insist that both files have every feature."""
    train, options = reader.table, reader.options
    reference = trusted.table if trusted else train
    shared = find_columns(reference, train.names)
    if not set(shared) - {label}:
        raise ValueError(
            f"{reference.path}: none of its columns ({listing(reference.names, 4)}) is a feature "
            f"of {train.path} ({listing(train.names, 4)}). Give both files the same header row."
        )

    def named(names: Sequence[str], option: str) -> set[str]:
        elsewhere = set(find_columns(reference, names)) - set(find_columns(train, names))
        here = {train.names[require_column(train, n, option)] for n in names if n not in elsewhere}
        return here | {reference.names[require_column(reference, n, option)] for n in elsewhere}

    given = dict.fromkeys(named(options.ignore, "--ignore"), _ON_REQUEST)
    given[UNNAMED_INDEX] = _IDENTIFIER
    id_name = train.names[require_column(train, options.id, "--id")] if options.id else None
    if id_name:
        given[id_name] = _IDENTIFIER
    text = named(options.text, "--text")
    columns, unused, lacking = [], {}, []
    for position, name in enumerate(train.names):
        if name == label:
            continue
        source = (trusted, shared[name]) if trusted and name in shared else (reader, position)
        kind = given.get(name) or inspect_column(*source, name in text)
        if isinstance(kind, str):
            unused[name] = kind
        elif name in shared:
            columns.append(Column(name, kind.spellings))
        else:
            lacking.append(name)
    _refuse_lacking(lacking, reference, train, label)
    matched = set(shared.values())
    extra = [
        name
        for position, name in enumerate(reference.names)
        if trusted and position not in matched and name not in given
        if isinstance(inspect_column(trusted, position, name in text), Column)
    ]
    _refuse_lacking(extra, train, reference, label)
    if not columns:
        reasons = "; ".join(f"{name!r} is {why}" for name, why in list(unused.items())[:5])
        raise ValueError(f"{train.path}: no column is a feature ({reasons}). Add one.")
    identifiers = [name for name, reason in unused.items() if reason == _IDENTIFIER]
    likely = sorted(identifiers, key=lambda name: not _ID_NAME.search(name))
    return Schema(columns, label, id_name or next(iter(likely), None)), unused


def _refuse_lacking(names: list[str], lacking: Table, holding: Table, label: str | None) -> None:
    if names:
        as_label = "" if label or len(names) > 1 else " If it is the label, name it with --label."
        raise ValueError(
            f"{lacking.path}: no column {listing(names)}, which {holding.path} has. "
            f"Add it, or leave it out with --ignore.{as_label}"
        )
