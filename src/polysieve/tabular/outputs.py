"""The names of formats and of result files. Imports nothing heavy."""

from pathlib import Path

ROWS = "rows.csv"
REPORT = "report.html"
CERTIFICATE = "certificate.npz"
_FORMATS = {".xlsx": "xlsx", ".xlsm": "xlsx", ".parquet": "parquet", ".pq": "parquet"}


def table_format(path: Path | str) -> str:
    return _FORMATS.get(Path(path).suffix.lower(), "csv")


def clean_name(train: Path | str) -> str:
    return f"clean.{table_format(train)}"


def result_paths(out: Path | str) -> list[Path]:
    """All that `clean` may write, in order. The certificate marks a complete set."""
    names = ["clean.csv", "clean.xlsx", "clean.parquet", ROWS, REPORT, CERTIFICATE]
    return [Path(out) / name for name in names]
