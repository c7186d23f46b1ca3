"""The degrees table: how close polynomials of each degree come to a concept."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pandas as pd

from polysieve.theory.degrees.concepts import Approximand, build_concept

QUANTITIES = ("l2_squared_error", "l1_error", "sandwich_gap")
_KEYS = ("concept", "marginal", "dimension")
# The solvers are accurate to 1e-8; later digits would differ between machines.
_DECIMALS = 8


def degrees_table(rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """Compute each entry: a concept, marginal and dimension, and degrees for each quantity."""
    records = [record for entry in rows for record in _measure(entry)]
    return pd.DataFrame(records, columns=["quantity", *_KEYS, "degree", "value"])


def checked_concept(entry: Mapping[str, Any]) -> Approximand:
    """An entry's concept, if all that the entry asks of it can be computed."""
    if not set(_KEYS) < set(entry) <= {*_KEYS, *QUANTITIES}:
        raise ValueError(
            f"a degrees entry needs {', '.join(_KEYS)} and one or more of "
            f"{', '.join(QUANTITIES)}; got {', '.join(entry)}"
        )
    name, marginal, dimension = (entry[key] for key in _KEYS)
    concept = build_concept(name, marginal, dimension)
    for quantity in QUANTITIES:
        for degree in entry.get(quantity, ()):
            if not hasattr(concept, quantity):
                raise ValueError(f"there is no exact method for the {quantity} of {name}; omit it")
            if not isinstance(degree, int) or degree < 0:
                raise ValueError(f"degrees of {name} must be whole and at least 0, not {degree}")
    return concept


def _measure(entry: Mapping[str, Any]) -> Iterator[tuple[Any, ...]]:
    concept = checked_concept(entry)
    for quantity in QUANTITIES:
        for degree in entry.get(quantity, ()):
            value = round(getattr(concept, quantity)(degree), _DECIMALS)
            yield quantity, *(entry[key] for key in _KEYS), degree, max(0.0, value)
