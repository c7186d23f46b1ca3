"""The filter and a regressor, as one scikit-learn estimator."""

from sklearn.base import RegressorMixin
from sklearn.utils import Tags

from polysieve.learners.filtered import FilteredEstimator
from polysieve.learners.polynomial_regressor import PolynomialRegressor


class FilteredRegressor(RegressorMixin, FilteredEstimator):
    """Drops the rows that would mislead a model, then fits a regressor.

    The default is L1 regression, with polynomial terms where they help. The parameters and
    attributes are those of `FilteredEstimator`.
    """

    _task = "regression"
    _polynomial = PolynomialRegressor
    _polynomial_form = "linear"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # scikit-learn's benchmark data need not match the reference, and may be filtered away.
        tags.regressor_tags.poor_score = self.reference is not None
        return tags
