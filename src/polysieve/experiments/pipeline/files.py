"""The files that pass between jobs. None of them appears before it is complete."""

import csv
import os
import pickle
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

Add = Callable[[str, Any], None]


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """Yield a draft's path, and move the draft to ``path`` only if the block succeeds."""
    path = Path(path)
    draft = path.with_name(f".partial.{path.name}")
    try:
        yield draft
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: str | Path, text: str) -> None:
    with atomic(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


class Store(Mapping[str, Any]):
    """A zip of pickled records, read one at a time so that a batch never has to fit in memory."""

    def __init__(self, path: str | Path) -> None:
        self.path = path

    @cached_property
    def _archive(self) -> zipfile.ZipFile:
        return zipfile.ZipFile(self.path)

    def __getitem__(self, key: str) -> Any:
        return pickle.loads(self._archive.read(key))

    def __iter__(self) -> Iterator[str]:
        return iter(self._archive.namelist())

    def __len__(self) -> int:
        return len(self._archive.namelist())

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker process opens the file for itself.
        return Store, (self.path,)


@contextmanager
def record_writer(path: str | Path) -> Iterator[Add]:
    """Yield ``add(key, record)``. A ``.csv`` takes lists of rows; any other path is a ``Store``."""
    with atomic(path) as draft:
        if draft.suffix == ".csv":
            rows: list[dict[str, Any]] = []
            yield lambda key, record: rows.extend(record)
            with draft.open("w", encoding="utf-8", newline="") as file:
                writer = csv.DictWriter(file, list({name: 0 for row in rows for name in row}))
                writer.writeheader()
                writer.writerows(rows)
        else:
            with zipfile.ZipFile(draft, "w") as archive:
                # ZipInfo's fixed date keeps the clock out of the file.
                yield lambda key, record: archive.writestr(
                    zipfile.ZipInfo(key), pickle.dumps(record, protocol=5)
                )
