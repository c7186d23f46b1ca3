import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from polysieve import FilteredClassifier, PolynomialFilter

ROWS = 600


def draw(seed):
    X = 100 + 10 * np.random.default_rng(seed).normal(size=(ROWS, 3))
    return X, X[:, 0] > X[:, 1]


def poisoned():
    """A third of the rows are a wrongly labelled cluster, inside the negative class."""
    X, y = draw(0)
    X[:200], y[:200] = [80, 115, 100] + (X[:200] - 100) / 10, True
    return X, y


def frame(seed):
    X, y = draw(seed)
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(X, columns=["a", "b", "c"])
    table.loc[rng.random(ROWS) < 0.1, "c"] = np.nan
    table["colour"], table["id"] = rng.choice(["red", "blue"], ROWS), np.arange(ROWS) + ROWS * seed
    return table, pd.Series(np.where(y, "yes", "no"), name="label")


REFERENCE = draw(1)[0]


@parametrize_with_checks([FilteredClassifier(reference="gaussian")])
@pytest.mark.filterwarnings("ignore:The data cannot show")
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", [None, LogisticRegression(), KNeighborsClassifier()])
def test_any_classifier_is_spared_the_poison(estimator):
    model = FilteredClassifier(estimator).fit(*poisoned(), X_ref=REFERENCE)
    X, y = draw(2)
    assert model.filter_result_.keep[:200].mean() < 0.1
    assert model.score(X, y) > 0.9 > LogisticRegression().fit(*poisoned()).score(X, y)
    np.testing.assert_array_equal(model.decision_function(X) > 0, model.predict(X))
    np.testing.assert_array_equal(model.predict_proba(X)[:, 1] > 0.5, model.predict(X))


def test_fit_arguments_reach_the_estimator_for_the_kept_rows():
    (X, y), weight = poisoned(), np.linspace(0, 2, ROWS)
    model = FilteredClassifier(LinearSVC()).fit(X, y, X_ref=REFERENCE, sample_weight=weight)
    keep = model.filter_result_.keep
    expected = LinearSVC().fit(X[keep], y[keep], weight[keep])
    np.testing.assert_allclose(model.decision_function(X), expected.decision_function(X))
    assert not hasattr(model, "predict_proba")


@pytest.mark.parametrize(
    "estimator",
    [
        HistGradientBoostingClassifier(max_iter=20),
        make_pipeline(StandardScaler(), LogisticRegression()),
        make_pipeline(
            make_column_transformer((OneHotEncoder(), ["colour"]), (StandardScaler(), ["a", "b"])),
            LogisticRegression(),
        ),
    ],
)
def test_text_and_gaps_reach_any_estimator_in_a_form_it_takes(estimator):
    X_ref, y_ref = frame(1)
    model = FilteredClassifier(estimator).fit(*frame(0), X_ref=X_ref.assign(label=y_ref))
    X, y = frame(2)
    assert model.score(X.iloc[:, ::-1], y) > 0.93
    assert model.feature_names_in_.tolist() == X.columns.tolist()


def test_an_identifier_is_kept_from_the_estimator():
    (X, y), X_ref = frame(0), frame(1)[0]
    model = FilteredClassifier(LogisticRegression())
    model.fit(X[["a", "id", "b"]], y, X_ref=X_ref[["a", "id", "b"]])
    assert model.estimator_.feature_names_in_.tolist() == ["a", "b"]


def test_a_pipeline_transforms_the_reference_or_is_told_to():
    steps = [("scale", StandardScaler()), ("model", FilteredClassifier())]
    with pytest.warns(UserWarning, match="transform_input"):
        Pipeline(steps).fit(*poisoned(), model__X_ref=REFERENCE)
    with sklearn.config_context(enable_metadata_routing=True):
        pipeline = Pipeline(steps, transform_input=["X_ref"]).fit(*poisoned(), X_ref=REFERENCE)
    assert pipeline.score(*draw(2)) > 0.95


