"""From two files to a folder of results."""

import logging
from pathlib import Path
from typing import Any, NamedTuple

from polysieve.filtering.result import FilterResult
from polysieve.learners.polynomial_filter import PolynomialFilter
from polysieve.tabular.inputs import Inputs, read_inputs
from polysieve.tabular.options import DEFAULTS, ReadOptions
from polysieve.tabular.outputs import result_paths
from polysieve.tabular.results import write_results
from polysieve.tabular.staging import check_targets

_log = logging.getLogger(__name__)


class Cleaning(NamedTuple):
    inputs: Inputs
    sieve: PolynomialFilter
    result: FilterResult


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
    check_targets(result_paths(out), overwrite, [train, reference])
    inputs = read_inputs(train, reference, label, options)
    _log.info("Filtering %s rows against %s", f"{len(inputs.X):,}", f"{len(inputs.X_ref):,}")
    with inputs.named_in_errors():
        sieve = PolynomialFilter(**settings).fit(inputs.X_ref)
        result = sieve.filter(inputs.X, inputs.y)
    write_results(out, inputs, sieve, result, overwrite)
    return Cleaning(inputs, sieve, result)
