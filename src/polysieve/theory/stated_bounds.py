"""The asymptotic run times that the filtering paper states, to print beside measurements.

`O~` hides logarithmic factors. Bracketed numbers are entries of the paper's bibliography.
"""

from typing import NamedTuple

import pandas as pd

_THIS_PAPER = "this paper"
_GAUSSIAN, _CUBE, _BOTH = ("gaussian",), ("cube",), ("gaussian", "cube")

_DESCRIPTIONS = {
    "intersection": "intersections of k halfspaces",
    "ptf": "degree-k polynomial threshold functions",
    "monotone": "monotone functions",
    "convex": "convex sets",
    "circuit": "depth-t, size-s circuits",
    "halfspace_tree": "depth-t, size-s decision trees of halfspaces",
    "function_of_halfspaces": "functions of k halfspaces",
}
_ERRORS = {
    "label_noise": "opt + eps",
    "bounded": "2 eta + eps",
    "heavy": "Q opt_total + eps",
    "testable": "opt + tau + eps",
}


class _Bound(NamedTuple):
    concept_class: str
    marginals: tuple[str, ...]
    run_time: str
    source: str = _THIS_PAPER
    kind: str = "upper"
    error: str | None = None
    description: str | None = None


_SIZE_D = "depth-t, size-d circuits"

# Table 1 fixes eps = 0.1 and Q = 2.
_OVERVIEW = {
    "label_noise": [
        _Bound("intersection", _GAUSSIAN, "d^O(log k)", "prior work [68, 74]"),
        _Bound(
            "circuit", _CUBE, "d^(O(log d)^(t-1))", "prior work [68, 81, 88]", description=_SIZE_D
        ),
        _Bound("ptf", _GAUSSIAN, "d^O(k^2)", "prior work [60, 68]"),
        _Bound("monotone", _CUBE, "2^O~(sqrt d)", "prior work [14, 68]"),
    ],
    "bounded": [
        _Bound("intersection", _GAUSSIAN, "d^O(log k)"),
        _Bound("circuit", _CUBE, "d^(O(log d)^(t-1))", description=_SIZE_D),
        _Bound("ptf", _GAUSSIAN, "d^O(k^2)"),
        _Bound("monotone", _CUBE, "2^O~(sqrt d)"),
    ],
    "heavy": [
        _Bound("intersection", _GAUSSIAN, "d^O(k^6)"),
        _Bound("circuit", _CUBE, "d^(O(log d)^O(t))", description=_SIZE_D),
        _Bound("ptf", _GAUSSIAN, "d^O_k(1)"),
        _Bound("monotone", _CUBE, "2^Omega(d)", kind="lower"),
    ],
}

_BY_NOISE = {
    # Table 2
    "bounded": [
        _Bound("intersection", _BOTH, "d^O~(log(k)/eps^8)"),
        _Bound("intersection", _BOTH, "d^O~(k^6/eps^4)", "prior work [54]", error="4 eta + eps"),
        _Bound(
            "intersection",
            _GAUSSIAN,
            "(dk/eps)^O(1) + (k/eps)^O(k^2)",
            "prior work [38]",
            error="O~(k^(4/11) eta^(1/11)) + eps",
        ),
        _Bound("ptf", _GAUSSIAN, "d^O~(k^2/eps^8)"),
        _Bound(
            "ptf",
            _GAUSSIAN,
            "poly(d^k, 1/eps)",
            "prior work [38]",
            error="O~(k^2 eta^(1/(1+k))) + eps",
        ),
        _Bound("ptf", _CUBE, "d^(log(1/eps)^O~(k^2)/eps^8)"),
        _Bound("monotone", _CUBE, "d^O~(sqrt(d)/eps^8)"),
        _Bound("convex", _GAUSSIAN, "d^O~(sqrt(d)/eps^8)"),
        _Bound("circuit", _CUBE, "d^(O(log s)^(t-1) log(1/eps))"),
        _Bound("circuit", _CUBE, "d^(O(log s)^O(t) log(1/eps))", "prior work [79]"),
    ],
    # Table 3, then the two special cases that the text derives from its first row
    "heavy": [
        _Bound("halfspace_tree", _BOTH, "d^O~(Q^2 t^4 s^2/eps^4)"),
        _Bound("circuit", _CUBE, "d^(O(log s)^O(t) log(Q/eps))"),
        _Bound("ptf", _GAUSSIAN, "d^O~_k((Q/eps^2)^(4k 7^k))"),
        _Bound(
            "ptf", _CUBE, "d^O~(Q^9/eps^18)", description="degree-2 polynomial threshold functions"
        ),
        _Bound("intersection", _BOTH, "d^O~(Q^2 k^6/eps^4)"),
        _Bound("function_of_halfspaces", _BOTH, "d^O~(Q^2 k^4 4^k/eps^4)"),
    ],
    # Table 4
    "label_noise": [
        _Bound("intersection", _GAUSSIAN, "d^O~(log(k)/eps^4)", "prior work [68, 74]"),
        _Bound("intersection", _GAUSSIAN, "d^Omega(sqrt(log k)/eps)", "prior work [37]", "lower"),
        _Bound(
            "circuit",
            _CUBE,
            "d^(O(log d)^(t-1) log(1/eps))",
            "prior work [68, 81, 88]",
            description=_SIZE_D,
        ),
        _Bound(
            "circuit",
            _CUBE,
            "d^(log(d)^Omega(t)) for constant eps",
            "prior work [65]",
            "lower",
            description=_SIZE_D,
        ),
        _Bound("ptf", _GAUSSIAN, "d^O~(k^2/eps^4)", "prior work [60, 68]"),
        _Bound("ptf", _GAUSSIAN, "d^Omega(k^2/eps^2)", "prior work [37]", "lower"),
        _Bound("monotone", _CUBE, "2^O~(sqrt(d)/eps^2)", "prior work [14, 68]"),
        _Bound("monotone", _CUBE, "2^Omega(sqrt(d)/eps)", "prior work [4]", "lower"),
    ],
    # Corollary 4.9
    "testable": [
        _Bound(
            "function_of_halfspaces",
            ("log-concave",),
            "(d log(1/delta))^O~(exp(log(log(k)/eps)^O(k)/eps^8))",
        ),
    ],
}


def stated_bounds() -> pd.DataFrame:
    """One row for each bound and marginal; `table` names our table that measures it."""
    groups = [("overview", noise, bounds) for noise, bounds in _OVERVIEW.items()]
    groups += [(noise, noise, bounds) for noise, bounds in _BY_NOISE.items()]
    return pd.DataFrame(
        {
            "table": table,
            "concept_class": bound.concept_class,
            "description": bound.description or _DESCRIPTIONS[bound.concept_class],
            "marginal": marginal,
            "noise": noise,
            "kind": bound.kind,
            "run_time": bound.run_time,
            "error": bound.error or _ERRORS[noise],
            "source": bound.source,
        }
        for table, noise, bounds in groups
        for bound in bounds
        for marginal in bound.marginals
    )
