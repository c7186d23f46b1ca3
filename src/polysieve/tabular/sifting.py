"""Run the filter on tables that came from files."""

import logging
from typing import Any, NamedTuple

from polysieve.defence.defence import LEAST_ROWS
from polysieve.defence.result import FilterResult
from polysieve.learners.polynomial_filter import PolynomialFilter
from polysieve.tabular.inputs import Inputs

_log = logging.getLogger(__name__)


class Cleaning(NamedTuple):
    inputs: Inputs
    sieve: PolynomialFilter
    result: FilterResult


def filter_inputs(inputs: Inputs, **settings: Any) -> Cleaning:
    """`settings` go to `PolynomialFilter`."""
    _log.info("Filtering %s rows against %s", f"{len(inputs.X):,}", f"{len(inputs.X_ref):,}")
    if len(inputs.X) < LEAST_ROWS:
        inputs.notes.append(f"With under {LEAST_ROWS} rows, only extreme values can be noticed.")
    with inputs.in_users_terms():
        sieve = PolynomialFilter(**inputs.settings | settings).fit(inputs.X_ref, inputs.y_ref)
        return Cleaning(inputs, sieve, sieve.filter(inputs.X, inputs.y))
