"""Line 8 of Algorithm 1: a threshold above which the input outweighs the reference."""

from dataclasses import dataclass

import numpy as np

RULES = ("smallest", "largest_excess")

# Equal rows can get scores that differ by rounding; a threshold must not fall between them.
_TIE = 1e-10


@dataclass(frozen=True)
class Cut:
    """The input's weight and the reference's row count strictly above `threshold`."""

    threshold: float
    input_tail: float
    reference_tail: int


def check_rule(rule: str) -> None:
    if rule not in RULES:
        raise ValueError(f"rule must be one of {RULES}, not {rule!r}")


def find_cut(
    score: np.ndarray,
    reference_score: np.ndarray,
    m: float,
    R: float,
    margin: float,
    rule: str = "smallest",
    weight: np.ndarray | None = None,
    standard_errors: float = 0,
) -> Cut | None:
    """A threshold with input_tail / m ≥ R · reference_tail / reference rows + margin, if any.

    "smallest" is the paper's choice. "largest_excess" removes far fewer clean rows, and the
    proof allows it. `standard_errors` widens the margin by the sampling noise of both tails.
    """
    check_rule(rule)
    reference = np.sort(reference_score).astype(float, copy=False)
    # Raising τ helps only when it passes a reference score, so no other τ > 0 can be best.
    lowest = min(0.0, 2 * reference[0], 2 * score.min(initial=0))
    candidates = np.concatenate([[lowest], reference])
    candidates += _TIE * (np.abs(candidates) + np.abs(reference).mean())
    reference_tail = len(reference) - np.searchsorted(reference, candidates, side="right")
    if weight is None:
        input_tail = len(score) - np.searchsorted(np.sort(score), candidates, side="right")
    else:
        order = np.argsort(score)
        tails = np.append(np.cumsum(weight[order][::-1])[::-1], 0)
        input_tail = tails[np.searchsorted(score[order], candidates, side="right")]

    share = R / len(reference)
    excess = input_tail / m - share * reference_tail
    if standard_errors:
        excess -= standard_errors * np.sqrt(input_tail / m**2 + share**2 * reference_tail)
    valid = (excess >= margin) & (input_tail > 0)
    if not valid.any():
        return None
    best = np.argmax(valid if rule == "smallest" else np.where(valid, excess, -np.inf))
    return Cut(float(candidates[best]), float(input_tail[best]), int(reference_tail[best]))
