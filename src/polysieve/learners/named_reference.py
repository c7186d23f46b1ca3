"""The reference as a table, whether the user gave one or named a marginal."""

from typing import Any

import pandas as pd

from polysieve.encoding.alignment import match_reference
from polysieve.encoding.encoder import TableEncoder
from polysieve.encoding.frames import infer_schema
from polysieve.encoding.table import Table, as_table, sample_rows, take_rows
from polysieve.polynomials.marginals import MARGINALS, draw_reference

PIPELINE_HINT = (
    "In a Pipeline whose earlier steps transform X, the reference must pass through them too: "
    "move those steps into `estimator`, or use Pipeline(..., transform_input=['X_ref'])."
)
_LEAST_ROWS = 2_000
_MOST_ROWS = 200_000
_MOST_CELLS = 20_000_000


def resolve_reference(X_ref: Any, X: Any, y: Any = None, seed: int | None = 0) -> Table:
    """A table with X's columns. A named marginal is sampled, about as often as X has rows."""
    if X_ref is None:
        raise ValueError(
            "A reference is required: pass trusted, unlabelled rows as fit(X, y, X_ref=...) or "
            f"reference=..., or name their marginal ({', '.join(MARGINALS)}). The input cannot "
            "vouch for itself."
        )
    if isinstance(X_ref, str):
        if X_ref not in MARGINALS:
            raise ValueError(
                f"Unknown marginal {X_ref!r}. Choose one of {', '.join(MARGINALS)}, or, if it is "
                "a file, load it and pass the table."
            )
        table = as_table(X, "input")
        _require_numbers(table, X_ref)
        rows, columns = table.shape
        rows = max(_LEAST_ROWS, min(rows, _MOST_ROWS, _MOST_CELLS // columns))
        X_ref = draw_reference(X_ref, rows, columns, seed)
    return match_reference(X_ref, X, y)


def _require_numbers(table: Table, name: str) -> None:
    if isinstance(table, pd.DataFrame):
        for column in infer_schema(table.select_dtypes(exclude=["number", "bool"]), {}).columns:
            if column.spellings is not None:
                raise ValueError(
                    f"Column {column.name!r} is not numeric, as the marginal {name!r} is. Give a "
                    "reference table, or leave the column out."
                )


def check_overlap(encoder: TableEncoder, table: Table, reference: Table) -> None:
    """Refuse an input that lies wholly outside the reference's range in some column."""
    rows, trusted = (
        encoder.transform(take_rows(part, sample_rows(part.shape[0], _LEAST_ROWS)))
        for part in (table, reference)
    )
    inside = ((rows >= trusted.min(axis=0)) & (rows <= trusted.max(axis=0))).mean(axis=0)
    if inside.min() < 0.005:
        column = encoder.unfamiliar_columns(rows)[0] or encoder.sources_[inside.argmin()]
        raise ValueError(
            f"In column {column!r} the input and the reference hardly overlap. Give both the "
            f"same units and preprocessing, or leave the column out. {PIPELINE_HINT}"
        )
