"""The names of formats and of result files. Imports nothing heavy."""

from pathlib import Path

ROWS = "rows.csv"
REVIEW = "review.csv"
REPORT = "report.html"
CERTIFICATE = "certificate.npz"
_FORMATS = {".xlsx": "xlsx", ".xlsm": "xlsx", ".parquet": "parquet", ".pq": "parquet"}


def table_format(path: Path | str) -> str:
    return _FORMATS.get(Path(path).suffix.lower(), "csv")


def clean_name(train: Path | str) -> str:
    return f"clean.{table_format(train)}"


def result_paths(out: Path | str, train: Path | str) -> list[Path]:
    """What `clean` writes, in order. The certificate marks a complete set."""
    return [Path(out) / name for name in (clean_name(train), ROWS, REPORT, CERTIFICATE)]


def other_clean_files(out: Path | str, train: Path | str) -> list[Path]:
    """Files that could be taken for this run's result: an earlier run's, or the user's own."""
    kinds = sorted({"csv", *_FORMATS.values()} - {table_format(train)})
    return [path for kind in kinds if (path := Path(out) / f"clean.{kind}").exists()]
