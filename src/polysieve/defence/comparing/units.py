"""A quantity that the two tables give in different units."""

from dataclasses import replace
from functools import partial

import numpy as np

from polysieve.defence.comparing.comparison import Pair
from polysieve.defence.comparing.rounding import find_rounding
from polysieve.defence.comparing.slip import SLACK, TRACE, Slip, distance, subject

_TENS = [10.0**power for power in range(1, 10)]
# Days, months, hours, minutes, bytes, colour levels, miles, pounds, inches, feet, gallons, km/h.
_FACTORS: list[float] = [7, 12, 24, 60, 365, 3600, 86400, 1024, 1024**2, 255]
_FACTORS += [1.609344, 2.20462, 2.54, 3.28084, 3.78541, 3.6]
_LEAST_UNKNOWN_FACTOR = 3  # prices and counts do drift by less


def find_units(pair: Pair) -> Slip | None:
    """Zeros are the same in any unit, so only the other values are compared."""
    first, second = (np.sort(part[np.isfinite(part) & (part != 0)]) for part in pair.draws)
    if not len(first) or not len(second) or (second[0] == pair.draws[1]).all():
        return None
    bins = int(np.clip(np.sqrt(len(second)) / 2, 2, 20))
    edges = second[np.linspace(0, len(second) - 1, bins + 1).astype(int)]
    edges = np.unique(edges + np.abs(edges) * 1e-6 * np.append(-1, np.ones(bins)))
    usual = np.diff(second.searchsorted(edges)) / len(pair.draws[1])

    def shares(factor: float) -> np.ndarray:
        with np.errstate(over="ignore"):
            return np.diff(first.searchsorted(edges * factor)) / len(pair.draws[0])

    lacking = shares(1) < TRACE * usual
    if not pair.differ(shares(1)[lacking].sum(), min(usual[lacking].sum(), 1)):
        return None
    # A change of units leaves the share of zeros as it was.
    zeros = [np.mean(part[np.isfinite(part)] == 0) for part in pair.draws]
    conversion = None if pair.differ(*zeros) else _conversion(pair, first, second)
    if conversion is None or conversion[0] not in _both_ways([*_TENS, *_FACTORS, 1.8]):
        # Poison spoils the match of shapes. A power of ten needs only to bring back every part.
        overlap = {f: np.minimum(shares(f), usual).sum() for f in [1, *_both_ways(_TENS)]}
        ten = max(overlap, key=overlap.__getitem__)
        whole = overlap[ten] > 2 * overlap[1] and (shares(ten) >= TRACE * usual).all()
        if whole and (conversion is None or 0.8 < conversion[0] / ten < 1.25):
            conversion = ten, 0
    if conversion is None:
        return None
    factor, offset = conversion
    size = f"{factor:.7g} times" if factor > 1 else f"1/{1 / factor:.7g} of"
    how = f"values are {size} the reference's"
    if offset:
        how = "values look like {}, and the reference's like {}".format(
            *["°F", "°C"][:: int(np.sign(offset))]
        )
    decimals = 12 - int(np.log10(np.median(np.abs(second))))  # sheds the division's last bits
    text = f"The units of {subject(pair)} seem to differ: the input's {how}."
    back = partial(_converted, factor, offset, decimals)

    def forth(values: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            return values * factor + offset

    # Converted values were mostly rounded in their new unit, so the reference goes the same way.
    rounding = find_rounding(replace(pair, reference=forth(pair.reference)))
    mend = rounding.reference if rounding else None
    if mend and np.isclose(mend(first), first, 1e-6, 0).mean() > 1 - TRACE:
        return Slip("units", text, back, lambda values: back(mend(forth(values))))
    return Slip("units", text, back)


def _conversion(pair: Pair, first: np.ndarray, second: np.ndarray) -> tuple[float, float] | None:
    """The plainest factor and offset that turn the reference's shape into the input's."""
    # Kolmogorov's bound at 1%, but never so wide that any shape would pass.
    noise = min(1.63 * np.sqrt((1 / len(first) + 1 / len(second)) * pair.inflation), 0.25)
    with np.errstate(over="ignore"):
        ratio = float(np.median(np.abs(first)) / np.median(np.abs(second)))
    if not 1e-15 < ratio < 1e15:
        return None
    tens, known = (
        [(f, 0.0) for f in _both_ways(factors) if 0.5 < f / ratio < 2]
        for factors in (_TENS, _FACTORS)
    )
    unknown = [(float(f"{ratio:.3g}") if ratio > 1 else 1 / float(f"{1 / ratio:.3g}"), 0.0)]
    far = max(ratio, 1 / ratio) >= _LEAST_UNKNOWN_FACTOR
    # Among so many other factors, one would fit any shift of a long-tailed column.
    apart = distance(first, second) > 0.5
    degrees = [(1.8, 32.0), (1 / 1.8, -32 / 1.8)]
    for options in tens, (known + degrees) * apart, unknown * (apart and far):
        with np.errstate(over="ignore"):
            distances = [distance((first - shift) / f, second, SLACK) for f, shift in options]
        if distances and min(distances) <= noise + SLACK:
            return options[int(np.argmin(distances))]
    return None


def _both_ways(factors: list[float]) -> list[float]:
    return [*factors, *(1 / factor for factor in factors)]


def _converted(factor: float, offset: float, decimals: int, values: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore", invalid="ignore"):
        converted = np.round((values - offset) / factor, decimals)
    return np.where(np.isfinite(converted), converted, values)
