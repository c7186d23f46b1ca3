"""XGBoost, LightGBM and imbalanced-learn, and what any estimator behind the filter is handed."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from imblearn.over_sampling import RandomOverSampler
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin, clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_validate
from sklearn.pipeline import Pipeline, make_pipeline
from xgboost import XGBClassifier, XGBRegressor

from polysieve import FilteredClassifier, FilteredRegressor, PolynomialFilter

ROWS = 400
TREES = {"n_estimators": 30, "n_jobs": 1}


def draw(seed):
    """A table with gaps, a category, money as text and an ID; and a score that they decide."""
    rng = np.random.default_rng(seed)
    size, price = rng.normal(50, 10, ROWS), rng.normal(5000, 1000, ROWS)
    band = rng.choice(["<=50K", "[50K, 90K)", "more"], ROWS)
    table = pd.DataFrame(
        {
            "id": np.arange(ROWS) + seed * ROWS,
            "size": size,
            "price": [f"${value:,.2f}" for value in price],
            "age": np.where(rng.random(ROWS) < 0.1, np.nan, rng.normal(40, 9, ROWS)),
            "band": band,
        }
    )
    return table, (size - 50) / 10 + 2.0 * (band == "more") - 0.7


(X, SCORE), (X_REF, SCORE_REF), (X_NEW, SCORE_NEW) = map(draw, range(3))
Y, Y_NEW = (np.where(score > 0, "yes", "no") for score in (SCORE, SCORE_NEW))


class Recorder(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, sample_weight=None):
        self.classes_, self.y_, self.weight_ = np.unique(y), y, sample_weight
        return self

    def predict(self, X):
        return self.classes_[np.zeros(len(X), dtype=int)]


@pytest.mark.parametrize("native", [False, True])
def test_xgboost_stops_early_on_a_validation_set_in_the_same_form(native):
    booster = XGBClassifier(
        **TREES, enable_categorical=native, early_stopping_rounds=5, eval_metric="error"
    )
    model = FilteredClassifier(booster)
    model.fit(X, Y, X_ref=X_REF, eval_set=[(X_NEW.iloc[:, ::-1], Y_NEW)], verbose=False)
    assert model.estimator_.best_score == pytest.approx(1 - model.score(X_NEW, Y_NEW))
    assert model.score(X_NEW, Y_NEW) > 0.95
    names = model.estimator_.get_booster().feature_names
    assert names[:3] == ["size", "price", "age"]
    assert names[-1] == ("band" if native else "band_more")
    assert len(model.predict(X_NEW[:1].assign(band="unheard of"))) == 1


@pytest.mark.filterwarnings("ignore:.*eval_set")
def test_lightgbm_gets_names_categories_gaps_and_its_validation_set():
    model = FilteredClassifier(LGBMClassifier(**TREES, verbose=-1))
    model.fit(X, Y, X_ref=X_REF, eval_set=[(X_NEW, Y_NEW)], eval_metric="binary_error")
    booster = model.estimator_
    assert booster.feature_name_ == ["size", "price", "age", "band"]
    assert booster.booster_.pandas_categorical == [["<=50K", "[50K, 90K)", "more"]]
    error = booster.evals_result_["valid_0"]["binary_error"][-1]
    assert error == pytest.approx(1 - model.score(X_NEW, Y_NEW))
    assert error < 0.05


def test_one_gap_in_an_array_leaves_the_cells_as_they_are():
    rows, reference, new = 100 + 10 * np.random.default_rng(0).normal(size=(3, ROWS, 2))
    y, truth = rows[:, 0] > 100, new[:, 0] > 100
    rows[0, 1] = np.nan
    model = FilteredClassifier(XGBClassifier(**TREES, early_stopping_rounds=3))
    model.fit(rows, y, X_ref=reference, eval_set=[(new, truth)], verbose=False)
    assert (model.estimator_.predict(new) == truth).mean() > 0.97


@pytest.mark.parametrize("booster", [XGBRegressor(**TREES), LGBMRegressor(**TREES, verbose=-1)])
def test_boosted_regressors(booster):
    assert FilteredRegressor(booster).fit(X, SCORE, X_ref=X_REF).score(X_NEW, SCORE_NEW) > 0.9


def test_scikit_learns_boosting_gets_categories():
    model = FilteredClassifier(HistGradientBoostingClassifier(max_iter=20)).fit(X, Y, X_ref=X_REF)
    assert model.estimator_.is_categorical_.tolist() == [False, False, False, True]


def test_a_pipelines_own_error_reaches_the_user():
    class Strict(TransformerMixin, BaseEstimator):
        def fit(self, X, y=None):
            if isinstance(X, pd.DataFrame) and "postcode" not in X:
                raise ValueError("no postcode")
            return self

        def transform(self, X):
            return X

    with pytest.raises(ValueError, match="no postcode"):
        FilteredClassifier(make_pipeline(Strict(), LogisticRegression())).fit(X, Y, X_ref=X_REF)


@pytest.mark.parametrize(
    ("request_", "name", "arrives"),
    [
        (None, "sample_weight", True),
        (True, "sample_weight", True),
        ("w", "w", True),
        (False, "sample_weight", False),
    ],
)
def test_routed_weights_arrive(request_, name, arrives):
    weight = np.linspace(1, 2, ROWS)
    with sklearn.config_context(enable_metadata_routing=True):
        model = FilteredClassifier(Recorder().set_fit_request(sample_weight=request_))
        Pipeline([("model", model)]).fit(X, Y, X_ref=X_REF, **{name: weight})
    expected = weight[model.filter_result_.keep] if arrives else None
    np.testing.assert_array_equal(model.estimator_.weight_, expected)


def test_trusted_rows_join_the_final_fit_with_the_mean_weight():
    y_ref = np.where(np.arange(ROWS) < 30, np.where(SCORE_REF > 0, "Yes ", "no"), None)
    model = FilteredClassifier(Recorder())
    model.fit(X, Y, X_ref=X_REF, y_ref=y_ref, sample_weight=np.full(ROWS, 3.0))
    expected = np.append(Y[model.filter_result_.keep], np.where(SCORE_REF[:30] > 0, "yes", "no"))
    np.testing.assert_array_equal(model.estimator_.y_, expected)
    np.testing.assert_array_equal(model.estimator_.weight_, np.full(len(expected), 3.0))


def test_cross_validation_keeps_the_trusted_labels_whole():
    model = FilteredClassifier(Recorder(), reference=X_REF, reference_labels=SCORE_REF > 0)
    for fitted in cross_validate(model, X, SCORE > 0, cv=2, return_estimator=True)["estimator"]:
        assert len(fitted.estimator_.y_) == fitted.filter_result_.keep.sum() + ROWS


def flooded():
    """The first quarter of the rows are a tight, wrongly labelled cluster."""
    rows, reference, new = np.random.default_rng(0).normal(size=(3, 800, 2))
    y = rows[:, 0] > 0
    rows[:200], y[:200] = [-2, 1] + rows[:200] / 20, True
    return rows, y, reference, new


def test_the_filter_is_a_sampler_in_an_imbalanced_learn_pipeline():
    rows, y, reference, new = flooded()
    steps = PolynomialFilter(reference=reference), RandomOverSampler(), LogisticRegression()
    pipeline = clone(make_sampling_pipeline(*steps)).fit(rows, y)
    assert pipeline.score(new, new[:, 0] > 0) > 0.95
    assert LogisticRegression().fit(rows, y).score(new, new[:, 0] > 0) < 0.85
    assert (pipeline[0].sample_indices_ < 200).sum() < 20


@pytest.mark.parametrize("form", [pd.DataFrame, sparse.coo_matrix, np.ndarray.tolist])
def test_a_sampler_returns_the_types_that_it_was_given(form):
    rows, y, reference, _ = flooded()
    sieve = PolynomialFilter()
    kept, labels = sieve.fit_resample(form(rows), pd.Series(y), X_ref=reference)
    assert type(kept) is type(form(rows))
    assert np.shape(kept) == (sieve.filter_result_.keep.sum(), 2)
    assert labels.equals(pd.Series(y)[sieve.filter_result_.keep])
