"""A quantity that one table gives more coarsely than the other."""

from functools import partial

import numpy as np

from polysieve.defence.comparing.comparison import STEPS, Pair, off_grid
from polysieve.defence.comparing.slip import SLACK, TRACE, Mend, Slip, distance, subject
from polysieve.defence.two_shares import deviance
from polysieve.encoding.spelling import percent

_SLIGHT = 0.001  # of the range between the quartiles


def find_rounding(pair: Pair) -> Slip | None:
    values = [part[np.isfinite(part)] for part in pair.draws]
    if not all(map(len, values)):
        return None
    off = np.array([off_grid(part, STEPS[:, None]).mean(axis=1) for part in values])
    # A table that merely has more zeros, or a flood of one round number, is not rounded.
    repeats = (np.unique(part, return_counts=True)[1].max() for part in values)
    counts = [max(len(part) - int(most), 1) for part, most in zip(values, repeats, strict=True)]
    among = [np.minimum(off[i] * len(values[i]) / counts[i], 1) for i in (0, 1)]
    evident = deviance(among[0], counts[0], among[1], counts[1]) > pair.threshold
    for k in np.flatnonzero(evident & (off.min(axis=0) < TRACE * off.max(axis=0))).tolist():
        step, side = float(STEPS[k]), int(off[:, k].argmin())
        coarse, fine = np.sort(values[side]), np.sort(values[1 - side])
        on_grid = coarse[0] < coarse[-1] and among[side][k] < TRACE
        if not on_grid or not pair.differ(*off[:, k]):
            continue
        mends = [partial(_rounded, step, way) for way in (np.rint, _half_up, np.floor, np.trunc)]
        distances = np.array([distance(mend(fine), mends[0](coarse)) for mend in mends])
        if distances.min() > 0.5:
            continue
        mend = mends[int(np.argmax(distances <= distances.min() + SLACK))]
        role, other = ("input", "reference")[side], ("reference", "input")[side]
        size = np.format_float_positional(step, 6, trim="-")
        text = (
            f"The {role} has {subject(pair)} in steps of {size}, "
            f"as if rounded, while {percent(off[1 - side, k])} of the {other}'s values are finer."
        )
        # Odd decimals in only some input rows are a tell-tale, which rounding would erase.
        if side == 1 and _shows_grid(values[0], values[1], off[0], k):
            return Slip("rounding", text)
        # Nearly every file is saved with a few decimals, which is no difference worth naming.
        slight = step < _SLIGHT * (fine[3 * len(fine) // 4] - fine[len(fine) // 4])
        return Slip("rounding", "" if slight else text, mend, mend)
    return None


def _shows_grid(first: np.ndarray, second: np.ndarray, off: np.ndarray, k: int) -> bool:
    """Whether the input has more values on the reference's step than its own steps explain."""
    own = STEPS[k + 1 :][off[k + 1 :] < TRACE * off[k]]
    by_chance = off[k] / (STEPS[k] / own[0] - 1) if len(own) else 0
    return bool((first != 0).mean() - off[k] - by_chance >= TRACE * (second != 0).mean())


def _half_up(values: np.ndarray) -> np.ndarray:
    return np.floor(values + 0.5)


def _rounded(step: float, way: Mend, values: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore", invalid="ignore"):
        steps = values / step if step >= 1 else values * round(1 / step)
        steps = np.where(off_grid(values, step), way(steps), np.rint(steps))
        rounded = steps * step if step >= 1 else steps / round(1 / step)
    return np.where(np.isfinite(rounded), rounded, values)
