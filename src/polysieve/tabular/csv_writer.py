"""Writing CSV at Arrow's speed, with quotes only where a cell needs them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polysieve.encoding.cells import as_text
from polysieve.polynomials.threads import Block
from polysieve.tabular.batches import map_batches, row_batches, terminated

# Beside the separator. A spreadsheet may split on another one, and run what follows it.
QUOTED_MARKS = '"\r\n\t;'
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
    distinct = cells.unique()
    formula = pc.and_not(
        pc.match_substring_regex(distinct, _FORMULA_START),
        pc.match_substring_regex(distinct, _SIGNED_NUMBER),
    )
    if not formula.true_count:
        return cells
    marked = pc.is_in(cells, distinct.filter(formula))
    return pc.if_else(marked, pc.binary_join_element_wise("'", cells, ""), cells)


def text_column(values: Sequence[str] | np.ndarray) -> pa.ChunkedArray:
    return pa.chunked_array([pa.array(values, pa.string())])


def coded_column(values: Sequence[str], codes: np.ndarray) -> pa.ChunkedArray:
    """`values[codes]`, in which each value is stored, checked and quoted once."""
    return pa.chunked_array([pa.DictionaryArray.from_arrays(codes, pa.array(values, pa.string()))])


def in_quotes(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")


def write_own_csv(path: Path, columns: Sequence[tuple[str, pa.ChunkedArray | np.ndarray]]) -> None:
    """Write a table that we compose, in which no user's text can act as a formula."""
    names: list[str] = []
    for name, _ in columns:
        names.append(name if name not in names else f"{name} (input)")
    arrays = [pa.chunked_array([c]) if isinstance(c, np.ndarray) else c for _, c in columns]

    def written(cells: pa.ChunkedArray) -> pa.ChunkedArray:
        if pa.types.is_dictionary(cells.type):
            coded = cells.combine_chunks()
            return written(pa.chunked_array([coded.dictionary])).take(coded.indices)
        return _quoted(inert(cells), ",") if pa.types.is_string(cells.type) else as_text(cells)

    def lines(rows: slice) -> pa.Array:
        cells = (written(array[rows]) for array in arrays)
        return pc.binary_join_element_wise(*cells, ",").combine_chunks()

    header = ",".join(written(text_column(names)).to_pylist())
    write_lines(path, "utf-8", header, lines, row_batches(len(arrays[0]), len(arrays)))


def csv_lines(
    columns: Sequence[pa.ChunkedArray],
    separator: str,
    verbatim: Mapping[int, pa.Array] | None = None,
) -> pa.Array:
    """A line for each row. `verbatim` has, for some columns, cells to write as they stand."""
    cells = [_quoted(as_text(column), separator) for column in columns]
    for position, written in (verbatim or {}).items():
        cells[position] = pc.coalesce(written, cells[position])
    return pc.binary_join_element_wise(*cells, separator).combine_chunks()


def csv_header(names: Sequence[str], separator: str) -> str:
    return separator.join(_quoted(text_column(names), separator).to_pylist())


def write_lines(
    path: Path,
    encoding: str,
    header: str,
    lines: Callable[[Block], pa.Array],
    batches: Iterable[Block],
) -> None:
    with path.open("w", encoding=encoding, newline="") as target:
        target.write(header + "\n")
        target.writelines(
            map_batches(lambda batch: terminated(lines(batch), "\n").as_py(), batches)
        )


def _quoted(cells: pa.ChunkedArray, separator: str) -> pa.ChunkedArray:
    special = separator + QUOTED_MARKS
    if not holds_any(cells, special):
        return cells
    return pc.if_else(pc.match_substring_regex(cells, f"[{special}]"), in_quotes(cells), cells)
