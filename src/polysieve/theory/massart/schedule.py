"""Section 4's choice of parameters, in log space: ε underflows long before the bound bites."""

from math import ceil, e, log, sqrt
from typing import NamedTuple


class Schedule(NamedTuple):
    log_M: float
    log_inverse_tau: float
    m: int
    d: int
    delta: float
    k: float
    log_epsilon: float

    @property
    def embedding_share(self) -> float:
        """log(m^(8d)) / log M. The halfspace fits in dimension M if this is at most 1."""
        return 8 * self.d * log(self.m) / self.log_M


def schedule(
    log_M: float, zeta: float = 0.01, C_tau: float = 512, C_m: float = 1, C_d: float = 1
) -> Schedule:
    """The parameters for halfspaces in dimension M with OPT at most ζ.

    The first ⌊k⌋ moments are matched. The paper leaves the constants open.
    """
    if not 0 < zeta < 1 / e or log_M <= 1:
        raise ValueError(f"use 0 < zeta < 1/e and log M > 1, not {zeta} and {log_M}")
    log_inverse_zeta = -log(zeta)
    log_inverse_tau = log_M**2 / (C_tau * log(log_M) ** 3 * log_inverse_zeta)
    if log_inverse_tau <= 1:
        raise ValueError(f"tau is not below 1/e at log M = {log_M}; raise log M or lower C_tau")
    d = ceil(C_d * sqrt(log_inverse_zeta * log_inverse_tau * log(log_inverse_tau)))
    k = 4 * log_inverse_tau / log(log_inverse_zeta)
    return Schedule(
        log_M=log_M,
        log_inverse_tau=log_inverse_tau,
        m=ceil(C_m * log_inverse_tau * log_inverse_zeta**4),
        d=d,
        delta=4 * sqrt(log_inverse_zeta) / d,
        k=k,
        log_epsilon=-log_inverse_tau - k * log(12 * sqrt(log_inverse_zeta)),
    )
