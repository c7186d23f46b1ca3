"""Weighted rows with two labels, in the form that the term search works on."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from polysieve.learners.stepwise.refinement import Problem
from polysieve.learners.stepwise.terms import Term, degrees_of, evaluate_terms, with_forms


@dataclass(frozen=True)
class Labelled:
    """Standardised single-precision variables, one sample a column."""

    variables: np.ndarray
    binary: np.ndarray  # per variable, whether it takes two values only
    positive: np.ndarray
    weight: np.ndarray

    @property
    def dimension(self) -> int:
        return len(self.variables)

    def problem(self, terms: list[Term]) -> Problem:
        features = evaluate_terms(terms, self.variables)
        return Problem(features, degrees_of(terms), self.positive, self.weight)

    def reducible_pairs(self) -> set[Term]:
        """Binary pairs that miss a combination, as dummies do: their product is linear in them."""
        columns = np.flatnonzero(self.binary)
        first = self.variables[columns] == self.variables[columns, :1]
        sides = np.vstack([first, ~first]).astype(np.float32)
        missing = (sides @ sides.T == 0).reshape(2, len(columns), 2, len(columns)).any(axis=(0, 2))
        return set(map(tuple, columns[np.argwhere(missing)].tolist()))

    def extended(self, forms: np.ndarray) -> Self:
        """With one more variable for each row of `forms`."""
        binary = np.append(self.binary, np.zeros(len(forms), dtype=bool))
        return replace(self, variables=with_forms(self.variables, forms), binary=binary)

    def drawn(self, chance: np.ndarray, reweigh: bool) -> Self:
        """Each row with the given probability; `reweigh` keeps weighted sums unbiased."""
        rows = np.flatnonzero(np.random.default_rng(0).random(len(chance)) < chance)
        weight = self.weight[rows]
        if reweigh:
            weight /= np.minimum(chance[rows], 1)
        variables = self.variables.take(rows, axis=1)
        return replace(self, variables=variables, positive=self.positive[rows], weight=weight)
