"""The reference as a table, whether the user gave one or named a marginal."""

from typing import Any

import numpy as np

from polysieve.encoding.table import Table, as_table, match_reference
from polysieve.polynomials.marginals import MARGINALS, sample_marginal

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
        rows, columns = as_table(X, "input").shape
        rows = max(_LEAST_ROWS, min(rows, _MOST_ROWS, _MOST_CELLS // columns))
        # A stream of its own: data simulated from the same small seed must not be redrawn.
        stream = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(2**31,)))
        X_ref = sample_marginal(X_ref, rows, columns, stream)
    return match_reference(X_ref, X, y)
