"""`l1_regression` against every peer."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.l1_peers import PYTHON, QUANTREG, has_quantreg
from benchmarks.measure import Line, multiply_rate, timed
from benchmarks.problems import features, labelled, majority, public
from polysieve.regression.l1 import l1_regression

# Name, sample, degree, and whether the Python peers finish in about a minute.
CASES = [
    ("Gaussian", partial(labelled, 5_000, 10), 2, True),
    ("Gaussian", partial(labelled, 200_000, 10), 2, False),
    ("Gaussian", partial(labelled, 10_000, 10), 3, True),
    ("Gaussian", partial(labelled, 20_000, 10), 4, False),
    ("cube", partial(majority, 10_000, 13), 3, False),
    ("MAGIC", partial(public, "magic"), 3, False),
    ("Shuttle", partial(public, "shuttle"), 2, False),
    ("Spambase", partial(public, "spambase"), 1, True),
]


def run() -> Iterator[Line]:
    quantreg = QUANTREG if has_quantreg() else {}
    if not quantreg:
        yield Line("R quantreg", "skipped: install r-cran-quantreg and libopenblas0-pthread")
    rate = multiply_rate()
    for name, sample, degree, small in CASES:
        A, y = features(sample(), degree)
        work = f"L1, {name}, {A.shape[0]:,} × {A.shape[1]:,}"
        seconds, fit = timed(partial(l1_regression, A, y))
        grams = seconds * rate / (A.size * A.shape[1])
        ratios, notes, agrees = {}, [], fit.gap <= 1e-6 * fit.objective
        for peer, solve in (quantreg | (PYTHON if small else {})).items():
            if (timing := solve(A, y)) is None:
                notes.append(f"{peer} gave no fit")
                continue
            ratios[peer] = timing[0] / seconds
            excess = np.abs(y - A @ timing[1]).sum() / fit.objective - 1
            agrees &= bool(excess >= -1e-6)
            worse = f" (objective {excess:.0e} higher)" if excess > 1e-6 else ""
            notes.append(f"{peer} {ratios[peer]:,.1f} ×{worse}")
        measured = "; ".join([f"{seconds:.3g} s, or {grams:.1f} Gram products", *notes])
        goal = 8 if A.shape[1] >= 250 else 3
        rivals = [ratios[method] for method in quantreg if method in ratios]
        target = f"{goal} × quantreg" if rivals else ""
        yield Line(work, measured, target, min(rivals, default=0) >= goal, agrees)
