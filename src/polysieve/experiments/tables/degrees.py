"""Approximation errors and sandwiching gaps by degree."""

from typing import Any

import pandas as pd

from polysieve.theory.degrees.table import degrees_table


def compute(degrees: list[dict[str, Any]]) -> pd.DataFrame:
    return degrees_table(degrees)
