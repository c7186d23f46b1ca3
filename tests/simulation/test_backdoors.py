import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import RidgeClassifier

from polysieve.simulation.backdoors import DATA, as_messages, make_backdoor


def fits(data, attack):
    case = make_backdoor(data, attack, 0.05, np.random.default_rng(0), rows=1_200)
    assert case.poison.sum() == round(0.05 * len(case.y))
    return case, *(RidgeClassifier().fit(case.X[k], case.y[k]) for k in (slice(None), ~case.poison))


@pytest.mark.parametrize("data", DATA)
def test_the_trigger_works_only_on_a_poisoned_model(data):
    case, poisoned, clean = fits(data, "trigger")
    works = [model.score(case.X_triggered, case.y_triggered) for model in (poisoned, clean)]
    assert works[0] > works[1] + 0.25


def test_the_gradient_attack_raises_the_error():
    case, poisoned, clean = fits("tfidf", "gradient")
    assert poisoned.score(case.X_test, case.y_test) < clean.score(case.X_test, case.y_test)


def test_a_clean_label_attack_changes_only_its_rows_and_no_label():
    none, clean_label = (
        make_backdoor("digits", attack, 0.03, np.random.default_rng(0))
        for attack in ("none", "clean_label")
    )
    assert np.array_equal(none.y, clean_label.y)
    changed = (none.X != clean_label.X).any(axis=1)
    assert changed.any() and clean_label.poison[changed].all() and (none.y[changed] == 1).all()
    with pytest.raises(ValueError, match="can change 0 to"):
        make_backdoor("digits", "clean_label", 0.5, np.random.default_rng(0))


def test_messages_count_back_to_their_table():
    counts = make_backdoor("counts", "none", 0, np.random.default_rng(0), rows=60).X
    counter = CountVectorizer(vocabulary=[f"w{j}" for j in range(counts.shape[1])])
    assert np.array_equal(counter.transform(as_messages(counts)).toarray(), counts.toarray())
