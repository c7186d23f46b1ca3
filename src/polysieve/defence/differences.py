"""Name the columns in which two tables differ, and the cause where it can be recognised."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Difference:
    column: str
    cause: str  # "renamed", "rounding", "units", "gaps", "lacking" or "distribution"
    text: str  # one sentence that names the column
