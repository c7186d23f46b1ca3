"""Count the rejections of `polysieve test` at known distances: python examples/measure_tester.py"""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from polysieve.tabular.matching import contrast_test, paper_test

RESOURCES = Path(__file__).parents[1] / "resources"
DATA = ["adult", "magic", "shuttle", "spambase"]
DISTANCES = [0, 0.05, 0.1, 0.15, 0.2, 0.3]
TAU, ROWS, SEEDS = 0.1, 1500, 3


def draw(
    frame: pd.DataFrame, shift: str, distance: float, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """An input and a reference whose populations are `distance` apart."""
    frame = frame.sample(frac=1, random_state=rng, ignore_index=True)
    ranks = frame.select_dtypes("number").rank(pct=True)
    height = (ranks @ rng.normal(size=ranks.shape[1])).rank(pct=True)
    odd = rng.binomial(ROWS, distance)
    if shift == "lacks a region":
        return frame[ROWS:][height[ROWS:] <= 1 - distance][:ROWS], frame[:ROWS]
    if shift == "adds a region":
        usual, foreign = frame[height <= 0.8], frame[height > 0.8]
    else:
        column = rng.choice(ranks.columns)
        usual, foreign = frame, frame.tail(odd).assign(**{column: 3 * frame[column].max()})
    return pd.concat([usual[ROWS : 2 * ROWS - odd], foreign[:odd]]), usual[:ROWS]


def main() -> None:
    records = []
    for number, name in enumerate(DATA):
        frame = pd.read_csv(RESOURCES / f"{name}.csv.gz").drop(columns="label")
        shifts = ["adds far values", "adds a region", "lacks a region"]
        for shift, distance, seed in product(shifts, DISTANCES, range(SEEDS)):
            tables = draw(frame, shift, distance, np.random.default_rng([number, seed]))
            for method, match in {
                "contrast": contrast_test(*tables, TAU),
                "paper": paper_test(*tables, TAU, degree=1, epsilon=0.1),
            }.items():
                records.append((method, shift, distance, not match.accepted))
    table = pd.DataFrame(records, columns=["method", "shift", "distance", "rejected"])
    print(f"Rejections in {len(DATA) * SEEDS} runs, at tau = {TAU}")
    print(table.pivot_table("rejected", ["method", "shift"], "distance", aggfunc="sum"))


if __name__ == "__main__":
    main()
