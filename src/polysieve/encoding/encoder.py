"""Turn a user's table into bounded numbers, by rules fitted to the reference alone."""

import json
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import asdict, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from polysieve.encoding.alignment import align
from polysieve.encoding.frames import infer_schema, read_frame
from polysieve.encoding.kinds import IDENTIFIER, INSPECTED_ROWS, ON_REQUEST, Column
from polysieve.encoding.layout import Layout
from polysieve.encoding.narrow import NarrowEncoding
from polysieve.encoding.ordering import content_order
from polysieve.encoding.rarity import fair_threshold, small_thresholds
from polysieve.encoding.schema import Schema
from polysieve.encoding.state import flatten, prefixed, restore, section
from polysieve.encoding.table import (
    MAX_CELLS,
    Matrix,
    Table,
    as_table,
    dense,
    has_names,
    sample_rows,
    take_rows,
)
from polysieve.encoding.units import Units
from polysieve.encoding.wide import DIRECTIONS, WideEncoding
from polysieve.polynomials.threads import map_blocks

MAX_UNPROJECTED = 128
UNFAMILIAR = "unfamiliar value"
_MAX_DIRECT = 48
_FOCUS_ROWS = 10_000
_GLANCED_ROWS = 200
_FOREIGN_UNITS = 30
_FITTED_CELLS = 30_000_000
_BLOCK_CELLS = 500_000


