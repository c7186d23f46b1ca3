import numpy as np
import pytest
from scipy import stats

from polysieve.simulation.streams import stream
from polysieve.theory.intervals import mean_interval


def test_interval_matches_scipy():
    values = np.random.default_rng(0).normal(size=5)
    mean, half_width = mean_interval(values)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert (mean - half_width, mean + half_width) == pytest.approx(tuple(expected))


def test_one_value_has_no_interval_and_none_is_refused():
    assert mean_interval([2.0]) == pytest.approx((2.0, np.nan), nan_ok=True)
    with pytest.raises(ValueError, match="at least one"):
        mean_interval([])


def test_streams_repeat_for_equal_names_only():
    keys = [(0, "ab", "c"), (0, "a", "bc"), (1, "ab", "c"), (0, "ab", "c")]
    draws = [stream(*key).random() for key in keys]
    assert draws[0] == draws[3]
    assert len(set(draws)) == 3
