"""Help, exit codes, progress, the tester's verdicts and the safety of outputs."""

import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from polysieve.cli import main
from polysieve.learners.polynomial_filter import PolynomialFilter
from polysieve.polynomials.marginals import MARGINALS
from polysieve.tabular import results

RESULTS = ["certificate.npz", "clean.csv", "report.html", "review.csv", "rows.csv"]


def contents(folder):
    return {path.name: path.read_bytes() for path in sorted(folder.iterdir())}


def test_help_imports_nothing_heavy():
    script = (
        "import sys; from polysieve.cli import main; main(['clean', '--help']); "
        "sys.exit(bool({'numpy', 'pandas', 'pyarrow'} & set(sys.modules)))"
    )
    shown = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert all(name in shown.stdout for name in [*MARGINALS, "--encoding", "example:"])


def test_usage_errors_are_one_line(bench, baseline, reference):
    assert "exit codes" in bench.run().out
    bench.run("clean", "train.csv").assert_error("--reference", "--help")
    bench.clean(Path("absent.csv"), reference).assert_error("absent.csv: no such file")
    bench.clean(baseline.train, reference, "--degree", "0").assert_error("at least 1")
    bench.clean(baseline.train, reference, "--label", "lable").assert_error("Did you mean 'label'")


def test_tables_passes_its_arguments_on(monkeypatch):
    seen = []
    monkeypatch.setattr("polysieve.experiments.launch.run_workflow", lambda a: seen.append(a) or 5)
    assert (main(["tables", "--cores", "2", "--help"]), seen) == (5, [["--cores", "2", "--help"]])


def test_earlier_results_stay_unless_asked(bench, baseline, draw, model):
    out = bench.fresh("out")
    out.mkdir()
    (out / "notes.txt").write_text("mine")
    assert bench.command("clean", baseline.train, baseline.reference, target=out).code == 0
    before = contents(out)
    assert list(before) == sorted([*RESULTS, "notes.txt"])
    other = draw(300, 11)
    bench.command("clean", other, baseline.reference, target=out).assert_error("--overwrite")
    bench.command("fit", other, baseline.reference, target=model).assert_error("--overwrite")
    again = bench.command("clean", out / "clean.csv", baseline.reference, "--overwrite", target=out)
    again.assert_error("an input of this run")
    assert contents(out) == before
    assert (
        len(bench.command("clean", other, baseline.reference, "--overwrite", target=out).rows)
        == 300
    )
    assert (out / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("death", "code"),
    [(OSError(28, "No space left"), 2), (KeyboardInterrupt(), 130), (KeyError(), 3)],
)
def test_a_run_that_dies_leaves_the_folder_as_it_was(bench, baseline, monkeypatch, death, code):
    def die(*_):
        raise death

    out = bench.fresh("out")
    out.mkdir()
    (out / "rows.csv").write_text("earlier")
    monkeypatch.setattr(results, "write_certificate", die)
    outcome = bench.command("clean", baseline.train, baseline.reference, "--overwrite", target=out)
    assert (outcome.code, contents(out)) == (code, {"rows.csv": b"earlier"})


def test_poison_that_stays_is_a_rejection_with_a_report(bench, train, reference, monkeypatch):
    def undecided(*arguments, real=PolynomialFilter.filter, **keywords):
        return replace(real(*arguments, **keywords), verdict="inseparable")

    monkeypatch.setattr(PolynomialFilter, "filter", undecided)
    outcome = bench.clean(train, reference)
    assert (outcome.code, outcome.out[:11]) == (1, "Not cleaned")
    assert "Do not treat clean.csv as clean" in outcome.report


def test_the_label_is_optional(bench, train, reference, poisoned):
    files = bench.save(train, "train.csv"), "--reference", bench.save(reference, "ref.csv")
    out = bench.fresh("out")
    bench.run("clean", *files, "--out", out).assert_error("'label'", "--label")
    unlabelled = "clean", *files, "--out", out, "--ignore", "label", "--overwrite"
    assert "give --drop-group" in bench.run(*unlabelled).out
    rows = pd.read_csv(out / "rows.csv")
    assert rows.weight.all()
    assert bench.run(*unlabelled, "--drop-group", rows.group[poisoned].mode()[0]).code == 0
    assert ((pd.read_csv(out / "rows.csv").weight == 0) == poisoned).mean() > 0.97
    assert bench.run("verify", out, *files).code == 0