class TableEncoder:
    """Encodes arrays, sparse matrices and DataFrames, each row independently of the others.

    `transform` gives the filter's view, of at most 129 columns. The last is zero unless the row
    holds something that the reference (almost) never does: a word or infinity among numbers,
    another value in a constant column, a new category, or a broken linear relation. It then
    lies in [1, 2) and identifies the column. `features` gives a model's view, which lacks that
    column and is never projected. `transform`'s columns are sorted by what they hold, so the
    order of the user's columns changes nothing: `sources_` says which is which.
    """

    schema_: Schema
    _layout: Layout
    _units: Units
    _encoding: NarrowEncoding | WideEncoding
    _still: np.ndarray
    _order: np.ndarray  # the layout's columns, sorted by content
    _rank: np.ndarray  # the place of each of the user's columns in that order

    def __init__(self, id_column: str | None = None, ignore: Sequence[str] = ()) -> None:
        self.id_column = id_column
        self.ignore = ignore

    def fit(self, X_ref: Any) -> Self:
        reference = as_table(X_ref, "reference")
        ignore = [self.ignore] if isinstance(self.ignore, str) else self.ignore
        given = dict.fromkeys(map(str, ignore), ON_REQUEST)
        given |= {} if self.id_column is None else {str(self.id_column): IDENTIFIER}
        self.schema_ = infer_schema(reference, given)
        return self._fit_values(reference, has_names(reference))

    def refitted(self, X: Any) -> Self:
        """A copy with the same column types, and with X's scales and categories."""
        return copy(self)._fit_values(self.align(X), bool(self._layout.named))

    def _fit_values(self, reference: Table, named: bool) -> Self:
        reference = read_frame(_sample(reference, INSPECTED_ROWS), self.schema_, np.nan, False)
        self._layout = Layout.fit(reference, self.schema_, named)
        width = len(self._layout.source)
        if width == 0:
            reasons = ", ".join(f"{name!r} is {why}" for name, why in self.ignored_.items())
            raise ValueError(f"The reference has no feature column: {reasons}. Add one.")
        if not sparse.issparse(reference):
            reference = _sample(reference, max(2_000, _FITTED_CELLS // width))
        raw = self._layout.read(reference)
        self._units = Units.fit(raw)
        rows = raw.shape[0]
        # Columns that vary in a row or two count as constant, unless there are so many of them
        # that clean rows hold new values all the time.
        varying = np.rint(self._units.varied * rows).astype(int)
        still = varying < fair_threshold(varying, rows, small_thresholds(rows))
        self._still = np.flatnonzero(still)
        scaled = self._units.apply(raw)
        self._sort_columns(scaled)
        varies = self._order[~still[self._order]]
        if len(varies) <= MAX_UNPROJECTED and width <= 8 * MAX_UNPROJECTED:
            self._encoding = NarrowEncoding.fit(scaled, varies)
        else:
            quantities = varies[varies < len(self._layout.numeric)]
            direct = quantities if len(quantities) <= _MAX_DIRECT else quantities[:0]
            self._units = self._units.pooled(rows)
            scaled = self._units.apply(raw)
            self._encoding = WideEncoding.fit(scaled, self._units.varied, direct, self._order)
        return self

    def focused(self, X_ref: Any, X: Any) -> Self:
        """A copy that also shows, unprojected, the few columns in which X departs most.

        One trigger word among thousands of columns is lost in any projection.
        """
        if isinstance(self._encoding, NarrowEncoding):
            return self
        trusted, rows = (self.features(_sample(as_table(t), _FOCUS_ROWS)) for t in (X_ref, X))
        encoder = copy(self)
        encoder._encoding = self._encoding.focused(trusted, rows, self._order)
        return encoder

    def reading_by(self, schema: Schema) -> Self:
        """A copy that reads cells by the rules under which its reference was read from a file."""
        rules = {column.name: column for column in schema.features}
        columns = [c if c.unused else rules.get(c.name, c) for c in self.schema_.columns]
        encoder = copy(self)
        encoder.schema_ = replace(schema, columns=columns)
        return encoder

    def align(self, X: Any) -> Table:
        """X's own cells, in the reference's columns and their order. Unused ones may be absent."""
        return align(as_table(X, "input"), self.columns_, bool(self._layout.named), self.ignored_)

    def typed(self, X: Any) -> Table:
        """X's cells as understood, under `columns_`; a sparse or wide numeric matrix as it is.

        Numbers are floats, with infinity for a word among them. Categories are `category` columns
        of text, and `ignored_` columns are text. A gap is missing.
        """
        table = self.align(X)
        if isinstance(table, np.ndarray) and table.shape[1] <= MAX_UNPROJECTED:
            table = pd.DataFrame(table, copy=False)
        return read_frame(table, self.schema_, np.inf, with_unused=True)

    def read(self, X: Any, stray: float | None = np.inf) -> Table:
        """X with its features typed. A word among numbers is `stray`; if that is None, an error."""
        return read_frame(self.align(X), self.schema_, stray, with_unused=False)

    def transform(self, X: Any, rows: np.ndarray | None = None) -> np.ndarray:
        """The filter's view: finite, bounded and of modest width. `rows` spares a copy of X."""
        table = self.read(X)
        count = table.shape[0] if rows is None else len(rows)
        read, blocks = self._layout.reader(table), self._blocks(table, count)
        encoded = np.empty((count, len(self.sources_)), order="F")

        def encode(block: slice) -> None:
            raw = read(block if rows is None else rows[block])
            scaled = self._units.apply(raw)
            features = self._encoding.features(scaled)
            if isinstance(self._encoding, WideEncoding):
                features = self._encoding.project(features)
            encoded[block, :-1] = features
            rank = self._unfamiliar(raw, scaled)
            encoded[block, -1] = np.where(rank < 0, 0, 1 + rank / len(self._rank))

        list(map_blocks(encode, blocks))
        return encoded

    def features(self, X: Any, with_linear: bool = False) -> Matrix:
        """A model's view: every informative column, and sparse if X is wide and sparse.

        `with_linear` serves a numeric target, which may well be proportional to a column: it adds
        the heavy-tailed columns on their own scale, and compresses no value near the range.
        """
        if isinstance(self._encoding, NarrowEncoding) and len(self._encoding.kept) == 0:
            raise ValueError(
                "No column varies in the reference, so there is nothing to learn from."
            )
        table = self.read(X)
        read = self._layout.reader(table)

        def encode(block: slice) -> Matrix:
            scaled = self._units.apply(read(block))
            if with_linear and isinstance(self._encoding, NarrowEncoding):
                return self._encoding.linear_features(scaled)
            return self._encoding.features(scaled)

        blocks = list(map_blocks(encode, self._blocks(table, table.shape[0])))
        return sparse.vstack(blocks, "csr") if sparse.issparse(blocks[0]) else np.vstack(blocks)

    def foreign_columns(self, X: Any) -> list[str]:
        """The columns in which most rows are empty, far out or of a new category.

        That points to other units or codes than the reference's.
        """
        layout = self._layout
        raw = dense(layout.read(_sample(self.read(X), _GLANCED_ROWS)))
        gaps = np.isnan(raw)
        gaps[:, layout.gappy] = False
        foreign = gaps | (np.abs(self._units.apply(raw)) > _FOREIGN_UNITS)
        pooled = layout.pooled
        seldom = pooled[(self._units.center[pooled] == 0) & (self._units.varied[pooled] < 0.25)]
        foreign[:, seldom] = raw[:, seldom] == 1
        return layout.names[np.unique(layout.source[foreign.mean(axis=0) > 0.5])].tolist()

    @property
    def projected_(self) -> bool:
        return isinstance(self._encoding, WideEncoding)

    @property
    def columns_(self) -> list[str]:
        """The reference's column names."""
        return self._layout.names.tolist()

    @property
    def sources_(self) -> list[str]:
        """The user's column behind each encoded one."""
        names = self._layout.names[self._layout.source].tolist()
        if isinstance(self._encoding, NarrowEncoding):
            return [*(names[j] for j in self._encoding.kept), UNFAMILIAR]
        projections = [f"projection {j + 1}" for j in range(DIRECTIONS)]
        direct = [names[j] for j in self._encoding.direct]
        return [*direct, *projections, "distance from the projection", "largest value", UNFAMILIAR]

    @property
    def ignored_(self) -> dict[str, str]:
        """The columns that are never read, with the reasons: identifiers, dates, free text."""
        pairs = zip(self.columns_, self._layout.unused.tolist(), strict=True)
        return {name: reason for name, reason in pairs if reason}

    @property
    def identifiers_(self) -> list[str]:
        """The ignored columns that name a row or its owner."""
        return [name for name, reason in self.ignored_.items() if reason.startswith(IDENTIFIER)]

    @property
    def unused_(self) -> dict[str, str]:
        """`ignored_`, and the columns that are only watched for unfamiliar values."""
        if isinstance(self._encoding, WideEncoding):
            return self.ignored_
        names = self._layout.names[self._layout.source]
        reasons = dict.fromkeys(names[self._still].tolist(), "constant in the reference, or nearly")
        reasons |= dict.fromkeys(
            names[self._encoding.redundant].tolist(), "determined by other columns"
        )
        used = set(names[self._encoding.kept])
        return self.ignored_ | {name: why for name, why in reasons.items() if name not in used}

    def to_arrays(self) -> dict[str, np.ndarray]:
        return (
            {"still": self._still, "order": self._order, "rank": self._rank}
            | {"schema": np.array(json.dumps(asdict(self.schema_)).encode())}
            | prefixed("layout", flatten(self._layout))
            | prefixed("units", flatten(self._units))
            | prefixed("wide" if self.projected_ else "narrow", flatten(self._encoding))
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        encoder = cls()
        encoder._still = np.asarray(arrays["still"])
        encoder._layout = layout = restore(Layout, section("layout", arrays))
        if "schema" in arrays:
            encoder.schema_ = Schema.from_json(json.loads(arrays["schema"].item()))
            encoder._order, encoder._rank = np.asarray(arrays["order"]), np.asarray(arrays["rank"])
        else:  # version 1 kept the user's order, and its spellings apart from the encoder
            categories = set(layout.level_column.tolist())
            pairs = enumerate(zip(layout.names.tolist(), layout.unused.tolist(), strict=True))
            columns = [Column(n, () if j in categories else None, why) for j, (n, why) in pairs]
            encoder.schema_ = Schema(columns)
            encoder._order, encoder._rank = np.arange(len(layout.source)), np.arange(len(columns))
        encoder._units = restore(Units, section("units", arrays))
        if wide := section("wide", arrays):
            encoder._encoding = restore(WideEncoding, wide)
        else:
            encoder._encoding = restore(NarrowEncoding, section("narrow", arrays))
        return encoder

    def _sort_columns(self, scaled: Matrix) -> None:
        names, source = self._layout.names, self._layout.source
        self._order = content_order(scaled, names[source])
        first = np.full(len(names), len(source))
        np.minimum.at(first, source[self._order], np.arange(len(source)))
        self._rank = np.argsort(np.lexsort([names, first]))

    def _blocks(self, table: Table, rows: int) -> Iterator[slice]:
        width = len(self._layout.source)
        if sparse.issparse(table) and self.projected_:
            width = (
                DIRECTIONS + table.nnz // table.shape[0] + int(np.count_nonzero(self._units.center))
            )
        if rows * width > MAX_CELLS:
            raise ValueError(
                f"The input encodes to {rows:,} rows of {width:,} numbers; the limit is "
                f"{MAX_CELLS:,} in all. Take fewer rows or merge rare categories."
            )
        step = max(256, _BLOCK_CELLS // width)
        return (slice(start, start + step) for start in range(0, rows, step))

    def _unfamiliar(self, raw: Matrix, scaled: Matrix) -> np.ndarray:
        """Per row, the highest rank of a user's column with an unfamiliar number, or -1."""
        source = self._rank[self._layout.source]
        found = [
            (abs(raw) == np.inf, source),
            (abs(scaled[:, self._still]) > 1e-6, source[self._still]),
        ]
        if isinstance(self._encoding, NarrowEncoding) and len(self._encoding.redundant):
            found.append((self._encoding.broken(scaled, raw), source[self._encoding.redundant]))
        column = np.full(raw.shape[0], -1)
        for marks, positions in found:
            if marks.nnz if sparse.issparse(marks) else marks.any():
                rows, columns = marks.nonzero()
                np.maximum.at(column, rows, positions[columns])
        return column


def _sample(table: Table, rows: int) -> Table:
    if table.shape[0] <= rows:
        return table
    return take_rows(table, sample_rows(table.shape[0], rows))
