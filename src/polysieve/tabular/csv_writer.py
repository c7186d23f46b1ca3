"""Writing CSV at Arrow's speed, with quotes only where a cell needs them."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polysieve.encoding.cells import as_text

_BATCH_CELLS = 1 << 19
_FORMULA_START = r"(?s)^\s*[=@+\-]."
_SIGNED_NUMBER = r"^\s*[+-][0-9.,]+([eE][+-]?[0-9]+)?\s*$"


def holds_any(cells: pa.ChunkedArray, characters: str) -> bool:
    """Whether a text column holds one of these ASCII characters; far quicker than a search."""
    for chunk in cells.chunks:
        _, offsets, text = chunk.buffers()
        if len(chunk) and text is not None:
            start, stop = np.frombuffer(offsets, np.int32)[
                [chunk.offset, chunk.offset + len(chunk)]
            ]
            content = text[start:stop].to_pybytes()
            if any(byte in content for byte in characters.encode()):
                return True
    return False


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
    keep: np.ndarray | None = None,
    verbatim: Mapping[int, pa.Array] | None = None,
) -> None:
    """Write the rows in `keep`. `verbatim` has, for some columns, cells to write as they stand."""
    header = _quoted(text_column(names), separator).to_pylist()
    step = max(_BATCH_CELLS // len(columns), 2_000)
    with path.open("w", encoding=encoding, newline="") as target:
        target.write("\ufeff" * byte_order_mark + separator.join(header) + "\n")
        for start in range(0, len(columns[0]), step):
            rows = slice(start, start + step)
            cells = [_quoted(as_text(column[rows]), separator) for column in columns]
            for position, written in (verbatim or {}).items():
                cells[position] = pc.coalesce(written[rows], cells[position])
            lines = pc.binary_join_element_wise(*cells, separator).combine_chunks()
            lines = lines if keep is None else lines.filter(keep[rows])
            if len(lines):
                block = pa.ListArray.from_arrays([0, len(lines)], lines)
                target.write(pc.binary_join(block, "\n")[0].as_py() + "\n")


def _quoted(cells: pa.ChunkedArray, separator: str) -> pa.ChunkedArray:
    # A spreadsheet may split on another separator than ours, and run what follows it.
    special = separator + '"\r\n\t;'
    if not holds_any(cells, special):
        return cells
    wrapped = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(cells, f"[{special}]"), wrapped, cells)
