"""Writing CSV at Arrow's speed, with quotes only where a cell needs them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polysieve.encoding.cells import as_text

_BATCH_CELLS = 1 << 22
_FORMULA_START = r"(?s)^\s*[=@+\-]."
_SIGNED_NUMBER = r"^\s*[+-][0-9.,]+([eE][+-]?[0-9]+)?\s*$"


def holds_any(cells: pa.ChunkedArray, characters: str) -> bool:
    """Whether the buffers behind a text column hold one of these ASCII characters."""
    buffers = (chunk.buffers()[2] for chunk in cells.chunks)
    contents = (buffer.to_pybytes() for buffer in buffers if buffer is not None)
    return any(byte in content for content in contents for byte in characters.encode())


def inert(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text that a spreadsheet will show and not run: a formula gets a leading apostrophe."""
    cells = as_text(cells)
    if not holds_any(cells, "=@+-"):
        return cells
    formula = pc.and_not(
        pc.match_substring_regex(cells, _FORMULA_START),
        pc.match_substring_regex(cells, _SIGNED_NUMBER),
    )
    return pc.if_else(formula, pc.binary_join_element_wise("'", cells, ""), cells)


def text_column(values: Sequence[str] | np.ndarray) -> pa.ChunkedArray:
    return pa.chunked_array([pa.array(values, pa.string())])


def write_own_csv(path: Path, columns: Sequence[tuple[str, pa.ChunkedArray | np.ndarray]]) -> None:
    """Write a table that we compose, in which no user's text can act as a formula."""
    names: list[str] = []
    for name, _ in columns:
        names.append(name if name not in names else f"{name} (input)")
    arrays = [pa.chunked_array([c]) if isinstance(c, np.ndarray) else c for _, c in columns]
    cells = [inert(array) if pa.types.is_string(array.type) else array for array in arrays]
    write_csv(path, inert(text_column(names)).to_pylist(), cells)


def write_csv(
    path: Path,
    names: Sequence[str],
    columns: Sequence[pa.ChunkedArray],
    separator: str = ",",
    encoding: str = "utf-8",
    byte_order_mark: bool = False,
) -> None:
    header = _quoted(text_column(names), separator).to_pylist()
    cells = [_quoted(as_text(column), separator) for column in columns]
    step = max(_BATCH_CELLS // len(cells), 1)
    with path.open("w", encoding=encoding, newline="") as target:
        target.write("\ufeff" * byte_order_mark + separator.join(header) + "\n")
        for start in range(0, len(cells[0]), step):
            lines = pc.binary_join_element_wise(*(c.slice(start, step) for c in cells), separator)
            target.write("\n".join(lines.to_pylist()) + "\n")


def _quoted(cells: pa.ChunkedArray, separator: str) -> pa.ChunkedArray:
    # A spreadsheet may split on another separator than ours, and run what follows it.
    special = separator + '"\r\n\t;'
    if not holds_any(cells, special):
        return cells
    wrapped = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(cells, f"[{special}]"), wrapped, cells)
