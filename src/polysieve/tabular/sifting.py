"""Run the filter on tables that came from files."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from polysieve.defence.result import FilterResult
from polysieve.encoding.encoder import TableEncoder
from polysieve.encoding.table import Table
from polysieve.learners.polynomial_filter import PolynomialFilter
from polysieve.tabular.answers import UNSURE, gather_answers
from polysieve.tabular.inputs import Inputs
from polysieve.tabular.outputs import REVIEW

_log = logging.getLogger(__name__)


@dataclass
class Findings:
    """What the filter made of two files."""

    inputs: Inputs
    encoder: TableEncoder
    result: FilterResult

    @cached_property
    def typed(self) -> tuple[Table, Table]:
        """The input and the reference, as rules read them."""
        return self.encoder.typed(self.inputs.X), self.encoder.typed(self.inputs.X_ref)


@dataclass
class Cleaning(Findings):
    """Unpacks to `inputs, sieve, result`."""

    sieve: PolynomialFilter
    answers: np.ndarray  # for each reference row its trusted label, UNSURE or None
    review: Path = Path(REVIEW)  # `write_results` settles where it goes
    next_round: str = ""  # and, if it holds questions, the command that reads the answers

    def __iter__(self) -> Iterator[Any]:
        return iter((self.inputs, self.sieve, self.result))

    @property
    def questions(self) -> np.ndarray:
        """The reference rows to label next, less those that the user could not label."""
        rows = self.result.review
        if self.inputs.reference is None or self.inputs.y is None:
            return rows[:0]
        return rows[pd.isna(self.answers[rows])]


def filter_inputs(
    inputs: Inputs,
    reference_labels: Sequence[Path | str] = (),
    keep_groups: Sequence[int] = (),
    drop_groups: Sequence[int] = (),
    **settings: Any,
) -> Cleaning:
    """`reference_labels` are review files, or the reference itself for its own label column.

    `settings` go to `PolynomialFilter`.
    """
    answers = gather_answers(inputs, reference_labels)
    if reference_labels and (known := pd.notna(answers) & (answers != UNSURE)).any():
        labels = answers.copy()
        labels[~known] = None
        inputs.y_ref = labels.astype(float) if inputs.task == "regression" else labels
    _log.info("Filtering %s rows against %s", f"{len(inputs.X):,}", f"{len(inputs.X_ref):,}")
    with inputs.in_users_terms():
        sieve = PolynomialFilter(**inputs.settings | settings).fit(inputs.X_ref, inputs.y_ref)
        result = sieve.filter(inputs.X, inputs.y, keep_groups=keep_groups, drop_groups=drop_groups)
    return Cleaning(inputs, sieve.encoder_, result, sieve, answers)
