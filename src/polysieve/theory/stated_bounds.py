"""The asymptotic run times that the filtering paper states, to print beside measurements.

Formulas are LaTeX, in the paper's order. Bracketed numbers are entries of the paper's bibliography.
"""

from typing import NamedTuple

import pandas as pd

THIS_PAPER = "this paper"
_GAUSSIAN, _CUBE, _BOTH = ("gaussian",), ("cube",), ("gaussian", "cube")

_DESCRIPTIONS = {
    "intersection": "intersections of $k$ halfspaces",
    "ptf": "degree-$k$ PTFs",
    "monotone": "monotone functions",
    "convex": "convex sets",
    "circuit": "depth-$t$, size-$s$ circuits",
    "halfspace_tree": "depth-$t$, size-$s$ decision trees of halfspaces",
    "function_of_halfspaces": "functions of $k$ halfspaces",
}
_ERRORS = {
    "label_noise": r"\mathrm{opt} + \epsilon",
    "bounded": r"2\eta + \epsilon",
    "heavy": r"Q \cdot \mathrm{opt}_\mathrm{total} + \epsilon",
    "testable": r"\mathrm{opt} + \tau + \epsilon",
}


class _Bound(NamedTuple):
    concept_class: str
    marginals: tuple[str, ...]
    run_time: str
    source: str = THIS_PAPER
    kind: str = "upper"
    error: str | None = None
    description: str | None = None


_SIZE_D = "depth-$t$, size-$d$ circuits"

# Table 1 fixes eps = 0.1 and Q = 2.
_OVERVIEW = {
    "label_noise": [
        _Bound("intersection", _GAUSSIAN, r"d^{O(\log k)}", "prior work [68, 74]"),
        _Bound(
            "circuit", _CUBE, r"d^{O(\log d)^{t-1}}", "prior work [68, 81, 88]", description=_SIZE_D
        ),
        _Bound("ptf", _GAUSSIAN, "d^{O(k^2)}", "prior work [60, 68]"),
        _Bound("monotone", _CUBE, r"2^{\tilde{O}(\sqrt{d})}", "prior work [14, 68]"),
    ],
    "bounded": [
        _Bound("intersection", _GAUSSIAN, r"d^{O(\log k)}"),
        _Bound("circuit", _CUBE, r"d^{O(\log d)^{t-1}}", description=_SIZE_D),
        _Bound("ptf", _GAUSSIAN, "d^{O(k^2)}"),
        _Bound("monotone", _CUBE, r"2^{\tilde{O}(\sqrt{d})}"),
    ],
    "heavy": [
        _Bound("intersection", _GAUSSIAN, "d^{O(k^6)}"),
        _Bound("circuit", _CUBE, r"d^{O(\log d)^{O(t)}}", description=_SIZE_D),
        _Bound("ptf", _GAUSSIAN, "d^{O_k(1)}"),
        _Bound("monotone", _CUBE, r"2^{\Omega(d)}", kind="lower"),
    ],
}

_BY_NOISE = {
    # Table 2
    "bounded": [
        _Bound("intersection", _BOTH, r"d^{\tilde{O}(\log(k)/\epsilon^8)}"),
        _Bound(
            "intersection",
            _BOTH,
            r"d^{\tilde{O}(k^6/\epsilon^4)}",
            "prior work [54]",
            error=r"4\eta + \epsilon",
        ),
        _Bound(
            "intersection",
            _GAUSSIAN,
            r"(\frac{dk}{\epsilon})^{O(1)} + (\frac{k}{\epsilon})^{O(k^2)}",
            "prior work [38]",
            error=r"\tilde{O}(k^{4/11}\eta^{1/11}) + \epsilon",
        ),
        _Bound("ptf", _GAUSSIAN, r"d^{\tilde{O}(k^2/\epsilon^8)}"),
        _Bound(
            "ptf",
            _GAUSSIAN,
            r"\mathrm{poly}(d^k, 1/\epsilon)",
            "prior work [38]",
            error=r"\tilde{O}(k^2\eta^{1/(1+k)}) + \epsilon",
        ),
        _Bound("ptf", _CUBE, r"d^{\log(1/\epsilon)^{\tilde{O}(k^2)}/\epsilon^8}"),
        _Bound("monotone", _CUBE, r"d^{\tilde{O}(\sqrt{d}/\epsilon^8)}"),
        _Bound("convex", _GAUSSIAN, r"d^{\tilde{O}(\sqrt{d}/\epsilon^8)}"),
        _Bound("circuit", _CUBE, r"d^{O(\log s)^{t-1} \log(1/\epsilon)}"),
        _Bound("circuit", _CUBE, r"d^{O(\log s)^{O(t)} \log(1/\epsilon)}", "prior work [79]"),
    ],
    # Table 3, then the two special cases that the text derives from its first row
    "heavy": [
        _Bound("halfspace_tree", _BOTH, r"d^{\tilde{O}(Q^2 t^4 s^2/\epsilon^4)}"),
        _Bound("circuit", _CUBE, r"d^{O(\log s)^{O(t)} \log(Q/\epsilon)}"),
        _Bound("ptf", _GAUSSIAN, r"d^{\tilde{O}_k((Q/\epsilon^2)^{4k \cdot 7^k})}"),
        _Bound("ptf", _CUBE, r"d^{\tilde{O}(Q^9/\epsilon^{18})}", description="degree-2 PTFs"),
        _Bound("intersection", _BOTH, r"d^{\tilde{O}(Q^2 k^6/\epsilon^4)}"),
        _Bound("function_of_halfspaces", _BOTH, r"d^{\tilde{O}(Q^2 k^4 4^k/\epsilon^4)}"),
    ],
    # Table 4
    "label_noise": [
        _Bound(
            "intersection", _GAUSSIAN, r"d^{\tilde{O}(\log(k)/\epsilon^4)}", "prior work [68, 74]"
        ),
        _Bound(
            "intersection",
            _GAUSSIAN,
            r"d^{\Omega(\sqrt{\log k}/\epsilon)}",
            "prior work [37]",
            "lower",
        ),
        _Bound(
            "circuit",
            _CUBE,
            r"d^{O(\log d)^{t-1} \log(1/\epsilon)}",
            "prior work [68, 81, 88]",
            description=_SIZE_D,
        ),
        _Bound(
            "circuit",
            _CUBE,
            r"d^{(\log d)^{\Omega(t)}},\ \epsilon = O(1)",
            "prior work [65]",
            "lower",
            description=_SIZE_D,
        ),
        _Bound("ptf", _GAUSSIAN, r"d^{\tilde{O}(k^2/\epsilon^4)}", "prior work [60, 68]"),
        _Bound("ptf", _GAUSSIAN, r"d^{\Omega(k^2/\epsilon^2)}", "prior work [37]", "lower"),
        _Bound("monotone", _CUBE, r"2^{\tilde{O}(\sqrt{d}/\epsilon^2)}", "prior work [14, 68]"),
        _Bound("monotone", _CUBE, r"2^{\Omega(\sqrt{d}/\epsilon)}", "prior work [4]", "lower"),
    ],
    # Corollary 4.9
    "testable": [
        _Bound(
            "function_of_halfspaces",
            ("log-concave",),
            r"(d \log(1/\delta))^{\tilde{O}(\exp(\log(\log(k)/\epsilon)^{O(k)}/\epsilon^8))}",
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
