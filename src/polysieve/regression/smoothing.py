"""A cheap approximate L1 fit, which tells the rows that matter from those whose sign is settled."""

from dataclasses import dataclass

import numpy as np

from polysieve.polynomials.line_search import step_length
from polysieve.polynomials.rows import Rows
from polysieve.regression.interior_point import cholesky_solve, ridged_cholesky

_SHRINK = 0.4
_MAX_STEPS = 60


@dataclass(frozen=True, eq=False)
class SmoothFit:
    """`position` is each residual in units of its row's Huber `width`."""

    coef: np.ndarray
    position: np.ndarray
    width: np.ndarray


def smooth_fit(
    rows: Rows, gram: np.ndarray, y: np.ndarray, zone_size: int, rng: np.random.Generator
) -> SmoothFit:
    """Newton's method on a Huber loss, narrowed until about `zone_size` rows are quadratic.

    Only those rows enter the Hessian. A row's width grows with its norm, as the uncertainty of
    its residual does. The arithmetic runs in the precision of `rows`.
    """
    inverse_squares = (1 / np.diag(gram)).astype(np.float32)
    norms = np.concatenate([np.sqrt(np.square(b) @ inverse_squares) for _, b in rows.blocks()])
    norms = np.maximum(norms / norms.mean(), 1e-6)
    coef = np.zeros(rows.size)
    residual = y.astype(norms.dtype) / norms
    width = float(np.abs(residual).mean())
    narrowest, settled = 1e-4 * width, 0
    for _ in range(_MAX_STEPS):
        zone = np.flatnonzero(np.abs(residual) < width)
        share = min(1, 6 * rows.size / max(len(zone), 1), 1)
        sample = np.sort(rng.choice(zone, round(share * len(zone)), replace=False))
        block = rows.take(sample) / np.sqrt(norms[sample, None])
        hessian = (block.T @ block) / share + gram * (0.1 * rows.size / share / rows.rows)
        gradient = rows.moments(np.clip(residual / width, -1, 1))
        direction = width * cholesky_solve(ridged_cholesky(hessian, 1e-7), gradient)
        change = rows.values(direction)
        scaled = change / norms

        def derivative(t: float, r=residual, s=scaled, c=change, h=width) -> float:
            return -float(np.clip(r - t * s, -h, h) @ c)

        length = step_length(derivative)
        coef += length * direction
        residual = residual - length * scaled
        moved = length * float(np.abs(scaled).mean()) / width
        goal = max(float(np.partition(np.abs(residual), zone_size)[zone_size]), narrowest)
        if goal > 0.7 * width:
            if moved < 0.1:
                break
        elif moved < 0.5:
            width = max(goal, _SHRINK * width)
    return SmoothFit(coef, residual / width, norms.astype(float) * width)
