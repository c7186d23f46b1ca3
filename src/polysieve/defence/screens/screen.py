"""The screens' one entry."""

from dataclasses import replace

import numpy as np

from polysieve.defence.findings import Finding, Tables
from polysieve.defence.screens.directions import find_directions
from polysieve.defence.screens.marks import LEAST_ROWS
from polysieve.defence.screens.scene import Scene
from polysieve.defence.screens.triggers import find_triggers

_MOST_LABELS = 40  # time grows with each, and poison makes its own label one of the commonest


def screen(tables: Tables, rng: np.random.Generator) -> list[Finding]:
    """Groups that are dropped, or are in doubt. No row is in two of them."""
    if np.count_nonzero(np.bincount(tables.codes) >= LEAST_ROWS) < 2:
        return []
    scene = Scene.of(_with_few_labels(tables), rng)
    if scene.X.shape[1] == 0:
        return []
    first, taken = scene.first_opinion(scene.is_input), np.zeros(len(tables.codes), dtype=bool)
    triggers = find_triggers(scene, first, taken, rng)
    directions = find_directions(scene, first, taken, rng)
    if triggers and directions:
        # The triggers were judged by a model that had learnt the directions' poison: start again.
        taken[:] = False
        directions = find_directions(scene, first, taken, rng)
        triggers = find_triggers(scene, scene.first_opinion(scene.free(taken)), taken, rng)
    return triggers + directions


def _with_few_labels(tables: Tables) -> Tables:
    """The same tables, with the rarest labels as one."""
    if len(tables.class_names) <= _MOST_LABELS:
        return tables
    commonest = np.argsort(-np.bincount(tables.codes), kind="stable")[: _MOST_LABELS - 1]
    code = np.full(len(tables.class_names), len(commonest))
    code[commonest] = np.arange(len(commonest))
    names = [*(tables.class_names[k] for k in commonest), "with one of the rarer labels"]
    return replace(tables, codes=code[tables.codes], class_names=names)
