"""Digests that tie a certificate to the rows that it was made for."""

import hashlib
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from polysieve.encoding.cells import arrow_column, as_text
from polysieve.tabular.batches import map_batches, row_batches, terminated

# UTF-8 never holds these bytes.
_CELL_END, _ROW_END = b"\xff", b"\xfe"


class Fingerprint(NamedTuple):
    digest: str  # SHA-256 of all rows: this decides
    rows: np.ndarray  # CRC-32 of each row: this only says where they differ


def fingerprint(columns: Sequence[pa.ChunkedArray]) -> Fingerprint:
    """Of the cells alone, so that line ends, separators and compression do not matter."""
    digest, rows = hashlib.sha256(), [np.empty(0, dtype=np.uint32)]

    def of_batch(part: slice) -> tuple[pa.Scalar, np.ndarray]:
        lines = _lines([column[part] for column in columns])
        sums = np.fromiter(map(zlib.crc32, lines.to_numpy(False)), np.uint32, len(lines))
        return terminated(lines, _ROW_END), sums

    columns = list(columns)
    for text, sums in map_batches(of_batch, row_batches(len(columns[0]), len(columns))):
        digest.update(text.as_buffer())
        rows.append(sums)
    return Fingerprint(digest.hexdigest(), np.concatenate(rows))


def cells_digest(columns: Sequence[pa.ChunkedArray]) -> str:
    """The fingerprint's digest alone, which takes half as long."""
    digest, columns = hashlib.sha256(), list(columns)

    def of_batch(part: slice) -> pa.Scalar:
        return terminated(_lines([column[part] for column in columns]), _ROW_END)

    for text in map_batches(of_batch, row_batches(len(columns[0]), len(columns))):
        digest.update(text.as_buffer())
    return digest.hexdigest()


def frame_digest(frame: pd.DataFrame, names: Sequence[str]) -> str:
    """The digest of these columns of floats and categories."""
    return cells_digest([_shared(frame[name]) for name in names])


def _shared(column: pd.Series) -> pa.ChunkedArray:
    """Without a copy, and so with NaN for a missing number."""
    return (
        pa.chunked_array([column.to_numpy()]) if column.dtype.kind == "f" else arrow_column(column)
    )


def _lines(columns: Sequence[pa.ChunkedArray]) -> pa.Array:
    """Each row as bytes: its cells of text, then its numbers."""
    texts, numbers = [], []
    for cells in columns:
        if pa.types.is_string(cells.type) or pa.types.is_dictionary(cells.type):
            texts.append(as_text(cells).cast(pa.binary()))
        else:
            numbers.append(cells.to_numpy())
    if numbers:
        matrix = np.array(numbers, dtype="<f8").T.copy()
        matrix[np.isnan(matrix)] = np.nan  # one bit pattern for every gap
        kind, buffers = pa.binary(matrix[0].nbytes), [None, pa.py_buffer(matrix)]
        block = pa.Array.from_buffers(kind, len(matrix), buffers).cast(pa.binary())
        texts.append(pa.chunked_array([block]))
    return pc.binary_join_element_wise(*texts, _CELL_END).combine_chunks()
