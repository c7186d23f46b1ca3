"""The sample sizes and degrees that the theorems ask for."""

from typing import Any

import pandas as pd

from polysieve.theory.constants import constants_table


def compute(constants: dict[str, Any], runs: dict[str, dict[str, int]]) -> pd.DataFrame:
    return constants_table(runs, **constants)
