import numpy as np
import pandas as pd
import pytest

from polysieve.defence.comparing.differences import find_differences
from polysieve.encoding.encoder import TableEncoder
from polysieve.simulation.harmless import HARMLESS, Samples, make_differ

CAUSES = {
    "input_lacks_region": "lacking",
    "reference_lacks_region": "new",
    "rounding": "rounding",
    "renamed_category": "renamed",
    "units": "units",
    "gaps": "gaps",
    "covariate_shift": "distribution",
    "rebalanced": "distribution",
    "drift": "distribution",
}


def samples(form):
    """The last column gives the class away, and has too few values to be picked for a change."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3, 1500, 3)).round(4)
    y = np.digitize(X[..., 0], [-0.5, 1])
    X, X_ref, X_test = map(form, np.dstack([X, y]))
    return Samples(X, y[0], X_ref, X_test, y[2], y[1])


def with_words(X):
    return pd.DataFrame(X, columns=list("abcd")).assign(
        e=np.where(X[:, 1] > 0.5, "town", "country")
    )


@pytest.mark.parametrize("form", [np.asarray, with_words])
@pytest.mark.parametrize("name", HARMLESS)
def test_the_tables_differ_as_named_and_rows_keep_their_labels(name, form):
    out = make_differ(name, samples(form), np.random.default_rng(1))
    for X, y in (out.X, out.y), (out.X_ref, out.y_ref), (out.X_test, out.y_test):
        assert (pd.DataFrame(X).iloc[:, 3] == y).mean() >= (0.9 if "customers" in name else 1)
    assert isinstance(out.X, np.ndarray) == (form is np.asarray and name != "renamed_category")
    if name in CAUSES:
        encoder = TableEncoder().fit(out.X_ref)
        tables = encoder.typed(out.X), encoder.typed(out.X_ref)
        found = find_differences(*tables, encoder.columns_, np.arange(sum(map(len, tables))))
        assert CAUSES[name] in [each.cause for each in found]
    else:
        repeats = [
            max(pd.DataFrame(X)[c].duplicated().mean() for c in pd.DataFrame(X).columns[:3])
            for X in (out.X, out.X_ref)
        ]
        assert repeats[0] > 0.25 and (repeats[1] > 0.25) == ("customers" in name)


def test_a_column_of_two_values_cannot_be_rounded():
    with pytest.raises(ValueError, match="more than two values"):
        make_differ("rounding", samples(lambda X: 1.0 * (X > 0)), np.random.default_rng(0))
