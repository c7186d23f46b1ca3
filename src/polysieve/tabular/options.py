"""What the user may say about their files, and the sizes that are refused.

The command line's help quotes this module, so it imports nothing heavy.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

MAX_ROWS = 20_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 250_000_000


@dataclass(frozen=True)
class ReadOptions:
    """Settles what a file cannot say for itself. Each field is a command-line option."""

    encoding: str = "utf-8"
    reference_encoding: str | None = None
    sheet: str | None = None
    reference_sheet: str | None = None
    decimal: str | None = None
    id: str | None = None
    ignore: Sequence[str] = ()
    text: Sequence[str] = ()
    missing: Sequence[str] = ()
    lenient: bool = False
    task: str = "auto"


DEFAULTS = ReadOptions()


def check_size(path: Path, rows: int, columns: int) -> None:
    """Refuse a table beyond the limits. `rows` may be a count of the part read so far."""
    if columns > MAX_COLUMNS:
        raise ValueError(
            f"{path}: {columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Select or project the columns first."
        )
    most_rows = min(MAX_ROWS, MAX_CELLS // max(columns, 1))
    if rows > most_rows:
        raise ValueError(
            f"{path}: more than {most_rows:,} rows, the limit for {columns:,} columns. "
            "Split the file at random and handle each part."
        )
