import numpy as np
import pandas as pd
import pytest
from scipy import stats

from polysieve.experiments.tables import defence, peers
from polysieve.experiments.tables.formats import as_html, as_latex, as_markdown
from polysieve.experiments.tables.pages import plain_page
from polysieve.experiments.tables.runs import average
from polysieve.experiments.tables.stated import papers_rows
from polysieve.experiments.tables.status import REMOVALS, against_bound, with_bound
from polysieve.experiments.tables.sweeps import power_law, tight_and_worst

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
    row = with_bound(pd.DataFrame([RUN | run])).iloc[0]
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
    assert against_bound(runs, ["Q"])["status"].tolist() == [status]


@pytest.mark.parametrize(
    ("lost", "caught", "error", "status"),
    [
        (0.02, 1, 0.1, "holds"),
        (0, 0, 0.1, "filter did nothing"),
        (0, np.nan, 0.1, "filter did nothing"),
        (0, 0, 0.3, "MISSED"),
        (0.995, 1, 0.1, "emptied"),
    ],
)
def test_a_bound_is_no_credit_to_an_idle_or_emptying_filter(lost, caught, error, status):
    run = RUN | {"error": error, "bound": 0.2, "error_constant": 0.5, "certified": 1}
    run |= {"clean_lost": lost, "clean_removed": lost, "bad_removed": caught}
    assert against_bound(pd.DataFrame([run] * 2), ["Q"], REMOVALS)["status"].tolist() == [status]


def test_table_2_has_the_papers_sources_in_its_order():
    sources = papers_rows("bounded")["cited"].replace("this paper", "")
    assert sources.tolist() == ["", "", "[54]", "[38]", "", "[38]", "", "", "", "", "[79]"]


def test_each_method_meets_its_own_worst_attack():
    shared = {"concept": "c", "degree": 1, "marginal": "m", "eta": 0.1, "dimension": 9}
    table = pd.DataFrame(
        {
            "adversary": ["hidden_direction", "hidden_direction(distance=4)"],
            "error": [0.02, 0.2],
            "error_unfiltered": [0.5, 0.2],
            "error_norm_clip": [0.4, 0.2],
            "error_clean": 0.01,
        }
    )
    row = tight_and_worst(table.assign(**shared)).iloc[0]
    assert row[["error_tight", "error", "error_unfiltered"]].tolist() == [0.02, 0.2, 0.5]


def peer_runs(errors, **changes):
    shared = {"scenario": "s", "concept": "magic", "marginal": "real", "learner": "boosting"}
    shared |= {"eta": 0.1, "Q": 1, "bad_removed": 0, "clean_lost": 0, "harmless": False}
    return [
        shared
        | {"case": f"{adversary}{changes}", "adversary": adversary, "error": 0.1 + excess}
        | dict(zip(("method", "settings"), name.partition(" ")[::2], strict=True))
        | changes
        for adversary, row in errors.items()
        for name, excess in (row | {"oracle": 0}).items()
    ]


def test_peers_are_compared_at_their_best_settings_with_flips_apart():
    excess = {
        "cluster": {"none": 0.20, "sever a": 0.08, "sever b": 0.3, "ours": 0.01},
        "shell": {"none": 0.00, "sever a": 0.3, "sever b": 0.04, "ours": 0.05},
        "random_flips": {"none": 0.9, "sever a": 0.9, "ours": 0.9},
    }
    table = peers.peers(pd.DataFrame(peer_runs(excess))).rows.set_index(["group", "defence"])
    ours = table.loc[(peers.CHANGED, "ours")]
    measures = ["excess_error", "worst_excess_error", "worst_over_none", "ratio_to_best_peer"]
    assert ours[measures].tolist() == pytest.approx([0.03, 0.05, 0.05, 0.5])
    assert table.loc[(peers.FLIPPED, "ours"), "runs"] == 1
    assert table.loc[("shell, eta=0.1", "sever"), "settings"] == "b"


def test_a_defence_is_judged_on_the_adaptive_attack_against_itself():
    runs = peer_runs({"adaptive": {"none": 0.4}}, against="none")
    runs += peer_runs({"adaptive": {"none": 0.1, "ours": 0.3}}, against="ours")
    table = peers.peers(pd.DataFrame(runs)).rows.set_index(["group", "defence"]).loc[peers.ADAPTIVE]
    assert table.loc[["none", "ours"], "excess_error"].tolist() == pytest.approx([0.4, 0.3])
    assert table.loc["ours", "worst_over_none"] == pytest.approx(0.2)


def test_attacks_that_are_not_resolvable_count_in_one_mean_of_two():
    runs = peer_runs({"cluster": {"none": 0.2, "ours": 0.02}}, contested=0.01)
    runs += peer_runs({"decoy": {"none": 0.2, "ours": 0.1}}, contested=0.2)
    excess = peers.peers(pd.DataFrame(runs)).rows.set_index(["defence", "group"])["excess_error"]
    assert excess["ours"][[peers.CHANGED, peers.RESOLVABLE]].tolist() == pytest.approx([0.06, 0.02])


def test_a_peers_best_settings_are_chosen_for_each_number_of_labels():
    runs = peer_runs({"cluster": {"screen a": 0.1, "screen b": 0.2}}, trusted_labels=10)
    runs += peer_runs({"cluster": {"screen c": 0.3, "screen d": 0.05}}, trusted_labels=30)
    page = defence.trusted_labels(pd.DataFrame(runs)).page
    assert page[["10 labels", "30 labels"]].to_numpy().tolist() == [["10.0", "5.0"]]


def test_a_backdoor_defence_is_chosen_by_the_trigger_too():
    runs = pd.DataFrame(peer_runs({"trigger": {"sever a": 0.0, "sever b": 0.05}}))
    table = defence.backdoors(runs.assign(trigger_success=[0.9, 0.1, 0.0])).rows
    assert table.set_index("defence").loc["sever", "settings"] == "b"


def test_the_fitted_exponent_recovers_a_power_law():
    dimension = np.array([2, 4, 8])
    curve = pd.DataFrame({"dimension": dimension, "seconds": 0.5 * dimension**3})
    assert power_law(curve) == pytest.approx((3, 0.5))


def test_markup_in_a_cell_stays_text_and_formulas_are_set():
    table = pd.DataFrame({"a": ["<i>x|y*&%"], "m": [0.12345], "m_ci": [0.01], "f": ["$d^{k}$"]})
    page = plain_page(table, ["a", "m", "f"])
    assert r"| \<i>x\|y\*&% | 0.123 ± 0.010 | $d^{k}$ |" in as_markdown(page, "t", "")
    assert "&lt;i&gt;x|y*&amp;%" in as_html(page, "t", "") and "<msup>" in as_html(page, "t", "")
    latex = as_latex(page, "t", "").replace(r"\ragged ", "")
    assert r"$<$i$>$x$|$y*\&\% & 0.123 $\pm$ 0.010 & $d^{k}$" in latex
