"""The reference as a table, whether the user gave one or named a distribution."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from polysieve.encoding.alignment import match_reference
from polysieve.encoding.frames import infer_schema
from polysieve.encoding.kinds import ON_REQUEST
from polysieve.encoding.schema import UNUSED
from polysieve.encoding.table import Table, as_table, has_names
from polysieve.polynomials.marginals import MARGINALS, draw_reference

PIPELINE_HINT = (
    "In a Pipeline whose earlier steps transform X, the reference must pass through them too: "
    "move those steps into `estimator`, or use Pipeline(..., transform_input=['X_ref'])."
)
_LEAST_ROWS = 2_000
_MOST_ROWS = 200_000
_MOST_CELLS = 20_000_000


def left_out(estimator: Any) -> list[Any]:
    """The columns that its `id_column` and `ignore` name, which the reference need not have."""
    ignore = estimator.ignore
    return [estimator.id_column, *([ignore] if isinstance(ignore, str) else ignore)]


def resolve_reference(
    X_ref: Any,
    X: Any,
    y: Any = None,
    seed: int | None = 0,
    ignore: Collection[Any] = (),
    y_ref: Any = None,
) -> Table:
    """A table with X's columns. A named distribution is sampled, about as often as X has rows."""
    if X_ref is None:
        raise ValueError(
            "A reference is required: pass trusted, unlabelled rows as fit(X, y, X_ref=...) or "
            f"reference=..., or name their distribution ({', '.join(MARGINALS)}). The input "
            "cannot vouch for itself."
        )
    if isinstance(X_ref, str):
        if X_ref not in MARGINALS:
            raise ValueError(
                f"Unknown marginal {X_ref!r}. Name one of the distributions {', '.join(MARGINALS)} "
                "or, if it is a file, load it and pass the table."
            )
        if y_ref is not None:
            raise ValueError(
                f"The distribution {X_ref!r} has no rows for y_ref to label. Give a table."
            )
        X_ref = _drawn(X_ref, as_table(X, "input"), seed, ignore)
    return match_reference(X_ref, X, y, ignore)


def _drawn(marginal: str, table: Table, seed: int | None, ignore: Collection[Any]) -> Table:
    """A sample for the table's feature columns, which must hold numbers."""
    schema = None
    if isinstance(table, pd.DataFrame):
        schema = infer_schema(table, dict.fromkeys(map(str, ignore), ON_REQUEST))
        if text := [column.name for column in schema.features if column.spellings is not None]:
            raise ValueError(
                f"Column {text[0]!r} is not numeric, as the distribution {marginal!r} is. Give a "
                "reference table, or leave the column out."
            )
    unused = schema.unused if schema and has_names(table) else {}
    columns = table.shape[1] - len(unused)
    rows = max(_LEAST_ROWS, min(table.shape[0], _MOST_ROWS, _MOST_CELLS // max(columns, 1)))
    if isinstance(seed, np.random.RandomState | np.random.Generator):
        seed = int(np.random.default_rng(seed).integers(2**32))
    drawn = draw_reference(marginal, rows, columns, seed)
    if schema is None or not has_names(table):
        return drawn
    # By name, so that a column meets the same draws wherever it stands.
    frame = pd.DataFrame(drawn, columns=sorted(column.name for column in schema.features))
    frame = frame.assign(**dict.fromkeys(unused))
    frame.attrs[UNUSED] = unused
    return frame
