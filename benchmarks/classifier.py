"""The default defence against cleanlab, each followed by the same model."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from cleanlab.classification import CleanLearning
from sklearn.ensemble import HistGradientBoostingClassifier

from benchmarks.measure import timed
from benchmarks.problems import labelled, poisoned
from benchmarks.table import Row, duration, times
from polysieve import FilteredClassifier


def against_cleanlab() -> Iterator[Row]:
    X, y, X_ref = poisoned(100_000, 20)
    X_test, y_test = labelled(20_000, 20, seed=2)
    y, y_test = (y > 0).astype(int), y_test > 0
    boosting = partial(HistGradientBoostingClassifier, random_state=0)
    ours, model = timed(lambda: FilteredClassifier(boosting()).fit(X, y, X_ref=X_ref))
    # cleanlab's worker processes would not count as its CPU time.
    alone = {"n_jobs": 1}
    theirs, peer = timed(
        lambda: CleanLearning(boosting(), seed=0, find_label_issues_kwargs=alone).fit(X, y)
    )

    def cells(name: str, seconds: float, fitted: FilteredClassifier) -> dict[str, str]:
        error = np.mean(fitted.predict(X_test) != y_test)
        timing = {"Time": duration(seconds), "Time over ours": times(seconds / ours)}
        return {"Method": name} | timing | {"Test error": f"{error:.3f}"}

    yield Row(cells("`FilteredClassifier`", ours, model))
    peer_cells = cells("cleanlab's `CleanLearning`", theirs, peer)
    yield Row(peer_cells, goal="2 ×", reached=theirs >= 2 * ours)
