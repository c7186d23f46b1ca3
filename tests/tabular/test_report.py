"""What the summary, rows.csv and the report say, and how a real browser shows the report."""

import re
import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from polysieve.commands.parser import build_parser
from polysieve.defence.comparing.differences import Difference
from polysieve.defence.result import MeasuredError
from polysieve.tabular.cleaning import clean_files
from polysieve.tabular.inputs import read_inputs
from polysieve.tabular.invocation import Invocation
from polysieve.tabular.options import ReadOptions
from polysieve.tabular.report import listings
from polysieve.tabular.report.charts import number_chart
from polysieve.tabular.report.page import render_report
from polysieve.tabular.report.sources import find_sources
from polysieve.tabular.results import write_results
from polysieve.tabular.sifting import filter_inputs
from polysieve.tabular.summary import summary_lines

MARKUP = "</script><img src=x onerror=alert(1)>'\""
RUN = Invocation("train.csv", "ref.csv", "label", "out")


@pytest.fixture(scope="module")
def cleaning(bench, baseline):
    return clean_files(baseline.train, baseline.reference, "label", bench.fresh("out"))


def with_result(cleaning, **fields):
    return replace(cleaning, result=replace(cleaning.result, **fields))


def test_rows_csv_names_each_rows_group(baseline, cleaning):
    rows, result = baseline.rows, cleaning.result
    assert list(rows) == [
        *["row", "id", "decision", "weight", "suspicion", "round", "reason", "label"],
        *["group", "group_description", "label_doubt", "suggested_label"],
    ]
    assert result.groups
    for group in result.groups:
        listed = rows[rows.group == str(group.number)]
        assert listed.index.tolist() == sorted(group.rows)
        assert set(listed.group_description) == {group.description}
        assert f"Group {group.number}, " in baseline.out
    assert set(rows.group_description[rows.group == "0"]) == {""}
    assert rows.label_doubt.astype(float).to_numpy() == pytest.approx(result.label_doubt, abs=1e-4)


def test_a_suggested_label_lands_on_its_row_of_the_file(bench, train, reference):
    gapped = bench.save(train.assign(label=train.label.mask(train.index < 30)), "train.csv")
    found = filter_inputs(read_inputs(gapped, bench.save(reference, "ref.csv"), "label"))
    run = replace(RUN, out=bench.fresh("out"))
    write_results(with_result(found, suggested={9: "no", 2: "yes"}), run)
    rows = pd.read_csv(run.out / "rows.csv")
    assert rows.suggested_label.dropna().to_dict() == {32: "yes", 39: "no"}


def test_there_is_one_count_of_rows(bench, train, reference):
    outcome = bench.clean(train.assign(label=train.label.mask(train.index < 30)), reference)
    headline = outcome.out.splitlines()[0]
    assert f"dropped {np.count_nonzero(~outcome.keep)} of 480 rows" in headline
    assert "30 for lack of a label" in headline
    assert f"<h1>{headline}</h1>" in outcome.report
    assert set(outcome.rows.label_doubt[:30]) == {""}


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({}, ["No contamination found: kept all 480 rows"]),
        ({"unchecked": "too few rows"}, ["Could not check: too few rows"]),
        ({"wrong_label_share": 0.2}, ["Labels in doubt: about 20%"]),
        (
            {"verdict": "differs", "wrong_label_share": 0.2},
            ["Differs from the reference, and labels are in doubt: about 20%"],
        ),
        (
            {"verdict": "differs", "differences": [Difference("price", "units", "price: cents")]},
            ["Differs from the reference", "price: cents"],
        ),
        (
            {"measured": MeasuredError(90, 0.1, 0.25)},
            ["No contamination", "90 trusted labels: 10.0% with cleaning, 25.0% without"],
        ),
    ],
)
def test_each_outcome_has_its_own_words(cleaning, fields, words):
    nothing = {"verdict": "clean", "groups": [], "weight": np.ones(480), "wrong_label_share": 0}
    nothing |= {"differences": [], "unchecked": ""}
    changed = with_result(cleaning, **nothing | fields)
    for text in ("\n".join(summary_lines(changed)), render_report(changed, RUN)):
        assert all(word in text for word in words)
        assert ("No contamination" in text) == words[0].startswith("No contamination")


def test_a_printed_command_means_the_run_that_it_describes():
    options = ReadOptions(ignore=["a b", "-x"], missing=["", "$(id)"], lenient=True, decimal=",")
    settings = {"selectivity": 8.0, "degree": "auto", "random_state": 3}
    run = Invocation("-t.csv", "it's.csv", "`y`", "o;\n", options, False, ["it's.csv", "r"], [1, 2])
    text = str(replace(run, settings=settings).deciding(2, "drop"))
    given = vars(build_parser().parse_args(shlex.split(text)[1:]))
    expected = {"train": "./-t.csv", "reference": "it's.csv", "label": "`y`", "out": "o;\n"}
    expected |= {"reference_labels": [None, "r"], "keep_groups": [1], "drop_groups": [2]}
    expected |= {"ignore": ["a b", "-x"], "missing": ["", "$(id)"], "lenient": True}
    expected |= {"decimal": ",", "selectivity": 8, "seed": 3, "overwrite": True}
    assert {name: given[name] for name in expected} == expected


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "odd", [[0.0], [np.nan], [np.inf, -np.inf], [1.7e308, -1.7e308], [0.5, 9e9]]
)
@pytest.mark.parametrize("usual", [[0.0] * 5, [1e20] * 5, [0.1, 0.2, 7.0, 1e-310, np.nan]])
def test_a_chart_counts_every_row(usual, odd):
    chart = number_chart("x", [np.array(odd), np.array(usual)])
    assert (chart.shares.sum(), chart.reference.sum()) == pytest.approx((1, 1))


