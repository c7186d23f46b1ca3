"""The constants table: what the theorems ask for, beside the sizes that we run.

Every unnamed universal constant is taken as 1, which favours the theorems.
"""

from collections.abc import Mapping, Sequence
from math import log, log10, nan, pi

import pandas as pd

from polysieve.filtering.parameters import FilterParameters
from polysieve.learners.theorems import (
    FilterArguments,
    bounded_arguments,
    heavy_arguments,
    tester_arguments,
)
from polysieve.polynomials.samples import check_fraction


def log10_sample_sizes(parameters: FilterParameters, delta: float) -> tuple[float, float]:
    """log₁₀ of the m and m_ref that Theorem 3.2 needs for failure probability δ."""
    check_fraction("delta", delta)
    A, dimension, degree = parameters.A, parameters.dimension, parameters.degree
    shared = 2 * log10(parameters.R) - 3 * log10(parameters.epsilon)
    confidence = log10(-log(delta))
    return (
        shared + 2 * degree * log10(2 * A * (dimension + 1)) + confidence,
        shared + 2 * degree * log10(A * dimension) + (4 * degree + 1) * confidence,
    )


def halfspace_l2_degree(squared_error: float) -> float:
    """The degree that a central Gaussian halfspace needs, to leading order in small errors."""
    return (2 / pi) ** 3 / squared_error**2


def halfspace_sandwiching_degree(gap: float) -> float:
    """The degree that sandwiches a central Gaussian halfspace, to leading order in small gaps."""
    return 4 * pi / gap**2


def constants_table(
    runs: Mapping[str, Mapping[str, int]],
    degrees: Sequence[int] = (2, 4),
    dimension: int = 10,
    epsilon: float = 0.1,
    delta: float = 0.01,
    R: float = 2,
    Q: float = 2,
    tau: float = 0.1,
) -> pd.DataFrame:
    """One row for each theorem and degree, with each theorem's own arguments to the filter.

    `runs` maps a theorem's number to the `rows` and `reference_rows` of our largest run of it.
    The required degree is that of a single Gaussian halfspace, the easiest case of any class.
    """
    # The row count sets only m, which Theorem 3.2's formulas do not take.
    rows = 1
    uses = {
        "3.2": (f"R={R:g}", [FilterArguments(rows, degree, R, epsilon) for degree in degrees]),
        "4.2": ("any eta", [bounded_arguments(rows, degree, epsilon) for degree in degrees]),
        "4.4": (f"Q={Q:g}", [heavy_arguments(rows, degree, epsilon, Q) for degree in degrees]),
        "4.8": (f"tau={tau:g}", [tester_arguments(rows, k, epsilon, tau) for k in degrees]),
    }
    if set(runs) != set(uses):
        raise ValueError(f"runs needs the theorems {list(uses)} as its keys, not {list(runs)}")
    records = []
    for theorem, (setting, arguments) in uses.items():
        for degree, argument in zip(degrees, arguments, strict=True):
            parameters = FilterParameters(dimension, argument.degree, argument.R, argument.epsilon)
            log10_m, log10_m_ref = log10_sample_sizes(parameters, delta)
            records.append(
                {
                    "theorem": theorem,
                    "setting": setting,
                    "dimension": dimension,
                    "degree": degree,
                    "filter_degree": parameters.degree,
                    "R": parameters.R,
                    "filter_epsilon": parameters.epsilon,
                    "log10_beta": parameters.log_beta / log(10),
                    "log10_gamma": log10(parameters.gamma),
                    "log10_B": parameters.log_B / log(10),
                    "log10_Delta": parameters.log_delta / log(10),
                    "log10_m": log10_m,
                    "log10_m_ref": log10_m_ref,
                    "log10_required_degree": log10(_required_degree(theorem, parameters, epsilon)),
                    "log10_m_run": log10(runs[theorem]["rows"]),
                    "log10_m_ref_run": log10(runs[theorem]["reference_rows"]),
                }
            )
    return pd.DataFrame(records)


def _required_degree(theorem: str, parameters: FilterParameters, epsilon: float) -> float:
    if theorem == "3.2":
        return nan
    if theorem == "4.2":
        return halfspace_l2_degree(epsilon**4)
    # Part 2 of Theorem 3.2 must cover the difference of the two sandwiching polynomials.
    return halfspace_sandwiching_degree(parameters.epsilon / (4 * parameters.R))
