"""`l1_regression` against every peer."""

from collections.abc import Iterator
from functools import partial
from statistics import median

import numpy as np

from benchmarks.l1_peers import PYTHON, QUANTREG, has_quantreg
from benchmarks.measure import timed
from benchmarks.problems import features, labelled, majority, public
from benchmarks.table import Row, duration, times
from polysieve import l1_regression

# Name, sample, degree, and the goal against quantreg's faster method.
CASES = [
    ("Gaussian", partial(labelled, 5_000, 10), 2, 20),
    ("Gaussian", partial(labelled, 200_000, 10), 2, 20),
    ("Gaussian", partial(labelled, 10_000, 10), 3, 20),
    ("Gaussian", partial(labelled, 20_000, 10), 4, 20),
    ("Cube, majority", partial(majority, 10_000, 13), 3, 8),
    ("MAGIC", partial(public, "magic"), 3, 20),
    ("Shuttle", partial(public, "shuttle"), 2, 20),
    ("Spambase", partial(public, "spambase"), 1, 8),
]
# On larger matrices the Python peers take minutes.
_PYTHON_PEER_ENTRIES = 500_000


def against_peers() -> Iterator[Row]:
    quantreg = QUANTREG if has_quantreg() else {}
    if not quantreg:
        print("quantreg is left out: install r-cran-quantreg and libopenblas0-pthread.\n")
    for name, sample, degree, goal in CASES:
        A, y = features(sample(), degree)
        peers = quantreg | (PYTHON if A.size < _PYTHON_PEER_ENTRIES else {})
        # A shared machine's speed drifts, so ours is timed on both sides of each rival.
        ours = [timed(partial(l1_regression, A, y))]
        timings = {}
        for peer, solve in peers.items():
            timings[peer] = solve(A, y)
            if peer in quantreg:
                ours.append(timed(partial(l1_regression, A, y)))
        seconds, fit = median(each[0] for each in ours), ours[0][1]
        cells = {"Data": name, "Rows × features": "{:,} × {:,}".format(*A.shape)}
        cells["Our time"] = duration(seconds)
        rivals, right = [], fit.gap <= 1e-6 * fit.objective
        for peer, timing in timings.items():
            if timing is None:
                cells[peer] = "no fit"
                continue
            excess = np.abs(y - A @ timing[1]).sum() / fit.objective - 1
            right &= bool(excess >= -1e-6)
            cells[peer] = times(timing[0] / seconds) + (", worse fit" if excess > 1e-6 else "")
            if peer in quantreg:
                rivals.append(timing[0] / seconds)
        yield Row(cells, right, f"{goal} ×" if rivals else "", min(rivals, default=0) >= goal)
