"""Polynomials with few terms in many variables.

A term is a sorted tuple of variable indices, with repeats for powers, and stands for the product
of their normalised Hermite polynomials. Variables and features hold one sample a column.
"""

from collections import Counter
from collections.abc import Container, Sequence
from functools import cache
from itertools import combinations_with_replacement, pairwise

import numpy as np

from polysieve.polynomials.basis import Basis, standard_basis

Term = tuple[int, ...]


def evaluate_terms(terms: Sequence[Term], variables: np.ndarray) -> np.ndarray:
    """One row for each term, in the precision of `variables`."""
    counted = [Counter(term) for term in terms]
    highest: dict[int, int] = {}
    for term in counted:
        for j, power in term.items():
            highest[j] = max(highest.get(j, 1), power)
    powers = {j: _hermite(power).univariate(variables[j]) for j, power in highest.items()}
    features = np.ones((len(terms), variables.shape[1]), dtype=variables.dtype)
    for row, term in zip(features, counted, strict=True):
        for j, power in term.items():
            row *= powers[j][power]
    return features


def with_forms(variables: np.ndarray, forms: np.ndarray) -> np.ndarray:
    """The variables, followed by linear forms in them."""
    if len(forms) == 0:
        return variables
    return np.vstack([variables, forms.astype(variables.dtype) @ variables])


def degrees_of(terms: Sequence[Term]) -> np.ndarray:
    return np.array([len(term) for term in terms])


def fixed_degree(degree: int | str) -> int | None:
    """A learner's `degree`, or None if the terms are to be chosen from the data."""
    if isinstance(degree, int | np.integer) and degree >= 1:
        return int(degree)
    if degree != "auto":
        raise ValueError(f'degree must be "auto" or a whole number from 1, not {degree!r}')
    return None


def two_valued(variables: np.ndarray) -> np.ndarray:
    low, high = variables.min(axis=1, keepdims=True), variables.max(axis=1, keepdims=True)
    return ((variables == low) | (variables == high)).all(axis=1)


def all_terms(degree: int, binary: np.ndarray) -> list[Term]:
    """Every term up to the degree, lowest first. A binary variable has no powers above 1."""
    return [
        term
        for size in range(degree + 1)
        for term in combinations_with_replacement(range(len(binary)), size)
        if not any(a == b and binary[a] for a, b in pairwise(term))
    ]


def likeliest_products(
    promise: np.ndarray,
    parents: Sequence[Term],
    binary: np.ndarray,
    degree: int,
    most: int,
    known: Container[Term] = (),
) -> list[Term]:
    """The `most` best new terms up to `degree`. `promise` rates each parent times each variable."""
    found: dict[Term, None] = {}
    for position in np.argsort(-promise, axis=None, kind="stable").tolist():
        index, variable = divmod(position, len(binary))
        parent = parents[index]
        term = tuple(sorted((*parent, variable)))
        redundant = term in known or (binary[variable] and variable in parent)
        if len(term) <= degree and not redundant:
            found[term] = None
            if len(found) == most:
                break
    return list(found)


def terms_to_array(terms: Sequence[Term]) -> np.ndarray:
    """One term a row, padded with -1."""
    degree = max(map(len, terms))
    return np.array([term + (-1,) * (degree - len(term)) for term in terms], dtype=int)


def terms_from_array(array: np.ndarray) -> list[Term]:
    return [tuple(row[row >= 0].tolist()) for row in array]


def gradients(terms: Sequence[Term], coef: np.ndarray, variables: np.ndarray) -> np.ndarray:
    """The polynomial's gradient at each sample, one variable a row."""
    lower: dict[Term, np.ndarray] = {}
    for term, value in zip(terms, coef, strict=True):
        for j, power in Counter(term).items():
            at = term.index(j)
            slopes = lower.setdefault(term[:at] + term[at + 1 :], np.zeros(len(variables)))
            slopes[j] += value * power**0.5
    return np.array(list(lower.values())).T @ evaluate_terms(list(lower), variables)


@cache
def _hermite(degree: int) -> Basis:
    return standard_basis(1, degree)
