"""Digests that tie a certificate to the rows that it was made for."""

import hashlib
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_BATCH_CELLS = 1 << 18
# Wide tables pay for each column of each batch.
_LEAST_BATCH_ROWS = 512


class Fingerprint(NamedTuple):
    digest: str  # SHA-256 of all rows: this decides
    rows: np.ndarray  # CRC-32 of each row: this only says where they differ


def fingerprint(columns: Sequence[pa.ChunkedArray]) -> Fingerprint:
    """Of the cells alone, so that line ends, separators and compression do not matter."""
    digest, rows = hashlib.sha256(), [np.empty(0, dtype=np.uint32)]
    for lines in _lines(columns):
        digest.update(_joined(lines))
        rows.append(np.fromiter(map(zlib.crc32, lines.to_pylist()), np.uint32, len(lines)))
    return Fingerprint(digest.hexdigest(), np.concatenate(rows))


def frame_digest(frame: pd.DataFrame, names: Sequence[str]) -> str:
    """The digest of these columns, which are converted a few rows at a time."""
    digest, values = hashlib.sha256(), [frame[name].array for name in names]
    kinds = [pa.float64() if column.dtype.kind == "f" else pa.string() for column in values]
    for part in _batches(len(frame), len(names)):
        columns = [
            pa.chunked_array([pa.array(column[part].to_numpy(), kind, from_pandas=True)])
            for column, kind in zip(values, kinds, strict=True)
        ]
        for lines in _lines(columns):
            digest.update(_joined(lines))
    return digest.hexdigest()


def _batches(rows: int, columns: int) -> Iterator[slice]:
    step = max(_BATCH_CELLS // columns, _LEAST_BATCH_ROWS)
    return (slice(start, start + step) for start in range(0, rows, step))


def _lines(columns: Sequence[pa.ChunkedArray]) -> Iterator[pa.Array]:
    """Each row as bytes, in batches. UTF-8 never holds the bytes that part cells and rows."""
    for part in _batches(len(columns[0]), len(columns)):
        cells = [column[part].combine_chunks() for column in columns]
        parts = [pc.fill_null(c, "").cast(pa.binary()) for c in cells if pa.types.is_string(c.type)]
        block = [c.to_numpy(zero_copy_only=False) for c in cells if not pa.types.is_string(c.type)]
        if block:
            matrix = np.array(block, dtype="<f8").T.copy()
            matrix[np.isnan(matrix)] = np.nan  # one bit pattern for every gap
            kind, buffers = pa.binary(matrix[0].nbytes), [None, pa.py_buffer(matrix)]
            parts.append(pa.Array.from_buffers(kind, len(matrix), buffers).cast(pa.binary()))
        yield pc.binary_join_element_wise(*parts, b"\xff")


def _joined(lines: pa.Array) -> bytes:
    whole = pa.ListArray.from_arrays([0, len(lines)], lines)
    return pc.binary_join(whole, b"\xfe")[0].as_py() + b"\xfe"
