"""What each search of the defence is given, and what it hands back."""

from dataclasses import dataclass

import numpy as np

from polysieve.defence.describing.rules import Rule
from polysieve.defence.result import Kind
from polysieve.encoding.encoder import TableEncoder
from polysieve.encoding.table import Table


@dataclass(frozen=True)
class Tables:
    """The input and the reference, as `encoder.typed` gives them."""

    encoder: TableEncoder
    input: Table
    reference: Table
    codes: np.ndarray  # each input row's class, or band of a numeric target; zeros without labels
    class_names: list[str]  # empty without labels
    cell: np.ndarray  # over input then reference rows; rows of one cell are one piece of evidence


@dataclass(frozen=True)
class Finding:
    """A group before it is numbered. Both arrays hold positions in the input."""

    kind: Kind
    rows: np.ndarray
    dropped: np.ndarray
    evidence: str
    settled: bool = True
    rule: Rule | None = None  # if the search knows it; otherwise one is fitted to the rows
    description: str = ""  # if no rule says it well
