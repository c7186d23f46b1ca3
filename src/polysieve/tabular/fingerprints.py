"""Digests that tie a certificate to the rows that it was made for."""

import hashlib
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_BATCH_CELLS = 1 << 22


class Fingerprint(NamedTuple):
    digest: str  # SHA-256 of all rows: this decides
    rows: np.ndarray  # CRC-32 of each row: this only says where they differ


def fingerprint(columns: Sequence[pa.ChunkedArray]) -> Fingerprint:
    """Of the cells alone, so that line ends, separators and compression do not matter."""
    texts = [pc.fill_null(c, "").cast(pa.binary()) for c in columns if pa.types.is_string(c.type)]
    numbers = [c for c in columns if not pa.types.is_string(c.type)]
    digest, rows = hashlib.sha256(), np.empty(len(columns[0]), dtype=np.uint32)
    step = max(_BATCH_CELLS // len(columns), 1)
    for start in range(0, len(rows), step):
        parts = [column.slice(start, step) for column in texts]
        if numbers:
            block = [column.slice(start, step).to_numpy() for column in numbers]
            matrix = np.array(block, dtype="<f8").T.copy()
            matrix[np.isnan(matrix)] = np.nan  # one bit pattern for every gap
            kind, buffers = pa.binary(matrix[0].nbytes), [None, pa.py_buffer(matrix)]
            parts.append(pa.Array.from_buffers(kind, len(matrix), buffers).cast(pa.binary()))
        # UTF-8 never holds these two bytes, so no text can pass for a boundary.
        lines = pc.binary_join_element_wise(*parts, b"\xff").to_pylist()
        digest.update(b"\xfe".join([*lines, b""]))
        rows[start : start + step] = list(map(zlib.crc32, lines))
    return Fingerprint(digest.hexdigest(), rows)


def frame_digest(frame: pd.DataFrame) -> str:
    columns = []
    for _, values in frame.items():
        kind = pa.float64() if values.dtype.kind == "f" else pa.string()
        columns.append(pa.chunked_array([pa.array(values.to_numpy(), kind, from_pandas=True)]))
    return fingerprint(columns).digest
