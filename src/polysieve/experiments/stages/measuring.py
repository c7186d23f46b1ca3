"""Holding a case's filters and learners against the truth."""

from collections.abc import Iterator, Mapping

import numpy as np

from polysieve.experiments.pipeline.archive import Record
from polysieve.experiments.pipeline.keys import Entry


def measure(case: Record, kept: Mapping[str, Record], *learned: Record) -> Iterator[Entry]:
    """A row for each method, setting of it and learner, and for each baseline."""
    clean, y_test = case["is_clean"], case["y_test"]
    commonest = np.unique(y_test, return_counts=True)[1].max() / len(y_test)
    shared = case["about"] | case["attack"] | {"error_constant": 1 - commonest}
    for record in learned:
        for predicted, fit in zip(record["predictions"], record["fits"], strict=True):
            row, labels = dict(shared), y_test
            if fit["method"] == "clean":
                labels = case.get("y_test_ideal", y_test)
            elif fit["method"] == "oracle":
                row |= _removals(clean * 1.0, clean, shared["clean_rows"])
            else:
                decided, number = kept[fit["method"]], fit["variant"]
                row |= decided["runs"][number]
                row |= _removals(decided["weight"][number], clean, shared["clean_rows"])
                if f"doubt{number}" in decided and not clean.all():
                    from sklearn.metrics import average_precision_score

                    doubt = np.nan_to_num(decided[f"doubt{number}"])
                    row["average_precision"] = average_precision_score(~clean, doubt)
            # Test rows that bear a backdoor's trigger follow the others.
            predicted, triggered = np.split(predicted, [len(labels)])
            if len(triggered):
                row["trigger_success"] = np.mean(triggered == case["y_triggered"])
            yield row | fit | {"error": np.mean(predicted != labels)}


def _removals(weight: np.ndarray, clean: np.ndarray, clean_rows: int) -> dict[str, float]:
    """Theorem 3.2 counts `removed` and `clean_removed` as shares of the clean sample."""
    lost = 1 - weight
    return {
        "removed": lost.sum() / clean_rows,
        "clean_removed": lost[clean].sum() / clean_rows,
        "clean_lost": lost[clean].mean(),
        "bad_removed": np.nan if clean.all() else lost[~clean].mean(),
    }


def add_largest_sums(case: Record, decided: Record) -> None:
    """Part 2 of Theorem 3.2 for each run: the largest Σp/m with E|p| ≤ ε/4R, before and after.

    Test rows stand in for the marginal, so the filter's own certificate proves nothing here.
    """
    from polysieve.filtering.reference import Reference
    from polysieve.filtering.witness import tighten
    from polysieve.polynomials.basis import fit_basis
    from polysieve.polynomials.design import Design

    X, fresh = case["X"], case["X_test_ideal" if "X_test_ideal" in case else "X_test"]
    # Many values of R keep the same rows.
    ratios: dict[tuple[int, bytes], float] = {}
    for run, weight in zip(decided["runs"], decided["weight"], strict=True):
        for name, kept in (("sum", weight), ("sum_unfiltered", np.ones(len(X)))):
            if (same := (run["filter_degree"], kept.tobytes())) not in ratios:
                basis = fit_basis(fresh, run["filter_degree"], X=X)
                moments = Design(basis, X).moments(kept / run["m"])
                ratios[same] = tighten(Reference(basis, fresh), moments).upper
            run[name] = ratios[same] * run["epsilon"] / (4 * run["R"])
