"""The ``.npz`` files that pass between rules. ``numpy.load`` opens them, and none holds a pickle.

A file holds a record for each sample or case, and a record's field is the array ``KEY/FIELD``.
A DataFrame is a structured array, as is a sparse matrix's list of cells, and a description is
JSON text.
"""

import json
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

Record = dict[str, Any]
_CELLS = ("cell value", "cell row", "cell column")


class Archive(Mapping[str, Record]):
    """The records of one or more files, read one at a time so that none has to fit in memory."""

    def __init__(self, *paths: str | Path) -> None:
        self.paths = paths

    @cached_property
    def _members(self) -> dict[str, dict[str, Any]]:
        members: dict[str, dict[str, Any]] = {}
        for file in map(np.load, self.paths):
            for name in file.files:
                key, field = name.rsplit("/", 1)
                members.setdefault(key, {})[field] = file
        return members

    def __getitem__(self, key: str) -> Record:
        return {name: _restored(file[f"{key}/{name}"]) for name, file in self._members[key].items()}

    def __contains__(self, key: object) -> bool:
        return key in self._members

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker process opens the files for itself.
        return Archive, self.paths


@contextmanager
def archive_writer(path: str | Path) -> Iterator[Callable[[str, Record], None]]:
    """Yield ``add(key, record)``."""

    def add(key: str, record: Record) -> None:
        for field, value in record.items():
            array = _stored(value)
            # ZipInfo's fixed date keeps the clock out of the file.
            member = zipfile.ZipInfo(f"{key}/{field}.npy")
            if array.dtype.kind != "f":  # Random numbers do not compress.
                member.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(member, "w", force_zip64=True) as file:
                np.lib.format.write_array(file, array, allow_pickle=False)

    with zipfile.ZipFile(path, "w") as archive:
        yield add


def _stored(value: Any) -> np.ndarray:
    if isinstance(value, dict | list):
        return np.array(json.dumps(value, default=float))
    if hasattr(value, "columns"):
        columns = [
            cells.to_numpy() if cells.dtype.kind in "biuf" else cells.fillna("").to_numpy(str)
            for _, cells in value.items()
        ]
        return _structured(columns, list(map(str, value.columns)))
    if hasattr(value, "tocoo"):
        # A last cell of 0, in the far corner, gives the shape.
        cells, corner = value.tocoo(), (0, *np.subtract(value.shape, 1))
        columns = list(map(np.append, (cells.data, cells.row, cells.col), corner))
        return _structured(columns, list(_CELLS))
    array = np.asarray(value)
    if array.dtype == np.float64:
        with np.errstate(invalid="ignore", over="ignore"):
            for dtype in (np.int8, np.float32):
                if np.array_equal(narrow := array.astype(dtype), array):
                    return narrow
    return array


def _structured(columns: list[np.ndarray], names: list[str]) -> np.ndarray:
    fields = [(name, column.dtype) for name, column in zip(names, columns, strict=True)]
    return np.rec.fromarrays(columns, dtype=fields)


def _restored(array: np.ndarray) -> Any:
    if array.dtype.names == _CELLS:
        from scipy.sparse import csr_array

        values, rows, columns = (array[name][:-1] for name in _CELLS)
        # Scikit-learn takes only 32-bit indices.
        places = rows.astype(np.int32), columns.astype(np.int32)
        return csr_array((values, places), shape=[array[name][-1] + 1 for name in _CELLS[1:]])
    if array.dtype.names:
        import pandas as pd

        return pd.DataFrame(array).replace("", np.nan)
    if array.dtype.kind == "U" and not array.ndim:
        return json.loads(array.item())
    return array.astype(float) if array.dtype in (np.int8, np.float32) else array