@pytest.mark.parametrize(("share", "code"), [(0, 0), (0.08, 0), (0.25, 1)])
def test_verdicts_on_a_real_table(bench, share, code):
    adult = pd.read_csv(Path(__file__).parents[2] / "resources/adult.csv.gz", nrows=3000)
    data, reference = adult[:1500].copy(), adult[1500:]
    data.iloc[: int(share * 1500), data.columns.get_loc("hours_per_week")] = 77
    outcome = bench.command("test", data, reference, "--tau", 0.1)
    assert (outcome.code, outcome.out.split(":")[0]) == (code, ["ACCEPT", "REJECT"][code])


@pytest.mark.parametrize("method", ["contrast", "paper"])
@pytest.mark.parametrize(("share", "code"), [(0.05, 0), (0.4, 1)])
def test_verdicts_against_a_marginal(bench, method, share, code):
    points = np.random.default_rng(0).normal(size=(1000, 3))
    points[: int(share * 1000)] += 12
    data = pd.DataFrame(points, columns=list("abc")).assign(label="one class is fine")
    assert bench.command("test", data, "gaussian", "--method", method).code == code


def test_overwrite_spares_a_clean_file_of_another_format(bench, baseline):
    out = bench.fresh("out")
    out.mkdir()
    (out / "clean.xlsx").write_text("mine")
    outcome = bench.command("clean", baseline.train, baseline.reference, "--overwrite", target=out)
    assert (outcome.code, (out / "clean.xlsx").read_text()) == (0, "mine")
    assert "clean.xlsx is not from this run" in outcome.out


@pytest.mark.parametrize("name", ["scores.parquet", "scores.xlsx", "scores.csv.gz"])
def test_predictions_are_not_written_under_a_false_name(bench, baseline, model, name):
    bench.run("predict", model, baseline.train, "--out", bench.fresh(name)).assert_error(".csv")


def test_the_help_lists_the_marginals_that_exist(capsys):
    main(["clean", "--help"])
    listed = capsys.readouterr().out.split("variance")[1].split(":")[1].split("--")[0]
    assert set(listed.replace(",", " ").split()) == set(MARGINALS)


def test_a_link_is_not_replaced(bench, baseline, model):
    link = bench.fresh("scores.csv")
    link.symlink_to(bench.save(b"mine", "mine.csv"))
    outcome = bench.run("predict", model, baseline.train, "--out", link, "--overwrite")
    outcome.assert_error("not a regular file")
    assert (link.is_symlink(), link.read_text()) == (True, "mine")


def test_the_tester_takes_a_label_that_only_the_reference_has(bench, draw, reference):
    assert bench.command("test", reference, draw(400, 5)).code == 0


@pytest.mark.parametrize(("column", "value"), [("price", 5e6), ("size", None), ("colour", "#f00")])
def test_predict_names_a_column_in_other_units_or_codes(bench, model, new, column, value):
    assert "Note" not in bench.predict(model, new).out
    assert f"in column {column!r}, most" in bench.predict(model, new.assign(**{column: value})).out


def test_fit_prints_a_bound_that_new_rows_respect(bench, baseline, new):
    fitted = bench.command("fit", baseline.train, baseline.reference, target=bench.fresh("m.npz"))
    bound = float(re.search(r"errs on at most ([\d.]+)%", fitted.out)[1]) / 100
    assert (bench.predict(fitted.target, new).rows.prediction != new.label).mean() <= bound < 0.5


def test_a_few_decimals_are_no_difference_from_a_distribution(bench):
    X = np.random.default_rng(0).standard_normal((600, 2)).round(4)
    table = pd.DataFrame(X, columns=["a", "b"]).assign(label=X[:, 0] > 0)
    assert bench.clean(table, "gaussian").out.startswith("No contamination found")
    assert "steps of 0.1" in bench.clean(table.round(1), "gaussian").out
    assert "ratio 2 implies more" in bench.clean(table, "gaussian", "--contamination-ratio", 2).out