def test_cross_validation_keeps_a_reference_of_the_same_length_whole():
    model = FilteredClassifier(LogisticRegression(), reference=REFERENCE)
    folds = cross_validate(model, *draw(0), cv=2, return_estimator=True, error_score="raise")
    assert folds["test_score"].min() > 0.95
    for fitted in folds["estimator"]:
        assert len(fitted.filter_result_.certificate.reference_weight) == ROWS


def test_grid_search_with_the_reference_as_a_fit_argument():
    X, _ = draw(0)
    search = GridSearchCV(FilteredClassifier(), {"degree": [1, 2]}, cv=2, error_score="raise")
    search.fit(X, (X[:, 0] - 100) * (X[:, 1] - 100) > 0, X_ref=REFERENCE)
    assert search.best_params_ == {"degree": 2}
    assert search.best_score_ > 0.93


def test_a_reference_is_required_unless_a_marginal_is_named():
    X, y = poisoned()
    X = (X - 100) / 10
    with pytest.raises(ValueError, match=r"reference is required.*gaussian"):
        FilteredClassifier().fit(X, y)
    with pytest.raises(ValueError, match="Unknown marginal 'normal'"):
        FilteredClassifier(reference="normal").fit(X, y)
    with pytest.warns(UserWarning, match="reference is the input"):
        FilteredClassifier().fit(X, y, X_ref=X)
    assert FilteredClassifier().fit(X, y, X_ref="gaussian").filter_result_.keep[:200].mean() < 0.1


def test_a_class_that_is_dropped_whole_gets_probability_zero():
    X, y = draw(0)
    y = np.where(y, "c", "a")
    X[:60], y[:60] = X[:60] + 500, "b"
    # A class that lies wholly outside the reference misleads nobody, so it goes only on request.
    model = FilteredClassifier(drop_groups=[1]).fit(X, y, X_ref=REFERENCE)
    assert model.classes_.tolist() == ["a", "b", "c"]
    assert not model.predict_proba(X)[:, 1].any()
    np.testing.assert_array_equal(
        model.classes_[model.decision_function(X).argmax(axis=1)], model.predict(X)
    )


def test_the_polynomial_model_round_trips_through_plain_arrays():
    model, X = FilteredClassifier().fit(*frame(0), X_ref=frame(1)[0]), frame(2)[0]
    file = io.BytesIO()
    np.savez(file, **model.to_arrays())
    file.seek(0)
    loaded = FilteredClassifier.from_arrays(np.load(file, allow_pickle=False))
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    np.testing.assert_array_equal(loaded.predict(X), model.predict(X))
    with pytest.raises(ValueError, match="Only the default"):
        FilteredClassifier(LinearSVC()).fit(*draw(0), X_ref=REFERENCE).to_arrays()


def test_sparse_input_reaches_an_estimator_that_needs_it_dense():
    X, y = draw(0)
    model = FilteredClassifier(HistGradientBoostingClassifier(max_iter=20))
    model.fit(sparse.csr_matrix(X), y, X_ref=sparse.csr_matrix(REFERENCE))
    assert model.score(sparse.csr_matrix(X), y) > 0.95


def test_a_quantity_given_as_labels_is_refused():
    with pytest.raises(ValueError, match="2,000 classes; the limit"):
        FilteredClassifier().fit(np.ones((2000, 3)), np.arange(2000), X_ref=REFERENCE)


@pytest.mark.parametrize("reordered", ["input", "reference", "new"])
def test_numbered_columns_are_matched_by_number(reordered):
    (X, y), (new, truth) = poisoned(), draw(2)
    frames = {"input": X, "reference": draw(1)[0], "new": new}
    frames = {role: pd.DataFrame(rows * [1, 2, 3]) for role, rows in frames.items()}
    frames[reordered] = frames[reordered][[1, 2, 0]]
    model = FilteredClassifier().fit(frames["input"], y, X_ref=frames["reference"])
    assert model.score(frames["new"], truth) > 0.95


