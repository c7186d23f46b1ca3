"""The form in which an estimator behind the filter gets its tables.

It is chosen once, from what the estimator says that it takes, and then applies to every table:
the training rows, a validation set and the rows to predict.
"""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import get_tags

from polysieve.encoding.categories import MAX_LEVELS
from polysieve.encoding.encoder import TableEncoder
from polysieve.encoding.table import Table, dense, has_names, take_columns

# The user's own cells; the feature columns with their categories as such, or as indicators; the
# encoder's features; or those and, on their own scale, the columns that it bends.
Form = Literal["own", "categories", "indicators", "encoded", "linear"]
_RESERVED = re.compile(r'[\[\]<{}":,]')  # XGBoost or LightGBM refuses these in a name


@dataclass(frozen=True)
class View:
    form: Form
    encoder: TableEncoder
    takes_sparse: bool = True
    named: bool = True
    levels: dict[str, list[str]] = field(default_factory=dict)

    def __call__(self, table: Table, stray: float | None = None) -> Table:
        """A word among numbers becomes `stray`; if that is None, it is an error that names it."""
        if self.form == "own":
            return self.encoder.align(table)
        typed = self.encoder.read(table, stray)
        if self.form in ("encoded", "linear"):
            shown = self.encoder.features(typed, with_linear=self.form == "linear")
        else:
            shown = self._columns(_feature_columns(self.encoder, typed))
        return dense(shown) if sparse.issparse(shown) and not self.takes_sparse else shown

    def _columns(self, typed: Table) -> Table:
        if not self.levels and not self.named:
            return typed.to_numpy() if isinstance(typed, pd.DataFrame) else typed
        if not isinstance(typed, pd.DataFrame):
            typed = pd.DataFrame(dense(typed), columns=self._names, copy=False)
        if self.form == "categories":
            fixed = {name: typed[name].cat.set_categories(v) for name, v in self.levels.items()}
            return pd.DataFrame({name: fixed.get(name, cells) for name, cells in typed.items()})
        if not self.levels:
            return typed
        columns = {name: cells for name, cells in typed.items() if name not in self.levels}
        for name, levels in self.levels.items():
            codes = typed[name].cat.set_categories(levels).cat.codes
            for code, level in enumerate(levels):
                title = f"{name}_" + "_".join(_RESERVED.sub(" ", level).split())
                while title in columns:
                    title += "_"
                columns[title] = (codes == code).astype(np.float32)
        return pd.DataFrame(columns)

    @property
    def _names(self) -> list[str]:
        return [column.name for column in self.encoder.schema_.features]


def choose_view(estimator: Any, encode: bool | str, encoder: TableEncoder, table: Table) -> View:
    """`table` holds the training rows."""
    if not isinstance(encode, bool) and encode != "auto":
        raise ValueError(f'encode must be "auto", True or False, not {encode!r}')
    if encode is False or (encode == "auto" and _picks_its_own_columns(estimator)):
        return View("own", encoder)
    takes_sparse = get_tags(estimator).input_tags.sparse
    if encode is True:
        return View("encoded", encoder, takes_sparse)
    typed = _feature_columns(encoder, encoder.read(table, np.nan))
    levels: dict[str, list[str]] = {}
    if isinstance(typed, pd.DataFrame):
        for name, cells in typed.select_dtypes("category").items():
            counts = cells.value_counts().sort_index().sort_values(ascending=False, kind="stable")
            levels[name] = sorted(counts.index[counts > 0][: _most_levels(estimator)])
        typed = typed.drop(columns=list(levels)).to_numpy()
    plain = not levels and np.isfinite(typed.data if sparse.issparse(typed) else typed).all()
    if not plain and not _takes_gaps(estimator):
        return View("encoded", encoder, takes_sparse)
    form: Form = "categories" if levels and _takes_categories(estimator) else "indicators"
    return View(form, encoder, takes_sparse, has_names(table), levels)


def made_by(estimator: Any, package: str) -> bool:
    """Whether its class, or one that it derives from, belongs to that package or module."""
    return any(f"{kind.__module__}.".startswith(f"{package}.") for kind in type(estimator).__mro__)


def _feature_columns(encoder: TableEncoder, typed: Table) -> Table:
    return take_columns(typed, np.flatnonzero([not c.unused for c in encoder.schema_.columns]))


def _picks_its_own_columns(estimator: Any) -> bool:
    """Whether some step selects columns or reads text, or is the user's own and may do so."""
    parts = [estimator, *estimator.get_params(deep=True).values()]
    steps = [step for part in parts if isinstance(part, Pipeline) for _, step in part.steps]
    return any(isinstance(part, ColumnTransformer | FunctionTransformer) for part in parts) or any(
        not type(step).__module__.startswith("sklearn.")
        or get_tags(step).input_tags.categorical
        or get_tags(step).input_tags.string
        for step in steps
        if hasattr(step, "transform") and not isinstance(step, Pipeline)
    )


def _takes_gaps(estimator: Any) -> bool:
    if not isinstance(estimator, Pipeline):
        return bool(get_tags(estimator).input_tags.allow_nan)
    for _, step in estimator.steps:
        if made_by(step, "sklearn.impute"):
            return True
        if step not in (None, "passthrough") and not _takes_gaps(step):
            return False
    return True


def _takes_categories(estimator: Any) -> bool:
    settings = estimator.get_params(deep=False)
    declares = (
        settings.get("enable_categorical") or settings.get("categorical_features") is not None
    )
    return bool(declares) or made_by(estimator, "lightgbm")


def _most_levels(estimator: Any) -> int:
    """scikit-learn's boosting has one bin for each category."""
    return getattr(estimator, "max_bins", None) or MAX_LEVELS
