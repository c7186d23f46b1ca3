"""How sure the defence must be that a difference is more than chance."""

from scipy.special import betainc, ndtri

# For each test. A run makes a few dozen, and a false alarm alone drops nothing.
FALSE_ALARM = 3e-4
STANDARD_ERRORS = float(-ndtri(FALSE_ALARM))


def exceeds(count: float, other: float, scale: float) -> bool:
    """Whether one count of independent events is beyond doubt over `scale` times another."""
    return bool(count > 0 and betainc(count, other + 1, scale / (1 + scale)) < FALSE_ALARM)
