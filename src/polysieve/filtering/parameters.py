"""Line 1 of Algorithm 1."""

from dataclasses import dataclass
from math import e, exp, inf, log

from polysieve.polynomials.samples import check_fraction

# Valid for the Gaussian and the cube: ‖p‖_t ≤ (t-1)^(ℓ/2)·‖p‖₂ and ‖p‖₂ ≤ e^ℓ·‖p‖₁.
HYPERCONTRACTIVITY = e / 2


@dataclass(frozen=True)
class FilterParameters:
    """β, γ, B and Δ. The logarithms stay finite at the degrees that the theorems ask for."""

    dimension: int
    degree: int
    R: float
    epsilon: float
    A: float = HYPERCONTRACTIVITY

    def __post_init__(self) -> None:
        check_fraction("epsilon", self.epsilon)
        for name, value in (("degree", self.degree), ("R", self.R), ("A", self.A)):
            if not 1 <= value < inf:
                raise ValueError(f"{name} must be finite and at least 1, not {value}")

    @property
    def log_beta(self) -> float:
        return log(2) + 2 * self.degree * log(2 * self.A)

    @property
    def log_B(self) -> float:
        growth = self.degree * log(self.dimension + 1)
        return log(4) + (growth + self.log_beta - log(self.epsilon)) / 2

    @property
    def log_delta(self) -> float:
        return log(self.epsilon / 2) - self.log_B

    @property
    def beta(self) -> float:
        return exp(self.log_beta)

    @property
    def gamma(self) -> float:
        return self.epsilon / (2 * self.R)

    @property
    def B(self) -> float:
        return exp(self.log_B)

    @property
    def delta(self) -> float:
        return exp(self.log_delta)
