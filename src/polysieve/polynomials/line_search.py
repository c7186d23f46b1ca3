"""The line search that the witness search and the L1 solver share."""

from collections.abc import Callable

_LONGEST = 1000.0


def step_length(derivative: Callable[[float], float]) -> float:
    """A step near the minimum of a convex function of t ≥ 0, which may have none."""
    low, at_low = 0.0, derivative(0.0)
    if at_low >= 0:
        return 0.0
    close = -0.1 * at_low
    high, at_high = 1.0, derivative(1.0)
    while at_high < -close and high < _LONGEST:
        low, at_low, high = high, at_high, 3 * high
        at_high = derivative(high)
    if at_high <= close:
        return high
    for _ in range(30):
        # The secant's root, kept off the ends so that the bracket always shrinks.
        length = low + (high - low) * min(max(at_low / (at_low - at_high), 0.1), 0.9)
        slope = derivative(length)
        if abs(slope) <= close:
            return length
        if slope < 0:
            low, at_low = length, slope
        else:
            high, at_high = length, slope
    return low
