"""Harmless reasons for a value that the reference lacks and that goes with a label."""

import numpy as np
import pandas as pd

from polysieve.defence.screens.marks import LEAST_ROWS, shared_codes
from polysieve.defence.screens.scene import Scene
from polysieve.defence.screens.suspects import Suspect


def replaces_a_value(scene: Scene, suspect: Suspect) -> bool:
    """Whether the column has lost about as many rows of another value: "F" for "Female"."""
    for j in suspect.marks:
        mark = scene.marks.marks[j]
        if scene.lacking[j] and not scene.is_word(mark):
            lost = sum(share for old, share in scene.vanished if old.column == mark.column)
            if 2 * lost > scene.counts[0][j] / scene.sizes[0]:
                return True
    return False


def replaces_a_word(scene: Scene, suspect: Suspect) -> bool:
    """Whether the input lacks a word of the reference that is about as common."""
    share = len(suspect.holders) / scene.sizes[0]
    return any(scene.is_word(old) and 0.5 < lost / share < 2 for old, lost in scene.vanished)


def families(scene: Scene, suspect: Suspect) -> np.ndarray:
    """Groups like the suspect's: each row's values in the same columns, or 0 for none.

    A new category is compared with all others. Numbers and sets are compared with those that the
    reference lacks as well, since a model cannot do without their columns.
    """
    marks = [scene.marks.marks[j] for j in suspect.marks]
    if category := new_category(scene, suspect):
        return _values(scene, category)
    if any(mark.kind not in ("level", "number") for mark in marks):
        return np.zeros(len(scene.labels), dtype=int)
    family = np.zeros(len(scene.labels), dtype=int)
    for mark in marks:
        family = pd.factorize(family * (len(family) + 1) + _values(scene, mark.column))[0] + 1
    return np.where(np.isin(family, family[~scene.is_input]), 0, family)


def new_category(scene: Scene, suspect: Suspect) -> str | None:
    """The column in which the suspect has a category or identifier that the reference lacks."""
    marks = (scene.marks.marks[j] for j in suspect.marks if scene.lacking[j])
    return min((mark.column for mark in marks if mark.kind == "level"), default=None)


def _values(scene: Scene, column: str) -> np.ndarray:
    own, other = scene.input, scene.reference
    if column in own.others:
        return shared_codes(own.others[column], other.others[column])[0]
    return pd.factorize(np.append(own.column(column), other.column(column)))[0] + 1


def kinship(residuals: np.ndarray, family: np.ndarray) -> float:
    """The correlation between residuals of one family, less two standard errors.

    Where every customer or product has a label of its own, one more of them is no surprise.
    """
    sizes, sums, squares = (np.bincount(family, w)[1:] for w in (None, residuals, residuals**2))
    kin = sizes > 1
    if sizes[kin].sum() < 2 * LEAST_ROWS:
        return 0
    shared = (sums[kin] ** 2 - squares[kin]) / (sizes[kin] - 1)
    error = 1 / np.sqrt((sizes * (sizes - 1) / 2).sum())
    return float(np.clip(shared.sum() / squares[kin].sum() - 2 * error, 0, 1))
