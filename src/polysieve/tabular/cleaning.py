"""From two files to a folder of results."""

from pathlib import Path
from typing import Any

from polysieve.tabular.inputs import read_inputs
from polysieve.tabular.options import DEFAULTS, ReadOptions
from polysieve.tabular.outputs import other_clean_files, result_paths
from polysieve.tabular.results import write_results
from polysieve.tabular.sifting import Cleaning, filter_inputs
from polysieve.tabular.staging import check_targets


def clean_files(
    train: Path | str,
    reference: Path | str,
    label: str | None,
    out: Path | str,
    options: ReadOptions = DEFAULTS,
    overwrite: bool = False,
    **settings: Any,
) -> Cleaning:
    """What `polysieve clean` does. `settings` go to `PolynomialFilter`."""
    check_targets(result_paths(out, train), overwrite, [train, reference])
    cleaning = filter_inputs(read_inputs(train, reference, label, options), **settings)
    write_results(out, *cleaning, overwrite=overwrite)
    cleaning.inputs.notes += [
        f"{path} is not from this run." for path in other_clean_files(out, train)
    ]
    return cleaning