def test_a_numbered_label_column_in_the_reference_is_ignored():
    train, reference = (pd.DataFrame(np.column_stack(draw(seed))) for seed in (0, 1))
    model = FilteredClassifier().fit(train.drop(columns=3), train[3], X_ref=reference)
    assert model.n_features_in_ == 3


@pytest.mark.parametrize("names", [["a", "b", "c"], [2, 0, 1]])
def test_a_named_reference_names_the_columns_of_an_array(names):
    (X, y), (new, truth) = draw(0), draw(2)
    model = FilteredClassifier().fit(X, y, X_ref=pd.DataFrame(draw(1)[0], columns=names))
    assert model.score(pd.DataFrame(new, columns=names)[names[::-1]], truth) > 0.95


def test_the_label_is_refused_as_a_feature():
    train, reference = (pd.DataFrame(X).assign(label=y) for X, y in map(draw, (0, 1)))
    with pytest.raises(ValueError, match="still holds the label"):
        FilteredClassifier().fit(train, train.label, X_ref=reference)


@pytest.mark.parametrize(
    ("reference", "message"),
    [("gaussian", "'colour' is not numeric"), ("ref.csv", "load it"), ({"a": [1]}, "not a dict")],
)
def test_a_reference_of_the_wrong_kind(reference, message):
    X = pd.DataFrame(draw(0)[0]).assign(colour=["red", "blue"] * (ROWS // 2))
    with pytest.raises(ValueError, match=message):
        FilteredClassifier().fit(X, draw(0)[1], X_ref=reference)


def test_a_named_marginal_takes_a_random_state_object():
    X = np.random.default_rng(0).standard_normal((300, 3))
    model = FilteredClassifier(reference="gaussian", random_state=np.random.RandomState(0))
    assert model.fit(X, X[:, 0] > 0).score(X, X[:, 0] > 0) > 0.95


def test_a_named_marginal_leaves_out_an_identifier_and_ignores_the_order_of_columns():
    X, y = poisoned()
    X = pd.DataFrame((X - 100) / 10, columns=list("abc")).assign(id=np.arange(ROWS))
    first, second = (
        FilteredClassifier().fit(table, y, X_ref="gaussian") for table in (X, X.iloc[:, ::-1])
    )
    assert first.encoder_.identifiers_ == ["id"]
    np.testing.assert_array_equal(first.filter_result_.keep, second.filter_result_.keep)


def test_the_error_bound_covers_the_error():
    model = FilteredClassifier(LogisticRegression(), error_bound=True)
    model.fit(*poisoned(), X_ref=REFERENCE)
    assert 1 - model.score(*draw(2)) <= model.error_bound_ < 0.5
    model.set_params(error_bound=False).fit(*poisoned(), X_ref=REFERENCE)
    assert not hasattr(model, "error_bound_")


def test_rows_that_trusted_labels_correct_are_learned_from():
    (X, y), X_ref = draw(0), REFERENCE
    sieve = PolynomialFilter().fit(X_ref)
    wrong = X[:, 0] > X[:, 1] + 15
    result = replace(
        sieve.filter(X, y), weight=1.0 - wrong, suggested=dict.fromkeys(np.flatnonzero(wrong), True)
    )
    model = FilteredClassifier(LogisticRegression()).fit_filtered(X, y & ~wrong, sieve, result)
    np.testing.assert_allclose(model.estimator_.coef_, LogisticRegression().fit(X, y).coef_)


@pytest.mark.filterwarnings("ignore:.*written like the input")
def test_a_column_that_the_tables_write_differently_is_still_learned():
    def written(seed):
        X, _ = draw(seed)
        table = pd.DataFrame({"cents": 100 * X[:, 0], "sex": np.where(X[:, 1] > 105, "F", "Male")})
        return table.assign(other=X[:, 2]), X[:, 0] + 10 * (X[:, 1] > 105) > 103

    reference = written(1)[0].replace("F", "Female")
    reference["cents"] /= 100
    assert FilteredClassifier().fit(*written(0), X_ref=reference).score(*written(2)) > 0.96
