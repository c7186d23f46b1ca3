"""A bounded loss: the likelihood of a logistic model whose labels are sometimes flipped.

The true label is positive with probability sigmoid(score). A negative label is then flipped at
`rates[0]` and a positive one at `rates[1]`. No row costs more than -log(rate), so a wrong label
far from the boundary has no pull on the fit.
"""

import numpy as np

LEAST_RATE = 1e-3
MOST_RATE = 0.4
_SATURATED = 25.0
# A prior that the two rates are alike. Without it, they differ to excuse a poor fit.
_TIE = 1000.0 * np.array([[1.0, -1.0], [-1.0, 1.0]])


class FlipModel:
    """The model at given scores and rates, for weighted rows with boolean labels."""

    def __init__(
        self, score: np.ndarray, rates: np.ndarray, positive: np.ndarray, weight: np.ndarray
    ) -> None:
        self.rates, self.positive, self.weight = rates, positive, weight
        odds = np.exp(np.clip(score, -_SATURATED, _SATURATED))
        self.down = 1 / (1 + odds)
        self.up = odds * self.down
        low, high = rates.tolist()
        self.signal = 1 - low - high
        self.plus, self.minus = low + self.signal * self.up, high + self.signal * self.down

    def loss(self) -> float:
        chance = np.where(self.positive, self.plus, self.minus)
        likelihood = (self.weight * np.log(chance)).sum(dtype=np.float64)
        return float(self.rates @ _TIE @ self.rates / 2 - likelihood)

    def score_derivatives(self) -> tuple[np.ndarray, np.ndarray]:
        """Per row, the log-likelihood's slope in the score, and its expected curvature."""
        slope = self.signal * self.up * self.down
        scaled = self.weight * slope / (self.plus * self.minus)
        return scaled * (self.positive - self.plus), scaled * slope

    def rate_derivatives(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The slope in the rates, its information matrix, and that matrix's factor by rows."""
        root = np.sqrt(self.weight / (self.plus * self.minus))
        factor = np.array([self.down * root, -self.up * root])
        slope = factor @ (root * (self.positive - self.plus)) - _TIE @ self.rates
        return slope, factor @ factor.T + _TIE, factor


def observed_odds(score: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """Log odds that rise with the score, share its sign, and level off at the flip rates."""
    lean = np.tanh(score / 2) * (1 - 2 * np.where(score > 0, rates[1], rates[0]))
    # The small linear part keeps confident rows in order.
    return 2 * np.arctanh(lean) + 1e-3 * np.arcsinh(score)
