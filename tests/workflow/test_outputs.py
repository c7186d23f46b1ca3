"""What a full run leaves behind."""

import hashlib
import json
import re
import shutil
import subprocess

import pandas as pd
import pytest

from polysieve import BoundedContaminationLearner
from polysieve.experiments.stages.cases import Cases
from polysieve.tabular.model_file import load_model
from polysieve.tabular.verification import verify_files

TABLES = "overview bounded heavy label_noise testable lower_bounds filter_guarantee degrees"
TABLES = [*TABLES.split(), "constants", "peers", "dimension", "heavy_sweep"]
TABLES += ["ablation", "trusted_labels", "error_bound", "backdoors"]


def table(project, name):
    return pd.read_csv(project.root / f"results/tables/{name}.csv")


@pytest.mark.parametrize("name", TABLES)
def test_each_table_has_rows_three_formats_and_a_figure(built, name):
    rows, results = len(table(built, name)), built.root / "results"
    lines = [line for line in (results / f"tables/{name}.md").open() if line.startswith("|")]
    assert rows > 0 and len(lines) > 2 and lines[1].count("---") <= 11
    assert name == "lower_bounds" or len(lines) <= 32
    assert (results / f"tables/{name}.html").read_text().count("<tr>") == len(lines) - 1
    assert "a4paper" in (results / f"tables/{name}.tex").read_text()
    assert (results / f"figures/{name}.png").read_bytes().startswith(b"\x89PNG")
    assert not [column for column in table(built, name) if "seconds" in column]


def test_the_filter_keeps_the_bounds_that_the_plain_learner_breaks(built):
    bounded = table(built, "bounded").query("eta == 0.1").iloc[0]
    assert bounded["error"] < bounded["bound"] < bounded["error_unfiltered"]
    heavy = table(built, "heavy").query("marginal == 'gaussian'").set_index("adversary")
    assert heavy["opt_total_is"].to_dict() == {"far_correct": "exact", "leverage": "upper bound"}
    assert heavy.loc["far_correct", "error"] < heavy.loc["far_correct", "error_unfiltered"] / 2
    assert heavy.loc["leverage", "status"] == "vacuous"
    assert table(built, "testable")["acceptance_rate"].tolist() == [1, 0]
    guarantee = table(built, "filter_guarantee")
    assert (guarantee["largest_sum"] <= 0.1).all() and guarantee[
        "largest_sum_unfiltered"
    ].max() > 0.1


def test_only_the_filter_stops_a_hidden_direction_in_high_dimension(built):
    row = table(built, "dimension").query("dimension == 30").iloc[0]
    assert row["error"] < min(row["error_unfiltered"], row["error_norm_clip"]) / 2
    assert table(built, "heavy_sweep")["status"].iloc[0] == "emptied"


def test_a_table_measures_what_the_public_learner_does(built):
    folder = built.root / "results/stages/bounded"
    files = [str(folder / f"{name}.npz") for name in ("input", "reference", "test", "truth")]
    runs = pd.read_csv(folder / "measurements.csv").query("method == 'theorem'").set_index("case")
    for key, case in Cases(files[:1], *files[1:]).items():
        learner = BoundedContaminationLearner().fit(case["X"], case["y"], case["X_ref"])
        error = 1 - learner.score(case["X_test"], case["y_test"])
        assert error == pytest.approx(runs.loc[key, "error"])


def test_our_defence_is_measured_against_the_oracle(built):
    rows = table(built, "peers").query("group == 'leverage, Q=2'").set_index("defence")
    assert rows.loc["oracle", ["excess_error", "poison_caught", "clean_lost"]].tolist() == [0, 1, 0]
    assert rows.loc["none", "poison_caught"] == 0
    assert rows.loc["ours", "poison_caught"] > 0.9
    assert {"adaptive attack", "harmless difference"} <= set(table(built, "peers")["group"])


def test_the_screens_earn_their_place_against_a_trigger(built):
    caught = table(built, "ablation").groupby("variant")["poison_caught"].mean()
    assert caught["no filter"] == 0 and caught["without screens"] < caught["whole defence"]
    success = table(built, "backdoors").set_index("defence")["trigger_success"]
    assert success["ours"] < success["oracle"] + 0.1 < 0.5 < success["none"]


def test_trusted_labels_mend_a_flipped_region(built):
    excess = table(built, "trusted_labels").groupby("trusted_labels")["excess_error"].mean()
    assert excess[100] < excess[0] / 2


def test_the_error_bound_lies_between_the_error_and_the_bare_bound(built):
    [row] = table(built, "error_bound").itertuples()
    assert row.error < row.error_bound < row.q_opt_total


def test_a_users_files_give_a_valid_certificate_and_a_model(built):
    folder = built.root / "results/user_data/mine"
    rows = pd.read_csv(folder / "rows.csv")
    assert len(rows) == 600
    assert len(pd.read_csv(folder / "clean.csv")) == (rows["decision"] == "keep").sum()
    files = (built.root / name for name in ("train.csv", "reference.csv"))
    assert verify_files(folder / "certificate.npz", *files).valid
    assert len(load_model(folder / "model.npz").classes_) == 2


def test_the_manifest_holds_the_checksums_and_the_configuration(built):
    manifest = json.loads((built.root / "results/manifest.json").read_text())
    digests = {
        f"tables/{n}": hashlib.sha256(text).hexdigest() for n, text in built.tables().items()
    }
    assert manifest["sha256"] == digests
    assert manifest["config"]["rows"] == built.config["rows"]
    assert manifest["packages"]["pandas"] == pd.__version__


def test_compare_accepts_what_was_published_and_names_a_difference(built):
    built.run("publish")
    published = built.root / "results/published"
    assert (published / "figures/heavy.png").is_file()
    changed = table(built, "heavy")
    changed.loc[1, "error"] += 0.05
    changed.to_csv(published / "tables/heavy.csv", index=False)
    printed = built.run("compare", fails=True)
    assert "heavy: error in row 2" in printed and "bounded: identical" in printed


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="no pdflatex on PATH")
def test_the_tex_tables_compile_alone_and_inside_a_document(built, tmp_path):
    files = sorted((built.root / "results").glob("t*/*.tex"))
    inputs = "".join(f"\\input{{{path}}}\n" for path in files)
    (tmp_path / "all.tex").write_text(
        "\\documentclass{article}\\usepackage{booktabs,longtable}"
        f"\\begin{{document}}{inputs}\\end{{document}}"
    )
    for source in (tmp_path / "all.tex", built.root / "results/tables/heavy.tex"):
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", source]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-2000:]
        assert "Missing character" not in (tmp_path / f"{source.stem}.log").read_text("latin-1")
    assert "Overfull" not in done.stdout


def test_the_report_shows_tables_by_claim_without_a_network(browser, built):
    built.run("--report", "report.html")
    page = browser.new_page(offline=True)
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto((built.root / "report.html").as_uri())
    page.get_by_text("3. Heavy contamination").click()
    for kind in ("table", "figure", "timings"):
        page.get_by_role("cell", name=kind, exact=True).first.wait_for()
    assert "Theorem 4.4" in page.evaluate(
        "JSON.stringify(results['results/tables/heavy.html'].caption)"
    )
    assert not errors and not [url for url in requests if re.match("https?:", url)]
