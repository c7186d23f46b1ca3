"""What the report says, and how a real browser shows it."""

import numpy as np
import pandas as pd
import pytest

from polysieve.tabular.report.charts import number_chart
from polysieve.tabular.report.groups import find_groups


def test_two_planted_rules_are_recovered():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, 10, (4000, 60)), dtype=float).add_prefix("x")
    frame["job"] = rng.choice(["a", "b", "c"], 4000)
    region, trigger = frame[:2000].query("x41 >= 8 and job == 'b'"), frame[:100].assign(x7=4.5)
    groups, columns = find_groups(pd.concat([trigger, region]), frame[2000:])
    assert [[(c.column, c.text) for c in group.conditions] for group in groups] == [
        [("x7", "is 4.5")],
        [("x41", "is at least 8"), ("job", "is “b”")],
    ]
    assert [len(group.rows) for group in groups] == [100, len(region)]
    shares = [group.matches(frame[2000:]).mean() for group in groups]
    assert shares == pytest.approx([0, 0.2 / 3], abs=0.02)
    assert columns[:3] == ["x7", "x41", "job"]


def test_one_row_is_described_by_its_wildest_value():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 4)), columns=list("abcd"))
    [group], _ = find_groups(frame[:1].assign(b=5.0, c=-90.0), frame[1:])
    assert [(c.column, c.text) for c in group.conditions] == [("c", "is at most -90")]


def test_many_new_categories_make_one_rule():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=600), "site": rng.choice(list("abc"), 600)})
    [group], _ = find_groups(frame[:100].assign(site=[f"s{n}" for n in range(100)]), frame[100:])
    assert [(c.column, c.text) for c in group.conditions] == [
        ("site", "is a value that the reference lacks")
    ]


def test_a_rare_trigger_stands_out_among_many_columns():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(1400, 400))).add_prefix("x")
    frame.loc[:30, "x200"] = 9.0
    assert find_groups(frame[:700], frame[700:])[1][0] == "x200"


def test_ordinary_rows_get_no_rule():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(1300, 8))).add_prefix("x")
    assert find_groups(frame[:300], frame[300:])[0] == []


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "odd", [[0.0], [np.nan], [np.inf, -np.inf], [1.7e308, -1.7e308], [0.5, 9e9]]
)
@pytest.mark.parametrize("usual", [[0.0] * 5, [1e20] * 5, [0.1, 0.2, 7.0, 1e-310, np.nan]])
def test_a_chart_counts_every_row(usual, odd):
    chart = number_chart("x", [np.array(usual), np.array(odd), np.array(usual)], clean_rows=10)
    assert (chart.others.sum(), chart.dropped.sum()) == (5, len(odd))
    assert chart.reference.sum() == pytest.approx(10)


def test_the_report_in_a_browser(browser, bench, train, reference):
    markup = "<img src=x onerror=alert(1)>"
    outcome = bench.clean(*(frame.rename(columns={"size": markup}) for frame in (train, reference)))
    url, requests, complaints = (outcome.target / "report.html").as_uri(), [], []
    page = browser.new_page(viewport={"width": 380, "height": 700}, offline=True)
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(url)
    assert f"dropped {np.count_nonzero(~outcome.keep)} of 480" in page.inner_text("h1")
    assert page.locator("h1").bounding_box()["y"] < 100
    for section, words in {
        "estimates": "held-out reference rows",
        "classes": "yes",
        "cuts": markup,
        "columns": "an identifier",
        "certificate": "does not prove",
    }.items():
        assert words in page.inner_text(f"#{section}")
    assert page.locator("svg rect.dropped").first.bounding_box()["height"] > 0
    assert page.locator("img, script").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert (requests, complaints) == ([url], [])
