"""Say in the user's columns which rows make up a group."""

from dataclasses import dataclass

import numpy as np

from polysieve.encoding.table import Table


@dataclass(frozen=True)
class Rule:
    """Conditions on columns, all of which a row must meet."""

    text: str
    columns: tuple[str, ...]

    def matches(self, table: Table) -> np.ndarray:
        """Which rows of a typed table meet the rule."""
        raise NotImplementedError


def fit_rule(table: Table, rows: np.ndarray, reference: Table, names: list[str]) -> Rule | None:
    """A short rule that most of `rows` meet and little of the reference does, if there is one."""
    return None


def describe(table: Table, rows: np.ndarray, reference: Table, names: list[str]) -> str:
    """For rows that no rule fits: the columns in which they stand out most, and how."""
    return "rows that the reference does not explain"
