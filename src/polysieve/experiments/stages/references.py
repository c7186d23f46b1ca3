"""One whitened reference for all the attacks on a sample, and all the settings of one degree."""

from copy import copy

import numpy as np

from polysieve.experiments.pipeline.costs import remembered
from polysieve.filtering.reference import Reference
from polysieve.polynomials.basis import Basis


def shared_reference(basis: Basis, X_ref: np.ndarray) -> Reference:
    """A run may change its reference's coordinates, so each gets a copy and none sways the next."""
    return copy(_reference(basis, X_ref))


@remembered(1)
def _reference(basis: Basis, X_ref: np.ndarray) -> Reference:
    return Reference(basis, X_ref)
