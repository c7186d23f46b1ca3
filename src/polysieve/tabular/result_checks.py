"""Compare rows.csv and the clean file with certified weights. A fault is a message, if any."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polysieve.encoding.cells import as_text
from polysieve.encoding.numerals import read_numbers
from polysieve.tabular.csv_writer import inert
from polysieve.tabular.inputs import Inputs
from polysieve.tabular.options import ReadOptions
from polysieve.tabular.reading import read_table


def fault_in_rows(path: Path, inputs: Inputs, weight: np.ndarray, id_column: str | None) -> str:
    listed, table = read_table(path, ["row", "decision", "weight"]), inputs.table
    if len(listed) != len(table):
        return f"{path} lists {len(listed):,} rows, not {len(table):,}"
    numbers = {"row": np.arange(1, len(table) + 1), "weight": weight}
    texts = {"decision": pc.if_else(weight > 0, "keep", "drop")}
    if id_column:
        texts["id"] = inert(table.column(id_column))
    if inputs.schema.label and "reason" in listed.names[:-1]:
        texts[listed.names[listed.names.index("reason") + 1]] = inert(
            table.column(inputs.schema.label)
        )
    for name in [*numbers, *texts]:
        if name not in listed.names:
            return f"{path} has lost its column {name!r}"
        position = listed.names.index(name)
        if name in numbers:
            same = read_numbers(listed.cells(), position).values == numbers[name]
        else:
            same = pc.equal(listed.columns[position], texts[name]).to_numpy()
        if not same.all():
            return f"{listed.cell(int(same.argmin()), position)} is not what was certified"
    return ""


def fault_in_clean(path: Path, inputs: Inputs, weight: np.ndarray) -> str:
    table, keep = inputs.table, pa.array(weight > 0)
    clean = read_table(path, table.names, ReadOptions(encoding=inputs.options.encoding))
    if len(clean) != np.count_nonzero(weight):
        return f"{path} has {len(clean):,} rows; {np.count_nonzero(weight):,} were kept"
    # A nameless column goes unnoticed once its last filled cell is dropped.
    present = set(clean.names)
    expected = [name for name in table.names if name in present or not name.startswith("(")]
    if clean.names != expected:
        return f"{path} has other columns than {table.path}"
    originals = dict(zip(table.names, table.columns, strict=True))
    for position, (name, cells) in enumerate(zip(clean.names, clean.columns, strict=True)):
        same = _same_cells(cells, originals[name].filter(keep))
        if not same.all():
            return f"{clean.cell(int(same.argmin()), position)} is not the kept row's cell"
    return ""


def _same_cells(left: pa.ChunkedArray, right: pa.ChunkedArray) -> np.ndarray:
    # A workbook's column is numeric or text according to the rows that it holds.
    if left.type != right.type:
        left, right = (
            pc.if_else(pc.equal(as_text(cells), ""), None, cells).cast(pa.float64())
            for cells in (left, right)
        )
    if pa.types.is_string(left.type):
        same = pc.equal(left, right).to_numpy()
        if same.all():
            return same
        # A cell such as "big" box is read without its opening pair of quotes, and copied with it.
        unquoted = pc.replace_substring_regex(left, r'^"([^"]*)"(.)', r"\1\2")
        return same | pc.equal(unquoted, right).to_numpy()
    first, second = left.to_numpy(), right.to_numpy()
    return (first == second) | (np.isnan(first) & np.isnan(second))
