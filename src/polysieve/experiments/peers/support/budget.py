"""The adversary's true budget, which the peers are told and polysieve is not."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Budget:
    """A share ``eta`` of the clean rows was replaced, and the input is ``Q`` times their number."""

    Q: float = 1
    eta: float = 0

    def __post_init__(self) -> None:
        if not (0 <= self.eta < 1 <= self.Q):
            raise ValueError(
                f"The budget needs 0 ≤ eta < 1 and Q ≥ 1, not {self.eta} and {self.Q}."
            )

    @property
    def clean_share(self) -> float:
        return (1 - self.eta) / self.Q
