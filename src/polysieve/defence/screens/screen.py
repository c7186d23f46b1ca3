"""The screens' one entry."""

import numpy as np

from polysieve.defence.findings import Finding, Tables
from polysieve.defence.screens.marks import LEAST_ROWS
from polysieve.defence.screens.opinion import Opinion, draw_folds, ridge_scores
from polysieve.defence.screens.scene import Scene
from polysieve.defence.screens.triggers import find_triggers

_STIFFNESS = 30  # the first model's penalty: too stiff to learn what a few dozen rows teach


def screen(tables: Tables, rng: np.random.Generator) -> list[Finding]:
    """Groups that are dropped, or are in doubt. No row is in two of them."""
    if np.count_nonzero(np.bincount(tables.codes) >= LEAST_ROWS) < 2:
        return []
    scene = Scene.of(tables)
    fold = draw_folds(scene.cell, rng)
    scores = ridge_scores(scene.X, scene.labels, scene.is_input, fold, _STIFFNESS)
    first = Opinion.of([scores], scene.labels, scene.is_input)
    taken = np.zeros(len(tables.codes), dtype=bool)
    return find_triggers(scene, first, taken, rng)
