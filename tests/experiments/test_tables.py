import numpy as np
import pandas as pd
import pytest
from scipy import stats

from polysieve.experiments.tables import errors, peers
from polysieve.experiments.tables.averages import average
from polysieve.experiments.tables.cost_against_dimension import power_law
from polysieve.experiments.tables.display import display
from polysieve.experiments.tables.formats import as_html, as_markdown
from polysieve.experiments.tables.latex import as_latex

RUN = {"eta": 0, "Q": 1, "noise_rate": 0, "opt": 0, "opt_total": 0, "error_clean": 0.05}


def test_means_and_intervals_match_scipy_and_skip_missing_runs():
    values = [0.1, 0.4, 0.2, np.nan, 0.7]
    table = average(pd.DataFrame({"key": list("bbbba"), "x": values}), ["key"], ["x"])
    low, high = stats.ttest_1samp(values[:3], 0).confidence_interval()
    assert table["key"].tolist() == ["b", "a"]
    assert table.loc[0, ["x", "x_ci"]].tolist() == pytest.approx(
        [(high + low) / 2, (high - low) / 2]
    )
    assert np.isnan(table.loc[1, "x_ci"])


@pytest.mark.parametrize(
    ("run", "model", "bound"),
    [
        ({"eta": 0.1}, "bounded", 0.25),
        ({"eta": 0.1, "noise_rate": 0.02, "opt": 0.02}, "agnostic", 0.27),
        ({"noise_rate": 0.02, "opt": 0.02}, "label noise", 0.07),
        ({"Q": 4, "opt_total": 0.03}, "heavy", 0.17),
        ({"Q": 4, "opt_total": 0.03, "eta": 0.1}, "hybrid", 0.27),
    ],
)
def test_each_model_has_its_theorems_bound(run, model, bound):
    row = errors.with_bound(pd.DataFrame([RUN | run])).iloc[0]
    assert (row["model"], row["bound"]) == (model, pytest.approx(bound))


@pytest.mark.parametrize(
    ("measured", "bound", "status"),
    [
        ([0.1, 0.2, 0.1], 0.2, "holds"),
        ([0.1, 0.4, 0.2], 0.2, "within noise"),
        ([0.30, 0.31, 0.32], 0.2, "MISSED"),
        ([0.1, 0.2, 0.1], 0.6, "vacuous"),
        ([0.90, 0.91, 0.92], 0.6, "MISSED"),
    ],
)
def test_a_row_is_marked_against_its_bound(measured, bound, status):
    runs = pd.DataFrame({"error": measured, "bound": bound, "error_constant": 0.5, **RUN})
    assert errors.against_bound(runs, ["Q"], filtered=False)["status"].tolist() == [status]


def test_peers_are_compared_on_feature_attacks_with_flips_apart():
    excess = {
        "cluster": {"none": 0.20, "sever": 0.08, "ours": 0.01},
        "shell": {"none": 0.00, "sever": 0.04, "ours": 0.05},
        "random_flips": {"none": 0.9, "sever": 0.9, "ours": 0.9},
    }
    shared = {"scenario": "s", "concept": "magic", "marginal": "real", "learner": "boosting"}
    shared |= {"eta": 0.1, "Q": 1, "poison_caught": 0, "clean_lost": 0}
    runs = pd.DataFrame(
        shared | {"case": a, "adversary": a, "defence": d, "excess_error": e, "error": e + 0.1}
        for a, row in excess.items()
        for d, e in row.items()
    )
    table = peers.summarise(runs).set_index(["group", "defence"])
    ours = table.loc[(peers.CHANGED, "ours")]
    measures = ["excess_error", "worst_excess_error", "worst_over_none", "ratio_to_best_peer"]
    assert ours[measures].tolist() == pytest.approx([0.03, 0.05, 0.05, 0.5])
    assert table.loc[(peers.FLIPPED, "ours"), "runs"] == 1


def test_the_fitted_exponent_recovers_a_power_law():
    dimension = np.array([2, 4, 8])
    curve = pd.DataFrame({"dimension": dimension, "seconds": 0.5 * dimension**3})
    assert power_law(curve) == pytest.approx((3, 0.5))


def test_markup_in_a_cell_stays_text():
    shown = display(pd.DataFrame({"a_b": ["<i>x|y*&%"], "m": [0.12345], "m_ci": [0.01]}))
    assert shown.rows == [["<i>x|y*&%", "0.123 ± 0.010"]]
    assert r"| \<i>x\|y\*&% |" in as_markdown(shown, "t", "")
    assert "&lt;i&gt;x|y*&amp;%" in as_html(shown, "t", "")
    assert r"$<$i$>$x$|$y{*}\&\% & 0.123 $\pm$ 0.010" in as_latex(shown, "")
