"""Learning from contaminated data by iterative polynomial filtering."""

from importlib import import_module

__version__ = "0.3.0"

# Loaded on first use, so that the command line starts at once and a workflow stage depends
# only on the modules that it names.
_HOMES = {
    "BoundedContaminationLearner": "learners.paper",
    "FilteredClassifier": "learners.classifier",
    "FilteredRegressor": "learners.regressor",
    "HeavyContaminationLearner": "learners.paper",
    "PolynomialFilter": "learners.polynomial_filter",
    "TolerantTesterLearner": "learners.paper",
    "iterative_filter": "filtering.iterative",
    "l1_regression": "regression.l1",
    "verify_certificate": "filtering.certificate",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