@pytest.mark.parametrize(
    ("low", "high"), [(40.701, 40.739), (2011, 2031), (123456.1, 123456.9), (1.7e12, 1.7001e12)]
)
def test_an_axis_tells_its_ticks_apart(low, high):
    values = np.linspace(low, high, 21)
    texts = [text for _, text in number_chart("x", [values, values]).ticks]
    printed = [float(text.replace(",", "")) for text in texts]
    assert printed == pytest.approx(np.linspace(low, high, len(texts)), abs=(high - low) / 20)
    assert len(texts) > 1
    assert "2,0" not in "".join(texts)


def test_a_source_is_shown_only_if_it_stands_out(bench, draw):
    rng = np.random.default_rng(0)
    train, reference = (draw(1000, n).assign(desk=rng.choice(list("abcdef"), 1000)) for n in (0, 1))
    files = bench.save(train, "train.csv"), bench.save(reference, "ref.csv")
    inputs = read_inputs(*files, "label", ReadOptions(ignore=["desk"]))
    chance = rng.random(1000)
    assert find_sources(inputs, {"dropped": chance < 0.1}, set()) == []
    flagged = chance < np.where(train.desk == "c", 0.4, 0.05)
    [source] = find_sources(inputs, {"dropped": flagged}, set())
    desk = train.desk == "c"
    assert (source.column, source.rates[0][:4]) == (
        "desk",
        ("c", desk.sum(), flagged[desk].sum(), True),
    )
    assert sum(rate.rows for rate in source.rates) == 1000


def test_a_full_index_puts_dropped_rows_first(cleaning, monkeypatch):
    dropped = {str(row + 1) for row in np.flatnonzero(~cleaning.result.keep)}
    for most, holds_all in ((200, True), (20, False)):
        monkeypatch.setattr(listings, "_MOST_INDEXED", most)
        index = listings.index_rows(cleaning)
        listed = {row[0] for row in index.listing.rows}
        assert (len(listed), index.complete, index.holds_all_flagged) == (most, False, holds_all)
        assert dropped <= listed if holds_all else listed <= dropped


def test_the_report_in_a_browser(browser, bench, train, reference):
    name = MARKUP + "a_long_name" * 12
    train = train.assign(id=train.id.mask(train.index == 11, MARKUP))
    renamed = {"size": name, "price": name + "2"}
    outcome = bench.clean(*(frame.rename(columns=renamed) for frame in (train, reference)))
    url, requests, complaints = (outcome.target / "report.html").as_uri(), [], []
    page = browser.new_page(viewport={"width": 380, "height": 700}, offline=True)
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))
    page.goto(url)
    assert f"dropped {np.count_nonzero(~outcome.keep)} of 480" in page.inner_text("h1")
    sections = {"groups": name, "error": "errs on at most"}
    sections |= {"columns": "an identifier", "certificate": "does not prove"}
    for section, words in sections.items():
        assert words in page.inner_text(f"#{section}")
    assert page.locator("svg rect.rows").first.bounding_box()["height"] > 0

    for row in outcome.rows.iloc[[0, 5, 11]].itertuples():
        page.fill("#wanted", row.id)
        found = page.inner_text("#found")
        assert f"Row {row.row}, id {row.id}: {'kept' if row.weight == '1' else 'dropped'}" in found
        assert (row.group_description or "In no group") in found
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
    page.fill("#wanted", "nobody")
    assert "No row has this" in page.inner_text("#lookup")

    page.set_viewport_size({"width": 680, "height": 900})  # A4 less its margins
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") <= 680
    assert page.locator("article .examples").first.is_visible()
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    assert (requests, complaints) == ([url], [])


def test_flipped_labels_are_named_with_their_annotator(bench, draw):
    rng = np.random.default_rng(0)
    train = draw(1000, 1).assign(annotator=rng.choice(["ann", "bo", "cy"], 1000))
    flipped = (train.annotator == "cy") & (rng.random(1000) < 0.6)
    train.loc[flipped, "label"] = train.label[flipped].map({"yes": "no", "no": "yes"})
    outcome = bench.clean(train, draw(600, 2).drop(columns="label"), "--ignore", "annotator")
    assert "No contamination found" not in outcome.out + outcome.report
    assert re.findall('class="marked"><td>(.*?)<', outcome.report)[:1] == ["cy"]
