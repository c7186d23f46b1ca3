"""The manual's steps on the example files: clean, review, rerun, and overrule a group."""

import html
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).parents[2]


def test_the_manuals_steps(bench, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    manual = (ROOT / "docs/command-line.md").read_text(encoding="utf-8").replace("\\\n", " ")
    steps = re.findall(r"^(?:polysieve (?:clean|verify)|python examples/answer).*", manual, re.M)
    clean, answer, rerun, overrule, verify = (shlex.split(step)[1:] for step in steps)
    planted = pd.read_csv("examples/planted.csv").id

    def run(arguments):
        outcome = bench.run(*arguments)
        assert outcome.code == 0, outcome.out + outcome.err
        return outcome.out, pd.read_csv("cleaned/rows.csv")

    run(clean)
    asked = pd.read_csv("cleaned/review.csv")
    assert len(asked) > 0
    assert asked.income.isna().all()

    monkeypatch.setattr(sys, "argv", answer)
    runpy.run_path(answer[0])
    answers = pd.read_csv("cleaned/review.csv", index_col="reference_row").income
    said, rows = run(rerun)
    assert f"Used {len(asked)} trusted labels" in said
    carried = pd.read_csv("cleaned/review.csv", index_col="reference_row").income.dropna()
    assert carried.to_dict() == answers.to_dict()
    dropped = rows.decision == "drop"
    assert dropped[rows.id.isin(planted)].mean() > 0.85
    assert dropped[~rows.id.isin(planted)].mean() < 0.04

    report = Path("cleaned/report.html").read_text(encoding="utf-8")
    printed = [shlex.split(html.unescape(c))[1:] for c in re.findall("<code>(.*?)</code>", report)]
    assert overrule in printed
    _, after = run(overrule)
    assert dropped[rows.group == 1].any()
    assert after.group.equals(rows.group)
    assert (after.decision == rows.decision.mask(rows.group == 1, "keep")).all()
    assert run(verify)[0].startswith("VALID")
