"""Which columns are numbers and which are categories, as the reference shows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from polysieve.encoding.encoder import TableEncoder
from polysieve.encoding.kinds import column_kind
from polysieve.encoding.layout import Layout
from polysieve.encoding.state import restore, section
from polysieve.tabular.csv_writer import as_text
from polysieve.tabular.numerals import GAPS, NumberReader
from polysieve.tabular.reading import find_columns
from polysieve.tabular.spelling import tidy, value_key
from polysieve.tabular.table import Table, listing

_SAMPLE_ROWS = 20_000
_MOST_SPELLINGS = 2_000
_MANY_NUMBERS = 20
_FEW_WORDS = 3
_WITH_UNIT = r"^[+-]?\d+(?P<fraction>[.,]\d+|)\s?(?P<unit>[\pL°][\pL/²³]{0,5})$"


@dataclass(frozen=True)
class Column:
    name: str
    # A text column's categories as the reference spells them, commonest first; None for numbers.
    spellings: Sequence[str] | None = None


@dataclass(frozen=True)
class Schema:
    """What it takes to read another file as the training file was read."""

    columns: Sequence[Column]
    label: str | None = None
    id: str | None = None

    @classmethod
    def from_json(cls, stored: dict) -> "Schema":
        return cls(**{**stored, "columns": [Column(**column) for column in stored["columns"]]})

    @classmethod
    def from_encoder(cls, encoder: TableEncoder) -> "Schema":
        """For a model that was fitted in Python, with no file behind it."""
        layout = restore(Layout, section("layout", encoder.to_arrays()))
        return cls(
            [
                Column(name, layout.level[layout.level_column == position].tolist() or None)
                for position, name in enumerate(encoder.columns_)
                if not layout.unused[position]
            ]
        )


def inspect_column(reader: NumberReader, position: int, as_category: bool) -> Column | str:
    """The column's type or, if it is no feature, the reason."""
    table = reader.table
    name, cells = table.names[position], table.columns[position]
    rows = None
    if len(table) > _SAMPLE_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(len(table), _SAMPLE_ROWS, replace=False))
        cells = cells.take(rows)
    if not as_category:
        values, odd = reader.read(position, rows)
        numeric = not len(odd) or _words_are_slips(values, cells.take(odd))
        if numeric and not _are_padded_codes(values, cells):
            whole = values if rows is None else reader.read(position).values
            return column_kind(name, pd.Series(whole, copy=False)).unused or Column(name)
    text = _without_gaps(cells, reader.options.missing)
    reason = "" if as_category else column_kind(name, text.to_pandas()).unused
    if not as_category:
        _refuse_units(table, position, text, bool(reason))
    if reason:
        return reason
    counts = text.to_pandas().value_counts(sort=False).sort_values(ascending=False, kind="stable")
    return Column(name, list(dict.fromkeys(map(tidy, counts.index[:_MOST_SPELLINGS]))))


def _words_are_slips(values: np.ndarray, words: pa.ChunkedArray) -> bool:
    """Whether this is a column of numbers with faults, and not one of mixed codes."""
    numbers = values[~np.isnan(values)]
    if len(words) <= max(0.02 * len(numbers), len(numbers) >= _FEW_WORDS):
        return True
    return len(words.unique()) <= _FEW_WORDS and len(np.unique(numbers)) > _MANY_NUMBERS


def _refuse_units(table: Table, position: int, text: pa.ChunkedArray, unused: bool) -> None:
    """Measurements such as "12.5 kg" would pass for categories or free text, and teach nothing."""
    distinct = text.unique().drop_null()
    found = pc.extract_regex(distinct, _WITH_UNIT).drop_null()
    if len(found) <= max(_MANY_NUMBERS, 0.9 * len(distinct)):
        return
    # Whole numbers that never repeat may be identifiers with a suffix.
    measured = not unused or pc.any(pc.not_equal(found.field("fraction"), "")).as_py()
    if measured and len(found.field("unit").unique()) == 1:
        raise ValueError(
            f"{table.path}, column {table.names[position]!r}: numbers with the unit "
            f"{found.field('unit')[0].as_py()!r}. Take the unit out of the cells, or give "
            "--text COLUMN if they are categories."
        )


def _are_padded_codes(values: np.ndarray, cells: pa.ChunkedArray) -> bool:
    """Whether nearly all differ and some are written like 007."""
    head = values[:200]
    if not pa.types.is_string(cells.type) or len(np.unique(head)) < 0.99 * len(head):
        return False
    whole = (head == np.rint(head)).all()
    return bool(whole and pc.any(pc.match_substring_regex(cells, r"^\s*0\d+\s*$")).as_py())


def _without_gaps(cells: pa.ChunkedArray, missing: Sequence[str]) -> pa.ChunkedArray:
    text = pc.utf8_trim_whitespace(as_text(cells))
    gaps = pa.array([*GAPS, *map(str.lower, missing)])
    return pc.if_else(pc.is_in(pc.utf8_lower(text), gaps), None, text)


def read_categories(
    cells: pa.ChunkedArray, spellings: Sequence[str], missing: Sequence[str]
) -> pa.Array:
    """The cells in the reference's spelling, where they differ from it in form alone."""
    known = set(spellings)
    by_key = {value_key(spelling): spelling for spelling in reversed(spellings)}
    coded = as_text(cells).combine_chunks().dictionary_encode()
    distinct = _without_gaps(coded.dictionary, missing).to_pylist()
    tidied = (text and tidy(text) for text in distinct)
    spelled = [t if t is None or t in known else by_key.get(value_key(t), t) for t in tidied]
    return pa.array(spelled, pa.string()).take(coded.indices)


def read_features(reader: NumberReader, schema: Schema, stray: float = np.nan) -> pd.DataFrame:
    """The schema's columns, typed. Under --lenient a word among numbers becomes `stray`."""
    table = reader.table
    found = find_columns(table, [column.name for column in schema.columns])
    if absent := [column.name for column in schema.columns if column.name not in found]:
        raise ValueError(
            f"{table.path}: no column {listing(absent)}, which the training data had. Add it."
        )
    numeric = [column.name for column in schema.columns if column.spellings is None]
    numbers = np.empty((len(table), len(numeric)), order="F")
    for j, name in enumerate(numeric):
        numbers[:, j], odd = reader.read(found[name])
        if len(odd) and not reader.options.lenient:
            raise ValueError(_not_a_number(table, found[name], odd))
        numbers[odd, j] = stray
    frame = pd.DataFrame(numbers, columns=numeric, copy=False)
    if len(numeric) == len(schema.columns):
        return frame
    # As plain text, codes such as 10, 11 and 12 would be numbers again to the encoder.
    categories = {
        column.name: read_categories(
            table.columns[found[column.name]], column.spellings, reader.options.missing
        )
        .dictionary_encode()
        .to_pandas()
        for column in schema.columns
        if column.spellings is not None
    }
    frame = pd.concat([frame, pd.DataFrame(categories)], axis="columns")
    return frame[[column.name for column in schema.columns]]


def _not_a_number(table: Table, position: int, odd: np.ndarray) -> str:
    others = f" (nor are {len(odd) - 1:,} more cells)" if len(odd) > 1 else ""
    return (
        f"{table.cell(int(odd[0]), position)} is not a number{others}. Correct it, or give "
        "--missing VALUE if it marks a gap, --text COLUMN if the column holds categories, or "
        "--lenient to go on."
    )
