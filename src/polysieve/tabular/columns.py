"""Pair the columns of the two files, and decide which one identifies a row."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from polysieve.encoding.kinds import ID_NAME, IDENTIFIER, ON_REQUEST, Column, inspect_column
from polysieve.encoding.schema import Schema
from polysieve.encoding.spelling import listing
from polysieve.polynomials.threads import map_blocks
from polysieve.tabular.file_table import FileTable
from polysieve.tabular.options import ReadOptions
from polysieve.tabular.outputs import table_format
from polysieve.tabular.reading import UNNAMED_INDEX, find_columns, require_column

# Among numbers these signs alone pass for gaps. Any other unit is refused as a word.
_CURRENCY = re.compile(r"[(\[]?[$€£¥₹][)\]]?")


def choose_columns(
    train: FileTable, trusted: FileTable | None, label: str | None, options: ReadOptions
) -> Schema:
    """Type every column by the reference, and insist that both files have every feature."""
    reference = trusted or train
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

    given = dict.fromkeys(named(options.ignore, "--ignore"), ON_REQUEST)
    given[UNNAMED_INDEX] = IDENTIFIER
    id_name = train.names[require_column(train, options.id, "--id")] if options.id else None
    if id_name:
        if id_name == label:
            raise ValueError(f"{train.path}: {label!r} is the label. Give --id another column.")
        given[id_name] = IDENTIFIER
    text = named(options.text, "--text")
    own, known = train.cells(options), reference.cells(options)

    def inspect(position: int) -> Column:
        if (name := train.names[position]) in given:
            return Column(name, unused=given[name])
        refuse_uncalculated(train, position)
        if name in shared:
            refuse_uncalculated(reference, shared[name])
        source = (known, shared[name]) if name in shared else (own, position)
        column = inspect_column(*source, name in text)
        # Unless the user says to go on, a word among numbers stops the reading.
        return replace(column, name=name, words=column.words if options.lenient else ())

    columns = list(map_blocks(inspect, (j for j, name in enumerate(train.names) if name != label)))
    schema = Schema(columns, label, fill_merged=True).with_missing(options.missing)
    features = [column.name for column in schema.features]
    _refuse_lacking([name for name in features if name not in shared], reference, train, label)
    matched = set(shared.values())
    extra = [
        name
        for position, name in enumerate(reference.names)
        if position not in matched and name not in given
        if not inspect_column(known, position, name in text).unused
    ]
    _refuse_lacking(extra, train, reference, label)
    if not features:
        reasons = "; ".join(f"{name!r} is {why}" for name, why in list(schema.unused.items())[:5])
        raise ValueError(f"{train.path}: no column is a feature ({reasons}). Add one.")
    if not options.lenient:
        numeric = [column.name for column in schema.features if column.holds_numbers]
        for table in (train, reference):
            _refuse_units_row(table, numeric)
    identifiers = [name for name, why in schema.unused.items() if why.startswith(IDENTIFIER)]
    likely = sorted(identifiers, key=lambda name: not ID_NAME.search(name))
    return replace(schema, id=id_name or next(iter(likely), None))


def _refuse_units_row(table: FileTable, numeric: Sequence[str]) -> None:
    positions = find_columns(table, numeric).values()
    first = {position: str(table.columns[position][0].as_py()).strip() for position in positions}
    signs = [position for position, cell in first.items() if _CURRENCY.fullmatch(cell)]
    if signs and not re.search(r"\d", "".join(first.values())):
        raise ValueError(
            f"{table.cell(0, signs[0])} marks a row of units, which is not data. Delete that row."
        )


def refuse_uncalculated(table: FileTable, position: int) -> None:
    """A column of formulas that were never calculated would pass for an identifier."""
    cells = table.columns[position]
    if table_format(table.path) == "xlsx" and pa.types.is_string(cells.type):
        formula = pc.starts_with(cells, "=").to_numpy()
        if formula.mean() > 0.5:
            raise ValueError(
                f"{table.cell(int(formula.argmax()), position)} is a formula with no saved value, "
                "like most of its column. Open the workbook in a spreadsheet program and save it, "
                "or leave the column out with --ignore."
            )


def _refuse_lacking(
    names: list[str], lacking: FileTable, holding: FileTable, label: str | None
) -> None:
    if names:
        as_label = "" if label or len(names) > 1 else " If it is the label, name it with --label."
        raise ValueError(
            f"{lacking.path}: no column {listing(names)}, which {holding.path} has. "
            f"Add it, or leave it out with --ignore.{as_label}"
        )
