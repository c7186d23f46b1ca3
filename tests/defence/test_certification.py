"""The certificate of the kept rows is nearly tight, and its figure comes with a yardstick."""

import numpy as np
import pytest

from polysieve.defence import certification
from polysieve.defence.certification import certify, describe_certificate, figure_text
from polysieve.filtering.certificate import verify_certificate


@pytest.mark.parametrize("shift", [0, 1, 30])
def test_the_bound_is_nearly_the_least_however_far_the_rows_lie(least_bound, shift):
    X, X_ref = np.random.default_rng(shift).normal(size=(2, 200, 3))
    certificate = certify(X + shift, X_ref, 150, 2)
    assert verify_certificate(certificate, X + shift, X_ref, np.ones(200))
    least = least_bound(X + shift, X_ref, np.full(200, 1 / 150), 2)
    assert least * (1 - 1e-6) <= certificate.bound <= least * 1.11


def test_the_sentence_compares_with_chance_and_with_the_whole_input():
    X, X_ref = np.random.default_rng(0).normal(size=(2, 1000, 3))
    X[:100] += 6

    def sentence(keep):
        return describe_certificate(certify(X[keep], X_ref, keep.sum(), 2), X, X_ref, keep)

    rows = np.arange(1000)
    assert "as close to the reference" in sentence(rows >= 100)
    assert "Before cleaning, the factor was" in sentence(rows >= 100)
    assert "by more than chance" in sentence(rows < 990)
    assert "does not score clearly worse" in sentence(rows < 990)


def test_no_figure_is_shown_without_a_yardstick():
    X, X_ref = np.random.default_rng(0).normal(size=(2, 16, 3))
    text = describe_certificate(certify(X, X_ref, 16, 2), X, X_ref, np.ones(16, dtype=bool))
    assert "cannot be judged" in text
    assert "times" not in text


def test_figures_round_up():
    assert list(map(figure_text, [1.0, 1.231, 99.91, 12345.0])) == ["1", "1.24", "100", "12400"]


def test_a_third_value_late_in_a_two_valued_column_is_covered(monkeypatch):
    monkeypatch.setattr(certification, "_BLOCK_ROWS", 70)
    rng = np.random.default_rng(0)
    X, X_ref = rng.choice([-1.0, 1.0], (2, 300, 3))
    assert certify(X, X_ref, 300, 2).basis.degree == 2
    X[-1, 1] = 0.5  # x² - 1 vanishes on the reference, and no longer on these rows
    certificate = certify(X, X_ref, 300, 2)
    assert certificate.basis.degree == 1
    assert verify_certificate(certificate, X, X_ref, np.ones(300)).valid
