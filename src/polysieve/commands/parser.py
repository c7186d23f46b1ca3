"""The commands' arguments and help."""

import argparse
from collections.abc import Callable
from typing import Any, NoReturn

from polysieve import __version__
from polysieve.tabular.options import MAX_CELLS, MAX_COLUMNS, MAX_ROWS

_OVERVIEW = f"""\
example:
  polysieve clean train.csv --reference trusted.csv --label income --out cleaned

files:
  CSV or TSV (plain, .gz, .bz2 or .xz), Parquet or xlsx, with a header row; up to
  {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells.

exit codes:
  0  done; accepted; valid
  1  rejected; invalid; poison that cannot be told from clean rows
  2  bad input or usage; nothing was written
  3  a fault in polysieve
"""
_DESCRIPTIONS = {
    "clean": (
        "drop the rows that would mislead a model, and say why",
        "Compare TRAIN with a trusted, unlabelled reference and write to the folder --out:\n"
        "  report.html      the verdict, and each group of rows with its evidence\n"
        "  clean.csv        the kept rows as you wrote them (.xlsx, .parquet for such input)\n"
        "  rows.csv         every row: keep or drop, why, its group, how doubtful its label is\n"
        "  review.csv       reference rows to label, if that would help; see --reference-labels\n"
        "  certificate.npz  for `polysieve verify`\n"
        "Exits 1, with the files written, if the poison cannot be told from clean rows.",
        "clean train.csv --reference trusted.csv --label income --out cleaned",
    ),
    "fit": (
        "filter, then train and save a polynomial model",
        "Filter TRAIN as `clean` does, train on the kept rows and save the model.\n"
        "For classes, also print a bound on its error on the reference's population.\n"
        "Exits 1, with the model saved, if the poison cannot be told from clean rows.",
        "fit train.csv --reference trusted.csv --label income --out model.npz",
    ),
    "predict": (
        "score a file with a saved model",
        "Write each row's prediction, with any class probabilities, to a CSV file.\n"
        "If DATA has the label column, also print the accuracy or the mean absolute error.",
        "predict model.npz new.csv --out predictions.csv",
    ),
    "test": (
        "say whether a file matches the reference within a tolerance",
        "Accept (exit 0) or reject (exit 1) the claim that DATA's features are distributed\n"
        "within total variation --tau of the reference's: that changing a share tau of its\n"
        "rows would make the two alike.",
        "test new.csv --reference trusted.csv --label income --tau 0.05",
    ),
    "verify": (
        "recheck a certificate from the two original files",
        "Recheck the certificate's proof from TRAIN and the reference, and check the\n"
        "rows.csv and clean file beside it. Exits 1 if a row, label or weight was altered.",
        "verify cleaned/certificate.npz train.csv --reference trusted.csv",
    ),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message}. See `{self.prog} --help`.\n")


def build_parser() -> argparse.ArgumentParser:
    layout: dict[str, Any] = {"formatter_class": argparse.RawDescriptionHelpFormatter}
    parser = _Parser(
        prog="polysieve",
        description="Learn from a table that may be poisoned, given a trusted one without labels.",
        epilog=_OVERVIEW,
        **layout,
    )
    parser.add_argument("--version", action="version", version=f"polysieve {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    clean, fit, predict, test, verify = (
        commands.add_parser(
            name, help=brief, description=text, epilog=f"example:\n  polysieve {usage}", **layout
        )
        for name, (brief, text, usage) in _DESCRIPTIONS.items()
    )
    commands.add_parser(
        "tables", help="run the experiments in this folder; takes Snakemake's arguments"
    )

    verify.add_argument("certificate", metavar="CERTIFICATE", help="the file, or its folder")
    for command in (clean, fit, verify):
        command.add_argument("train", metavar="TRAIN", help="the table that may be poisoned")
    predict.add_argument("model", metavar="MODEL", help="a file written by `polysieve fit`")
    predict.add_argument("data", metavar="DATA", help="the rows to score")
    test.add_argument("train", metavar="DATA", help="the table to test")
    for command in (clean, fit, test, verify):
        command.add_argument(
            "--reference",
            required=True,
            metavar="REF",
            help="a trusted table with the same feature columns, or the name of a distribution "
            "whose columns have mean 0 and variance 1: gaussian, cube, uniform, laplace, logistic",
        )
    for command, text in (
        (
            clean,
            "the column to predict; without it, only extreme values and surplus copies of a row "
            "are dropped",
        ),
        (fit, "the column to predict: classes or numbers"),
        (test, "a column of labels, to leave out"),
    ):
        command.add_argument("--label", required=command is fit, metavar="COLUMN", help=text)
    for command, kind in ((clean, "DIR"), (fit, "MODEL"), (predict, "CSV")):
        command.add_argument("--out", required=True, metavar=kind, help="where to write")
        command.add_argument("--overwrite", action="store_true", help="replace earlier results")
    _add_tester(test)
    for command in (clean, fit):
        _add_knowledge(command)
        _add_filter(command)
    for command in (clean, fit, test):
        command.add_argument(
            "--seed", type=_bounded(int, 0, 2**32), default=0, help="for random splits (default 0)"
        )
    for command in (clean, fit, predict, test):
        _add_reading(command, with_reference=command is not predict)
    for command in (clean, fit, predict, test, verify):
        command.add_argument("--quiet", action="store_true", help="show no progress")
    return parser


