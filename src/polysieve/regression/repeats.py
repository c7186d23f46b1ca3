"""Rows that repeat, as on the cube or in a table of categories, need be fitted only once."""

import numpy as np

from polysieve.polynomials.rows import STORED_ENTRIES, Rows

# With more distinct rows than this share, merging costs about what it saves.
_DISTINCT_SHARE = 0.75


def distinct_rows(rows: Rows, y: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """A position for each distinct row and target, and each row's place among those positions.

    None if too few rows repeat.
    """
    direction = np.cos(np.arange(rows.size))
    with np.errstate(all="ignore"):
        # If a quarter of all rows repeat, so do about 20 of this many.
        head = slice(int(9 * rows.rows**0.5))
        keys = rows.take(head) @ direction + y[head]
        if len(keys) - _count(keys) < 8:
            return None
        keys = rows.values(direction) + y
    if _count(keys) > min(_DISTINCT_SHARE * rows.rows, STORED_ENTRIES / rows.size):
        return None
    _, positions, place = np.unique(keys, return_index=True, return_inverse=True)
    twin = positions[place]
    # Rounding can give different rows one key.
    same = rows.map_blocks(lambda part, block: np.array_equal(block, rows.take(twin[part])))
    return (positions, place) if np.array_equal(y, y[twin]) and all(same) else None


def _count(keys: np.ndarray) -> int:
    ranked = np.sort(keys)
    return 1 + int(np.count_nonzero(ranked[1:] != ranked[:-1]))