def _bounded(kind: Callable[[str], Any], least: float, below: float) -> Callable[[str], Any]:
    def convert(text: str) -> Any:
        try:
            if least <= (value := kind(text)) < below:
                return value
        except ValueError:
            pass
        noun = "a whole number" if kind is int else "a number"
        limit = f" and below {below}" if below < 2**32 else ""
        raise argparse.ArgumentTypeError(f"{text!r} is not {noun} of at least {least}{limit}")

    return convert


def _auto_or(kind: Callable[[str], Any]) -> Callable[[str], Any]:
    return lambda text: text if text == "auto" else _bounded(kind, 1, float("inf"))(text)


def _add_knowledge(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("what you know (* may be repeated)").add_argument
    repeated: dict[str, Any] = {"action": "append", "default": []}
    add(
        "--reference-labels",
        nargs="?",
        metavar="FILE",
        help="* trust a filled-in review.csv or, with no FILE, the reference's own label column",
        **repeated,
    )
    for verb in ("keep", "drop"):
        add(
            f"--{verb}-group",
            dest=f"{verb}_groups",
            type=_bounded(int, 1, float("inf")),
            metavar="N",
            help=f"* {verb} all rows of the group with this number in the report",
            **repeated,
        )
    add(
        "--task",
        choices=["auto", "classification", "regression"],
        default="auto",
        help="whether numbers in the label column are classes or amounts (default auto)",
    )


def _add_filter(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("tuning (rarely needed)")
    for option, kind, letter, text in (
        (
            "--degree",
            int,
            "D",
            "degree of the certificate's polynomials, and for fit of the model too "
            "(default: from the data)",
        ),
        ("--contamination-ratio", float, "Q", "input rows per clean row (default: estimated)"),
        (
            "--selectivity",
            float,
            "R",
            "how many times denser than clean data a region must be to be examined (default 1.25)",
        ),
    ):
        group.add_argument(option, type=_auto_or(kind), default="auto", metavar=letter, help=text)


def _add_tester(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--tau", type=_bounded(float, 0, 1), default=0.1, help="the tolerance (default 0.1)"
    )
    command.add_argument(
        "--method",
        choices=["contrast", "paper"],
        default="contrast",
        help="contrast (default) rejects when the distance exceeds tau with 95%% confidence; "
        "paper is the tester of the iterative-filtering paper (Theorem 4.8), which sees only "
        "far-out shifts",
    )
    for option, kind, default, meaning in (
        ("--degree", _bounded(int, 1, float("inf")), 2, "the filter's degree"),
        ("--epsilon", _bounded(float, 0, 1), 0.1, "the accuracy"),
    ):
        text = f"for --method paper: {meaning} (default {default})"
        command.add_argument(option, type=kind, default=default, help=text)


def _add_reading(command: argparse.ArgumentParser, with_reference: bool) -> None:
    add = command.add_argument_group("reading files (* may be repeated)").add_argument
    repeated: dict[str, Any] = {"action": "append", "default": []}
    add("--encoding", default="utf-8", metavar="NAME", help="such as cp1252 (default utf-8)")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add(
        "--decimal",
        choices=[".", ","],
        metavar="MARK",
        help=". or , if the file does not show which",
    )
    add("--missing", metavar="VALUE", help="* another cell value to read as missing", **repeated)
    add("--lenient", action="store_true", help="do not stop at a word among numbers")
    add("--id", metavar="COLUMN", help="the column that identifies a row")
    if with_reference:
        add("--ignore", metavar="COLUMN", help="* a column that is not a feature", **repeated)
        add("--text", metavar="COLUMN", help="* a column to read as categories", **repeated)
        add("--reference-encoding", metavar="NAME", help="if it differs from --encoding")
        add("--reference-sheet", metavar="NAME", help="the sheet that holds the reference")
